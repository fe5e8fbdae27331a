-- name: newest
SELECT fact_id FROM facts
WHERE stream_id = $1 AND (audience_id, agent_id, user_id) = ($2, $3, $4)
  AND standing AND valid_from <= now() AND coalesce(ends_at > now(), true)
ORDER BY created_at DESC LIMIT $5;
