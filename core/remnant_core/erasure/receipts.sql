-- name: record
INSERT INTO erasures (erasure_id, tenant_id, episodes, facts, tombstones) VALUES ($1, $2, $3, $4, $5);

-- name: get
SELECT erasure_id, episodes, facts AS semantic_memories, created_at,
    CASE WHEN EXISTS (
        SELECT FROM events e JOIN checkpoints c USING (stream_id)
        WHERE e.event_id = ANY(tombstones) AND c.stage IN ('embed', 'link') AND (
            c.live_done < e.position OR EXISTS (
                SELECT FROM dead_letters d JOIN events t USING (event_id)
                WHERE d.stream_id = c.stream_id AND d.stage = c.stage AND d.position <= e.position AND t.type = 'erased'
            )
        )
    ) THEN 'pending' ELSE 'done' END AS status
FROM erasures WHERE tenant_id = $1 AND erasure_id = $2;
