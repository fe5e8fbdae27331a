-- name: load
-- The ids lead, and each subquery is a look-up by key, so that the plan holds however stale the statistics are.
SELECT e.*,
    (SELECT count FROM episode_uses u WHERE u.episode_id = e.episode_id) AS retrieval_count,
    ARRAY(
        SELECT fact_id FROM (
            SELECT (SELECT s.fact_id FROM statements s WHERE s.event_id = p.event_id)
            FROM provenance p WHERE p.target_id = e.episode_id AND p.kind = 'source'
            UNION
            SELECT (SELECT s.fact_id FROM statements s WHERE s.event_id = id OR s.joined = id LIMIT 1)
            FROM unnest(e.marked_into) AS id
        ) cited (fact_id) WHERE fact_id IS NOT NULL ORDER BY fact_id
    ) AS consolidated_into,
    (
        SELECT json_object_agg(c.stage, coalesce(
            (
                SELECT json_build_object('state', CASE WHEN d.failed THEN 'failed' ELSE 'pending' END, 'error', d.error)
                FROM dead_letters d
                WHERE d.stream_id = c.stream_id AND d.stage = c.stage AND d.position = e.position
            ),
            CASE WHEN e.position <= CASE WHEN e.bulk THEN c.bulk_done ELSE c.live_done END
                THEN '{"state": "done"}' ELSE json_build_object('state', 'pending', 'error', c.error) END
        ) ORDER BY c.stage)
        FROM checkpoints c WHERE c.stream_id = e.stream_id
    ) AS processing
FROM unnest($4::uuid[]) AS wanted, LATERAL (SELECT * FROM episodes WHERE episode_id = wanted LIMIT 1) e
WHERE ($1::uuid IS NULL OR e.tenant_id = $1) AND visible($2, $3, e.scope, e.agent_id, e.user_id);

-- name: matching
FROM episodes
WHERE tenant_id = $1 AND visible($2, $3, scope, agent_id, user_id)
  AND ($4::text IS NULL OR agent_id = $4)
  AND ($5::text IS NULL OR user_id = $5)
  AND ($6::text IS NULL OR coalesce(session_id, '') = $6)
  AND ($7::text IS NULL OR project_id = $7)
  AND ($8::text IS NULL OR task_id = $8)
  AND ($9::text IS NULL OR document_id = $9)
  AND ($10::text IS NULL OR scope = $10)
  AND ($11::text IS NULL OR lower(domain) = lower($11))
  AND ($12::text IS NULL OR outcome = $12)
  AND ($13::boolean IS NULL OR consolidated = $13)
  AND ($14::jsonb IS NULL OR has_details(folded_details, $14))
  AND ($15::timestamptz IS NULL OR occurred_at >= $15)
  AND ($16::timestamptz IS NULL OR occurred_at <= $16);

-- name: page
SELECT episode_id {matching}
ORDER BY occurred_at {direction}, created_at {direction}, episode_id LIMIT $17 OFFSET $18;
