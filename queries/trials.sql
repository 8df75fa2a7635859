-- name: TrialCreate :exec
INSERT INTO ops.trials (run_id, task_hash, setup) VALUES (@run_id, @task_hash, @setup);

-- name: TrialListByTask :many
-- A revision's results, for each task and setup.
SELECT t.setup, r.scripted, t.task_hash, max(r.task_id)::text AS task, count(*)::int AS runs, count(*) FILTER (WHERE s.succeeded)::int AS passes,
    avg(s.score)::float8 AS score, (array_agg(r.run_id ORDER BY r.started_at DESC))[1]::uuid AS latest_run_id
FROM ops.agent_benchmark_results s JOIN ops.trials t USING (run_id) JOIN ops.runs r USING (run_id)
WHERE s.skill_id = @skill_id AND s.skill_revision = @revision
GROUP BY 1, 2, 3 ORDER BY 2, 1, 4, 3;
