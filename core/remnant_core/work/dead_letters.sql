-- name: due
SELECT e.*, d.fatal FROM dead_letters d JOIN events e USING (stream_id, position)
WHERE d.stream_id = $1 AND d.stage = $2 AND d.retry_at <= now() ORDER BY d.position LIMIT $3;

-- name: set_aside
INSERT INTO dead_letters AS d (stream_id, stage, position, event_id, error, fatal, attempts, failed, retry_at)
SELECT $1, $2, $3, event_id, $4, $5, 1, 1 >= $6,
    CASE WHEN $5 AND 1 >= $6 THEN 'infinity' ELSE now() + make_interval(secs => $7) END
FROM events WHERE stream_id = $1 AND position = $3
ON CONFLICT (stream_id, stage, position) DO UPDATE SET
    error = $4, fatal = $5, attempts = d.attempts + 1, failed = d.attempts + 1 >= $6,
    retry_at = CASE WHEN $5 AND d.attempts + 1 >= $6 THEN 'infinity'
                    ELSE now() + make_interval(secs => least($7 * 2 ^ least(d.attempts, 30), $8)) END;

-- name: suspect
UPDATE checkpoints SET suspect = $4
WHERE stream_id = $1 AND stage = $2 AND lease = $3 AND due_at > now() RETURNING true;

-- name: recovered
-- The late work is not on Qdrant Edge's disk yet, though the checkpoint passed it long ago.
WITH letters AS (
    DELETE FROM dead_letters WHERE stream_id = $1 AND stage = $2 AND position = ANY($3) RETURNING position
)
UPDATE checkpoints SET live_flushed = least(live_flushed, first - 1), bulk_flushed = least(bulk_flushed, first - 1)
FROM (SELECT min(position) AS first FROM letters) earliest
WHERE stream_id = $1 AND stage = $2;
