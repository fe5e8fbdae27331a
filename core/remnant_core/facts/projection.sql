-- name: histories
-- `gone` is what a statement refers to that has been erased. A kept id counts only within the stream,
-- so that a stream's rebuild never depends on another's.
SELECT s.slot_id, s.event_id, e.position, first_recorded(e.data, e.recorded_at) AS recorded_at, p.body,
    ARRAY(
        SELECT target_id FROM provenance r
        WHERE r.event_id = s.event_id
          AND (SELECT true FROM payloads WHERE event_id = r.target_id) IS NULL
          AND (SELECT true FROM statements k WHERE k.joined = r.target_id AND k.stream_id = s.stream_id LIMIT 1) IS NULL
    ) AS gone
FROM statements s,
    LATERAL (SELECT * FROM events WHERE event_id = s.event_id LIMIT 1) e,
    LATERAL (SELECT * FROM payloads WHERE event_id = s.event_id LIMIT 1) p
WHERE s.slot_id = ANY($1)
  AND ($2::timestamptz IS NULL OR first_recorded(e.data, e.recorded_at) <= $2 OR s.joined IS NOT NULL);

-- name: statements
WITH new AS (
    SELECT * FROM json_to_recordset($2) AS new (
        event_id uuid, recorded_at timestamptz, stream_id uuid, slot_id uuid, agent_id text, user_id text, scope text,
        derived boolean, joined uuid
    )
), filed AS (
    INSERT INTO statements (event_id, tenant_id, stream_id, slot_id, agent_id, user_id, scope, derived, joined)
    SELECT event_id, $1, stream_id, slot_id, agent_id, user_id, scope, derived, joined FROM new
), rests AS (
    INSERT INTO provenance (event_id, kind, target_id) SELECT * FROM unnest($3::uuid[], $4::text[], $5::uuid[])
)
INSERT INTO writers (stream_id, tenant_id, agent_id, user_id, scope, created_at)
SELECT stream_id, $1, agent_id, user_id, scope, min(recorded_at) FROM new
WHERE '' NOT IN (agent_id, user_id)
GROUP BY stream_id, agent_id, user_id, scope
ON CONFLICT (stream_id, agent_id, user_id, scope) DO UPDATE SET created_at = excluded.created_at
WHERE excluded.created_at < writers.created_at;

-- name: stored
SELECT fact_id, stream_id, wording_id, body FROM facts WHERE slot_id = ANY($1);

-- name: forget
WITH unmentioned AS (
    DELETE FROM mentions WHERE item_id = ANY($1)
), settled AS (
    DELETE FROM conflicts WHERE slot_id = ANY($2)
)
DELETE FROM facts WHERE fact_id = ANY($1);

-- name: save
WITH folded AS (
    INSERT INTO facts SELECT * FROM json_populate_recordset(NULL::facts, $1)
), disputed AS (
    INSERT INTO conflicts SELECT * FROM json_populate_recordset(NULL::conflicts, $2)
)
UPDATE statements s SET fact_id = member.fact_id
FROM unnest($3::uuid[], $4::uuid[]) AS member (event_id, fact_id)
WHERE s.event_id = member.event_id AND s.event_id = ANY($3) AND s.fact_id IS DISTINCT FROM member.fact_id;
