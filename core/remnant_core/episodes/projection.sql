-- name: written
WITH given AS (
    SELECT *, position AS logged_position, created_at AS logged_at FROM json_populate_recordset(NULL::episodes, $1)
), {project}
SELECT;

-- name: project
-- Steps of a WITH clause that store the episodes in `given`.
projected AS (
    INSERT INTO episodes (
        tenant_id, episode_id, stream_id, position, bulk, audience_id, thread_id, scope, agent_id, user_id, session_id,
        project_id, task_id, document_id, role, speaker, outcome, extract, occurred_at, utc_offset, created_at,
        raw_content, parts, metadata, details, folded_details
    )
    SELECT
        tenant_id, episode_id, stream_id, logged_position, bulk, audience_id, thread_id, scope, agent_id, user_id,
        session_id, project_id, task_id, document_id, role, speaker, outcome, extract, coalesce(occurred_at, logged_at),
        utc_offset, logged_at, raw_content, parts, metadata, details, folded_details
    FROM given
), known AS (
    INSERT INTO writers AS w (stream_id, tenant_id, agent_id, user_id, scope, created_at)
    SELECT stream_id, tenant_id, agent_id, user_id, scope, min(logged_at) FROM given
    GROUP BY stream_id, tenant_id, agent_id, user_id, scope
    ON CONFLICT (stream_id, agent_id, user_id, scope) DO UPDATE SET created_at = excluded.created_at
    WHERE excluded.created_at < w.created_at
);

-- name: used
INSERT INTO provenance (event_id, kind, target_id)
SELECT episode_id, 'used', memory_id FROM unnest($1::uuid[], $2::uuid[]) AS new (episode_id, memory_id);

-- name: parsed
WITH new AS (
    SELECT * FROM json_to_recordset($1) AS new (
        episode_id uuid, parse_id uuid, intent text, entities text[], domain text, emotion text, importance float8
    )
), rests AS (
    INSERT INTO provenance (event_id, kind, target_id) SELECT parse_id, 'needs', episode_id FROM new
)
UPDATE episodes e SET
    parse_id = new.parse_id, intent = new.intent, parsed_entities = new.entities, domain = new.domain,
    emotion_signal = new.emotion, importance_score = new.importance
FROM new WHERE e.episode_id = new.episode_id AND e.episode_id = ANY(ARRAY(SELECT episode_id FROM new))
RETURNING e.episode_id, e.audience_id;

-- name: consolidated
UPDATE episodes SET consolidated = true,
    marked_into = marked_into || ARRAY(SELECT id FROM unnest($2::uuid[]) AS id WHERE id <> ALL(marked_into))
WHERE episode_id = ANY($1);

-- name: reopened
UPDATE episodes SET consolidated = false WHERE episode_id = ANY($1);

-- name: sealed
UPDATE episodes SET sealed = true WHERE episode_id = ANY($1);
