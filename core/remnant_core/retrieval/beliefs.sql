-- name: columns
f.body, f.slot_id, f.wording_id, f.stream_id, f.audience_id,
EXISTS (SELECT FROM conflicts WHERE open AND fact_id = f.fact_id OFFSET 0)
    OR EXISTS (SELECT FROM conflicts WHERE open AND rival_id = f.fact_id OFFSET 0),
(SELECT ROW(span_start, span_end, vector, token_bits, terms) FROM embeddings WHERE event_id = f.wording_id AND model = $2 LIMIT 1);

-- name: load
-- The facts named, and those that rest on the episodes named.
SELECT {columns} FROM (
    SELECT unnest($3::uuid[])
    UNION
    SELECT (SELECT fact_id FROM statements WHERE event_id = p.event_id)
    FROM unnest($4::uuid[]) AS episode,
        LATERAL (SELECT event_id FROM provenance WHERE target_id = episode AND kind = 'source' ORDER BY 1 DESC LIMIT 50) p
) wanted (id), LATERAL (SELECT * FROM facts WHERE fact_id = wanted.id LIMIT 1) f
WHERE f.audience_id = ANY($1);

-- name: slots
SELECT {columns} FROM unnest($3::uuid[]) AS slot, LATERAL (
    SELECT * FROM facts
    WHERE slot_id = slot AND ($4::timestamptz IS NULL OR (valid_from <= $4 AND coalesce(ends_at > $4, true)))
    ORDER BY valid_from DESC, fact_id LIMIT $5
) f
WHERE f.audience_id = ANY($1);

-- name: unindexed
SELECT DISTINCT item::uuid FROM (
    SELECT e.* FROM unnest($1::uuid[], $2::boolean[], $3::bigint[], $4::bigint[]) AS lag (stream_id, bulk, done, target),
    LATERAL (
        SELECT data, recorded_at FROM events
        WHERE stream_id = lag.stream_id AND position > lag.done AND position <= lag.target AND bulk = lag.bulk
          AND type = ANY($5) AND data -> 'items' IS NOT NULL
        ORDER BY position DESC LIMIT $6
    ) e ORDER BY recorded_at DESC LIMIT $6
) e, json_array_elements_text(e.data -> 'items') AS item
LIMIT $7;

-- name: recorded
SELECT f.fact_id, 0, m.vector, m.terms FROM (
    SELECT fact_id, wording_id FROM facts WHERE stream_id = ANY($2) AND audience_id = ANY($1)
    ORDER BY created_at DESC, fact_id LIMIT $4
) f, LATERAL (SELECT * FROM embeddings WHERE event_id = f.wording_id AND model = $3 LIMIT 1) m;

-- name: allowed
SELECT fact_id FROM facts
WHERE stream_id = ANY($2) AND audience_id = ANY($1)
  AND ($3::text[] IS NULL OR coalesce(session_id, '') = ANY($3))
  AND ($4::text[] IS NULL OR lower(domain) = ANY(SELECT lower(unnest($4))))
  AND ($5::jsonb IS NULL OR (body -> 'metadata')::jsonb @> $5)
  AND ($6::float8 IS NULL OR (body ->> 'importance')::float8 >= $6)
  AND ($7::uuid[] IS NULL OR fact_id = ANY($7))
LIMIT $8;
