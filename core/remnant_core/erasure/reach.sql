-- name: lost_facts
SELECT fact_id, array_agg(coalesce(joined, event_id)) AS ids FROM statements
WHERE fact_id IN (SELECT fact_id FROM statements WHERE event_id = ANY($1))
GROUP BY fact_id
HAVING bool_and(joined IS NOT NULL OR event_id IN (SELECT unnest($2::uuid[])));

-- name: aliases
-- A withdrawn assertion belongs to no fact, but may have been one that others still refer to.
SELECT ARRAY(
    SELECT coalesce(joined, event_id) FROM statements WHERE fact_id = ANY($1) OR (fact_id IS NULL AND event_id = ANY($2))
);

-- name: resting
-- $1: ids that have just gone. $2: every erased event so far. $3: every id of a fact that is gone.
-- What a worker derived may hold words from any of its supports, so it goes with the first of them.
-- What a caller stated goes with the last.
WITH lost AS (
    SELECT unnest($2::uuid[]) AS id, false AS is_fact UNION ALL SELECT unnest($3::uuid[]), true
)
SELECT ARRAY(
    SELECT DISTINCT p.event_id
    FROM provenance p
    JOIN lost ON lost.id = p.target_id AND lost.is_fact = (p.kind NOT IN ('needs', 'source', 'ends'))
    LEFT JOIN statements s USING (event_id)
    WHERE p.target_id = ANY($1) AND (
        p.kind IN ('needs', 'about')
        OR (s.derived AND p.kind IN ('source', 'derives', 'merges'))
        OR (p.kind = 'ends' AND NOT EXISTS (
            SELECT FROM provenance o JOIN payloads ON payloads.event_id = o.target_id
            WHERE o.event_id = p.event_id AND o.kind = 'ends' AND o.target_id NOT IN (SELECT unnest($2::uuid[]))
        ))
        OR (p.kind IN ('source', 'derives') AND NOT EXISTS (
            SELECT FROM provenance o WHERE o.event_id = p.event_id AND CASE o.kind
                WHEN 'source' THEN o.target_id NOT IN (SELECT unnest($2::uuid[]))
                    AND EXISTS (SELECT FROM payloads WHERE event_id = o.target_id)
                WHEN 'derives' THEN o.target_id NOT IN (SELECT unnest($3::uuid[]))
                    AND EXISTS (SELECT FROM statements WHERE event_id = o.target_id OR joined = o.target_id)
                ELSE false
            END
        ))
    )
);

-- name: events
SELECT stream_id, array_agg(event_id ORDER BY position) AS ids
FROM events JOIN payloads USING (event_id) WHERE event_id = ANY($1) GROUP BY stream_id;

-- name: writes
SELECT episode_id AS event_id, agent_id, true AS is_episode FROM episodes WHERE episode_id = ANY($1)
UNION ALL
SELECT event_id, agent_id, false FROM statements WHERE event_id = ANY($1);

-- name: slots
SELECT slot_id, stream_id FROM statements WHERE event_id = ANY($1)
UNION
SELECT slot_id, stream_id FROM statements JOIN provenance USING (event_id) WHERE target_id = ANY($1);

-- name: referred_to
SELECT ARRAY(
    SELECT DISTINCT target_id FROM provenance JOIN statements USING (event_id)
    WHERE slot_id = ANY($1) AND kind NOT IN ('needs', 'source', 'ends')
);

-- name: other_sources
SELECT e.stream_id, array_agg(DISTINCT e.episode_id) AS ids
FROM statements s JOIN provenance p USING (event_id) JOIN episodes e ON e.episode_id = p.target_id
WHERE s.event_id = ANY($1) AND s.derived AND p.kind = 'source' AND NOT e.sealed
  AND e.episode_id NOT IN (SELECT unnest($1::uuid[] || $2::uuid[]))
GROUP BY e.stream_id;
