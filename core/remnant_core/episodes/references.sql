-- name: found
SELECT episode_id, stream_id, audience_id, scope, occurred_at, utc_offset, length(raw_content),
       consolidated, marked_into, sealed
FROM unnest($4::uuid[]) AS wanted, LATERAL (SELECT * FROM episodes WHERE episode_id = wanted LIMIT 1) e
WHERE tenant_id = $1 AND visible($2, $3, scope, agent_id, user_id);

-- name: erased
SELECT ARRAY(
    SELECT event_id FROM events e JOIN streams s USING (stream_id)
    WHERE event_id = ANY($2) AND s.tenant_id = $1 AND type = 'episode_written'
      AND NOT EXISTS (SELECT FROM payloads p WHERE p.event_id = e.event_id)
);
