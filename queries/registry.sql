-- name: RegistryGet :one
SELECT * FROM ops.registry;

-- name: RegistryGetLive :one
SELECT stamp, scoring FROM ops.registry;

-- name: RegistryStamp :exec
UPDATE ops.registry SET stamp = gen_random_uuid(), changed_at = @now;

-- name: RegistrySetScoring :exec
UPDATE ops.registry SET scoring = @scoring;

-- name: RegistrySetSynced :exec
UPDATE ops.registry SET synced_at = @now::timestamptz, warnings = @warnings;

-- name: RegistrySetCommit :exec
UPDATE ops.registry SET commits = @commits, commit_time = @commit_time::timestamptz;

-- name: RegistryFileList :many
SELECT * FROM ops.registry_files ORDER BY path;

-- name: RegistryFileListDeclarations :many
SELECT * FROM ops.registry_files WHERE path = ANY (@paths::text[]) ORDER BY path;

-- name: RegistryFileReplaceAll :exec
WITH removed AS (DELETE FROM ops.registry_files old WHERE old.path <> ALL (@paths::text[]))
INSERT INTO ops.registry_files AS f (path, content)
SELECT unnest(@paths::text[]), unnest(@contents::bytea[])
ON CONFLICT (path) DO UPDATE SET content = excluded.content WHERE f.content <> excluded.content;

-- name: EntryList :many
SELECT * FROM ops.registry_entries ORDER BY kind, name;

-- name: EntryGet :one
SELECT * FROM ops.registry_entries WHERE kind = @kind AND name = @name;

-- name: EntrySetSynced :exec
INSERT INTO ops.registry_entries (kind, name, team_order, built_in_order, synced) VALUES (@kind, @name, @team_order, @built_in_order, @synced)
ON CONFLICT (kind, name) DO UPDATE SET team_order = excluded.team_order, built_in_order = excluded.built_in_order, synced = excluded.synced;

-- name: EntrySetLive :exec
-- An entry's revisions go live in order of time, even if servers' clocks differ.
WITH marked AS (
    UPDATE ops.revisions r SET first_live_at = coalesce(r.first_live_at, @now::timestamptz), live_at = greatest(@now::timestamptz, (
        SELECT max(o.live_at) + interval '1 microsecond' FROM ops.revisions o WHERE o.kind = @kind AND o.name = @name
    ))
    WHERE r.hash = @live
)
UPDATE ops.registry_entries e SET live = @live WHERE e.kind = @kind AND e.name = @name;

-- name: EntryGetLiveContent :one
SELECT r.content FROM ops.registry_entries e JOIN ops.revisions r ON r.hash = e.live
WHERE e.kind = @kind AND e.name = @name;

-- name: EntryListLive :many
SELECT r.* FROM ops.registry_entries e JOIN ops.revisions r ON r.hash = e.live WHERE e.kind = ANY (@kinds::text[]) ORDER BY e.kind, e.name;

-- name: RevisionCreate :exec
INSERT INTO ops.revisions (hash, kind, name, content) VALUES (@hash, @kind, @name, @content)
ON CONFLICT DO NOTHING;

-- name: RevisionGet :one
SELECT * FROM ops.revisions WHERE hash = @hash;

-- name: RevisionIsOnTrial :one
-- Whether a skill has been experimental since it was last active.
SELECT coalesce((
    SELECT content ->> 'status' = 'experimental' FROM ops.revisions
    WHERE kind = 'skill' AND name = @name AND live_at IS NOT NULL AND content ->> 'status' <> 'deprecated'
    ORDER BY live_at DESC LIMIT 1
), false)::boolean;

-- name: RevisionList :many
-- An entry's revisions that have been live or are synced, newest first, each with the review that stands for it.
SELECT r.hash, r.live_at,
    (r.hash IS NOT DISTINCT FROM e.live)::boolean AS live, (r.hash IS NOT DISTINCT FROM e.synced)::boolean AS synced,
    coalesce(v.review_id, 0)::bigint AS review_id, coalesce(v.state::text, '')::text AS review_state,
    coalesce(v.proposer, '')::text AS proposer, coalesce(v.reason, '')::text AS reason
FROM ops.revisions r
JOIN ops.registry_entries e USING (kind, name)
LEFT JOIN LATERAL (
    SELECT * FROM ops.reviews l WHERE l.kind = r.kind AND l.subject = r.name AND l.hash = r.hash AND l.state <> 'superseded'
    ORDER BY l.review_id DESC LIMIT 1
) v ON true
WHERE r.kind = @kind AND r.name = @name AND (r.live_at IS NOT NULL OR r.hash = e.synced)
ORDER BY r.live_at DESC NULLS FIRST;
