-- name: server
SELECT current_setting('server_version'), pg_is_in_recovery(), ARRAY(
    SELECT name FROM unnest(ARRAY['fsync', 'synchronous_commit']) AS name WHERE current_setting(name) = 'off'
);

-- name: rebuilding
SELECT EXISTS (SELECT FROM rebuild_steps);
