-- name: add
-- A payload that is locked is being erased. The order keeps two processes from deadlocking.
INSERT INTO episode_uses AS u (episode_id, count)
SELECT episode_id, count FROM unnest($1::uuid[], $2::bigint[]) AS new (episode_id, count)
WHERE episode_id IN (SELECT event_id FROM payloads WHERE event_id = ANY($1) FOR KEY SHARE SKIP LOCKED)
ORDER BY episode_id
ON CONFLICT (episode_id) DO UPDATE SET count = u.count + excluded.count;

-- name: load
SELECT episode_id, count FROM episode_uses WHERE episode_id = ANY($1);
