-- name: load
SELECT wanted, clock_timestamp(), f.body, f.slot_id, f.wording_id, f.stream_id, f.audience_id
FROM unnest($4::uuid[]) AS wanted, LATERAL (
    SELECT * FROM facts WHERE fact_id = coalesce(
        (SELECT fact_id FROM statements WHERE event_id = wanted AND joined IS NULL),
        (SELECT fact_id FROM statements WHERE joined = wanted AND fact_id IS NOT NULL LIMIT 1)
    ) LIMIT 1
) f
WHERE ($1::uuid IS NULL OR f.tenant_id = $1) AND visible($2, $3, f.scope, f.agent_id, f.user_id);

-- name: slots
SELECT ARRAY(
    SELECT DISTINCT slot_id FROM statements WHERE stream_id IN (
        SELECT stream_id FROM writers
        WHERE tenant_id = $1 AND visible($2, $3, scope, agent_id, user_id)
          AND ($4::text IS NULL OR agent_id = $4) AND ($5::text IS NULL OR user_id = $5)
    )
);

-- name: matching
FROM (
    SELECT * FROM facts WHERE $15::json IS NULL
    UNION ALL
    SELECT * FROM json_populate_recordset(NULL::facts, $15)
) f
WHERE tenant_id = $1 AND visible($2, $3, scope, agent_id, user_id)
  AND (($4::text IS NULL AND $5::text IS NULL) OR stream_id = ANY(ARRAY(
      SELECT stream_id FROM writers w
      WHERE w.tenant_id = $1 AND ($4 IS NULL OR w.agent_id = $4) AND ($5 IS NULL OR w.user_id = $5)
  )))
  -- A fact that several share is listed for each one who stated it.
  AND ((($4 IS NULL OR agent_id = $4) AND ($5 IS NULL OR user_id = $5)) OR EXISTS (
      SELECT FROM statements s
      WHERE s.fact_id = f.fact_id AND ($4 IS NULL OR s.agent_id = $4) AND ($5 IS NULL OR s.user_id = $5)
  ))
  AND ($6::text IS NULL OR coalesce(session_id, '') = $6)
  AND ($7::text IS NULL OR project_id = $7)
  AND ($8::text IS NULL OR task_id = $8)
  AND ($9::text IS NULL OR document_id = $9)
  AND ($10::text IS NULL OR scope = $10)
  AND ($11::text IS NULL OR fact_type = $11)
  AND ($12::text IS NULL OR lower(domain) = lower($12))
  AND ($13::boolean IS NULL OR $13 = (standing AND valid_from <= $14 AND coalesce(ends_at > $14, true)));

-- name: page
SELECT body {matching}
ORDER BY valid_from {direction}, created_at {direction}, fact_id LIMIT $16 OFFSET $17;
