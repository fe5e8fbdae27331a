-- name: recover
-- $1: the shards are the ones that were flushed. $2: the last run ended by flushing them.
-- A sweep's writes and a retried dead letter's have no position, so after a crash every stream is compared, once
-- (the count of sweeps ends at 11).
-- A fenced job may yet write late, so its stream is compared once its lease would have run out.
UPDATE checkpoints SET
    live_done    = CASE WHEN $1 THEN least(live_done, live_flushed) ELSE 0 END,
    bulk_done    = CASE WHEN $1 THEN least(bulk_done, bulk_flushed) ELSE 0 END,
    live_flushed = CASE WHEN $1 THEN least(live_done, live_flushed) ELSE 0 END,
    bulk_flushed = CASE WHEN $1 THEN least(bulk_done, bulk_flushed) ELSE 0 END,
    sweep_at     = CASE WHEN lease IS NOT NULL THEN greatest(due_at, sweep_at)
                        WHEN $1 AND NOT $2 THEN coalesce(sweep_at, now())
                        ELSE sweep_at END,
    sweeps       = CASE WHEN lease IS NOT NULL THEN 0 WHEN sweep_at IS NULL THEN 11 ELSE sweeps END,
    due_at       = CASE WHEN NOT $1 OR live_flushed < live_target OR bulk_flushed < bulk_target OR due_at IS NOT NULL
                        THEN now() END,
    lease        = NULL
WHERE stage = 'embed'
  AND (NOT $1 OR NOT $2 OR due_at IS NOT NULL OR live_done > live_flushed OR bulk_done > bulk_flushed);

-- name: unflushed
SELECT stream_id, live_done, bulk_done FROM checkpoints
WHERE stage = 'embed' AND (live_done > live_flushed OR bulk_done > bulk_flushed);

-- name: record_flushed
-- A rebuild may have set `done` back since it was read. A row that is locked is left for the next round.
WITH free AS (
    SELECT stream_id FROM checkpoints WHERE stage = 'embed' AND stream_id = ANY($1) FOR UPDATE SKIP LOCKED
)
UPDATE checkpoints SET live_flushed = least(seen.live, live_done), bulk_flushed = least(seen.bulk, bulk_done)
FROM unnest($1::uuid[], $2::bigint[], $3::bigint[]) AS seen (stream_id, live, bulk) JOIN free USING (stream_id)
WHERE checkpoints.stream_id = seen.stream_id AND stage = 'embed';
