-- name: tables
-- Remnant's own, which may share a schema with others': those that hold, or refer to, content and callers' names.
SELECT name::regclass::text FROM unnest(ARRAY['payloads', 'writers', 'conflicts']) AS name
UNION
SELECT conrelid::regclass::text FROM pg_constraint WHERE confrelid = 'payloads'::regclass
ORDER BY 1;

-- name: forget_samples
DELETE FROM pg_catalog.pg_statistic WHERE starelid = ANY($1::text[]::regclass[]);

-- name: transaction_id
SELECT pg_current_xact_id()::text;

-- name: older_reader
-- A write under way in any database holds back this one's snapshots too.
SELECT min(pid) FROM pg_stat_activity
WHERE pid <> pg_backend_pid() AND backend_type IS DISTINCT FROM 'autovacuum worker' AND (
    age(backend_xid) > age($1::text::xid8::xid)
    OR datname = current_database() AND age(backend_xmin) > age($1::text::xid8::xid)
);

-- name: file
SELECT pg_relation_filenode($1::text::regclass);

-- name: rewrite
VACUUM (FULL, ANALYZE) {table};

-- name: switch_wal
SELECT pg_switch_wal();

-- name: wal_keepers
SELECT ARRAY(
    SELECT name || ' is ' || setting FROM pg_settings
    WHERE name IN ('wal_recycle', 'archive_mode', 'wal_keep_size') AND setting NOT IN ('off', '0')
    UNION ALL
    SELECT 'it has replication slots' WHERE EXISTS (SELECT FROM pg_replication_slots)
);
