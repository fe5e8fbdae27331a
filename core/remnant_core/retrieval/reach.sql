-- name: users
SELECT DISTINCT user_id FROM writers WHERE tenant_id = $1 AND agent_id = $2;

-- name: state
-- One row even when no stream exists.
SELECT now() AS clock,
    (SELECT decay FROM agent_descriptions WHERE tenant_id = $1 AND agent_id = $2 ORDER BY position DESC LIMIT 1),
    c.stream_id, c.live_done, c.live_target, c.bulk_done, c.bulk_target, c.attempts
FROM (SELECT) one LEFT JOIN (
    SELECT found.* FROM unnest($3::uuid[]) AS wanted,
        LATERAL (SELECT * FROM checkpoints WHERE stream_id = wanted AND stage = 'embed' LIMIT 1) found
) c ON true;
