-- name: tenant_exists
SELECT true FROM tenants WHERE name = $1;

-- name: select
-- An agent's streams are found from the log, since the tables that list them may be what is lost.
SELECT s.stream_id, t.tenant_id, t.salt FROM streams s JOIN tenants t USING (tenant_id)
WHERE ($1::text IS NULL OR t.name = $1) AND ($2::text IS NULL OR EXISTS (
    SELECT FROM events e JOIN payloads p USING (event_id)
    WHERE e.stream_id = s.stream_id
      AND $2 = coalesce(p.body #>> '{address,agent_id}', p.body #>> '{filed,address,agent_id}', p.body ->> 'agent_id')
))
ORDER BY s.stream_id;
