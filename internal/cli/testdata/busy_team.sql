-- A year of a busy team: the number of ended runs in the setting bench.runs, each with ten events.
-- Half are reported and half imported. Every one has an error, in 500 groups of which a few are
-- common, and one in five shows one of 200 patterns. Agents, models, projects, repositories and
-- people are independent of each other, which gives the totals as many rows as they can have.
SELECT setseed(0.5);
SET LOCAL session_replication_role = replica; -- no triggers or foreign keys, which would double the wait

INSERT INTO ops.agent_errors (fingerprint, title, basis, failure_mode, classified_by, state, state_changed_at, first_seen_at, last_seen_at)
SELECT 'v1-' || n, 'error: cause number ' || n, 'error: cause ' || n, codes[1 + n % 30], 'writer',
    (CASE n % 20 WHEN 7 THEN 'regressed' WHEN 8 THEN 'resolved' WHEN 9 THEN 'ignored' ELSE 'open' END)::ops.group_state,
    now() - interval '3 days', now() - interval '365 days', now()
FROM generate_series(0, 499) n, (SELECT array_agg(code ORDER BY code) AS codes FROM ops.failure_modes) m;

INSERT INTO ops.runs (
    run_id, kind, status, outcome, started_at, ended_at, last_event_at, cost_usd, skill_id, skill_revision, state_machine, max_duration_s,
    agent, agent_version, invoked_skills, model, other_models, project, repo, person, title, task_id, ref, event_count, state, last_fingerprint
)
SELECT gen_random_uuid(), (CASE WHEN reported THEN 'agent' ELSE 'session' END)::ops.run_kind,
    (CASE WHEN passed THEN 'completed' ELSE 'failed' END)::ops.run_status, CASE WHEN reported THEN '' WHEN passed THEN 'success' ELSE 'fail' END,
    at, at + interval '10 minutes' * random(), at, CASE WHEN random() < 0.9 THEN random() END,
    s.id, s.revision, coalesce(s.state_machine, '{}'), coalesce(s.max_duration_s, 0),
    'agent-' || floor(5 * random()), CASE WHEN reported THEN '' ELSE to_char(at, 'YY.MM') END,
    CASE WHEN NOT reported AND random() < 0.1 THEN ARRAY['helper-' || floor(8 * random())] ELSE '{}' END,
    CASE WHEN n % 5000 = 0 THEN 'model-rare' WHEN n % 3 = 0 AND at < now() - interval '180 days' THEN 'model-retired' ELSE 'model-' || floor(7 * random()) END, CASE WHEN n % 7 = 0 THEN ARRAY['model-small'] ELSE '{}' END,
    'project-' || floor(4 * random()), 'acme/repo-' || floor(40 * random()), 'person-' || floor(25 * random()),
    'Make change number ' || n || ' to the checkout service', 'TASK-' || n, 'agent/task-' || n, 10, coalesce(s.state_machine[1], ''),
    'v1-' || floor(500 * random() ^ 3)
FROM (
    SELECT n, now() - interval '1 hour' - interval '364 days' * (1 - n / current_setting('bench.runs')::float8) AS at,
        random() < 0.5 AS reported, random() < 0.8 AS passed, greatest(0, floor(9 * random()) - 3)::int + 1 AS nth
    FROM generate_series(1, current_setting('bench.runs')::int) n
) dice
LEFT JOIN (SELECT *, row_number() OVER (ORDER BY id <> 'fix-issue', id) AS nth FROM ops.skills) s ON s.nth = dice.nth AND reported
ORDER BY n;

INSERT INTO ops.run_events (run_id, seq, occurred_at, kind, level, imported, event_id, step, message, detail)
SELECT r.run_id, seq, r.started_at + seq * interval '1 second',
    (CASE WHEN seq = 5 THEN 'error' WHEN seq = 1 THEN 'prompt' WHEN r.kind = 'agent' THEN 'step' ELSE 'message' END)::ops.event_kind,
    (CASE seq WHEN 5 THEN 'error' ELSE 'info' END)::ops.level, r.kind = 'session', 'event-' || seq, CASE WHEN seq IN (1, 5) THEN '' ELSE r.state END,
    CASE seq WHEN 5 THEN 'error: cause ' || r.last_fingerprint ELSE 'Look at the cart, and change how its prices are rounded for ' || r.task_id END,
    '{"changed_lines": 20}'
