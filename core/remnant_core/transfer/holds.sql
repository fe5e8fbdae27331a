-- name: hold
INSERT INTO held_streams (tenant_id, stream_id) SELECT $1, unnest($2::uuid[]) ON CONFLICT DO NOTHING;

-- name: held
SELECT ARRAY(SELECT stream_id FROM held_streams WHERE tenant_id = $1 LIMIT $2);

-- name: give
-- Where the import left the stage no episode to work on, and it has no other backfill, its checkpoint just moves on.
INSERT INTO checkpoints AS c (stream_id, stage, bulk_target, bulk_done, waiting, written_at, due_at)
SELECT held, $2, last.position, CASE WHEN work.episodes = 0 THEN last.position ELSE 0 END, work.episodes, now(),
    CASE WHEN work.episodes > 0 THEN now() END
FROM unnest($1::uuid[]) AS held,
LATERAL (
    SELECT position FROM events WHERE stream_id = held AND bulk AND type = ANY($3) ORDER BY position DESC LIMIT 1
) last,
LATERAL (
    SELECT count(*) AS episodes FROM episodes WHERE stream_id = held
      AND CASE $2 WHEN 'parse' THEN parse_id IS NULL ELSE extract AND NOT sealed AND NOT consolidated END
) work
ORDER BY held
ON CONFLICT (stream_id, stage) DO UPDATE SET
    bulk_target = excluded.bulk_target,
    bulk_done = CASE WHEN c.bulk_done < c.bulk_target THEN c.bulk_done ELSE greatest(c.bulk_done, excluded.bulk_done) END,
    waiting = c.waiting + excluded.waiting,
    written_at = excluded.written_at,
    due_at = coalesce(c.due_at, excluded.due_at)
WHERE c.bulk_target < excluded.bulk_target;

-- name: release
DELETE FROM held_streams WHERE tenant_id = $1 AND stream_id = ANY($2);
