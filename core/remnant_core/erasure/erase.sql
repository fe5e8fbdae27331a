-- name: delete
WITH letters AS (
    DELETE FROM dead_letters WHERE stream_id = ANY($2) AND event_id = ANY($1)
      AND event_id IN (SELECT episode_id FROM episodes WHERE episode_id = ANY($1))
)
DELETE FROM payloads WHERE event_id = ANY($1);

-- name: forget_writers
DELETE FROM writers WHERE stream_id = ANY($1);

-- name: find_writers
INSERT INTO writers (stream_id, tenant_id, agent_id, user_id, scope, created_at)
SELECT stream_id, tenant_id, agent_id, user_id, scope, min(created_at) FROM (
    SELECT stream_id, tenant_id, agent_id, user_id, scope, created_at FROM episodes WHERE stream_id = ANY($1)
    UNION ALL
    SELECT s.stream_id, tenant_id, agent_id, user_id, scope, first_recorded(data, recorded_at)
    FROM statements s JOIN events USING (event_id) WHERE s.stream_id = ANY($1)
) writes
WHERE '' NOT IN (agent_id, user_id)
GROUP BY stream_id, tenant_id, agent_id, user_id, scope;

-- name: traceless
SELECT ARRAY(
    SELECT agent FROM unnest($2::text[]) AS agent
    WHERE NOT EXISTS (SELECT FROM writers WHERE tenant_id = $1 AND agent_id = agent)
      AND NOT EXISTS (SELECT FROM agent_descriptions WHERE tenant_id = $1 AND agent_id = agent)
);
