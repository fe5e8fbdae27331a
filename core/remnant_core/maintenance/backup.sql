-- name: columns
SELECT name, array_agg(attname::text ORDER BY attnum)
FROM unnest($1::text[]) WITH ORDINALITY AS own (name, place)
JOIN pg_class c ON c.oid = to_regclass(name) AND relpersistence = 'p'
JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
GROUP BY name, place ORDER BY place;

-- name: lock
LOCK TABLE {tables} IN {mode} MODE;

-- name: in_use
SELECT EXISTS (SELECT FROM tenants);

-- name: forget_installation
-- What processes noted that were started on the empty database.
TRUNCATE {tables} CASCADE;

-- name: release_leases
-- Their holders are gone, and it was not the events that killed them.
UPDATE checkpoints SET lease = NULL, due_at = now() WHERE lease IS NOT NULL;

-- name: analyze
ANALYZE {tables};
