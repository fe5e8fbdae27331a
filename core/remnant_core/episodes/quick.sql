-- name: write
-- The update takes the stream's lock. If it had to wait, Postgres works out its values again from the new head.
-- The hash is that of `log.events.chain_hash`, with which `remnant verify` checks it.
WITH head AS (
    UPDATE streams s SET (position, recorded_at, hash) = (
        SELECT s.position + 1, moment, sha256(convert_to(concat_ws(
            E'\n', encode(s.hash, 'hex'), s.stream_id, s.position + 1, $2::uuid, $3::text, $4::smallint,
            $5::boolean::integer, to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"+00:00"'),
            encode($9::bytea, 'hex'), $6::json
        ), 'UTF8'))
        FROM greatest(clock_timestamp(), s.recorded_at + interval '1 microsecond') AS moment
    )
    WHERE stream_id = $1 AND (SELECT true FROM seen_keys WHERE key = $12) IS NULL
    RETURNING stream_id, position, recorded_at, hash
), new AS (
    SELECT head.*, $2 AS event_id, $3 AS type, $4 AS version, $5 AS bulk, $6 AS data,
           $7::bytea AS salt, $8::json AS body, $9 AS digest, $10::text AS stages
    FROM head
), given AS (
    SELECT episode.*, head.position AS logged_position, head.recorded_at AS logged_at
    FROM head, json_populate_record(NULL::episodes, $11) episode
), seen AS (
    INSERT INTO seen_keys (key, event_id) SELECT $12, $2 FROM head WHERE $12 IS NOT NULL
), compared AS (
    INSERT INTO request_digests (key, event_id, digest) SELECT $12, $2, $13 FROM head WHERE $12 IS NOT NULL
), {record}, {project}
SELECT position, recorded_at FROM head;
