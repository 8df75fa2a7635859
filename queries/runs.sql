-- name: RunCreate :one
-- Gives no row if the skill is not live or the id is taken. It pins the live revision, unless it is given another.
INSERT INTO ops.runs (
    run_id, kind, started_at, last_event_at, skill_id, skill_revision, state_machine, max_duration_s,
    agent, model, project, repo, title, ref, task_id, session_id, person, start_digest, supervised, scripted, advisory, resumed_from
)
SELECT @run_id, 'agent', @now, @now, s.id, coalesce(nullif(@revision::text, ''), s.revision),
    coalesce(sqlc.narg(state_machine)::text[], s.state_machine), coalesce(nullif(@max_duration_s::int, 0), s.max_duration_s),
    @agent, @model, @project, @repo, @title, @ref, @task_id, @session_id, @person, @start_digest, @supervised, @scripted, @advisory, @resumed_from
FROM ops.skills s WHERE s.id = @skill_id AND s.retired_at IS NULL
ON CONFLICT (run_id) DO NOTHING
RETURNING *;

-- name: RunGet :one
SELECT sqlc.embed(r), s.score, s.tier, coalesce(s.source::text, '')::text AS score_source, g.failure_mode
FROM ops.runs r
LEFT JOIN ops.agent_benchmark_results s USING (run_id)
LEFT JOIN ops.agent_errors g ON g.fingerprint = r.last_fingerprint AND r.status = 'failed'
WHERE r.run_id = @run_id;

-- name: RunGetProject :one
SELECT project FROM ops.runs WHERE run_id = @run_id;

-- name: RunLock :one
SELECT * FROM ops.runs WHERE run_id = @run_id FOR NO KEY UPDATE;

-- name: RunEnd :one
UPDATE ops.runs SET status = @status, ended_at = @ended_at::timestamptz, timed_out = @timed_out, pr_url = @pr_url
WHERE run_id = @run_id AND status = 'running'
RETURNING *;

-- name: RunSetFinish :exec
UPDATE ops.runs SET finish_digest = @finish_digest WHERE run_id = @run_id;

-- name: RunListOverdue :many
SELECT run_id FROM ops.runs
WHERE status = 'running' AND kind = 'agent' AND started_at + max_duration_s * interval '1 second' < @now::timestamptz
ORDER BY started_at;

