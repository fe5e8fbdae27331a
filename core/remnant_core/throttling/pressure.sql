-- name: suspects
-- Positions are an upper bound on events, and take no look at the log.
SELECT DISTINCT tenant_id FROM checkpoints WHERE due_at IS NOT NULL
GROUP BY tenant_id, stage
HAVING sum(greatest(live_target - live_done, 0)) > nullif($1::bigint, 0)
    OR sum(greatest(bulk_target - bulk_done, 0)) > nullif($2::bigint, 0);
