-- name: theirs
-- Whether the stream `s` is one that the filters and the key cover.
(
    num_nonnulls($2::text, $3::text, $4::text, $5::text) = 0 OR EXISTS (
        SELECT FROM writers w
        WHERE w.stream_id = s.stream_id AND visible($2, $3, w.scope, w.agent_id, w.user_id)
          AND ($4 IS NULL OR w.agent_id = $4) AND ($5 IS NULL OR w.user_id = $5)
    )
);

-- name: behind
-- An erasure takes the names that a filter would match, so the tenant's tombstones count under every filter.
SELECT c.stage, sum(lane.events)::bigint
FROM checkpoints c JOIN streams s USING (stream_id),
LATERAL (SELECT {theirs} AS theirs) sight,
LATERAL (VALUES (false, c.live_done, c.live_target), (true, c.bulk_done, c.bulk_target)) AS due (bulk, done, target),
LATERAL (
    SELECT count(*) AS events FROM events e
    WHERE e.stream_id = c.stream_id AND e.bulk = due.bulk AND e.position > due.done
      AND e.position <= CASE c.stage WHEN 'consolidate' THEN least(due.target, c.requested) ELSE due.target END
      AND ($6::jsonb -> c.stage) ? e.type AND (sight.theirs OR e.type = 'erased')
) lane
WHERE c.due_at IS NOT NULL AND s.tenant_id = $1
GROUP BY c.stage;

-- name: rebuilding
-- Under every filter, since the names that a filter would match may be among what is being rebuilt.
SELECT count(*) FROM rebuild_steps JOIN streams USING (stream_id) WHERE tenant_id = $1;

-- name: letters
SELECT stage, count(*) FILTER (WHERE NOT failed), count(*) FILTER (WHERE failed)
FROM dead_letters JOIN streams s USING (stream_id) WHERE s.tenant_id = $1 AND {theirs} GROUP BY stage;

-- name: errors
SELECT stage, error, max(attempts), count(*) FROM (
    SELECT stream_id, stage, error, attempts FROM dead_letters
    UNION ALL
    SELECT stream_id, stage, error, attempts FROM checkpoints WHERE due_at IS NOT NULL AND error IS NOT NULL
) trouble JOIN streams s USING (stream_id)
WHERE s.tenant_id = $1 AND {theirs}
GROUP BY stage, error ORDER BY count(*) DESC, stage, error LIMIT $6;

-- name: usage
SELECT coalesce(sum(calls), 0)::bigint, coalesce(sum(prompt_tokens), 0)::bigint,
       coalesce(sum(completion_tokens), 0)::bigint, coalesce(sum(rejected), 0)::bigint
FROM llm_usage s WHERE s.tenant_id = $1 AND {theirs};

-- name: written_to
SELECT ARRAY(SELECT stream_id FROM writers WHERE tenant_id = $1 AND agent_id = $2 AND user_id = $3);