-- name: RunFind :many
-- The newest that pass some filters. Given groups, it walks their occurrences, since the runs between those may be many.
-- With `sorted` it walks nothing, but fetches a period's runs by the best index and sorts them: adding 0 hides the order of the indexes.
-- Postgres plans it with its arguments in hand, and so drops each part that is off.
SELECT DISTINCT ON (place.sort_key, place.run_id) f.run_id, f.status
FROM ops.runs f
LEFT JOIN ops.error_occurrences o ON @failing::boolean AND o.run_id = f.run_id,
LATERAL (
    SELECT CASE WHEN @failing THEN o.started_at ELSE f.started_at END AS started_at, CASE WHEN @failing THEN o.run_id ELSE f.run_id END AS run_id,
        CASE WHEN @failing THEN o.started_at WHEN @sorted::boolean THEN f.started_at + interval '0' ELSE f.started_at END AS sort_key
) place
WHERE (NOT @failing OR o.previous_at IS NULL AND o.fingerprint = ANY (@fingerprints::text[]))
  AND (NOT @failing OR cardinality(@fingerprints::text[]) > 1 OR o.fingerprint = (@fingerprints::text[])[1]) -- only = gives an index's order
  AND (sqlc.narg(status)::ops.run_status IS NULL OR f.status = sqlc.narg(status))
  AND (@skill::text = '' OR f.skill_id = @skill OR cardinality(f.invoked_skills) <> 0 AND f.invoked_skills @> ARRAY[@skill::text])
  AND (@revision::text = '' OR f.skill_revision = @revision)
  AND (@agent::text = '' OR f.agent = @agent)
  AND (@model::text = '' OR f.model = @model)
  AND (@used::text = '' OR f.model = @used OR cardinality(f.other_models) <> 0 AND f.other_models @> ARRAY[@used::text])
  AND (@project::text = '' OR f.project = @project)
  AND (@repo::text = '' OR f.repo = @repo)
  AND (NOT @supervised::boolean OR f.supervised)
  AND (sqlc.narg(kind)::ops.run_kind IS NULL OR f.kind = sqlc.narg(kind))
  AND (@person::text = '' OR f.person = @person)
  AND (@domain::text = '' OR f.domain = @domain)
  AND (@version::text = '' OR f.agent_version = @version)
  AND (@invoked::text = '' OR cardinality(f.invoked_skills) <> 0 AND f.invoked_skills @> ARRAY[@invoked::text])
  AND (NOT @top_only::boolean OR f.parent_run_id IS NULL)
  AND (NOT @no_exercises::boolean OR NOT f.scripted AND f.project <> 'bench')
  AND (@scored::text = '' OR f.kind = 'agent' AND f.status IN ('completed', 'failed') AND NOT f.advisory AND NOT f.scripted AND f.supervised = (@scored = 'verified'))
  AND (@scored = '' OR @revision <> '' OR f.skill_revision IN (SELECT hash FROM ops.revisions v WHERE v.kind = 'skill' AND v.live_at IS NOT NULL)) -- as in ScoreTotals
  AND ((@clues::text[])[1] IS NULL OR f.search_text LIKE (@clues::text[])[1]) -- no index serves LIKE ALL
  AND ((@clues::text[])[2] IS NULL OR f.search_text LIKE (@clues::text[])[2])
  AND (@patterns::text[] IS NULL OR coalesce(f.search_text LIKE ALL (@patterns::text[]), false)) -- coalesce hides it from the planner, which would count the clues twice
  AND place.started_at >= @since::timestamptz AND place.started_at < @until::timestamptz
  -- Postgres would not see a comparison of rows as one range with the period, and so would misjudge its length and where its scan begins.
  AND place.started_at <= @before_at::timestamptz AND (place.started_at <> @before_at OR place.run_id < @before_id::uuid)
ORDER BY place.sort_key DESC, place.run_id DESC LIMIT @row_limit::int;

-- name: RunLookBack :one
SELECT coalesce((
    SELECT started_at FROM ops.runs WHERE started_at >= @since AND started_at < @until ORDER BY started_at DESC OFFSET @rows::int LIMIT 1
), @since)::timestamptz;

-- name: RunGetEnd :one
-- A time by which every run that has all of some values had begun. An empty value is off.
SELECT least(@until::timestamptz, interval '1 second' + least(
    (SELECT max(r.started_at) FROM ops.runs r WHERE @agent::text <> '' AND r.agent = @agent),
    (SELECT max(r.started_at) FROM ops.runs r WHERE @model::text <> '' AND r.model = @model),
    (SELECT max(r.started_at) FROM ops.runs r WHERE @project::text <> '' AND r.project = @project),
    (SELECT max(r.started_at) FROM ops.runs r WHERE @repo::text <> '' AND r.repo = @repo),
    (SELECT max(r.started_at) FROM ops.runs r WHERE @person::text <> '' AND r.person = @person),
    (SELECT max(r.started_at) FROM ops.runs r WHERE @domain::text <> '' AND r.domain = @domain)
))::timestamptz;

