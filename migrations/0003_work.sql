-- Pending work. Redis only wakes the workers; what is left to do is here.

-- A stage's progress through a stream. Live and bulk events advance apart, so that a backfill yields to live writes.
CREATE TABLE checkpoints (
    stream_id    uuid NOT NULL,
    stage        text NOT NULL,
    live_done    bigint NOT NULL DEFAULT 0,
    live_target  bigint NOT NULL DEFAULT 0,
    bulk_done    bigint NOT NULL DEFAULT 0,
    bulk_target  bigint NOT NULL DEFAULT 0,
    live_flushed bigint NOT NULL DEFAULT 0,   -- how far Qdrant Edge has written the embed stage's work to disk
    bulk_flushed bigint NOT NULL DEFAULT 0,
    waiting      bigint NOT NULL DEFAULT 0,   -- events since the stage last caught up
    written_at   timestamptz,                 -- when the last of them came
    requested    bigint NOT NULL DEFAULT 0,   -- consolidation was asked for up to this position
    due_at       timestamptz,                 -- null when idle; while leased, when the lease runs out
    lease        uuid,
    attempts     integer NOT NULL DEFAULT 0,  -- outages in a row
    error        text,
    sweep_at     timestamptz,                 -- a worker lost its lease and may yet write late: compare the store then
    sweeps       integer NOT NULL DEFAULT 0,
    PRIMARY KEY (stream_id, stage)
) WITH (fillfactor = 50, autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX checkpoints_due ON checkpoints (stage, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX checkpoints_to_sweep ON checkpoints (sweep_at) WHERE sweep_at IS NOT NULL;
CREATE INDEX checkpoints_unflushed ON checkpoints (stream_id)
    WHERE stage = 'embed' AND (live_done > live_flushed OR bulk_done > bulk_flushed);

-- Events that a stage set aside so that their stream could go on. They are tried again, ever less often.
CREATE TABLE dead_letters (
    stream_id  uuid NOT NULL,
    stage      text NOT NULL,
    position   bigint NOT NULL,
    event_id   uuid NOT NULL,
    error      text NOT NULL,
    attempts   integer NOT NULL,
    failed     boolean NOT NULL,  -- past the retry limit; until then it counts as pending
    retry_at   timestamptz NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (stream_id, stage, position)
);
CREATE INDEX ON dead_letters (retry_at);

CREATE TABLE workers (
    worker_id uuid PRIMARY KEY,
    stages    text[] NOT NULL,
    seen_at   timestamptz NOT NULL
);
