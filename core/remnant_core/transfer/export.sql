-- name: rebuilding
SELECT EXISTS (SELECT FROM rebuild_steps JOIN streams USING (stream_id) WHERE step = 'tables' AND tenant_id = $1);

-- name: streams
-- 16 bytes a stream. The order rests on nothing that an import changes, so the same memories give the same file.
SELECT string_agg(uuid_send(stream_id), '' ORDER BY began, owner COLLATE "C") FROM (
    SELECT stream_id, min(created_at) AS began, min(concat_ws(' ', agent_id, user_id, scope)) AS owner FROM (
        SELECT stream_id, created_at, agent_id, user_id, scope FROM writers WHERE tenant_id = $1
        UNION ALL
        SELECT stream_id, created_at, agent_id, NULL, NULL FROM agent_descriptions WHERE tenant_id = $1
    ) written
    WHERE ($2::text IS NULL OR agent_id = $2) AND ($3::text IS NULL OR user_id = $3)
    GROUP BY stream_id
) theirs;

-- name: erased
SELECT ARRAY(
    SELECT id FROM (
        SELECT json_array_elements_text(data -> 'erased')::uuid FROM events JOIN streams USING (stream_id)
        WHERE type = 'erased' AND tenant_id = $1
        UNION
        SELECT id FROM imported_ids WHERE tenant_id = $1 AND erased
    ) erased (id)
    WHERE id > $2 ORDER BY id LIMIT $3
);

-- name: page
SELECT e.*,
    (SELECT body FROM payloads p WHERE p.event_id = e.event_id),
    (SELECT count FROM episode_uses WHERE episode_id = e.event_id) AS uses
FROM events e WHERE stream_id = $1 AND position > $2 ORDER BY position LIMIT $3;

-- name: episodes
SELECT ARRAY(
    SELECT episode_id
    FROM unnest($1::uuid[]) AS wanted, LATERAL (SELECT * FROM episodes WHERE episode_id = wanted LIMIT 1) e
    WHERE ($2::text IS NULL OR agent_id = $2) AND ($3::text IS NULL OR user_id = $3)
);
