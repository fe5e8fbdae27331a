-- name: matching
tenant_id = $1 AND visible($2, $3, scope, agent_id, user_id) AND agent_id = $4
AND ($5::text IS NULL OR user_id = $5)
AND ($6::text IS NULL OR coalesce(session_id, '') = $6)
AND ($7::text IS NULL OR project_id = $7)
AND ($8::text IS NULL OR scope = $8);

-- name: holding
($9::boolean IS NULL OR $9 = (standing AND valid_from <= now() AND coalesce(ends_at > now(), true)));

-- name: newest
SELECT
    ARRAY(SELECT fact_id FROM facts WHERE {matching} AND {holding} ORDER BY valid_from DESC, fact_id DESC LIMIT $10),
    ARRAY(SELECT episode_id FROM episodes WHERE {matching} ORDER BY occurred_at DESC, position DESC LIMIT $11);

-- name: mentioning
SELECT item_id FROM (
    SELECT DISTINCT ON (entity_id) item_id, at FROM mentions JOIN (
        SELECT episode_id, occurred_at FROM episodes WHERE {matching}
        UNION ALL
        SELECT fact_id, valid_from FROM facts WHERE {matching} AND {holding}
    ) item (item_id, at) USING (item_id)
    ORDER BY entity_id, at DESC, item_id DESC
) latest ORDER BY at DESC, item_id DESC LIMIT $10;

-- name: items
SELECT id, audience_id, text, at, utc_offset, ARRAY(SELECT entity_id FROM mentions WHERE item_id = id)
FROM unnest($10::uuid[]) AS id, LATERAL (
    SELECT audience_id, left(ltrim(raw_content, E' \t\n'), $11) AS text, occurred_at AS at, utc_offset
    FROM (SELECT * FROM episodes WHERE episode_id = id LIMIT 1) e WHERE {matching}
    UNION ALL
    SELECT audience_id, NULL, NULL, NULL
    FROM (SELECT * FROM facts WHERE fact_id = id LIMIT 1) f WHERE {matching} AND {holding}
) item;

-- name: mentioned
SELECT true FROM mentions, LATERAL (
    SELECT FROM (SELECT * FROM episodes WHERE episode_id = item_id LIMIT 1) e WHERE {matching}
    UNION ALL
    SELECT FROM (SELECT * FROM facts WHERE fact_id = item_id LIMIT 1) f WHERE {matching} AND {holding}
) item
WHERE entity_id = ANY($10) LIMIT 1;
