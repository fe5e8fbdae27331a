-- name: lanes
-- Each stream's unprocessed positions, by stage and lane. Consolidation that waits for its thresholds is not due.
SELECT c.stream_id, c.stage, lane.*
FROM checkpoints c,
LATERAL (VALUES (false, c.live_done, c.live_target), (true, c.bulk_done, c.bulk_target)) AS lane (bulk, done, target)
WHERE c.due_at IS NOT NULL AND lane.done < lane.target
  AND ($1::uuid IS NULL OR c.tenant_id = $1)
  AND (c.stage <> 'consolidate' OR c.waiting >= $2 OR c.written_at <= now() - $3::interval OR lane.done < c.requested);

-- name: backlog
-- Those positions also hold the other lane's events, and events that the stage does not read. So they are laid end
-- to end, and every nth is looked at, with n as small as the sample's size allows.
WITH laid AS (
    SELECT *, ceil(sum(target - done) OVER lane / $5::integer)::bigint AS stride,
           (sum(target - done) OVER (lane ORDER BY stream_id) - (target - done))::bigint AS before
    FROM ({lanes}) lanes WINDOW lane AS (PARTITION BY stage, bulk)
)
SELECT stage, bulk, greatest(sum(stride * events), count(*))::bigint, count(*),
       greatest(extract(epoch FROM now() - min(oldest)), 0)::double precision
FROM laid, LATERAL (
    SELECT count(*) AS events, min(recorded_at) AS oldest FROM events e
    WHERE e.stream_id = laid.stream_id AND e.bulk = laid.bulk AND ($4::jsonb -> laid.stage) ? e.type
      AND e.position = ANY(ARRAY(SELECT generate_series(done + 1 + (stride - before % stride) % stride, target, stride)))
) seen
GROUP BY stage, bulk;

-- name: stuck
SELECT stage FROM unnest($5::text[]) AS asked (stage)
WHERE CASE
    WHEN EXISTS (
        SELECT FROM checkpoints c
        WHERE c.stage = asked.stage AND c.attempts > 0 AND c.attempts >= $7 AND ($1::uuid IS NULL OR c.tenant_id = $1)
    ) THEN true
    WHEN EXISTS (
        SELECT FROM counters
        WHERE tenant_id = $8 AND name = $9 AND labels ->> 'stage' = asked.stage AND updated_at > now() - $6::interval
    ) THEN false
    ELSE EXISTS (
        SELECT FROM ({lanes}) lanes
        WHERE lanes.stage = asked.stage AND (
            SELECT recorded_at FROM events e
            WHERE e.stream_id = lanes.stream_id AND e.position > done AND e.position <= target
              AND e.bulk = lanes.bulk AND ($4::jsonb -> lanes.stage) ? e.type
            ORDER BY e.position LIMIT 1
        ) < now() - $6::interval - CASE lanes.stage WHEN 'consolidate' THEN $3::interval ELSE interval '0' END
    )
END;

-- name: setbacks
SELECT stage, count(*) FILTER (WHERE postponed), count(*) FILTER (WHERE NOT postponed) FROM (
    SELECT stream_id, stage, true AS postponed FROM checkpoints WHERE attempts > 0
    UNION ALL
    SELECT stream_id, stage, false FROM dead_letters WHERE failed
) setbacks JOIN streams s USING (stream_id)
WHERE $1::uuid IS NULL OR s.tenant_id = $1
GROUP BY stage;

-- name: causes
SELECT stage, error, count(*) FROM (
    SELECT stream_id, stage, error FROM checkpoints WHERE attempts > 0 AND error IS NOT NULL
    UNION ALL
    SELECT stream_id, stage, error FROM dead_letters
) setbacks JOIN streams s USING (stream_id)
WHERE $1::uuid IS NULL OR s.tenant_id = $1
GROUP BY stage, error ORDER BY count(*) DESC, stage, error LIMIT $2;
