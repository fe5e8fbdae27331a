-- name: schema
SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = 'events'::regclass;

-- name: hide
CREATE TEMPORARY TABLE {table} (LIKE {schema}.{table} INCLUDING DEFAULTS INCLUDING INDEXES);

-- name: replan
-- A statement that was prepared earlier keeps to the real tables until the search path changes.
SELECT set_config('search_path', 'pg_temp, ' || current_setting('search_path'), true);

-- name: rows
SELECT stream_id, {key}::text AS key, to_jsonb(t) AS cells FROM {table} t WHERE stream_id = ANY($1);

-- name: rows_by_event
SELECT stream_id, {key}::text AS key, to_jsonb(t) AS cells
FROM {table} t JOIN events USING (event_id) WHERE stream_id = ANY($1);

-- name: compare
SELECT stream_id, key, CASE
    WHEN stored.cells IS NULL THEN 'is missing'
    WHEN expected.cells IS NULL THEN 'is not in the log'
    ELSE 'differs in ' || (
        SELECT string_agg(name, ', ') FROM jsonb_each(stored.cells) AS cell (name, value)
        WHERE value <> expected.cells -> name
    )
END
FROM ({stored}) stored FULL JOIN ({expected}) expected USING (stream_id, key)
WHERE stored.cells IS DISTINCT FROM expected.cells ORDER BY stream_id, key;
