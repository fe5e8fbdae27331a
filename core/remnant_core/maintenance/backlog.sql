-- name: backlog
WITH due AS (
    SELECT * FROM checkpoints WHERE stage = ANY($1) AND due_at IS NOT NULL AND stream_id IN (SELECT unnest($2::uuid[]))
), letters AS (
    SELECT d.* FROM dead_letters d JOIN events e USING (stream_id, position)
    WHERE stage = ANY($1) AND stream_id IN (SELECT unnest($2::uuid[])) AND e.recorded_at <= $3
)
SELECT
    (SELECT count(*) FROM letters WHERE NOT failed) + (
        SELECT count(*) FROM due c,
        LATERAL (VALUES (false, live_done, live_target), (true, bulk_done, bulk_target)) AS lane (bulk, done, target),
        LATERAL (
            SELECT FROM events e
            WHERE e.stream_id = c.stream_id AND e.position > lane.done AND e.position <= lane.target
              AND e.bulk = lane.bulk AND e.recorded_at <= $3 AND ($4::jsonb -> c.stage) ? e.type OFFSET 0
        ) waiting
    ),
    (SELECT min(error) FROM due),
    (
        SELECT format('The %s stage failed on event %s of stream %s: %s', stage, event_id, stream_id, error)
        FROM letters WHERE failed LIMIT 1
    );

-- name: sweep_due
SELECT sweep_at <= now() FROM checkpoints WHERE stage = $1 AND stream_id = $2;

-- name: items
WITH waiting AS (
    SELECT e.data FROM checkpoints c JOIN streams s USING (stream_id),
    LATERAL (VALUES (false, live_done, live_target), (true, bulk_done, bulk_target)) AS lane (bulk, done, target),
    LATERAL (
        SELECT data FROM events e
        WHERE e.stream_id = c.stream_id AND e.position > lane.done AND e.position <= lane.target
          AND e.bulk = lane.bulk AND ($4::jsonb -> c.stage) ? e.type OFFSET 0
    ) e
    WHERE c.stage = $1 AND c.due_at IS NOT NULL AND s.tenant_id = $2 AND ($3::uuid IS NULL OR c.stream_id = $3)
    UNION ALL
    SELECT e.data FROM dead_letters d JOIN events e USING (stream_id, position) JOIN streams s USING (stream_id)
    WHERE d.stage = $1 AND NOT d.failed AND s.tenant_id = $2 AND ($3::uuid IS NULL OR d.stream_id = $3)
)
SELECT ARRAY(SELECT DISTINCT item::uuid FROM waiting, json_array_elements_text(data -> 'items') AS item);
