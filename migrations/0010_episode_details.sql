-- What a caller says about an episode: its kind, title, tags and source, and the evidence of a finished task.

ALTER TABLE episodes
    ADD details jsonb,         -- only the fields that were given
    ADD folded_details jsonb;  -- as filters compare them. Postgres's own lower() depends on the server's locale

-- Whether each field that `wanted` names holds one of the values listed for it there.
CREATE FUNCTION has_details(details jsonb, wanted jsonb)
RETURNS boolean LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN NOT EXISTS (
    SELECT FROM jsonb_each(wanted) AS asked (field, choices)
    WHERE (details -> field ?| ARRAY(SELECT jsonb_array_elements_text(choices))) IS NOT TRUE
);
