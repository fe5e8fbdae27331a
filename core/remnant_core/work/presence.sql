-- name: alive
WITH long_gone AS (
    DELETE FROM workers WHERE worker_id <> $1 AND seen_at < now() - interval '1 day'
)
INSERT INTO workers (worker_id, stages, seen_at) VALUES ($1, $2, now())
ON CONFLICT (worker_id) DO UPDATE SET seen_at = now();

-- name: gone
DELETE FROM workers WHERE worker_id = $1;

-- name: crew
SELECT stages FROM workers WHERE seen_at > now() - $1::interval;

-- name: store
SELECT value FROM installation WHERE name = $1;

-- name: adopt
INSERT INTO installation AS i (name, value) VALUES ($1, $2)
ON CONFLICT (name) DO UPDATE SET value = $2 WHERE i.value <> $2 RETURNING true;
