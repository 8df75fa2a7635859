-- name: AlertLock :exec
SELECT pg_advisory_xact_lock(hashtext('runloft.alerts'));

-- name: AlertRaise :exec
-- Leaves out each that has been raised since its own time.
INSERT INTO ops.alerts (kind, key, title, detail, owner, link, fingerprint, raised_at)
SELECT n.kind, n.key, n.title, n.detail, n.owner, n.link, nullif(n.fingerprint, ''), @now
FROM (
    SELECT unnest(@kinds::text[]) AS kind, unnest(@keys::text[]) AS key, unnest(@titles::text[]) AS title, unnest(@details::text[]) AS detail,
        unnest(@owners::text[]) AS owner, unnest(@links::text[]) AS link, unnest(@fingerprints::text[]) AS fingerprint,
        unnest(@quiet_since::timestamptz[]) AS quiet_since
) n
WHERE NOT EXISTS (SELECT FROM ops.alerts a WHERE a.kind = n.kind AND a.key = n.key AND a.raised_at > n.quiet_since);

-- name: AlertList :many
SELECT * FROM ops.alerts a
WHERE (@before::bigint = 0 OR a.alert_id < @before)
  AND (@delivery::text = '' OR a.alert_id IN (SELECT d.alert_id FROM ops.delivered_alerts d WHERE d.delivery_id::text = @delivery))
ORDER BY a.alert_id DESC LIMIT @row_limit::int;

-- name: AlertForget :exec
WITH sent AS (DELETE FROM ops.deliveries d WHERE d.created_at < @before)
DELETE FROM ops.alerts a WHERE a.raised_at < @before;

-- name: AlertListGroups :many
-- The groups that are new or have regressed since some time, and those with many runs in the last hour.
WITH busy AS (
    SELECT o.fingerprint, count(DISTINCT o.run_id) AS runs FROM ops.error_occurrences o
    WHERE o.occurred_at >= @hour_ago AND o.occurred_at <= @now GROUP BY 1 HAVING count(DISTINCT o.run_id) >= @fewest_runs::int
), usual AS (
    SELECT t.fingerprint, sum(t.firsts) AS runs FROM ops.occurrences_between(@usual_since, @hour_ago, true, '', '', '') t
    WHERE EXISTS (SELECT FROM busy) GROUP BY 1
)
SELECT sqlc.embed(g), coalesce(busy.runs, 0)::int AS recent_runs, coalesce(usual.runs, 0)::int AS usual_runs,
    coalesce(g.assignee, (
        SELECT coalesce(nullif(s.owner, ''), r.person) FROM ops.error_occurrences o JOIN ops.runs r USING (run_id) LEFT JOIN ops.skills s ON s.id = r.skill_id
        WHERE o.fingerprint = g.fingerprint ORDER BY o.occurred_at DESC LIMIT 1
    ), '')::text AS owner
FROM ops.agent_errors g LEFT JOIN busy USING (fingerprint) LEFT JOIN usual USING (fingerprint)
WHERE g.state IN ('open', 'regressed') AND (busy.runs > 0 OR g.first_seen_at >= @since OR g.state = 'regressed' AND g.state_changed_at >= @since)
ORDER BY g.first_seen_at;

-- name: AlertListReviews :many
-- Those that wait, and those that a person has decided since some time.
SELECT * FROM ops.reviews
WHERE state = 'pending' OR state IN ('approved', 'rejected') AND decided_at >= @since::timestamptz AND basis <> ALL (@unasked::text[])
ORDER BY review_id;

-- name: TierSee :one
-- Gives the tier that was seen before, if any.
WITH seen AS (
    INSERT INTO ops.seen_tiers AS t (skill_id, source, tier) VALUES (@skill_id, @source, @tier)
    ON CONFLICT (skill_id, source) DO UPDATE SET tier = excluded.tier WHERE t.tier <> excluded.tier
)
SELECT coalesce((SELECT o.tier FROM ops.seen_tiers o WHERE o.skill_id = @skill_id AND o.source = @source), '')::text;
