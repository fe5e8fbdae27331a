-- name: tenant
SELECT tenant_id, salt FROM tenants WHERE name = $1;
