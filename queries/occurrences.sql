-- name: OccurrenceCreate :exec
WITH fresh AS (
    SELECT unnest(@run_ids::uuid[]) AS run_id, unnest(@seqs::int[]) AS seq, unnest(@fingerprints::text[]) AS fingerprint,
        unnest(@times::timestamptz[]) AS occurred_at, unnest(@refusals::boolean[]) AS refusal
), run AS (
    UPDATE ops.runs r SET last_fingerprint = coalesce(CASE WHEN latest.refusal THEN r.last_fingerprint END, latest.fingerprint)
    FROM (SELECT DISTINCT ON (run_id) * FROM fresh ORDER BY run_id, seq DESC) latest WHERE r.run_id = latest.run_id
    RETURNING r.run_id, r.agent, r.project, r.skill_id, r.started_at
)
INSERT INTO ops.error_occurrences (run_id, seq, fingerprint, occurred_at, previous_at, agent, project, skill_id, started_at)
SELECT f.run_id, f.seq, f.fingerprint, f.occurred_at,
    coalesce(
        lag(f.occurred_at) OVER (PARTITION BY f.run_id, f.fingerprint ORDER BY f.seq),
        (SELECT max(p.occurred_at) FILTER (WHERE p.fingerprint = f.fingerprint) FROM ops.error_occurrences p WHERE p.run_id = f.run_id)
    ),
    run.agent, run.project, coalesce(run.skill_id, ''), run.started_at
FROM fresh f JOIN run USING (run_id);

-- name: OccurrenceRelink :exec
-- For runs whose occurrences have changed other than by a new one at the end.
UPDATE ops.error_occurrences o SET previous_at = linked.previous_at
FROM (
    SELECT p.run_id, p.seq, lag(p.occurred_at) OVER (PARTITION BY p.run_id, p.fingerprint ORDER BY p.occurred_at, p.seq) AS previous_at
    FROM ops.error_occurrences p WHERE p.run_id = ANY (@run_ids::uuid[])
) linked
WHERE o.run_id = linked.run_id AND o.seq = linked.seq AND o.previous_at IS DISTINCT FROM linked.previous_at;

-- name: OccurrenceGetGroup :one
SELECT g.fingerprint, g.failure_mode FROM ops.error_occurrences o JOIN ops.agent_errors g USING (fingerprint)
WHERE o.run_id = @run_id AND o.seq = @seq::int;

-- name: OccurrenceList :many
-- A group's occurrences, newest first. It skips them by the index alone, and from whichever end it is told.
SELECT o.occurred_at, o.run_id, o.seq, r.agent, r.title, r.task_id
FROM (
    (
        SELECT p.occurred_at, p.run_id, p.seq FROM ops.error_occurrences p WHERE p.fingerprint = @fingerprint AND NOT @from_oldest::boolean
        ORDER BY p.occurred_at DESC, p.run_id DESC, p.seq DESC LIMIT @row_limit::int OFFSET @row_offset::int
    ) UNION ALL (
        SELECT p.occurred_at, p.run_id, p.seq FROM ops.error_occurrences p WHERE p.fingerprint = @fingerprint AND @from_oldest::boolean
        ORDER BY p.occurred_at, p.run_id, p.seq LIMIT @row_limit::int OFFSET @row_offset::int
    )
) o JOIN ops.runs r ON r.run_id = o.run_id
ORDER BY o.occurred_at DESC, o.run_id DESC, o.seq DESC;

-- name: OccurrenceListByRun :many
-- The groups that a run met, in the order that it first met them, each with that first error.
SELECT met.fingerprint, g.failure_mode, met.occurrences, met.first_seq, e.message, e.tool, e.command
FROM (
    SELECT o.fingerprint, count(*)::int AS occurrences, min(o.seq)::int AS first_seq
    FROM ops.error_occurrences o WHERE o.run_id = @run_id
    GROUP BY o.fingerprint ORDER BY min(o.seq) LIMIT @row_limit::int
) met
JOIN ops.agent_errors g USING (fingerprint)
JOIN ops.run_events e ON e.run_id = @run_id AND e.seq = met.first_seq
ORDER BY met.first_seq;

-- name: OccurrenceCountBySource :many
-- Of a group's latest occurrences. The OFFSET keeps the planner from reading every run.
SELECT o.agent, o.skill_id, r.agent_version, r.repo, r.person, count(*)::int AS occurrences
FROM (
    SELECT p.run_id, p.agent, p.skill_id FROM ops.error_occurrences p WHERE p.fingerprint = @fingerprint
    ORDER BY p.occurred_at DESC LIMIT @row_limit::int
) o CROSS JOIN LATERAL (SELECT f.agent_version, f.repo, f.person FROM ops.runs f WHERE f.run_id = o.run_id OFFSET 0) r
GROUP BY 1, 2, 3, 4, 5;

-- name: OccurrenceCountByGroupAndDay :many
SELECT fingerprint, day, sum(occurrences)::int AS occurrences
FROM ops.occurrences_between(@since, @until, @by_week, @skill, @project, @agent)
WHERE fingerprint = ANY (@fingerprints::text[])
GROUP BY 1, 2;

-- name: OccurrenceCountByModeAndDay :many
-- Takes the filters of GroupList.
SELECT g.failure_mode, o.day, sum(o.occurrences)::int AS occurrences
FROM ops.occurrences_between(@since, @until, @by_week, @skill, @project, @agent) o JOIN ops.agent_errors g ON g.fingerprint = o.fingerprint
WHERE (@mode::text = '' OR g.failure_mode = @mode)
  AND g.state = ANY ((sqlc.arg(states)::text[])::ops.group_state[])
  AND (@assignee::text = '' OR g.assignee = @assignee)
  AND (cardinality(@patterns::text[]) = 0 OR g.fingerprint IN (SELECT ops.groups_like(@patterns::text[])))
GROUP BY 1, 2;

-- name: OccurrenceSummarise :one
SELECT coalesce(sum(occurrences), 0)::int AS occurrences, coalesce(sum(firsts), 0)::int AS runs, coalesce(max(latest), 'epoch')::timestamptz AS latest
FROM ops.occurrences_between('-infinity', 'infinity', true, '', @project, '') WHERE fingerprint = @fingerprint::text;
