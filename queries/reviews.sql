-- name: ReviewLockAll :exec
-- Decisions and syncs take turns, so that neither acts on what the other is changing.
SELECT pg_advisory_xact_lock(hashtext('runloft.reviews'));

-- name: ReviewCreate :one
INSERT INTO ops.reviews (kind, subject, title, hash, proposer, authors, reason, ref, commit_sha, commit_at, url, created_at)
VALUES (@kind, @subject, @title, @hash, @proposer, @authors, @reason, @ref, @commit_sha, @commit_at, @url, @now)
RETURNING *;

-- name: ReviewGet :one
SELECT * FROM ops.reviews WHERE review_id = @review_id;

-- name: ReviewGetStanding :one
-- The review that speaks for a hash.
SELECT * FROM ops.reviews WHERE kind = @kind AND subject = @subject AND hash = @hash AND state <> 'superseded'
ORDER BY review_id DESC LIMIT 1;

-- name: ReviewList :many
SELECT * FROM ops.reviews
WHERE state::text = ANY (@states::text[])
  AND (@kind::text = '' OR kind = @kind)
  AND (@subject::text = '' OR subject = @subject)
  AND (@from_id::bigint = 0 OR CASE WHEN @oldest_first::boolean THEN review_id > @from_id ELSE review_id < @from_id END)
ORDER BY CASE WHEN @oldest_first::boolean THEN review_id END, review_id DESC
LIMIT @row_limit::int;

-- name: ReviewListUnapplied :many
-- Those that a later change can supersede.
SELECT * FROM ops.reviews WHERE state = 'pending' OR state = 'approved' AND applied_at IS NULL ORDER BY review_id;

-- name: ReviewCountPending :one
SELECT count(*)::int FROM ops.reviews WHERE state = 'pending';

-- name: ReviewDecide :one
UPDATE ops.reviews SET state = @state, decided_by = @decided_by, decided_at = @decided_at, rationale = @rationale,
    basis = @basis, overridden = @overridden
WHERE review_id = @review_id AND state = 'pending'
RETURNING *;

-- name: ReviewAmend :one
WITH content AS (UPDATE ops.review_contents c SET after = @after WHERE c.review_id = @review_id)
UPDATE ops.reviews r SET title = @title, hash = @hash WHERE r.review_id = @review_id AND r.state = 'pending'
RETURNING r.*;

-- name: ReviewClose :execrows
UPDATE ops.reviews SET state = @state WHERE review_id = @review_id AND state IN ('pending', 'approved');

-- name: ReviewAddAuthors :exec
UPDATE ops.reviews SET authors = ARRAY(SELECT DISTINCT unnest(authors || @authors::text[]) ORDER BY 1)
WHERE review_id = @review_id AND state = 'pending';

-- name: ReviewMarkApplied :exec
UPDATE ops.reviews SET applied_at = @now::timestamptz
WHERE kind = @kind AND subject = @subject AND hash = @hash AND state = 'approved' AND applied_at IS NULL;

-- name: ReviewContentCreate :exec
INSERT INTO ops.review_contents (review_id, before, after) VALUES (@review_id, @before, @after);

-- name: ReviewContentGet :one
SELECT * FROM ops.review_contents WHERE review_id = @review_id;

-- name: ReviewContentSetBefore :exec
UPDATE ops.review_contents SET before = @before WHERE review_id = @review_id;

-- name: ReviewNoteCreate :exec
INSERT INTO ops.review_notes (review_id, author, action, body, created_at) VALUES (@review_id, @author, @action, @body, @now);

-- name: ReviewNoteList :many
SELECT * FROM ops.review_notes WHERE review_id = @review_id ORDER BY note_id;

-- name: ReviewerList :many
-- Everyone who could decide a review. The admin that a new server makes is nobody until someone signs in as it.
SELECT u.name FROM ops.users u
WHERE u.role IN ('reviewer', 'admin') AND u.disabled_at IS NULL AND (u.name <> 'admin' OR u.signed_in_at IS NOT NULL)
UNION
SELECT lower(coalesce(t.owner, t.name)) FROM ops.tokens t
WHERE t.role IN ('reviewer', 'admin') AND t.project = '' AND t.revoked_at IS NULL;

-- name: ReviewWasRefused :one
-- Whether the same hash was rejected or withdrawn in an earlier review.
SELECT EXISTS (
    SELECT FROM ops.reviews r JOIN ops.reviews earlier USING (kind, subject, hash)
    WHERE r.review_id = @review_id AND earlier.state IN ('rejected', 'withdrawn')
);

-- name: ReviewHadEarlierDraft :one
-- Whether a hash came before a review from the same source.
SELECT EXISTS (
    SELECT FROM ops.reviews r JOIN ops.reviews earlier USING (kind, subject, ref)
    WHERE r.review_id = @review_id AND r.ref = @ref AND earlier.review_id < r.review_id AND earlier.hash = @hash
);

-- name: ReviewListSyncedExperiments :many
-- The pending reviews of what was synced for skills that are experimental.
SELECT r.* FROM ops.reviews r
JOIN ops.registry_entries e ON e.kind = r.kind AND e.name = r.subject AND e.synced = r.hash
JOIN ops.skills s ON s.id = r.subject
WHERE r.state = 'pending' AND r.kind = 'skill' AND s.status = 'experimental';
