-- name: remember
INSERT INTO event_traces (event_id, traceparent) SELECT unnest($1::uuid[]), $2 ON CONFLICT DO NOTHING;

-- name: recall
SELECT traceparent FROM event_traces WHERE event_id = ANY($1) GROUP BY traceparent ORDER BY min(created_at) LIMIT $2;

-- name: prune
DELETE FROM event_traces WHERE event_id IN (
    SELECT event_id FROM event_traces WHERE created_at < now() - $1::interval FOR UPDATE SKIP LOCKED
);
