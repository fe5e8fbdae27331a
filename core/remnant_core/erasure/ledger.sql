-- name: tombstones
SELECT recorded_at, event_id, data FROM events
WHERE type = 'erased' AND (recorded_at, event_id) > ($1, $2)
ORDER BY recorded_at, event_id LIMIT 1000;

-- name: revocations
SELECT revoked_at, key_id FROM api_keys WHERE revoked_at >= $1 ORDER BY revoked_at;

-- name: outstanding
-- What the ledger names and this database still has. The rest is done, or was written after the backup.
SELECT t.tenant_id, t.salt,
    coalesce(array_agg(event_id) FILTER (WHERE erase), '{}'), coalesce(array_agg(event_id) FILTER (WHERE NOT erase), '{}')
FROM (
    SELECT event_id, true AS erase FROM payloads WHERE event_id = ANY($1)
    UNION ALL
    SELECT episode_id, false FROM episodes WHERE episode_id = ANY($2) AND NOT sealed
) named
JOIN events USING (event_id) JOIN streams USING (stream_id) JOIN tenants t USING (tenant_id)
GROUP BY t.tenant_id;

-- name: revoke
WITH revoked AS (
    UPDATE api_keys SET revoked_at = now() WHERE key_id = ANY($1) AND revoked_at IS NULL RETURNING 1
)
SELECT count(*) FROM revoked;
