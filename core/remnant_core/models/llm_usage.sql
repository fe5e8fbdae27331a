-- name: add
INSERT INTO llm_usage AS total (tenant_id, stream_id, stage, model, calls, prompt_tokens, completion_tokens, rejected)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (stream_id, stage, model) DO UPDATE SET
    calls = total.calls + excluded.calls,
    prompt_tokens = total.prompt_tokens + excluded.prompt_tokens,
    completion_tokens = total.completion_tokens + excluded.completion_tokens,
    rejected = total.rejected + excluded.rejected;
