-- name: record_if_first
INSERT INTO installation (name, value) VALUES ('embedding_model', $1)
ON CONFLICT (name) DO UPDATE SET value = installation.value
RETURNING value;

-- name: recorded
SELECT value FROM installation WHERE name = 'embedding_model';
