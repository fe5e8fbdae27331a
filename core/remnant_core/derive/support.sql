-- name: resting_on
-- A relation may name a fact by an id that it had before it was joined to another, so every id is tried.
SELECT DISTINCT higher.fact_id
FROM (
    SELECT unnest($2::uuid[])
    UNION SELECT unnest(ARRAY[event_id, joined]) FROM statements WHERE fact_id = ANY($2)
) names (id)
JOIN provenance p ON p.target_id = names.id AND p.kind = 'derives',
LATERAL (SELECT * FROM statements WHERE event_id = p.event_id LIMIT 1) higher
WHERE higher.stream_id = $1 AND higher.derived AND higher.fact_id IS NOT NULL;
