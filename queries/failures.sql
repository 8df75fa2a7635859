-- name: GroupRecord :many
-- Creates groups or notes that they came back. An occurrence from before a
-- group was resolved is old news, and no regression. A matched mode stays, so
-- that a group does not flit between the modes of its members.
WITH seen AS (
    SELECT unnest(@fingerprints::text[]) AS fingerprint, unnest(@titles::text[]) AS title, unnest(@shared_titles::text[]) AS shared_title,
        unnest(@bases::text[]) AS basis, unnest(@modes::text[]) AS failure_mode, unnest(@classifiers::text[])::ops.classifier AS classified_by,
        unnest(@firsts::timestamptz[]) AS first_at, unnest(@lasts::timestamptz[]) AS last_at
)
INSERT INTO ops.agent_errors AS g (fingerprint, title, basis, failure_mode, classified_by, state_changed_at, first_seen_at, last_seen_at)
SELECT n.fingerprint, n.title, n.basis, n.failure_mode, n.classified_by, n.first_at, n.first_at, n.last_at FROM seen n ORDER BY n.fingerprint
ON CONFLICT (fingerprint) DO UPDATE SET
    title = CASE WHEN lower(g.title) = lower(excluded.title) THEN g.title
        ELSE (SELECT n.shared_title FROM seen n WHERE n.fingerprint = excluded.fingerprint) END,
    first_seen_at = least(g.first_seen_at, excluded.first_seen_at),
    last_seen_at = greatest(g.last_seen_at, excluded.last_seen_at),
    failure_mode = CASE
        WHEN excluded.classified_by < g.classified_by THEN g.failure_mode
        WHEN excluded.classified_by = 'match' AND g.failure_mode <> 'UNCLASSIFIED' THEN g.failure_mode
        ELSE excluded.failure_mode
    END,
    classified_by = greatest(g.classified_by, excluded.classified_by),
    state = CASE WHEN g.state = 'resolved' AND excluded.last_seen_at >= g.state_changed_at THEN 'regressed' ELSE g.state END,
    state_changed_at = CASE WHEN g.state = 'resolved' AND excluded.last_seen_at >= g.state_changed_at THEN excluded.last_seen_at ELSE g.state_changed_at END
RETURNING fingerprint, failure_mode;

-- name: GroupListClassified :many
SELECT fingerprint FROM ops.agent_errors WHERE fingerprint = ANY (@fingerprints::text[]) AND failure_mode <> 'UNCLASSIFIED';

-- name: GroupGet :one
SELECT * FROM ops.agent_errors WHERE fingerprint = @fingerprint;

-- name: GroupLock :one
SELECT * FROM ops.agent_errors WHERE fingerprint = @fingerprint FOR NO KEY UPDATE;

-- name: GroupSetState :exec
UPDATE ops.agent_errors SET state = @state, state_changed_at = @now WHERE fingerprint = @fingerprint;

-- name: GroupSetAssignee :exec
UPDATE ops.agent_errors SET assignee = nullif(@assignee::text, '') WHERE fingerprint = @fingerprint;

-- name: GroupSetMode :exec
UPDATE ops.agent_errors SET failure_mode = @failure_mode, classified_by = @classified_by
WHERE fingerprint = @fingerprint AND classified_by <= @classified_by;

-- name: GroupListMatched :many
-- The groups whose mode nobody chose, each with its first message and its latest.
SELECT g.fingerprint, g.failure_mode, oldest.message AS first_message, oldest.command AS first_command, newest.message AS latest_message
FROM ops.agent_errors g
CROSS JOIN LATERAL (
    SELECT e.message, e.command FROM ops.error_occurrences o JOIN ops.run_events e USING (run_id, seq)
    WHERE o.fingerprint = g.fingerprint ORDER BY o.occurred_at, o.run_id, o.seq LIMIT 1
) oldest
CROSS JOIN LATERAL (
    SELECT e.message FROM ops.error_occurrences o JOIN ops.run_events e USING (run_id, seq)
    WHERE o.fingerprint = g.fingerprint ORDER BY o.occurred_at DESC, o.run_id DESC, o.seq DESC LIMIT 1
) newest
WHERE g.classified_by = 'match' AND g.fingerprint > @after
ORDER BY g.fingerprint LIMIT @row_limit::int;

-- name: GroupListFingerprints :many
SELECT fingerprint FROM ops.agent_errors
WHERE (@mode::text = '' OR failure_mode = @mode) AND (@fingerprint::text = '' OR fingerprint = @fingerprint);

