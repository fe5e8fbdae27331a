-- name: pieces
SELECT fact_id, body->'metadata'->>$3::text AS piece,
    body->>'subject' AS subject, body->>'predicate' AS predicate, coalesce(body->>'object', '') AS value
FROM facts
WHERE stream_id = $1 AND audience_id = $2
  AND standing AND valid_from <= clock_timestamp() AND coalesce(ends_at > clock_timestamp(), true)
  AND body->'metadata'->>$3::text IS NOT NULL AND body->>'subject' IS NOT NULL AND body->>'predicate' IS NOT NULL
ORDER BY created_at, fact_id;