-- name: RunParseSearch :one
-- Some terms as ops.folded has them, and the clues to ask the index for: their two rarest words, by the planner's sample of runs, if one may be rare.
-- A word has a trigram, and keeps the shorter ones that follow it, as in proj-12. One in most runs is no clue, since an index takes long over it.
-- Below 2.5% it may be rare. The index knows no punctuation, so proj-12 is as common as the runs with proj and a word that begins with 12.
WITH stats AS (
    SELECT s.most_common_vals::text::text[] AS repeated, s.most_common_freqs AS shares, s.histogram_bounds::text::text[] AS others,
        1 - (SELECT coalesce(sum(share), 0) FROM unnest(s.most_common_freqs) share) AS others_share
    FROM pg_catalog.pg_stats s WHERE s.schemaname = 'ops' AND s.tablename = 'runs' AND s.attname = 'search_text'
), sample AS MATERIALIZED (
    SELECT unnest(repeated) AS search_text, unnest(shares) AS share FROM stats
    UNION ALL SELECT unnest(others), others_share / cardinality(others) FROM stats
), terms AS (
    SELECT ops.folded(unnest(@terms::text[])) AS term
), words AS (
    SELECT DISTINCT (regexp_matches(term, '[[:alnum:]]{3,}(?:[^[:alnum:]]+[[:alnum:]]{1,2}(?![[:alnum:]]))*', 'g'))[1] AS word FROM terms
), clues AS (
    SELECT words.word, seen.share
    FROM words, LATERAL (
        SELECT coalesce(sum(sample.share), 0) AS share FROM sample
        WHERE strpos(sample.search_text, (regexp_split_to_array(words.word, '[^[:alnum:]]+'))[1]) > 0
          AND sample.search_text ~ ALL (SELECT '(^|[^[:alnum:]])' || unnest((regexp_split_to_array(words.word, '[^[:alnum:]]+'))[2:]))
    ) seen
    WHERE seen.share < 0.5 ORDER BY seen.share, length(words.word) DESC LIMIT 2
)
SELECT array(SELECT term FROM terms)::text[] AS terms, array(SELECT word FROM clues WHERE EXISTS (SELECT FROM clues WHERE share < 0.025))::text[] AS clues;

-- name: RunCountClues :one
-- How many runs have one or two clues, up to a limit, as in SearchCountEntries.
WITH found AS MATERIALIZED (
    SELECT FROM ops.runs WHERE search_text LIKE (@clues::text[])[1] AND ((@clues::text[])[2] IS NULL OR search_text LIKE (@clues::text[])[2])
)
SELECT count(*)::int FROM (SELECT FROM found LIMIT @row_limit::int) few;

-- name: RunList :many
SELECT sqlc.embed(r), s.score, s.tier, coalesce(s.source::text, '')::text AS score_source, g.failure_mode
FROM ops.runs r
LEFT JOIN ops.agent_benchmark_results s USING (run_id)
LEFT JOIN ops.agent_errors g ON g.fingerprint = r.last_fingerprint AND r.status = 'failed'
WHERE r.run_id = ANY (@run_ids::uuid[])
ORDER BY r.started_at DESC, r.run_id DESC;

-- name: RunCountByStatus :many
SELECT status, sum(runs + CASE WHEN @top_only::boolean THEN 0 ELSE subagents END)::int AS runs
FROM ops.facets_between(@since, @until) WHERE facet = @facet::text AND value = @value::text
GROUP BY status;

-- name: RunLocate :one
-- How many runs of a period have a value, and a time by which all of those had begun.
SELECT coalesce(sum(runs + subagents), 0)::int AS runs, least(max(day + days * interval '24 hours'), @until::timestamptz)::timestamptz AS until
FROM ops.facets_between(@since, @until) WHERE facet = @facet::text AND value = @value::text;

-- name: RunListStalled :many
SELECT * FROM ops.runs WHERE status = 'running' AND last_event_at < @silent_since
ORDER BY person = @person DESC, last_event_at LIMIT @row_limit::int;

