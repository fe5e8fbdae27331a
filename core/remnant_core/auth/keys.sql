-- name: create
WITH tenant AS (
    INSERT INTO tenants AS t (tenant_id, name, salt) VALUES ($1, $2, $3)
    ON CONFLICT (name) DO UPDATE SET salt = t.salt
    RETURNING tenant_id
)
INSERT INTO api_keys (key_id, tenant_id, digest, role, agent_id, user_id, require_user)
SELECT $4, tenant_id, $5, $6, $7, $8, $9 FROM tenant;

-- name: list
SELECT k.key_id, t.name AS tenant, k.role, k.agent_id, k.user_id, k.require_user, k.created_at, k.revoked_at
FROM api_keys k JOIN tenants t USING (tenant_id)
WHERE $1::text IS NULL OR t.name = $1
ORDER BY t.name, k.created_at;

-- name: revoke
UPDATE api_keys SET revoked_at = coalesce(revoked_at, now()) WHERE key_id = $1 RETURNING true;

-- name: authenticate
-- By the key itself, or by the token of a browser that signed in with it.
SELECT k.*, t.salt FROM api_keys k JOIN tenants t USING (tenant_id)
WHERE k.revoked_at IS NULL AND k.digest = coalesce((
    SELECT own.digest FROM sign_ins s JOIN api_keys own USING (key_id)
    WHERE s.digest = $1 AND NOT s.is_link AND s.expires_at > now()
), $1);

-- name: salt
SELECT salt FROM tenants WHERE tenant_id = $1;
