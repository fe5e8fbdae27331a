-- name: claim
INSERT INTO imported_ids (id, tenant_id)
SELECT id, $1 FROM unnest($2::uuid[]) AS id
WHERE (SELECT true FROM events WHERE event_id = id) IS NULL
  AND (SELECT true FROM conflicts WHERE conflict_id = id) IS NULL
ON CONFLICT DO NOTHING;

-- name: foreign
SELECT wanted, t.tenant_id, t.salt FROM unnest($2::uuid[]) AS wanted, LATERAL (
    SELECT * FROM tenants WHERE tenant_id = coalesce(
        (SELECT tenant_id FROM streams WHERE stream_id = (SELECT stream_id FROM events WHERE event_id = wanted)),
        (SELECT tenant_id FROM imported_ids WHERE id = wanted),
        (SELECT tenant_id FROM streams WHERE stream_id = (SELECT stream_id FROM conflicts WHERE conflict_id = wanted))
    ) LIMIT 1
) t
WHERE t.tenant_id <> $1;
