-- name: add
-- In one order, so that two processes cannot deadlock.
INSERT INTO counters AS total (tenant_id, name, labels, value)
SELECT owner, name, labels, sum(value)
FROM unnest($2::uuid[], $3::text[], $4::jsonb[], $5::double precision[]) AS new (tenant_id, name, labels, value),
     unnest(ARRAY[$1, tenant_id]) AS owner
WHERE owner IS NOT NULL
GROUP BY owner, name, labels ORDER BY owner, name, labels
ON CONFLICT (tenant_id, name, labels) DO UPDATE SET value = total.value + excluded.value, updated_at = now();

-- name: read
SELECT name, labels, value FROM counters WHERE tenant_id = $1 ORDER BY name, labels;
