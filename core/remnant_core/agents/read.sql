-- name: known
SELECT agent_id, created_at FROM (
    SELECT agent_id, created_at FROM writers WHERE tenant_id = $1 AND visible($2, $3, scope, agent_id, user_id)
    UNION ALL
    SELECT agent_id, created_at FROM agent_descriptions WHERE tenant_id = $1
) traces
WHERE ($2 IS NULL OR agent_id = $2) AND ($4::text IS NULL OR agent_id = $4);

-- name: page
SELECT a.agent_id, coalesce(d.name, a.agent_id) AS name, coalesce(d.description, '') AS description, d.decay,
       e.total AS total_episodes, f.total AS total_semantic_memories, a.created_at,
       greatest(a.created_at, e.latest, f.latest) AS last_active_at
FROM (
    SELECT agent_id, min(created_at) AS created_at FROM ({known}) known
    GROUP BY agent_id ORDER BY min(created_at), agent_id LIMIT $5 OFFSET $6
) a
LEFT JOIN LATERAL (
    SELECT * FROM agent_descriptions WHERE tenant_id = $1 AND agent_id = a.agent_id ORDER BY position DESC LIMIT 1
) d ON true,
LATERAL (
    SELECT count(*) AS total, max(created_at) AS latest FROM episodes
    WHERE tenant_id = $1 AND agent_id = a.agent_id AND visible($2, $3, scope, agent_id, user_id)
) e,
LATERAL (
    SELECT count(*) FILTER (WHERE standing AND valid_from <= now() AND coalesce(ends_at > now(), true)) AS total,
           max(created_at) AS latest
    FROM facts WHERE tenant_id = $1 AND agent_id = a.agent_id AND visible($2, $3, scope, agent_id, user_id)
) f
ORDER BY a.created_at, a.agent_id;