-- name: RunSummarise :one
-- The median is of the latest runs, up to a limit. One skill's figures leave exercises out.
SELECT coalesce(sum(t.runs), 0)::int AS runs,
    coalesce(sum(t.runs) FILTER (WHERE t.status = 'completed'), 0)::int AS completed,
    coalesce(sum(t.runs) FILTER (WHERE t.status = 'failed'), 0)::int AS failed,
    coalesce(sum(t.ended), 0)::int AS ended, coalesce(sum(t.priced), 0)::int AS priced, coalesce(sum(t.unpriced), 0)::int AS unpriced,
    coalesce(sum(t.cost_usd), 0)::float8 AS cost_usd,
    (
        SELECT coalesce(percentile_disc(0.5) WITHIN GROUP (ORDER BY latest.duration_ms), 0) FROM (
            SELECT r.duration_ms FROM ops.runs r
            WHERE r.started_at >= @since AND r.started_at < @until AND (@skill::text = '' OR r.skill_id = @skill AND NOT r.scripted AND r.project <> 'bench')
              AND r.parent_run_id IS NULL AND r.duration_ms IS NOT NULL
            ORDER BY r.started_at DESC LIMIT @median_of::int
        ) latest
    )::bigint AS median_ms
FROM ops.runs_between(@since, @until, true) t
WHERE @skill::text = '' OR t.skill_id = @skill AND NOT t.exercise;

-- name: RunCountByDay :many
SELECT day,
    coalesce(sum(runs) FILTER (WHERE status = 'completed'), 0)::int AS completed,
    coalesce(sum(runs) FILTER (WHERE status = 'failed'), 0)::int AS failed,
    coalesce(sum(runs) FILTER (WHERE status NOT IN ('completed', 'failed')), 0)::int AS other
FROM ops.runs_between(@since, 'infinity', false)
WHERE @skill::text = '' OR skill_id = @skill AND NOT exercise
GROUP BY day;

-- name: PayloadSet :exec
-- Leaves alone whichever half is NULL.
INSERT INTO ops.run_payloads AS p (run_id, input, output) VALUES (@run_id, @input, @output)
ON CONFLICT (run_id) DO UPDATE SET
    input = coalesce(excluded.input, p.input), output = coalesce(excluded.output, p.output);

-- name: PayloadGet :one
SELECT p.input, p.output FROM ops.runs r LEFT JOIN ops.run_payloads p USING (run_id) WHERE r.run_id = @run_id;

-- name: RunListChildren :many
SELECT * FROM ops.runs WHERE parent_run_id = @run_id::uuid ORDER BY started_at, run_id LIMIT @row_limit::int;

-- name: RunGetHistory :one
-- When the first run began, and how many have since a time, up to a limit.
SELECT coalesce((SELECT min(started_at) FROM ops.runs), @since)::timestamptz AS began,
    (SELECT count(*) FROM (SELECT FROM ops.runs n WHERE n.started_at >= @since LIMIT @row_limit::int) few)::int AS recent;

-- name: FacetAdd :exec
INSERT INTO ops.run_facets (facet, value)
SELECT DISTINCT f.facet, f.value FROM ops.runs r, ops.facets_of(r.agent, r.model, r.project, r.repo, r.person, r.domain, r.invoked_skills) f
WHERE r.run_id = ANY (@run_ids::uuid[]) AND f.value <> ''
ORDER BY 1, 2
ON CONFLICT DO NOTHING;

-- name: FacetDeleteUnused :exec
DELETE FROM ops.run_facets old WHERE NOT EXISTS (
    SELECT FROM (SELECT DISTINCT agent, model, project, repo, person, domain, invoked_skills FROM ops.runs) r,
        ops.facets_of(r.agent, r.model, r.project, r.repo, r.person, r.domain, r.invoked_skills) f
    WHERE f.facet = old.facet AND f.value = old.value
);

-- name: FacetList :many
-- The values that filters offer.
SELECT facet, value FROM ops.run_facets
UNION ALL SELECT 'skill', id FROM ops.skills
UNION ALL SELECT 'user', name FROM ops.users WHERE disabled_at IS NULL
ORDER BY facet, value;
