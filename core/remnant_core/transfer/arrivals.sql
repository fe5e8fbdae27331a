-- name: dependents
SELECT wanted, s.fact_id, s.stream_id, s.slot_id FROM unnest($1::uuid[]) AS wanted,
LATERAL (SELECT event_id FROM provenance WHERE target_id = wanted OFFSET 0) p,
LATERAL (SELECT * FROM statements WHERE event_id = p.event_id LIMIT 1) s
UNION
SELECT wanted, e.episode_id, e.stream_id, NULL FROM unnest($1::uuid[]) AS wanted,
LATERAL (SELECT episode_id FROM awaited_facts WHERE fact_id = wanted OFFSET 0) a,
LATERAL (SELECT * FROM episodes WHERE episode_id = a.episode_id LIMIT 1) e;

-- name: withhold
UPDATE imported_ids SET erased = true, withheld = true WHERE id = ANY($1);

-- name: newer
SELECT EXISTS (SELECT FROM agent_descriptions WHERE tenant_id = $1 AND agent_id = $2 AND created_at > $3);

-- name: await
INSERT INTO awaited_facts (fact_id, episode_id)
SELECT * FROM unnest($1::uuid[], $2::uuid[]) AS cited (fact_id, episode_id)
WHERE (SELECT true FROM statements WHERE event_id = cited.fact_id OR joined = cited.fact_id LIMIT 1) IS NULL
ON CONFLICT DO NOTHING;

-- name: arrived
DELETE FROM awaited_facts WHERE fact_id = ANY($1);

-- name: uses
INSERT INTO episode_uses (episode_id, count) SELECT * FROM unnest($1::uuid[], $2::bigint[]);
