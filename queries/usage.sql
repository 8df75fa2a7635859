-- name: UsagePut :exec
-- Of two counts of one response, the one with more output stands.
INSERT INTO ops.run_usage AS u (
    run_id, response, occurred_at, model, claim, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens,
    cache_write_1h_tokens, cost_usd, cost_is_stated, fast, summed, partial
)
SELECT unnest(@run_ids::uuid[]), unnest(@responses::uuid[]), unnest(@times::timestamptz[]), unnest(@models::text[]),
    unnest(@claims::text[])::ops.claim, unnest(@inputs::bigint[]), unnest(@outputs::bigint[]), unnest(@cache_reads::bigint[]),
    unnest(@cache_writes::bigint[]), unnest(@hour_writes::bigint[]), nullif(unnest(@costs::float8[]), -1),
    unnest(@stated::boolean[]), unnest(@fast::boolean[]), unnest(@summed::boolean[]), unnest(@partial::boolean[])
ON CONFLICT (run_id, response) DO UPDATE SET
    model = excluded.model, input_tokens = excluded.input_tokens, output_tokens = excluded.output_tokens,
    cache_read_tokens = excluded.cache_read_tokens, cache_write_tokens = excluded.cache_write_tokens,
    cache_write_1h_tokens = excluded.cache_write_1h_tokens, cost_usd = excluded.cost_usd,
    cost_is_stated = excluded.cost_is_stated, fast = excluded.fast, summed = excluded.summed, partial = u.partial AND excluded.partial
WHERE excluded.output_tokens >= u.output_tokens;

-- name: UsageListClaims :many
SELECT run_id, response, claim FROM ops.run_usage WHERE response = ANY (@responses::uuid[]);

-- name: UsageDeleteBorrowed :many
DELETE FROM ops.run_usage WHERE response = ANY (@responses::uuid[]) AND claim = 'borrowed' RETURNING run_id;

-- name: UsageListUnstated :many
SELECT * FROM ops.run_usage WHERE run_id = ANY (@run_ids::uuid[]) AND NOT cost_is_stated;

-- name: UsageDayDelete :exec
DELETE FROM ops.usage_days WHERE run_id = ANY (@run_ids::uuid[]);

-- name: UsageDayCreate :exec
-- A transcript's usage replaces what its run reported, and a subagent's is left out where its parent's includes it.
WITH parts AS (
    SELECT u.run_id, u.occurred_at AS at, u.model, u.input_tokens, u.output_tokens, u.cache_read_tokens, u.cache_write_tokens,
        u.cost_usd, u.partial, 0 AS tool_calls
    FROM ops.run_usage u JOIN ops.runs r USING (run_id) LEFT JOIN ops.sessions s USING (run_id)
    WHERE u.run_id = ANY (@run_ids::uuid[]) AND NOT (r.parent_run_id IS NOT NULL AND coalesce(s.usage_in_parent, false))
      AND (u.claim <> 'reported' OR NOT EXISTS (SELECT FROM ops.run_usage t WHERE t.run_id = u.run_id AND t.claim <> 'reported'))
    UNION ALL
    SELECT e.run_id, e.earliest, e.model, 0, 0, 0, 0, NULL, false, e.events
    FROM ops.counted_events e WHERE e.run_id = ANY (@run_ids::uuid[]) AND e.is_call
)
INSERT INTO ops.usage_days (
    run_id, day, model, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, unpriced_tokens, cost_usd, tool_calls, partial,
    project, agent, repo, person, domain, skills, first_of_day, previous_day, models_previous_day
)
SELECT s.*, row_number() OVER (PARTITION BY s.run_id, s.day ORDER BY s.model) = 1,
    lag(s.day) OVER (PARTITION BY s.run_id ORDER BY s.day, s.model), lag(s.day) OVER (PARTITION BY s.run_id, s.model ORDER BY s.day)
FROM (
    SELECT r.run_id, date_bin('1 day', coalesce(p.at, r.started_at), '2000-01-01Z') AS day, coalesce(p.model, r.model) AS model,
        coalesce(sum(p.input_tokens), 0) AS input, coalesce(sum(p.output_tokens), 0) AS output,
        coalesce(sum(p.cache_read_tokens), 0) AS cache_read, coalesce(sum(p.cache_write_tokens), 0) AS cache_write,
        coalesce(sum(p.input_tokens + p.output_tokens + p.cache_read_tokens + p.cache_write_tokens) FILTER (WHERE p.cost_usd IS NULL), 0) AS unpriced,
        sum(p.cost_usd) AS cost_usd, coalesce(sum(p.tool_calls), 0) AS tool_calls, coalesce(bool_or(p.partial), false) AS partial,
        r.project, r.agent, r.repo, r.person, r.domain,
        CASE WHEN r.skill_id IS NULL AND r.invoked_skills <> '{}' THEN r.invoked_skills ELSE ARRAY[coalesce(r.skill_id, '')] END AS skills
    FROM ops.runs r LEFT JOIN parts p USING (run_id)
    WHERE r.run_id = ANY (@run_ids::uuid[])
    GROUP BY 1, 2, 3
) s;

