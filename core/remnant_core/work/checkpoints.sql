-- name: first_due
-- In one lane, the stream that has waited longest of the first tenant that has one. It reads the index in its order.
(
    SELECT stream_id FROM checkpoints
    WHERE stage = $1 AND backfill = {lane} AND tenant_id {tenants} AND due_at <= now() AND (
        $1 <> 'consolidate' OR waiting >= $4 OR written_at <= now() - $5::interval OR lease IS NOT NULL
        OR live_done < least(live_target, requested) OR bulk_done < least(bulk_target, requested)
    )
    ORDER BY tenant_id, due_at LIMIT 1 FOR UPDATE SKIP LOCKED
);

-- name: limits
-- How far the checkpoint `c` may go. Consolidation reads embeddings and parses, so it stays behind those two stages.
-- An LLM parses a few episodes a call, and clusters so small would be poor, so a moving parse is followed in strides.
SELECT least(c.live_target, min(
           CASE WHEN live_done < c.live_done + stride THEN least(live_done, c.live_done) ELSE live_done END
       ) FILTER (WHERE live_done < live_target)) AS live_limit,
       least(c.bulk_target, min(
           CASE WHEN bulk_done < c.bulk_done + stride THEN least(bulk_done, c.bulk_done) ELSE bulk_done END
       ) FILTER (WHERE bulk_done < bulk_target)) AS bulk_limit
FROM checkpoints, LATERAL (SELECT CASE WHEN stage = 'parse' AND error IS NULL THEN 40 ELSE 0 END AS stride) strides
WHERE stream_id = c.stream_id AND stage IN ('embed', 'parse') AND c.stage = 'consolidate';

-- name: claim
-- coalesce stops at the first search that finds a stream. A row that still has a lease was abandoned by its holder.
WITH claimed AS (
    UPDATE checkpoints SET
        lease = $2, due_at = now() + $3::interval,
        crashes = crashes + (lease IS NOT NULL)::integer,
        suspect = CASE WHEN lease IS NOT NULL THEN suspect END,
        -- The last holder may be paused, not dead, and write to a store at any time from now on.
        -- A sweep may itself be what kills workers, so after several deaths it waits an hour.
        sweep_at = CASE WHEN lease IS NULL OR stage NOT IN ('embed', 'link') THEN sweep_at
                        WHEN crashes + 1 >= $6 THEN now() + interval '1 hour'
                        ELSE now() + $3::interval END,
        sweeps = CASE WHEN lease IS NOT NULL THEN 0 ELSE sweeps END
    WHERE stage = $1 AND stream_id = (SELECT coalesce({searches}))
    RETURNING *
)
SELECT c.stream_id, t.tenant_id, t.salt, c.backfill, c.live_done, c.bulk_done, live_limit, bulk_limit,
    c.crashes >= $6 AS wary, c.suspect, coalesce(c.sweep_at <= now(), false) AS sweep,
    EXISTS (
        SELECT FROM dead_letters d WHERE d.stream_id = c.stream_id AND d.stage = c.stage AND d.retry_at <= now()
    ) AS retries
FROM claimed c JOIN tenants t USING (tenant_id), LATERAL ({limits}) limits;

-- name: events
SELECT * FROM events
WHERE stream_id = $1 AND position > $2 AND position <= $3 AND bulk = $4 AND type = ANY($5)
  AND position <> ALL(ARRAY(SELECT position FROM dead_letters WHERE stream_id = $1 AND stage = $7 AND fatal))
ORDER BY position LIMIT $6;

-- name: unblock
UPDATE checkpoints c SET due_at = now()
WHERE stream_id = $1 AND stage = 'consolidate' AND lease IS NULL AND error IS NULL AND due_at > now() AND (
    SELECT CASE WHEN c.backfill THEN c.bulk_done < bulk_limit ELSE c.live_done < live_limit END FROM ({limits}) limits
);

-- name: renew
UPDATE checkpoints SET due_at = now() + $4::interval
WHERE stream_id = $1 AND stage = $2 AND lease = $3 AND due_at > now() RETURNING true;

-- name: finish
-- A write that came during the job has raised a target, so the stream stays due.
UPDATE checkpoints SET
    live_done = $3, bulk_done = $4, lease = NULL, attempts = 0, error = NULL, crashes = 0,
    due_at = CASE WHEN $3 < live_target OR $4 < bulk_target THEN now() + $5::interval END,
    -- What is left of a backlog stays ripe; what came during the job waits for its own threshold.
    waiting = least(waiting, greatest(live_target - $3, 0) + greatest(bulk_target - $4, 0)),
    -- A request covers the facts that it gave rise to, since those may consolidate further.
    requested = CASE WHEN live_done < least(live_target, requested) OR bulk_done < least(bulk_target, requested)
        THEN greatest(requested, live_target) ELSE requested END,
    -- Sweep again after 1, 2, 4, ... minutes, for about a day and a half in all.
    sweep_at = CASE WHEN NOT $6 THEN sweep_at WHEN sweeps < 11 THEN now() + interval '1 minute' * 2 ^ sweeps END,
    sweeps = sweeps + $6::boolean::integer
WHERE stream_id = $1 AND stage = $2 AND lease = $7 AND due_at > now() RETURNING true;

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
    UPDATE dead_letters SET retry_at = now(), failed = false
    WHERE stream_id = ANY($1) AND stage = 'consolidate' AND NOT fatal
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
