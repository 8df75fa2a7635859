-- name: StartCreate :many
-- Gives those that are new. Only a session's first start counts.
INSERT INTO ops.starts (key)
SELECT n.key FROM (SELECT unnest(@keys::uuid[]) AS key) n WHERE NOT EXISTS (SELECT FROM ops.purged p WHERE p.key = n.key)
ON CONFLICT DO NOTHING RETURNING key;

-- name: ExposurePut :exec
-- What a start noted says more than a transcript's word for it.
INSERT INTO ops.exposures AS e (key, mark, channel)
SELECT DISTINCT ON (n.key, n.mark) n.key, n.mark, n.channel::ops.channel
FROM (SELECT unnest(@keys::uuid[]) AS key, unnest(@marks::text[]) AS mark, unnest(@channels::text[]) AS channel) n
ON CONFLICT (key, mark) DO UPDATE SET channel = excluded.channel WHERE e.channel = 'transcript';

-- name: ExposureDelete :exec
WITH doomed AS (
    SELECT unnest(@run_ids::uuid[]) AS key UNION SELECT s.key FROM ops.sessions s WHERE s.run_id = ANY (@run_ids::uuid[])
), starts AS (
    DELETE FROM ops.starts t USING doomed WHERE t.key = doomed.key
)
DELETE FROM ops.exposures e USING doomed WHERE e.key = doomed.key;
