-- name: replace
WITH new AS (
    SELECT * FROM json_populate_recordset(NULL::mentions, $2)
), dropped AS (
    DELETE FROM mentions
    WHERE item_id = ANY($1) AND (item_id, entity_id) NOT IN (SELECT item_id, entity_id FROM new)
)
INSERT INTO mentions AS m SELECT * FROM new
ON CONFLICT (item_id, entity_id) DO UPDATE SET event_id = excluded.event_id, name = excluded.name
WHERE (m.event_id, m.name) <> (excluded.event_id, excluded.name);