-- name: UsageTotalRuns :exec
-- A session, and a run that named no model, takes the one that wrote most.
WITH totalled AS (
    UPDATE ops.runs r SET
        input_tokens = t.input_tokens, output_tokens = t.output_tokens, cache_read_tokens = t.cache_read_tokens,
        cache_write_tokens = t.cache_write_tokens, unpriced_tokens = t.unpriced_tokens, cost_usd = t.cost_usd,
        tool_calls = t.tool_calls, output_is_partial = t.partial,
        model = CASE WHEN r.kind = 'session' OR r.model = '' THEN t.model ELSE r.model END,
        other_models = array_remove(t.models, CASE WHEN r.kind = 'session' OR r.model = '' THEN t.model ELSE r.model END)
    FROM (
        SELECT m.run_id, sum(m.input_tokens) AS input_tokens, sum(m.output_tokens) AS output_tokens, sum(m.cache_read_tokens) AS cache_read_tokens,
            sum(m.cache_write_tokens) AS cache_write_tokens, sum(m.unpriced_tokens) AS unpriced_tokens, sum(m.cost_usd) AS cost_usd,
            sum(m.tool_calls) AS tool_calls, bool_or(m.partial) AS partial,
            (array_agg(m.model ORDER BY m.model = '', m.models_output DESC, m.model))[1] AS model, array_remove(array_agg(DISTINCT m.model), '') AS models
        FROM (
            SELECT d.*, sum(d.output_tokens) OVER (PARTITION BY d.run_id, d.model) AS models_output
            FROM ops.usage_days d WHERE d.run_id = ANY (@run_ids::uuid[])
        ) m GROUP BY m.run_id
    ) t
    WHERE r.run_id = t.run_id
    RETURNING r.run_id, r.model, CASE WHEN r.unpriced_tokens = 0 THEN r.cost_usd END AS cost_usd
)
UPDATE ops.agent_benchmark_results s SET model = totalled.model, cost_usd = totalled.cost_usd
FROM totalled WHERE s.run_id = totalled.run_id;

-- name: UsageTotalSubagents :exec
-- Of some runs, and of all that they are subagents of.
WITH RECURSIVE above AS (
    SELECT a.run_id, a.parent_run_id FROM ops.runs a WHERE a.run_id = ANY (@run_ids::uuid[])
    UNION SELECT a.run_id, a.parent_run_id FROM ops.runs a JOIN above ON a.run_id = above.parent_run_id
), below AS (
    SELECT c.parent_run_id AS top, c.run_id, c.cost_usd, c.unpriced_tokens FROM ops.runs c WHERE c.parent_run_id = ANY (ARRAY(SELECT above.run_id FROM above))
    UNION SELECT below.top, c.run_id, c.cost_usd, c.unpriced_tokens FROM ops.runs c JOIN below ON c.parent_run_id = below.run_id
)
UPDATE ops.runs r SET subagents = t.runs, subagents_cost_usd = t.cost_usd, subagents_unpriced_tokens = t.unpriced_tokens
FROM (
    SELECT above.run_id, count(below.run_id) AS runs, coalesce(sum(below.cost_usd), 0) AS cost_usd, coalesce(sum(below.unpriced_tokens), 0) AS unpriced_tokens
    FROM above LEFT JOIN below ON below.top = above.run_id GROUP BY above.run_id
) t
WHERE r.run_id = t.run_id AND r.subagents + t.runs > 0;

-- name: UsageListByModel :many
SELECT model, sum(input_tokens)::bigint AS input_tokens, sum(output_tokens)::bigint AS output_tokens,
    sum(cache_read_tokens)::bigint AS cache_read_tokens, sum(cache_write_tokens)::bigint AS cache_write_tokens,
    (count(cost_usd) > 0)::boolean AS priced, coalesce(sum(cost_usd), 0)::float8 AS cost_usd
FROM ops.usage_days WHERE run_id = @run_id
GROUP BY model HAVING sum(input_tokens + output_tokens + cache_read_tokens + cache_write_tokens) > 0 OR count(cost_usd) > 0
ORDER BY sum(output_tokens) DESC, model;
