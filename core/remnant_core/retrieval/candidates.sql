-- name: eligible
-- Every query here takes these first twelve arguments.
e.audience_id = ANY($1)
AND ($2::timestamptz IS NULL OR e.occurred_at >= $2)
AND ($3::timestamptz IS NULL OR e.occurred_at <= $3)
AND ($4::timestamptz IS NULL OR e.created_at <= $4)
AND ($5::text[] IS NULL OR coalesce(e.session_id, '') = ANY($5))
AND ($6::text[] IS NULL OR lower(e.domain) = ANY(SELECT lower(unnest($6))))
AND ($7::jsonb IS NULL OR e.metadata::jsonb @> $7)
AND ($8::float8 IS NULL OR e.importance_score >= $8)
AND ($11::text[] IS NULL OR e.outcome = ANY($11))
AND ($12::jsonb IS NULL OR has_details(e.folded_details, $12));

-- name: by_wanted_voice
($9::text[] IS NULL OR e.role = ANY($9)) AND ($10::text[] IS NULL OR e.speaker = ANY($10));

-- name: traits
e.episode_id, e.thread_id, e.position, e.role, e.speaker, e.occurred_at, e.utc_offset, e.created_at,
e.importance_score, octet_length(e.raw_content);

-- name: load
SELECT {traits}, ({by_wanted_voice}) IS TRUE, substr(e.raw_content, m.span_start + 1, m.span_end - m.span_start),
    m.span_start, m.span_end, m.vector, m.token_bits, m.terms
FROM unnest($14::uuid[], $15::int[]) AS wanted (id, chunk),
    LATERAL (SELECT * FROM episodes WHERE episode_id = wanted.id LIMIT 1) e,
    LATERAL (SELECT * FROM embeddings WHERE event_id = wanted.id AND model = $13 AND chunk = wanted.chunk LIMIT 1) m
WHERE {eligible};

-- name: allowed
SELECT e.episode_id FROM episodes e WHERE e.stream_id = ANY($13) AND {eligible} AND {by_wanted_voice} LIMIT $14;

-- name: unindexed
-- Each lane's newest, then the newest of all. Text is sent only while its running total is within $18 bytes.
SELECT {traits}, e.parts, e.details ->> 'title',
    CASE WHEN sum(octet_length(e.raw_content)) OVER newest <= $18 THEN e.raw_content END
FROM unnest($13::uuid[], $14::boolean[], $15::bigint[], $16::bigint[]) AS lag (stream_id, bulk, done, target), LATERAL (
    SELECT * FROM episodes e
    WHERE e.stream_id = lag.stream_id AND e.position > lag.done AND e.position <= lag.target AND e.bulk = lag.bulk
      AND {eligible} AND {by_wanted_voice}
    ORDER BY e.position DESC LIMIT $17
) e
WINDOW newest AS (ORDER BY e.bulk, e.created_at DESC, e.position DESC ROWS UNBOUNDED PRECEDING)
ORDER BY e.bulk, e.created_at DESC, e.position DESC LIMIT $17;

-- name: recorded
SELECT e.episode_id, m.chunk, m.vector, m.terms
FROM (
    SELECT e.* FROM unnest($14::uuid[]) AS stream (id), LATERAL (
        SELECT episode_id, created_at, position FROM episodes e
        WHERE e.stream_id = stream.id AND {eligible} AND {by_wanted_voice}
        ORDER BY e.position DESC LIMIT $15
    ) e ORDER BY created_at DESC, position DESC LIMIT $15
) e, LATERAL (SELECT * FROM embeddings WHERE event_id = e.episode_id AND model = $13 ORDER BY chunk) m
ORDER BY e.created_at DESC, e.position DESC LIMIT $15;
