-- Ids lead, and each subquery is a look-up by key, so that the plans hold however stale the statistics are.

-- name: outgoing
SELECT node, e.stream_id, false, leaving.* FROM unnest($1::uuid[]) AS node,
LATERAL (SELECT * FROM episodes WHERE episode_id = node LIMIT 1) e,
LATERAL (
    SELECT array_agg(type), array_agg(target) FROM (
        (
            SELECT 'followed_by', episode_id FROM episodes
            WHERE thread_id = e.thread_id AND (occurred_at, position) > (e.occurred_at, e.position)
            ORDER BY occurred_at, position LIMIT 1
        )
        UNION ALL
        SELECT 'compressed_into', (SELECT s.fact_id FROM statements s WHERE s.event_id = p.event_id)
        FROM provenance p WHERE p.target_id = node AND p.kind = 'source'
        UNION ALL
        SELECT 'compressed_into', coalesce(
            (SELECT s.fact_id FROM statements s WHERE s.event_id = id),
            (SELECT s.fact_id FROM statements s WHERE s.joined = id LIMIT 1)
        ) FROM unnest(e.marked_into) AS id
        UNION ALL
        SELECT 'used', coalesce(
            (SELECT u.episode_id FROM episodes u WHERE u.episode_id = id::uuid),
            (SELECT s.fact_id FROM statements s WHERE s.event_id = id::uuid),
            (SELECT s.fact_id FROM statements s WHERE s.joined = id::uuid LIMIT 1)
        ) FROM jsonb_array_elements_text(e.details -> 'memories_used') AS id
        UNION ALL
        SELECT 'mentions', entity_id FROM mentions WHERE item_id = node
    ) edge (type, target) WHERE target IS NOT NULL
) leaving
UNION ALL
SELECT node, f.stream_id, true, leaving.* FROM unnest($1::uuid[]) AS node,
LATERAL (SELECT * FROM facts WHERE fact_id = node LIMIT 1) f,
LATERAL (
    SELECT array_agg(type), array_agg(target) FROM (
        SELECT type, coalesce(
            (SELECT s.fact_id FROM statements s WHERE s.event_id = id),
            (SELECT s.fact_id FROM statements s WHERE s.joined = id LIMIT 1)
        ) FROM (
            SELECT type, semantic_id FROM json_to_recordset(f.body -> 'relations') AS r (type text, semantic_id uuid)
            UNION ALL
            SELECT 'updates', id::uuid FROM json_array_elements_text(f.body -> 'supersedes') AS id
        ) named (type, id)
        UNION ALL
        SELECT 'mentions', entity_id FROM mentions WHERE item_id = node
    ) edge (type, target) WHERE target <> node
) leaving;

-- name: predecessors
SELECT before.episode_id FROM unnest($1::uuid[]) AS node,
LATERAL (SELECT thread_id, occurred_at, position FROM episodes WHERE episode_id = node LIMIT 1) e,
LATERAL (
    SELECT episode_id FROM episodes
    WHERE thread_id = e.thread_id AND (occurred_at, position) < (e.occurred_at, e.position)
    ORDER BY occurred_at DESC, position DESC LIMIT 1
) before;

-- name: evidence
SELECT p.target_id, fact, e.marked_into <> '{}' FROM unnest($1::uuid[]) AS fact,
LATERAL (SELECT event_id FROM statements WHERE fact_id = fact OFFSET 0) s,
LATERAL (SELECT target_id FROM provenance WHERE event_id = s.event_id AND kind = 'source' OFFSET 0) p,
LATERAL (SELECT marked_into FROM episodes WHERE episode_id = p.target_id LIMIT 1) e;

-- name: users
-- A task may have named a fact by any id that the fact has had.
SELECT p.event_id, node FROM unnest($1::uuid[]) AS node,
LATERAL (SELECT node UNION SELECT coalesce(joined, event_id) FROM statements WHERE fact_id = node) named (id),
LATERAL (SELECT event_id FROM provenance WHERE target_id = named.id AND kind = 'used' OFFSET 0) p;

-- name: stream_nodes
SELECT episode_id FROM episodes WHERE stream_id = $1
UNION ALL
SELECT fact_id FROM facts WHERE stream_id = $1;
