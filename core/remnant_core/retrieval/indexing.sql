-- name: items
SELECT 'episode' AS kind, e.episode_id AS item_id, e.episode_id AS text_id, e.stream_id, e.audience_id,
    e.occurred_at AS at, NULL AS ends_at, e.created_at, e.role AS category, e.raw_content AS text, e.parts,
    e.details ->> 'title' AS title
FROM unnest($1::uuid[]) AS wanted, LATERAL (SELECT * FROM episodes WHERE episode_id = wanted LIMIT 1) e
UNION ALL
SELECT 'fact', f.fact_id, f.wording_id, f.stream_id, f.audience_id,
    f.valid_from, f.ends_at, f.created_at, f.fact_type, f.body ->> 'fact', NULL, NULL
FROM unnest($1::uuid[]) AS wanted, LATERAL (SELECT * FROM facts WHERE fact_id = wanted LIMIT 1) f;

-- name: stream
-- The same columns without the text, and how many chunks are recorded.
SELECT item.*, (SELECT count(*) FROM embeddings WHERE event_id = item.text_id AND model = $2) AS chunks
FROM (
    SELECT 'episode' AS kind, episode_id AS item_id, episode_id AS text_id, stream_id, audience_id,
        occurred_at AS at, NULL AS ends_at, created_at, role AS category
    FROM episodes WHERE stream_id = $1 AND parts::text <> '[]'
    UNION ALL
    SELECT 'fact', fact_id, wording_id, stream_id, audience_id, valid_from, ends_at, created_at, fact_type
    FROM facts WHERE stream_id = $1
) item;
