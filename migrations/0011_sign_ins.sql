-- What stands for an API key in a browser: a link's one-use code, and the token that it is traded for.
CREATE TABLE sign_ins (
    digest     bytea PRIMARY KEY,
    key_id     text NOT NULL REFERENCES api_keys ON DELETE CASCADE,
    is_link    boolean NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON sign_ins (expires_at);
