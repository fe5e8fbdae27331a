-- What `remnant import` needs beside the log.

-- When any log first held an event. It differs from `recorded_at` only after an import into a stream with later events.
CREATE FUNCTION first_recorded(data json, recorded_at timestamptz)
RETURNS timestamptz LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce((data ->> 'first_recorded_at')::timestamptz, recorded_at);

-- Ids that a tenant's imports have named, whether or not their events came. No other tenant may import them as they
-- are, so a reference never leads out of its tenant.
CREATE TABLE imported_ids (
    id        uuid PRIMARY KEY,
    tenant_id uuid NOT NULL REFERENCES tenants,
    erased    boolean NOT NULL DEFAULT false,  -- its event is never imported
    withheld  boolean NOT NULL DEFAULT false   -- it came nonetheless, so what rests on it stays out too
);
CREATE INDEX ON imported_ids (tenant_id, id) WHERE erased;
CREATE INDEX events_tombstones ON events (stream_id) WHERE type = 'erased';

-- Streams whose imported events the parse and consolidate stages have not been given yet.
CREATE TABLE held_streams (
    tenant_id uuid NOT NULL,
    stream_id uuid NOT NULL REFERENCES streams,
    PRIMARY KEY (tenant_id, stream_id)
);

-- An imported episode was consolidated into a fact that has not come yet. When it does, the two are linked.
CREATE TABLE awaited_facts (
    fact_id    uuid NOT NULL,
    episode_id uuid NOT NULL,
    PRIMARY KEY (fact_id, episode_id)
);
