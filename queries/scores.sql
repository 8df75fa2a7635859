-- name: ScoreCreate :exec
INSERT INTO ops.agent_benchmark_results (
    run_id, started_at, skill_id, skill_revision, agent, model, project, succeeded, cost_usd, source, score, tier,
    evidence_compliance, diff_minimality, ci_pass_rate, time_to_green_s, weights, breakdown
)
SELECT r.run_id, r.started_at, r.skill_id, r.skill_revision, r.agent, r.model, r.project, r.status = 'completed',
    CASE WHEN r.unpriced_tokens = 0 THEN r.cost_usd END, @source, @score, @tier,
    @evidence_compliance, @diff_minimality, @ci_pass_rate, @time_to_green_s, @weights, @breakdown
FROM ops.runs r WHERE r.run_id = @run_id;

-- name: ScoreGet :one
SELECT * FROM ops.agent_benchmark_results WHERE run_id = @run_id;

-- name: ScorePreferHashing :exec
-- For the rest of a transaction. The planner takes sorting a year's totals for a trifle, and it is three quarters of the work.
SELECT set_config('enable_sort', 'off', true);

-- name: ScoreTotals :many
-- Sums for each contestant and skill, which a leaderboard is folded from. A revision that was only ever proposed has no part in them.
SELECT (CASE @by::text WHEN 'agent' THEN agent WHEN 'model' THEN model ELSE skill_id END)::text AS key,
    skill_id,
    sum(runs)::int AS runs,
    sum(successes)::int AS successes,
    sum(score_sum)::float8 AS score_sum,
    sum(score_squares)::float8 AS score_squares,
    sum(priced_runs)::int AS priced_runs,
    sum(priced_successes)::int AS priced_successes,
    coalesce(sum(cost_usd), 0)::float8 AS cost_usd,
    coalesce(sum(evidence_sum), 0)::float8 AS evidence_sum,
    sum(patch_runs)::int AS patch_runs,
    coalesce(sum(diff_sum), 0)::float8 AS diff_sum,
    sum(verify_runs)::int AS verify_runs,
    coalesce(sum(ci_sum), 0)::float8 AS ci_sum,
    coalesce(sum(time_sum), 0)::float8 AS time_sum
FROM ops.scores_between(@since, @until)
WHERE source = @source::ops.score_source
  AND skill_revision IN (SELECT hash FROM ops.revisions WHERE kind = 'skill' AND live_at IS NOT NULL)
  AND (@skill::text = '' OR skill_id = @skill)
  AND (@project::text = '' OR project = @project)
GROUP BY 1, 2;

-- name: ScoreTotalsByRevision :many
SELECT skill_revision, source, sum(runs)::int AS runs, sum(successes)::int AS successes,
    sum(score_sum)::float8 AS score_sum, sum(score_squares)::float8 AS score_squares,
    sum(priced_runs)::int AS priced_runs, sum(priced_successes)::int AS priced_successes,
    coalesce(sum(cost_usd), 0)::float8 AS cost_usd
FROM ops.scores_between('-infinity', 'infinity') WHERE skill_id = @skill_id::text AND source <> 'scripted'
GROUP BY skill_revision, source;

-- name: ScoreSummariseVerified :one
SELECT count(*)::int AS runs, count(*) FILTER (WHERE score >= @bar)::int AS reaching, coalesce(avg(score), 0)::float8 AS mean
FROM ops.agent_benchmark_results
WHERE skill_id = @skill_id AND skill_revision = ANY (@revisions::text[]) AND source = 'verified';
