-- What processes share in order to be watched and to keep to limits. None of it is memory, and a rebuild leaves it.

-- Running totals, for each tenant and, under the nil id, for the whole installation.
CREATE TABLE counters (
    tenant_id  uuid NOT NULL,
    name       text NOT NULL,
    labels     jsonb NOT NULL,
    value      double precision NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant_id, name, labels)
) WITH (fillfactor = 50);

-- When a busy key will have its whole allowance of requests again.
CREATE UNLOGGED TABLE key_buckets (
    digest  bytea PRIMARY KEY,
    full_at timestamptz NOT NULL
) WITH (fillfactor = 50);

-- The span that appended an event, so that its jobs can join that trace.
CREATE UNLOGGED TABLE event_traces (
    event_id    uuid PRIMARY KEY,
    traceparent text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX checkpoints_postponed ON checkpoints (stage) WHERE attempts > 0;
CREATE INDEX llm_usage_by_tenant ON llm_usage (tenant_id);
