-- Projections in Postgres. `remnant rebuild` makes all of these again from the log.

-- Whether a key sees a memory. A key bound to a user or an agent sees its own, and what is shared with it.
CREATE FUNCTION visible(key_agent text, key_user text, scope text, agent_id text, user_id text)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (key_user IS NULL OR user_id = key_user OR scope NOT IN ('user', 'session', 'profile'))
   AND (key_agent IS NULL OR agent_id = key_agent OR scope NOT IN ('user', 'session', 'agent'));

-- Who has written to which stream. An agent exists from its first row here.
CREATE TABLE writers (
    stream_id  uuid NOT NULL,
    tenant_id  uuid NOT NULL,
    agent_id   text NOT NULL,
    user_id    text NOT NULL,
    scope      text NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (stream_id, agent_id, user_id, scope)
);
CREATE INDEX ON writers (tenant_id, agent_id, user_id);
CREATE INDEX ON writers (tenant_id, user_id);

CREATE TABLE agent_descriptions (
    event_id    uuid PRIMARY KEY REFERENCES payloads ON DELETE CASCADE,
    tenant_id   uuid NOT NULL,
    stream_id   uuid NOT NULL,
    position    bigint NOT NULL,
    agent_id    text NOT NULL,
    name        text NOT NULL,
    description text NOT NULL,
    decay       json,
    created_at  timestamptz NOT NULL
);
CREATE INDEX ON agent_descriptions (tenant_id, agent_id, position);

CREATE TABLE episodes (
    episode_id       uuid PRIMARY KEY REFERENCES payloads ON DELETE CASCADE,
    tenant_id        uuid NOT NULL,
    stream_id        uuid NOT NULL,
    position         bigint NOT NULL,
    bulk             boolean NOT NULL,
    audience_id      uuid NOT NULL,
    thread_id        uuid NOT NULL,  -- one user's session within an audience: what FOLLOWED_BY chains
    scope            text NOT NULL,
    agent_id         text NOT NULL,
    user_id          text NOT NULL,
    session_id       text,
    project_id       text NOT NULL,
    task_id          text,
    document_id      text,
    role             text NOT NULL,
    speaker          text,
    outcome          text NOT NULL,
    extract          boolean NOT NULL,
    occurred_at      timestamptz NOT NULL,
    utc_offset       integer NOT NULL,  -- seconds
    created_at       timestamptz NOT NULL,
    raw_content      text NOT NULL,
    parts            json NOT NULL,
    metadata         json NOT NULL,
    parse_id         uuid,
    intent           text NOT NULL DEFAULT '',
    parsed_entities  text[] NOT NULL DEFAULT '{}',
    domain           text NOT NULL DEFAULT 'general',
    emotion_signal   text NOT NULL DEFAULT '',
    importance_score double precision NOT NULL DEFAULT 0.5,
    consolidated     boolean NOT NULL DEFAULT false,
    marked_into      uuid[] NOT NULL DEFAULT '{}',  -- facts that a caller's own consolidator named
    sealed           boolean NOT NULL DEFAULT false  -- a fact drawn from it was erased: never derive from it again
) WITH (fillfactor = 80);
CREATE UNIQUE INDEX ON episodes (stream_id, position);
CREATE INDEX ON episodes (thread_id, occurred_at, position);
CREATE INDEX ON episodes (tenant_id, agent_id, occurred_at);
CREATE INDEX ON episodes USING brin (created_at);

-- Every event about a fact, filed under the slot whose fold reads it.
CREATE TABLE statements (
    event_id  uuid PRIMARY KEY REFERENCES payloads ON DELETE CASCADE,
    tenant_id uuid NOT NULL,
    stream_id uuid NOT NULL,
    slot_id   uuid NOT NULL,
    agent_id  text NOT NULL,
    user_id   text NOT NULL,
    scope     text NOT NULL,  -- in a shared scope, the two ids above are empty for a decision about others' facts
    derived   boolean NOT NULL,
    joined    uuid,  -- a fact id that this statement keeps alive, after the assertion that gave it is gone
    fact_id   uuid   -- the fact that an assertion, or a kept id, belongs to now
);
CREATE INDEX ON statements (slot_id);
CREATE INDEX ON statements (stream_id);
CREATE INDEX ON statements (joined);
CREATE INDEX ON statements (fact_id);

-- What an event rests on or points to. Erasure follows these backwards.
CREATE TABLE provenance (
    event_id  uuid NOT NULL REFERENCES payloads ON DELETE CASCADE,
    kind      text NOT NULL,  -- source (an episode); needs, ends (events); about, supersedes or a relation (a fact)
    target_id uuid NOT NULL,
    PRIMARY KEY (event_id, kind, target_id)
);
CREATE INDEX ON provenance (target_id);

CREATE TABLE facts (
    fact_id     uuid PRIMARY KEY,
    wording_id  uuid NOT NULL REFERENCES payloads ON DELETE CASCADE,  -- the assertion whose sentence is shown
    tenant_id   uuid NOT NULL,
    stream_id   uuid NOT NULL,
    audience_id uuid NOT NULL,
    slot_id     uuid NOT NULL,
    scope       text NOT NULL,
    agent_id    text NOT NULL,
    user_id     text NOT NULL,
    session_id  text,
    project_id  text NOT NULL,
    task_id     text,
    document_id text,
    fact_type   text NOT NULL,
    domain      text NOT NULL,
    valid_from  timestamptz NOT NULL,
    ends_at     timestamptz,       -- the earlier of valid_until and expires_at
    standing    boolean NOT NULL,  -- neither archived nor in review
    created_at  timestamptz NOT NULL,
    body        json NOT NULL      -- the whole Fact
);
CREATE INDEX ON facts (slot_id);
CREATE INDEX ON facts (wording_id);
CREATE INDEX ON facts (stream_id);
CREATE INDEX ON facts (tenant_id, agent_id, user_id);

CREATE TABLE conflicts (
    conflict_id uuid PRIMARY KEY,
    stream_id   uuid NOT NULL,
    slot_id     uuid NOT NULL,
    fact_id     uuid NOT NULL,  -- the party in this slot
    rival_id    uuid,
    open        boolean NOT NULL,
    created_at  timestamptz NOT NULL,
    body        json NOT NULL   -- the whole Conflict
);
CREATE INDEX ON conflicts (slot_id);
CREATE INDEX ON conflicts (fact_id);
CREATE INDEX ON conflicts (rival_id);

-- The names that an episode's parse or a fact's wording holds. The graph has only the ids.
CREATE TABLE mentions (
    item_id     uuid NOT NULL,
    entity_id   uuid NOT NULL,
    event_id    uuid NOT NULL REFERENCES payloads ON DELETE CASCADE,
    stream_id   uuid NOT NULL,
    audience_id uuid NOT NULL,
    name        text NOT NULL,
    PRIMARY KEY (item_id, entity_id)
);
CREATE INDEX ON mentions (entity_id);
CREATE INDEX ON mentions (event_id);
CREATE INDEX ON mentions (audience_id);

-- The graph, where no Neo4j is named.
CREATE TABLE edges (
    source_id uuid NOT NULL,
    type      text NOT NULL,
    target_id uuid NOT NULL,
    stream_id uuid NOT NULL,
    PRIMARY KEY (source_id, type, target_id)
);
CREATE INDEX ON edges (target_id, type, source_id);
CREATE INDEX ON edges (stream_id);
