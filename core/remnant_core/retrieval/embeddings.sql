-- name: load
SELECT m.event_id, m.span_start, m.span_end, m.vector, m.token_bits, m.terms
FROM unnest($2::uuid[]) AS wanted,
    LATERAL (SELECT * FROM embeddings WHERE event_id = wanted AND model = $1 ORDER BY chunk) m;

-- name: vectors
SELECT m.event_id, m.vector
FROM unnest($2::uuid[]) AS wanted,
    LATERAL (SELECT * FROM embeddings WHERE event_id = wanted AND model = $1 ORDER BY chunk) m;

-- name: record
WITH kept AS (SELECT event_id FROM payloads WHERE event_id = ANY($2) FOR KEY SHARE {waiting}), new AS (
    INSERT INTO embeddings (model, event_id, chunk, span_start, span_end, vector, token_bits, terms)
    SELECT $1, * FROM unnest($2::uuid[], $3::int[], $4::int[], $5::int[], $6::bytea[], $7::bytea[], $8::bytea[])
        AS given (event_id, chunk, span_start, span_end, vector, token_bits, terms)
    WHERE event_id IN (SELECT event_id FROM kept)
    ON CONFLICT DO NOTHING
)
SELECT event_id FROM kept;

-- name: dimensions
SELECT length(vector) / 2 FROM embeddings WHERE model = $1 LIMIT 1;
