-- Ids lead every query here, through LATERAL look-ups that LIMIT or OFFSET keeps from being flattened into joins,
-- so that the plans hold however stale the statistics are.

-- name: replace
WITH new AS (
    SELECT * FROM unnest($3::uuid[], $4::text[], $5::uuid[]) AS new (source_id, type, target_id)
), dropped AS (
    DELETE FROM edges WHERE ctid = ANY(ARRAY(
        SELECT old.ctid
        FROM unnest($2::uuid[]) AS node, LATERAL (SELECT ctid, * FROM edges WHERE source_id = node OFFSET 0) old
        WHERE (old.source_id, old.type, old.target_id) NOT IN (SELECT * FROM new)
    ))
)
INSERT INTO edges (source_id, type, target_id, stream_id)
SELECT source_id, type, target_id, $1 FROM new ORDER BY source_id, type, target_id
ON CONFLICT DO NOTHING;

-- name: touching
-- Each type is cut to the limit in index order first, so a much-mentioned entity costs no more than a rare one.
SELECT found.* FROM unnest($1::uuid[]) AS node, LATERAL (
    SELECT e.* FROM unnest($2::text[]) AS kind, LATERAL (
        SELECT source_id, type, target_id FROM edges
        WHERE source_id = node AND type = kind ORDER BY target_id DESC LIMIT $3
    ) e ORDER BY target_id DESC, type LIMIT $3
) found
UNION
SELECT found.* FROM unnest($1::uuid[]) AS node, LATERAL (
    SELECT e.* FROM unnest($2::text[]) AS kind, LATERAL (
        SELECT source_id, type, target_id FROM edges
        WHERE target_id = node AND type = kind ORDER BY source_id DESC LIMIT $3
    ) e ORDER BY source_id DESC, type LIMIT $3
) found;

-- name: around
WITH RECURSIVE later (source_id, target_id, steps) AS (
    SELECT NULL::uuid, episode, 0 FROM unnest($1::uuid[]) AS episode
    UNION ALL
    SELECT later.target_id, e.target_id, steps + 1 FROM later, LATERAL (
        SELECT target_id FROM edges WHERE source_id = later.target_id AND type = 'followed_by' OFFSET 0
    ) e WHERE steps < $2
), earlier (source_id, target_id, steps) AS (
    SELECT episode, NULL::uuid, 0 FROM unnest($1::uuid[]) AS episode
    UNION ALL
    SELECT e.source_id, earlier.source_id, steps + 1 FROM earlier, LATERAL (
        SELECT source_id FROM edges WHERE target_id = earlier.source_id AND type = 'followed_by' OFFSET 0
    ) e WHERE steps < $2
)
SELECT source_id, 'followed_by', target_id FROM later WHERE steps > 0
UNION
SELECT source_id, 'followed_by', target_id FROM earlier WHERE steps > 0
UNION ALL
SELECT unnest(sources), 'mentions', entity FROM (
    SELECT DISTINCT e.target_id FROM unnest($3::uuid[]) AS item,
    LATERAL (SELECT target_id FROM edges WHERE source_id = item AND type = 'mentions' OFFSET 0) e
) named (entity), LATERAL (
    SELECT array_agg(source_id) FROM (
        SELECT source_id FROM edges WHERE target_id = entity AND type = 'mentions' ORDER BY source_id LIMIT $4 + 1
    ) few
) reaching (sources) WHERE cardinality(sources) <= $4;

-- name: stream_edges
SELECT source_id, type, target_id FROM edges WHERE stream_id = $1;

-- name: ping
SELECT FROM edges LIMIT 0;
