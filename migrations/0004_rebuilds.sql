-- What `remnant rebuild` has yet to do. A step's row goes in the transaction that does it, so a rebuild can resume.
CREATE TABLE rebuild_steps (
    step      text NOT NULL,
    stream_id uuid NOT NULL REFERENCES streams,
    PRIMARY KEY (step, stream_id)
);
