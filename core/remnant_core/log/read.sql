-- name: stream_page
SELECT e.*, p.body FROM events e LEFT JOIN payloads p USING (event_id)
WHERE e.stream_id = $1 AND e.position > $2 ORDER BY e.position LIMIT $3;

-- name: streams
-- A stream whose writers were all erased has no names left, so only an unfiltered, unbound listing shows it.
SELECT CASE WHEN num_nonnulls($2::text, $3::text, $4::text, $5::text) = 0
    THEN ARRAY(SELECT stream_id FROM streams WHERE tenant_id = $1)
    ELSE ARRAY(
        SELECT DISTINCT stream_id FROM writers
        WHERE tenant_id = $1 AND visible($2, $3, scope, agent_id, user_id)
          AND ($4 IS NULL OR agent_id = $4) AND ($5 IS NULL OR user_id = $5)
    )
END;

-- name: count
SELECT count(*) FROM events WHERE stream_id = ANY($1) AND ($2::text IS NULL OR type = $2);

-- name: page
SELECT e.*, e.digest IS NOT NULL AND NOT EXISTS (SELECT FROM payloads p WHERE p.event_id = e.event_id) AS erased
FROM (
    SELECT * FROM events WHERE stream_id = ANY($1) AND ($2::text IS NULL OR type = $2)
    ORDER BY recorded_at, stream_id LIMIT $3 OFFSET $4
) e
ORDER BY recorded_at, stream_id;
