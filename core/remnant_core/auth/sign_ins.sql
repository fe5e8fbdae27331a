-- name: link
INSERT INTO sign_ins (digest, key_id, is_link, expires_at)
SELECT $2, key_id, true, now() + $3 FROM api_keys WHERE digest = $1 AND revoked_at IS NULL
RETURNING expires_at;

-- name: sign_in
-- Deleting the code is what spends it, so of two browsers that race for one, only one gets a token.
WITH spent AS (DELETE FROM sign_ins WHERE digest = $1 AND is_link AND expires_at > now() RETURNING key_id)
INSERT INTO sign_ins (digest, key_id, is_link, expires_at)
SELECT $2, key_id, false, now() + $3 FROM api_keys
WHERE revoked_at IS NULL AND (digest = $1 OR key_id = (SELECT key_id FROM spent))
RETURNING expires_at;

-- name: grant
SELECT t.name AS tenant, k.role, k.agent_id, k.user_id, k.require_user
FROM api_keys k JOIN tenants t USING (tenant_id)
WHERE k.digest = $1 OR k.key_id = (SELECT key_id FROM sign_ins WHERE digest = $1);

-- name: sign_out
DELETE FROM sign_ins WHERE digest = $1;

-- name: sweep
DELETE FROM sign_ins WHERE digest IN (SELECT digest FROM sign_ins WHERE expires_at <= now() FOR UPDATE SKIP LOCKED);
