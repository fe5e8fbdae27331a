-- name: owners
SELECT e.episode_id, e.audience_id, e.agent_id, e.user_id,
    e.parse_id IS NULL AS unparsed, e.extract AND NOT e.sealed AND NOT e.consolidated AS unconsolidated
FROM unnest($2::uuid[]) AS wanted, LATERAL (SELECT * FROM episodes WHERE episode_id = wanted LIMIT 1) e
WHERE e.stream_id = $1
ORDER BY e.occurred_at, e.position;

-- name: earlier
-- The turns are chosen before they are filtered, so that a long run of unreadable ones costs nothing.
SELECT e.episode_id, before.episode_id
FROM unnest($1::uuid[]) AS wanted, LATERAL (SELECT * FROM episodes WHERE episode_id = wanted LIMIT 1) e,
LATERAL (
    SELECT * FROM episodes b
    WHERE b.thread_id = e.thread_id AND (b.occurred_at, b.position) < (e.occurred_at, e.position)
    ORDER BY b.occurred_at DESC, b.position DESC LIMIT $2
) before
WHERE before.extract AND NOT before.sealed
  AND (before.audience_id, before.agent_id, before.user_id) = (e.audience_id, e.agent_id, e.user_id)
ORDER BY before.occurred_at, before.position;

-- name: recent
SELECT episode_id, occurred_at
FROM (SELECT * FROM episodes WHERE stream_id = $1 ORDER BY position DESC LIMIT $5) latest
WHERE (audience_id, agent_id, user_id) = ($2, $3, $4) AND consolidated AND extract AND NOT sealed
ORDER BY occurred_at, position;

-- name: newest_facts
SELECT fact_id FROM facts
WHERE stream_id = $1 AND (audience_id, agent_id, user_id) = ($2, $3, $4)
  AND standing AND valid_from <= now() AND coalesce(ends_at > now(), true)
ORDER BY created_at DESC LIMIT $5;
