-- name: spellings
SELECT audience_id, entity_id, name, count(*) FROM mentions
WHERE audience_id = ANY($1) GROUP BY audience_id, entity_id, name;

-- name: audience
SELECT audience_id FROM mentions WHERE entity_id = $1 LIMIT 1;
