-- name: begun
SELECT value FROM installation WHERE name = 'rebuild';

-- name: retry
UPDATE dead_letters SET failed = false, retry_at = now() WHERE stage = ANY($1) AND stream_id = ANY($2);

-- name: begin
WITH recorded AS (
    INSERT INTO installation (name, value) VALUES ('rebuild', $1) ON CONFLICT (name) DO UPDATE SET value = $1
)
INSERT INTO rebuild_steps (step, stream_id)
SELECT step, stream_id FROM unnest($2::text[]) AS step, unnest($3::uuid[]) AS stream_id
ON CONFLICT DO NOTHING;

-- name: forget_embeddings
TRUNCATE embeddings;

-- name: change_model
INSERT INTO installation (name, value) VALUES ('embedding_model', $1) ON CONFLICT (name) DO UPDATE SET value = $1;

-- name: left
SELECT ARRAY(SELECT stream_id FROM rebuild_steps WHERE step = $1);

-- name: restore_checkpoint
-- Were the row lost, there would be nothing to set back, and a rebuild would seem done at once.
INSERT INTO checkpoints AS c (stream_id, stage, live_target, bulk_target)
SELECT stream_id, $1, coalesce(max(position) FILTER (WHERE NOT bulk), 0), coalesce(max(position) FILTER (WHERE bulk), 0)
FROM events WHERE stream_id = $2 AND type = ANY($3) GROUP BY stream_id
ON CONFLICT (stream_id, stage) DO UPDATE SET
    live_target = greatest(c.live_target, excluded.live_target),
    bulk_target = greatest(c.bulk_target, excluded.bulk_target);

-- name: sweep
-- Replaying overwrites what the log knows of; one sweep removes the rest. A stream that has lost a worker keeps its
-- repeated sweeps. Dead letters get a new start, as their events come round again.
WITH letters AS (
    DELETE FROM dead_letters WHERE stage = $1 AND stream_id = $2
)
UPDATE checkpoints SET sweep_at = now(), sweeps = CASE WHEN sweep_at IS NULL THEN 11 ELSE 0 END
WHERE stage = $1 AND stream_id = $2;

-- name: done
DELETE FROM rebuild_steps WHERE step = $1 AND stream_id = $2;

-- name: finish
DELETE FROM installation WHERE name = 'rebuild';
