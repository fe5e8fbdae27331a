-- name: seen
-- A fold sees one slot. Whether a rival in another slot still stands is decided here.
FROM conflicts c
JOIN facts f USING (fact_id)
LEFT JOIN LATERAL (
    SELECT * FROM facts WHERE fact_id = (
        SELECT fact_id FROM statements WHERE (event_id = c.rival_id OR joined = c.rival_id) AND fact_id IS NOT NULL LIMIT 1
    ) LIMIT 1
) r ON true
WHERE ($1::uuid IS NULL OR f.tenant_id = $1)
  AND visible($2, $3, f.scope, f.agent_id, f.user_id)
  AND (c.rival_id IS NULL OR (r.fact_id IS NOT NULL AND visible($2, $3, r.scope, r.agent_id, r.user_id)))
  AND (NOT c.open OR c.rival_id IS NULL OR (r.slot_id = c.slot_id AND c.body->>'reason' <> 'contradicts')
       OR (r.standing AND coalesce(r.ends_at > greatest(now(), r.valid_from), true)));

-- name: of_facts
SELECT c.body {seen} AND (c.fact_id = ANY($4) OR c.rival_id = ANY($4)) ORDER BY c.created_at, c.conflict_id;

-- name: matching
{seen} AND ($4::text IS NULL OR f.agent_id = $4) AND ($5::text IS NULL OR f.user_id = $5) AND c.open = $6;

-- name: page
SELECT c.body {matching} ORDER BY c.created_at DESC, c.conflict_id LIMIT $7 OFFSET $8;
