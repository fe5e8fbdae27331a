-- name: written_by
WITH theirs AS (
    SELECT DISTINCT stream_id FROM writers
    WHERE tenant_id = $1 AND ($2::text IS NULL OR agent_id = $2) AND ($3::text IS NULL OR user_id = $3)
)
SELECT ARRAY(
    SELECT event_id FROM (
        SELECT episode_id AS event_id, agent_id, user_id FROM episodes JOIN theirs USING (stream_id)
        UNION ALL
        SELECT event_id, agent_id, user_id FROM statements JOIN theirs USING (stream_id)
    ) writes
    WHERE ($2 IS NULL OR agent_id = $2) AND ($3 IS NULL OR user_id = $3)
    UNION ALL
    SELECT event_id FROM agent_descriptions WHERE tenant_id = $1 AND agent_id = $2 AND $3 IS NULL
);

-- name: expired
SELECT tenant_id, salt, array_agg(episode_id)
FROM (SELECT tenant_id, episode_id FROM episodes WHERE created_at < now() - $1::interval LIMIT $2) old
JOIN tenants USING (tenant_id)
GROUP BY tenant_id, salt;
