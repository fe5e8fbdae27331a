-- name: lock
-- The update changes nothing: it takes the lock and returns the head as it stands once the lock is held.
INSERT INTO streams AS s (stream_id, tenant_id)
SELECT stream_id, $1 FROM unnest($2::uuid[]) AS stream_id
ON CONFLICT (stream_id) DO UPDATE SET position = s.position
RETURNING stream_id, position, hash, greatest(clock_timestamp(), recorded_at + interval '1 microsecond'), recorded_at;

-- name: lock_free
SELECT stream_id, position, hash, greatest(clock_timestamp(), recorded_at + interval '1 microsecond'), recorded_at
FROM streams WHERE stream_id = ANY($2) AND tenant_id = $1 FOR NO KEY UPDATE SKIP LOCKED;

-- name: append
WITH new AS (
    SELECT * FROM unnest(
        $1::uuid[], $2::bigint[], $3::uuid[], $4::text[], $5::smallint[], $6::boolean[],
        $7::timestamptz[], $8::json[], $9::bytea[], $10::bytea[], $11::bytea[], $12::json[], $13::text[]
    ) AS new (stream_id, position, event_id, type, version, bulk, recorded_at, data, digest, hash, salt, body, stages)
), {record}
UPDATE streams s SET position = head.position, recorded_at = head.recorded_at, hash = head.hash
FROM (SELECT DISTINCT ON (stream_id) * FROM new ORDER BY stream_id, position DESC) head
WHERE s.stream_id = head.stream_id AND s.stream_id = ANY($1);

-- name: record
-- Steps of a WITH clause that store the events in `new`, their payloads, and the work that they cause.
logged AS (
    INSERT INTO events (stream_id, position, event_id, type, version, bulk, recorded_at, data, digest, hash)
    SELECT stream_id, position, event_id, type, version, bulk, recorded_at, data, digest, hash FROM new
), kept AS (
    INSERT INTO payloads (event_id, salt, body) SELECT event_id, salt, body FROM new WHERE salt IS NOT NULL
), due AS (
    INSERT INTO checkpoints AS c (stream_id, stage, live_target, bulk_target, waiting, written_at, due_at)
    SELECT stream_id, stage,
           coalesce(max(position) FILTER (WHERE NOT bulk), 0), coalesce(max(position) FILTER (WHERE bulk), 0),
           count(*), now(),
           -- Consolidation stays behind embedding, whose job makes it due. See `work.checkpoints`.
           now() + CASE WHEN stage = 'consolidate' AND bool_and(stages LIKE '%embed%') THEN interval '30 s' ELSE '0' END
    FROM new, unnest(string_to_array(stages, ' ')) AS stage
    GROUP BY stream_id, stage
    ORDER BY stream_id, stage
    ON CONFLICT (stream_id, stage) DO UPDATE SET
        live_target = greatest(c.live_target, excluded.live_target),
        bulk_target = greatest(c.bulk_target, excluded.bulk_target),
        waiting = c.waiting + excluded.waiting,
        written_at = excluded.written_at,
        due_at = coalesce(c.due_at, excluded.due_at)
);