-- name: GroupList :many
-- Counts are of the occurrences that pass the filters.
-- A run counts at its first occurrence, or else at the one that carries it into the period.
WITH days AS NOT MATERIALIZED (
    SELECT d.* FROM ops.occurrences_between(@since, @until, true, @skill, @project, @agent) d
), carried AS (
    SELECT o.fingerprint, count(*) AS runs FROM ( -- it is on the first day, or follows a long pause, and each has an index
        SELECT e.* FROM ops.error_occurrences e WHERE e.occurred_at >= @since AND e.occurred_at <= sqlc.arg(since)::timestamptz + interval '24 hours'
        UNION ALL SELECT e.* FROM ops.error_occurrences e
        WHERE e.occurred_at > sqlc.arg(since)::timestamptz + interval '24 hours' AND e.occurred_at - e.previous_at > interval '24 hours'
    ) o
    WHERE o.previous_at < @since AND o.occurred_at < @until
      AND (@agent::text = '' OR o.agent = @agent)
      AND (@project::text = '' OR o.project = @project)
      AND (@skill::text = '' OR o.skill_id = @skill)
    GROUP BY o.fingerprint
), counted AS (
    SELECT s.fingerprint, s.occurrences, s.firsts + coalesce(carried.runs, 0) AS runs, s.earliest, s.latest
    FROM (
        SELECT d.fingerprint, sum(d.occurrences) AS occurrences, sum(d.firsts) AS firsts, min(d.earliest) AS earliest, max(d.latest) AS latest
        FROM days d GROUP BY d.fingerprint
    ) s LEFT JOIN carried ON carried.fingerprint = s.fingerprint
), page AS (
    SELECT c.* FROM (
        SELECT counted.*, CASE @sort::text WHEN 'count' THEN occurrences WHEN 'runs' THEN runs ELSE extract(epoch FROM latest) * 1000000 END AS sort_key
        FROM counted
    ) c JOIN ops.agent_errors f ON f.fingerprint = c.fingerprint
    WHERE f.state = ANY ((sqlc.arg(states)::text[])::ops.group_state[])
      AND (@mode::text = '' OR f.failure_mode = @mode)
      AND (@assignee::text = '' OR f.assignee = @assignee)
      AND (cardinality(@patterns::text[]) = 0 OR f.fingerprint IN (SELECT ops.groups_like(@patterns::text[])))
      AND (c.sort_key, c.fingerprint) < (@before_key::bigint, @before_fingerprint::text)
    ORDER BY c.sort_key DESC, c.fingerprint DESC
    LIMIT @row_limit::int
), met AS (
    SELECT m.fingerprint, array_agg(m.agent ORDER BY m.agent) AS agents
    FROM (SELECT DISTINCT d.fingerprint, unnest(d.agents) AS agent FROM days d WHERE d.fingerprint = ANY (ARRAY(SELECT page.fingerprint FROM page))) m
    GROUP BY m.fingerprint
)
SELECT sqlc.embed(g), page.occurrences::int AS occurrences, page.runs::int AS runs, met.agents::text[] AS agents,
    page.earliest::timestamptz AS earliest, page.latest::timestamptz AS latest, page.sort_key::bigint AS sort_key
FROM page JOIN met ON met.fingerprint = page.fingerprint JOIN ops.agent_errors g ON g.fingerprint = page.fingerprint
ORDER BY page.sort_key DESC, g.fingerprint DESC;

-- name: GroupListForAttention :many
-- A person's own unresolved groups; then the others that regressed, or are new and nobody's.
-- Each of the two has the limit to itself.
(
    SELECT own.* FROM ops.agent_errors own WHERE own.assignee = @person::text AND own.state IN ('open', 'regressed')
    ORDER BY own.state = 'regressed' DESC, own.last_seen_at DESC LIMIT @row_limit::int
) UNION ALL (
    SELECT g.* FROM ops.agent_errors g
    WHERE g.assignee IS DISTINCT FROM @person::text
      AND (g.state = 'regressed' OR g.state = 'open' AND g.assignee IS NULL AND g.first_seen_at >= @new_since)
    ORDER BY g.state = 'regressed' DESC, g.last_seen_at DESC LIMIT @row_limit::int
);

-- name: GroupCountForAttention :one
-- All that GroupListForAttention would give without a limit.
SELECT count(*)::int FROM ops.agent_errors
WHERE state = 'regressed' OR state = 'open' AND (assignee = @person::text OR assignee IS NULL AND first_seen_at >= @new_since);

-- name: GroupGetFirstSeen :one
-- When the first of some groups was seen, or of all, if that is before some time.
SELECT least(min(first_seen_at), @latest::timestamptz)::timestamptz FROM ops.agent_errors
WHERE sqlc.narg(fingerprints)::text[] IS NULL OR fingerprint = ANY (sqlc.narg(fingerprints)::text[]);

-- name: GroupExists :one
SELECT EXISTS (SELECT FROM ops.agent_errors);

-- name: NoteCreate :exec
INSERT INTO ops.error_notes (fingerprint, author, action, body, created_at)
VALUES (@fingerprint, @author, @action, @body, @now);

-- name: NoteList :many
SELECT * FROM ops.error_notes WHERE fingerprint = @fingerprint ORDER BY note_id DESC;
