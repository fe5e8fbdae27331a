-- The erasure ledger lists tombstones by time, without reading the rest of the log.
CREATE INDEX events_tombstones_by_time ON events (recorded_at, event_id) WHERE type = 'erased';
