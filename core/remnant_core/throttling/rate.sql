-- name: spend
-- The seconds were spent during the last period, while the bucket was filling again.
INSERT INTO key_buckets AS bucket (digest, full_at)
SELECT digest, now() - $3::interval + make_interval(secs => seconds)
FROM unnest($1::bytea[], $2::double precision[]) AS spent (digest, seconds) ORDER BY digest
ON CONFLICT (digest) DO UPDATE SET
    full_at = excluded.full_at + greatest(bucket.full_at - (now() - $3::interval), interval '0')
RETURNING digest, extract(epoch FROM full_at - now())::double precision;
