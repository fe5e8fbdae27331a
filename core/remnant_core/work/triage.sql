-- name: chosen
SELECT d.*, s.tenant_id FROM dead_letters d JOIN streams s USING (stream_id)
WHERE d.failed AND ($1::uuid IS NULL OR s.tenant_id = $1) AND {theirs} AND ($6::text IS NULL OR d.stage = $6);

-- name: count
SELECT count(*) FROM ({chosen}) chosen;

-- name: page
SELECT d.event_id, e.type AS event_type, d.stream_id, d.position, e.data, d.stage, d.error, d.attempts, d.created_at,
    nullif(d.retry_at, 'infinity') AS retry_at, t.name AS tenant
FROM ({chosen} ORDER BY d.created_at, d.stream_id, d.position, d.stage LIMIT $7 OFFSET $8) d
JOIN events e USING (stream_id, position) JOIN tenants t USING (tenant_id)
ORDER BY d.created_at, d.stream_id, d.position, d.stage;

-- name: retry
WITH retried AS (
    UPDATE dead_letters SET failed = false, retry_at = now() WHERE (stream_id, stage, position) IN (
        SELECT stream_id, stage, position FROM (
            {chosen} AND ($7::uuid[] IS NULL OR d.event_id = ANY($7))
            ORDER BY d.stream_id, d.stage, d.position FOR UPDATE OF d
        ) locked
    )
    RETURNING true
)
SELECT count(*) FROM retried;

-- name: tenant
SELECT tenant_id FROM tenants WHERE name = $1;
