-- name: claim
WITH next AS (
    SELECT stream_id, lease IS NOT NULL AS abandoned FROM checkpoints
    WHERE stage = $1 AND due_at <= now() AND (
        stage <> 'consolidate' OR waiting >= $4 OR written_at <= now() - $5::interval OR lease IS NOT NULL
        OR live_done < least(live_target, requested) OR bulk_done < least(bulk_target, requested)
    )
    ORDER BY live_done >= live_target, due_at
    LIMIT 1 FOR UPDATE SKIP LOCKED
), claimed AS (
    UPDATE checkpoints c SET
        lease = $2, due_at = now() + $3::interval,
        -- The last holder may be paused, not dead, and write to a store at any time from now on.
        sweep_at = CASE WHEN abandoned AND stage IN ('embed', 'link') THEN now() + $3::interval ELSE sweep_at END,
        sweeps = CASE WHEN abandoned THEN 0 ELSE sweeps END
    FROM next WHERE c.stream_id = next.stream_id AND c.stage = $1
    RETURNING c.*
)
SELECT c.stream_id, t.tenant_id, t.salt, c.live_done, c.bulk_done, coalesce(c.sweep_at <= now(), false) AS sweep,
    least(c.live_target, before.live_done) AS live_limit, least(c.bulk_target, before.bulk_done) AS bulk_limit,
    EXISTS (
        SELECT FROM dead_letters d WHERE d.stream_id = c.stream_id AND d.stage = c.stage AND d.retry_at <= now()
    ) AS retries
FROM claimed c
JOIN streams USING (stream_id) JOIN tenants t USING (tenant_id),
-- Consolidation reads the episodes' embeddings and parses, so it stays behind those two stages.
LATERAL (
    SELECT min(live_done) FILTER (WHERE live_done < live_target) AS live_done,
           min(bulk_done) FILTER (WHERE bulk_done < bulk_target) AS bulk_done
    FROM checkpoints WHERE stream_id = c.stream_id AND stage IN ('embed', 'parse') AND c.stage = 'consolidate'
) before;

-- name: events
SELECT * FROM events
WHERE stream_id = $1 AND position > $2 AND position <= $3 AND bulk = $4 AND type = ANY($5)
ORDER BY position LIMIT $6;

-- name: renew
UPDATE checkpoints SET due_at = now() + $4::interval
WHERE stream_id = $1 AND stage = $2 AND lease = $3 AND due_at > now() RETURNING true;

-- name: finish
-- A write that came during the job has raised a target, so the stream stays due.
UPDATE checkpoints SET
    live_done = $3, bulk_done = $4, lease = NULL, attempts = 0, error = NULL,
    due_at = CASE WHEN $3 < live_target OR $4 < bulk_target THEN now() + $5::interval END,
    -- What is left of a backlog stays ripe; what came during the job waits for its own threshold.
    waiting = least(waiting, greatest(live_target - $3, 0) + greatest(bulk_target - $4, 0)),
    -- A request covers the facts that it gave rise to, since those may consolidate further.
    requested = CASE WHEN live_done < least(live_target, requested) OR bulk_done < least(bulk_target, requested)
        THEN greatest(requested, live_target) ELSE requested END,
    -- Sweep again after 1, 2, 4, ... minutes, for about a day and a half in all.
    sweep_at = CASE WHEN NOT $6 THEN sweep_at WHEN sweeps < 11 THEN now() + interval '1 minute' * 2 ^ sweeps END,
    sweeps = sweeps + $6::boolean::integer
WHERE stream_id = $1 AND stage = $2;

-- name: postpone
UPDATE checkpoints SET
    lease = NULL, attempts = attempts + 1, error = $4,
    due_at = now() + make_interval(secs => least($5 * 2 ^ least(attempts, 20), $6))
WHERE stream_id = $1 AND stage = $2 AND lease = $3;

-- name: release
UPDATE checkpoints SET
    due_at = CASE WHEN lease = $3 THEN now() ELSE due_at END,
    sweep_at = CASE WHEN lease IS DISTINCT FROM $3 AND stage IN ('embed', 'link') THEN now() ELSE sweep_at END,
    sweeps = CASE WHEN lease = $3 THEN sweeps ELSE 0 END,
    lease = nullif(lease, $3)
WHERE stream_id = $1 AND stage = $2;

-- name: mark_due
UPDATE checkpoints SET due_at = now() WHERE (stream_id, stage) IN (
    SELECT stream_id, stage FROM checkpoints WHERE due_at IS NULL AND (stream_id, stage) IN (
        SELECT stream_id, stage FROM dead_letters WHERE retry_at <= now()
        UNION ALL
        SELECT stream_id, stage FROM checkpoints WHERE sweep_at <= now()
    )
    FOR UPDATE SKIP LOCKED
);

-- name: request
WITH retried AS (
    UPDATE dead_letters SET retry_at = now(), failed = false WHERE stream_id = ANY($1) AND stage = 'consolidate'
)
UPDATE checkpoints SET
    requested = greatest(live_target, bulk_target),
    due_at = CASE WHEN lease IS NULL AND due_at IS NOT NULL THEN now() ELSE due_at END
WHERE stage = 'consolidate' AND stream_id IN (
    SELECT stream_id FROM checkpoints WHERE stream_id = ANY($1) AND stage = 'consolidate' ORDER BY stream_id FOR UPDATE
);

-- name: rewind
UPDATE checkpoints SET
    live_done = 0, bulk_done = 0, live_flushed = 0, bulk_flushed = 0, due_at = now(), attempts = 0, error = NULL,
    sweep_at = CASE WHEN lease IS NOT NULL THEN due_at ELSE sweep_at END,
    sweeps = CASE WHEN lease IS NOT NULL THEN 0 ELSE sweeps END, lease = NULL
WHERE stage = $1 AND stream_id IN (
    SELECT stream_id FROM checkpoints WHERE stage = $1 AND ($2::uuid[] IS NULL OR stream_id = ANY($2))
    ORDER BY stream_id FOR UPDATE
);

-- name: fence
UPDATE checkpoints SET lease = NULL, due_at = now() WHERE stream_id = $1 AND stage = $2 AND lease IS NOT NULL;
