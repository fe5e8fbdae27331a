-- name: bar
-- An import erases nothing, so an event that this log has is left as it is.
UPDATE imported_ids SET erased = true WHERE id IN (
    SELECT id FROM imported_ids
    WHERE tenant_id = $1 AND id = ANY($2) AND NOT erased AND (SELECT true FROM events WHERE event_id = id) IS NULL
    ORDER BY id FOR UPDATE
);
