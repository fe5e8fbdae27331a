-- name: clear
WITH
    a AS (DELETE FROM writers WHERE stream_id = $1),
    b AS (DELETE FROM agent_descriptions WHERE stream_id = $1),
    c AS (DELETE FROM episodes WHERE stream_id = $1),
    d AS (DELETE FROM statements WHERE stream_id = $1),
    e AS (DELETE FROM facts WHERE stream_id = $1),
    f AS (DELETE FROM conflicts WHERE stream_id = $1),
    g AS (DELETE FROM mentions WHERE stream_id = $1)
DELETE FROM provenance WHERE event_id IN (SELECT event_id FROM events WHERE stream_id = $1);
