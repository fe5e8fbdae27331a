-- The truth: the log, its erasable payloads, and the records that a rebuild keeps.

CREATE TABLE tenants (
    tenant_id  uuid PRIMARY KEY,
    name       text NOT NULL UNIQUE,
    salt       bytea NOT NULL,  -- keys the surrogate ids that stand for callers' names
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE api_keys (
    key_id       text PRIMARY KEY,
    tenant_id    uuid NOT NULL REFERENCES tenants,
    digest       bytea NOT NULL UNIQUE,
    role         text NOT NULL CHECK (role IN ('read', 'write', 'admin')),
    agent_id     text,
    user_id      text,
    require_user boolean NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    revoked_at   timestamptz
);

-- A stream's row is its lock and the head of its hash chain.
CREATE TABLE streams (
    stream_id   uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL REFERENCES tenants,
    position    bigint NOT NULL DEFAULT 0,
    recorded_at timestamptz,
    hash        bytea NOT NULL DEFAULT ''
);
CREATE INDEX ON streams (tenant_id);

-- Surrogate ids, enums, times and digests only: nothing here ever has to be erased.
CREATE TABLE events (
    stream_id   uuid NOT NULL,
    position    bigint NOT NULL,
    event_id    uuid NOT NULL UNIQUE,
    type        text NOT NULL,
    version     smallint NOT NULL,
    bulk        boolean NOT NULL,
    recorded_at timestamptz NOT NULL,
    data        json NOT NULL,  -- json keeps the bytes that were hashed; jsonb would not
    digest      bytea,          -- of the payload and its salt, for events that have one
    hash        bytea NOT NULL,
    PRIMARY KEY (stream_id, position)
);

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the log is immutable: % on events is refused', TG_OP USING ERRCODE = 'restrict_violation';
END $$;

CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE events ENABLE ALWAYS TRIGGER immutable;

-- All content and every caller-chosen name. Each table that holds text or vectors made from a payload
-- refers to it with ON DELETE CASCADE, so deleting the payload is the erasure.
CREATE TABLE payloads (
    event_id uuid PRIMARY KEY,
    salt     bytea NOT NULL,
    body     json NOT NULL
);

-- Idempotency keys and message ids, as surrogates. They outlive erasure, so that a resend cannot undo one.
CREATE TABLE seen_keys (
    key      uuid PRIMARY KEY,
    event_id uuid NOT NULL
);

-- What a repeat is compared with. It is made from content, so it goes with the payload.
CREATE TABLE request_digests (
    key      uuid PRIMARY KEY,
    event_id uuid NOT NULL REFERENCES payloads ON DELETE CASCADE,
    digest   uuid NOT NULL
);
CREATE INDEX ON request_digests (event_id);

-- What the embedding model said about each chunk of an episode, or about a fact's sentence.
CREATE TABLE embeddings (
    event_id   uuid NOT NULL REFERENCES payloads ON DELETE CASCADE,
    model      text NOT NULL,
    chunk      integer NOT NULL,
    span_start integer NOT NULL,
    span_end   integer NOT NULL,
    vector     bytea NOT NULL,
    token_bits bytea NOT NULL,
    terms      bytea NOT NULL,
    PRIMARY KEY (event_id, model, chunk)
) WITH (toast_tuple_target = 8160);  -- every retrieval reads these rows, so keep them whole and uncompressed
ALTER TABLE embeddings ALTER vector SET STORAGE EXTERNAL, ALTER token_bits SET STORAGE EXTERNAL;

CREATE TABLE episode_uses (
    episode_id uuid PRIMARY KEY REFERENCES payloads ON DELETE CASCADE,
    count      bigint NOT NULL
);

CREATE TABLE llm_usage (
    tenant_id         uuid NOT NULL REFERENCES tenants,
    stream_id         uuid NOT NULL,
    stage             text NOT NULL,
    model             text NOT NULL,
    calls             bigint NOT NULL,
    prompt_tokens     bigint NOT NULL,
    completion_tokens bigint NOT NULL,
    rejected          bigint NOT NULL,  -- proposals that failed the checks
    PRIMARY KEY (stream_id, stage, model)
);

CREATE TABLE erasures (
    erasure_id uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    episodes   integer NOT NULL,
    facts      integer NOT NULL,
    tombstones uuid[] NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- Which embedding model and which stores the projections were made with.
CREATE TABLE installation (
    name  text PRIMARY KEY,
    value text NOT NULL
);
