-- name: load
SELECT k.key, k.event_id, e.position, e.recorded_at, d.digest,
       NOT EXISTS (SELECT FROM payloads p WHERE p.event_id = k.event_id) AS erased
FROM seen_keys k JOIN events e USING (event_id) LEFT JOIN request_digests d USING (key)
WHERE k.key = ANY($1);

-- name: save
WITH new AS (
    SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::uuid[]) AS new (key, event_id, digest)
), seen AS (
    INSERT INTO seen_keys (key, event_id) SELECT key, event_id FROM new
)
INSERT INTO request_digests (key, event_id, digest) SELECT * FROM new WHERE digest IS NOT NULL;
