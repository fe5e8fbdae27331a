-- name: derived
SELECT slot_id, event_id FROM statements s
WHERE stream_id = $1 AND derived AND NOT EXISTS (
    -- A retraction that came with an assertion shares its fate.
    SELECT FROM provenance p JOIN episodes e ON e.episode_id = p.target_id
    WHERE p.kind = 'source' AND e.sealed AND (
        p.event_id = s.event_id
        OR p.event_id IN (SELECT target_id FROM provenance WHERE event_id = s.event_id AND kind = 'needs')
    )
);

-- name: episodes
SELECT ARRAY(
    SELECT episode_id FROM episodes WHERE stream_id = $1 AND extract AND NOT sealed ORDER BY occurred_at, position
);
