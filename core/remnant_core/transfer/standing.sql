-- name: known
-- Each subquery is a look-up by key, so that the plan holds while an import outgrows the statistics.
SELECT wanted, e.stream_id, p.event_id IS NOT NULL,
    (e.digest IS NOT NULL AND p.event_id IS NULL) OR coalesce(i.withheld, false), coalesce(i.erased, false),
    episode.episode_id IS NOT NULL, episode.parse_id IS NOT NULL, coalesce(episode.sealed, false),
    ARRAY(SELECT stream_id FROM statements WHERE joined = wanted)
FROM unnest($1::uuid[]) AS wanted
LEFT JOIN LATERAL (SELECT stream_id, digest FROM events WHERE event_id = wanted LIMIT 1) e ON true
LEFT JOIN LATERAL (SELECT event_id FROM payloads WHERE event_id = wanted LIMIT 1) p ON true
LEFT JOIN LATERAL (SELECT erased, withheld FROM imported_ids WHERE id = wanted LIMIT 1) i ON true
LEFT JOIN LATERAL (SELECT episode_id, parse_id, sealed FROM episodes WHERE episode_id = wanted LIMIT 1) episode ON true;