FROM (SELECT * FROM ops.runs ORDER BY started_at) r, LATERAL generate_series(1, r.event_count) seq;

INSERT INTO ops.search_entries (run_id, seq, occurred_at, words)
SELECT run_id, seq, occurred_at, setweight(ops.words(message), (CASE seq WHEN 1 THEN 'A' ELSE 'C' END)::"char") FROM ops.run_events WHERE seq IN (1, 5);

INSERT INTO ops.error_occurrences (run_id, seq, occurred_at, fingerprint, agent, project, skill_id, started_at)
SELECT run_id, 5, started_at + interval '5 seconds', last_fingerprint, agent, project, coalesce(skill_id, ''), started_at FROM ops.runs;

INSERT INTO ops.agent_benchmark_results (
    run_id, started_at, score, evidence_compliance, diff_minimality, ci_pass_rate, time_to_green_s, cost_usd,
    source, succeeded, skill_id, skill_revision, agent, model, project, tier, weights, breakdown
)
SELECT run_id, started_at, CASE status WHEN 'completed' THEN 60 + 40 * random() ELSE 0 END, 1, random(), 1, random(), cost_usd,
    'reported', status = 'completed', skill_id, skill_revision, agent, model, project, 'B', scoring -> 'weights',
    (SELECT jsonb_agg(jsonb_build_object('metric', key, 'weight', value, 'value', 0.5, 'basis', 'What this value rests on, in words.'))
     FROM jsonb_each(scoring -> 'weights'))
FROM ops.runs, ops.registry WHERE kind = 'agent';

INSERT INTO ops.usage_days (
    run_id, day, model, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, unpriced_tokens, cost_usd, tool_calls, partial,
    project, agent, repo, person, domain, skills
)
SELECT run_id, ops.day_of(started_at), model, 5000, 2000, 90000, 8000, 0, cost_usd, 12, false,
    project, agent, repo, person, domain, CASE invoked_skills WHEN '{}' THEN ARRAY[coalesce(skill_id, '')] ELSE invoked_skills END
FROM ops.runs;

INSERT INTO ops.run_facets
SELECT DISTINCT f.* FROM ops.runs, ops.facets_of(agent, model, project, repo, person, domain, invoked_skills) f WHERE f.value <> '';

INSERT INTO ops.scans (run_id, first_at, family) SELECT run_id, ended_at, run_id FROM ops.runs;

INSERT INTO ops.signals (
    run_id, family, occurred_at, tokens, duration_ms, cost_usd, worth, occurrences, local, pattern_id, kind, agent, repo, title, example, remedy, mode, answers, seqs
)
SELECT run_id, run_id, started_at, 9000, 20000, 0.05, 0.05, 1, false, 'error-' || nth, 'recurring_error', agent, repo,
    'Mistake number ' || nth, 'error: cause ' || nth, 'Remedy number ' || floor(9 * random()), 'UNCLASSIFIED', '', '{5}'
FROM (SELECT *, floor(200 * random() ^ 2) AS nth FROM ops.runs WHERE random() < 0.2) r;

-- The one pattern of the registry has been in force for two months.
UPDATE ops.revisions SET live_at = now() - interval '60 days', first_live_at = now() - interval '60 days' WHERE kind = 'pattern';

INSERT INTO ops.exposures (key, mark, channel)
SELECT r.run_id, left(v.hash, 12), 'file' FROM ops.runs r JOIN ops.revisions v ON v.kind = 'pattern' AND r.started_at > v.live_at;

INSERT INTO ops.stale_days (day) SELECT DISTINCT ops.day_of(started_at + late) FROM ops.runs, unnest(ARRAY[interval '0', '1 minute']) late;
INSERT INTO ops.stale_patterns SELECT DISTINCT pattern_id FROM ops.signals;
