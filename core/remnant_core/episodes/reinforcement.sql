-- name: known
-- Episodes in sight, and memories that have gone since the task read them: that must not cost the task its record.
SELECT ARRAY(
    SELECT wanted FROM unnest($4::uuid[]) AS wanted,
        LATERAL (SELECT stream_id, type FROM events WHERE event_id = wanted LIMIT 1) logged
    WHERE (SELECT tenant_id FROM streams WHERE stream_id = logged.stream_id) = $1 AND CASE logged.type
        WHEN 'episode_written' THEN coalesce(
            (SELECT visible($2, $3, scope, agent_id, user_id) FROM episodes WHERE episode_id = wanted), true
        )
        WHEN 'fact_asserted' THEN NOT EXISTS (
            SELECT FROM statements WHERE (event_id = wanted OR joined = wanted) AND fact_id IS NOT NULL
        )
        ELSE false
    END
);

-- name: last_successes
SELECT used, max(task.at) FROM unnest($1::uuid[]) AS used,
    LATERAL (SELECT event_id FROM provenance WHERE target_id = used AND kind = 'used' OFFSET 0) p,
    LATERAL (SELECT outcome, least(occurred_at, created_at) AS at FROM episodes WHERE episode_id = p.event_id LIMIT 1) task
WHERE task.outcome = 'success' AND task.at <= $2
GROUP BY used;
