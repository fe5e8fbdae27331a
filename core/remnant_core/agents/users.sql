-- name: matching
-- A key bound to a user learns of no other, even of one who wrote to a scope that they share.
FROM writers
WHERE tenant_id = $1 AND visible($2, $3, scope, agent_id, user_id) AND user_id <> ''
  AND ($2 IS NULL OR agent_id = $2) AND ($3 IS NULL OR user_id = $3)
  AND ($4::text IS NULL OR agent_id = $4) AND strpos(lower(user_id), lower($5)) > 0;

-- name: page
SELECT user_id, min(created_at) AS created_at {matching} GROUP BY user_id ORDER BY user_id LIMIT $6 OFFSET $7;
