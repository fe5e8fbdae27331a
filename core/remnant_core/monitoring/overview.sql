-- name: llm
SELECT stage, model, sum(calls)::bigint, sum(prompt_tokens)::bigint, sum(completion_tokens)::bigint, sum(rejected)::bigint
FROM llm_usage WHERE $1::uuid IS NULL OR tenant_id = $1
GROUP BY stage, model ORDER BY stage, model;
