-- Tenants take turns at the workers, and an event that kills its worker is found and set aside.

ALTER TABLE checkpoints
    ADD tenant_id uuid,
    -- No live event is waiting. A column and not an index expression, so that most appends touch no index.
    ADD backfill boolean NOT NULL GENERATED ALWAYS AS (live_done >= live_target) STORED,
    ADD crashes integer NOT NULL DEFAULT 0,  -- leases in a row that ran out
    ADD suspect bigint;                      -- the position of the event that the lease's holder is running by itself

UPDATE checkpoints c SET tenant_id = s.tenant_id FROM streams s WHERE s.stream_id = c.stream_id;

-- After the insert, so that the usual append, which finds the row there, pays for no look-up.
CREATE FUNCTION copy_tenant() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE checkpoints SET tenant_id = (SELECT tenant_id FROM streams WHERE stream_id = NEW.stream_id)
    WHERE stream_id = NEW.stream_id AND stage = NEW.stage;
    RETURN NULL;
END $$;
CREATE TRIGGER copy_tenant AFTER INSERT ON checkpoints FOR EACH ROW EXECUTE FUNCTION copy_tenant();

DROP INDEX checkpoints_due;
CREATE INDEX checkpoints_due ON checkpoints (stage, backfill, tenant_id, due_at) WHERE due_at IS NOT NULL;

-- Its last try ended with the worker's death. Past the retry limit, its `retry_at` is infinity.
ALTER TABLE dead_letters ADD fatal boolean NOT NULL DEFAULT false;
