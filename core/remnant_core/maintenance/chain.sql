-- name: page
SELECT e.*, p.salt, p.body FROM events e LEFT JOIN payloads p USING (event_id)
WHERE e.stream_id = $1 AND e.position > $2 ORDER BY e.position LIMIT $3;

-- name: head
SELECT position, hash FROM streams WHERE stream_id = $1;

-- name: unknown_streams
SELECT DISTINCT stream_id FROM events e WHERE NOT EXISTS (SELECT FROM streams s WHERE s.stream_id = e.stream_id);

-- name: unlogged_payloads
SELECT event_id FROM payloads p WHERE NOT EXISTS (SELECT FROM events e WHERE e.event_id = p.event_id);
