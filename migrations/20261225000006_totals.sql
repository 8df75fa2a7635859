-- Totals of days and of weeks, so that a page reads a row for each of those and not for each run.
--
-- They are only a cache, and never show their age. A write marks its day as stale, and a
-- chore sums that day again. Each function named *_between reads the totals that still hold,
-- and the rows themselves for stale days and for parts of a day.

CREATE FUNCTION ops.day_of(at timestamptz) RETURNS timestamptz LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN date_bin('24 hours', at, '2000-01-03Z');

CREATE FUNCTION ops.week_of(at timestamptz) RETURNS timestamptz LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN date_bin('168 hours', at, '2000-01-03Z'); -- a Monday

-- The days and the weeks that have totals. Every table of totals begins with the same two columns.
CREATE TABLE ops.spans (
    day       timestamptz NOT NULL, -- its first
    days      integer NOT NULL CHECK (days IN (1, 7)),
    summed_at timestamptz NOT NULL,
    PRIMARY KEY (day, days)
);

-- Each transaction has rows of its own, so that no writer waits for another.
CREATE TABLE ops.stale_days (
    day    timestamptz NOT NULL,
    writer xid8 NOT NULL DEFAULT pg_current_xact_id(),
    PRIMARY KEY (day, writer)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

-- Only the branch that is taken needs its column to exist.
CREATE FUNCTION ops.mark_stale() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    times timestamptz[];
BEGIN
    CASE tg_table_name
        WHEN 'usage_days' THEN times := ARRAY[old.day, new.day];
        WHEN 'error_occurrences' THEN times := ARRAY[old.occurred_at, new.occurred_at];
        ELSE times := ARRAY[old.started_at, new.started_at];
    END CASE;
    INSERT INTO ops.stale_days (day) SELECT ops.day_of(t) FROM unnest(times) t WHERE t IS NOT NULL ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;

CREATE TRIGGER mark_stale AFTER INSERT OR DELETE OR UPDATE OF
    started_at, ended_at, status, parent_run_id, cost_usd, unpriced_tokens, subagents_cost_usd, subagents_unpriced_tokens,
    agent, agent_version, model, other_models, repo, person, domain, invoked_skills, outcome, interventions
    ON ops.runs FOR EACH ROW EXECUTE FUNCTION ops.mark_stale();
CREATE TRIGGER mark_stale AFTER INSERT OR DELETE OR UPDATE ON ops.usage_days FOR EACH ROW EXECUTE FUNCTION ops.mark_stale();
CREATE TRIGGER mark_stale AFTER INSERT OR DELETE OR UPDATE ON ops.error_occurrences FOR EACH ROW EXECUTE FUNCTION ops.mark_stale();
CREATE TRIGGER mark_stale AFTER INSERT OR DELETE OR UPDATE ON ops.agent_benchmark_results FOR EACH ROW EXECUTE FUNCTION ops.mark_stale();

-- The fewest spans whose totals answer for a period, less what ops.unsummed gives.
-- These two are in PL/pgSQL so that they are not planned anew within every query.
-- Their ROWS are low so that each span is found by an index: at 20, the planner may read a whole table of totals.
CREATE FUNCTION ops.summed(since timestamptz, until timestamptz, by_week boolean)
RETURNS TABLE (day timestamptz, days integer) LANGUAGE plpgsql STABLE ROWS 5 AS $$
DECLARE
    stale timestamptz[] := ARRAY(SELECT DISTINCT d.day FROM ops.stale_days d);
    weeks timestamptz[] := ARRAY(
        SELECT s.day FROM ops.spans s WHERE by_week AND s.days = 7 AND s.day >= since AND s.day + interval '168 hours' <= until
        EXCEPT SELECT ops.week_of(d) FROM unnest(stale) d
    );
BEGIN
    RETURN QUERY SELECT unnest(weeks), 7 UNION ALL
    SELECT s.day, 1 FROM ops.spans s
    WHERE s.days = 1 AND s.day >= since AND s.day + interval '24 hours' <= until AND s.day <> ALL (stale) AND ops.week_of(s.day) <> ALL (weeks);
END $$;

-- The parts of a period that no total answers for, each within one day.
CREATE FUNCTION ops.unsummed(since timestamptz, until timestamptz)
RETURNS TABLE (starts timestamptz, ends timestamptz) LANGUAGE plpgsql STABLE ROWS 1 AS $$
BEGIN
    RETURN QUERY SELECT greatest(d.day, since), least(d.day + interval '24 hours', until)
    FROM (
        SELECT s.day FROM ops.stale_days s
        UNION SELECT ops.day_of(edge) FROM unnest(ARRAY[since, until]) edge WHERE edge <> ops.day_of(edge)
    ) d
    WHERE d.day >= ops.day_of(since) AND d.day < until;
END $$;

-- A subagent adds to the cost, and is no run of its own.
CREATE TABLE ops.run_totals (
    day      timestamptz NOT NULL,
    days     integer NOT NULL,
    skill_id text,
    status   ops.run_status NOT NULL,
    exercise boolean NOT NULL, -- of the benchmark suite, or scripted, and so no part of a skill's own record
    runs     bigint NOT NULL,
    ended    bigint NOT NULL,
    priced   bigint NOT NULL,
    unpriced bigint NOT NULL,
    cost_usd float8
);

CREATE INDEX run_totals_by_span ON ops.run_totals (day, days);

CREATE FUNCTION ops.sum_runs(starts timestamptz, ends timestamptz, days integer) RETURNS SETOF ops.run_totals LANGUAGE sql STABLE AS $$
    SELECT ops.day_of(starts), days, skill_id, status, scripted OR project = 'bench',
        count(*) FILTER (WHERE parent_run_id IS NULL), count(duration_ms) FILTER (WHERE parent_run_id IS NULL), count(cost_usd),
        count(*) FILTER (WHERE unpriced_tokens > 0 OR parent_run_id IS NULL AND duration_ms IS NOT NULL AND cost_usd IS NULL), sum(cost_usd)
    FROM ops.runs WHERE started_at >= starts AND started_at < ends
    GROUP BY skill_id, status, 5
$$;

CREATE FUNCTION ops.runs_between(since timestamptz, until timestamptz, by_week boolean) RETURNS SETOF ops.run_totals LANGUAGE sql STABLE AS $$
    SELECT t.* FROM ops.summed(since, until, by_week) s JOIN ops.run_totals t USING (day, days)
    UNION ALL SELECT t.* FROM ops.unsummed(since, until) u, ops.sum_runs(u.starts, u.ends, 1) t
$$;

-- How many runs pass each filter of their list, taken one at a time.
CREATE TABLE ops.facet_totals (
    day       timestamptz NOT NULL,
    days      integer NOT NULL,
    facet     text NOT NULL, -- empty in the row for all runs
    value     text NOT NULL,
    status    ops.run_status NOT NULL,
    runs      bigint NOT NULL,
    subagents bigint NOT NULL
);

CREATE INDEX facet_totals_by_span ON ops.facet_totals (day, days, facet, value);

CREATE VIEW ops.runs_by_facet AS
SELECT '' AS facet, '' AS value, started_at, status, parent_run_id FROM ops.runs
UNION ALL SELECT 'kind', kind::text, started_at, status, parent_run_id FROM ops.runs
UNION ALL SELECT 'agent', agent, started_at, status, parent_run_id FROM ops.runs
UNION ALL SELECT 'version', agent_version, started_at, status, parent_run_id FROM ops.runs
UNION ALL SELECT 'model', model, started_at, status, parent_run_id FROM ops.runs
UNION ALL SELECT 'used', unnest(other_models || model), started_at, status, parent_run_id FROM ops.runs
UNION ALL SELECT 'project', project, started_at, status, parent_run_id FROM ops.runs
UNION ALL SELECT 'repo', repo, started_at, status, parent_run_id FROM ops.runs
UNION ALL SELECT 'agent in repo', agent || ' ' || repo, started_at, status, parent_run_id FROM ops.runs
UNION ALL SELECT 'person', person, started_at, status, parent_run_id FROM ops.runs
UNION ALL SELECT 'domain', domain, started_at, status, parent_run_id FROM ops.runs
UNION ALL SELECT 'revision', coalesce(skill_revision, ''), started_at, status, parent_run_id FROM ops.runs
UNION ALL SELECT 'invoked', unnest(invoked_skills), started_at, status, parent_run_id FROM ops.runs
UNION ALL SELECT 'skill', unnest(array_remove(invoked_skills, skill_id) || coalesce(skill_id, '')), started_at, status, parent_run_id FROM ops.runs;

CREATE FUNCTION ops.sum_facets(starts timestamptz, ends timestamptz, days integer) RETURNS SETOF ops.facet_totals LANGUAGE sql STABLE AS $$
    SELECT ops.day_of(starts), days, facet, value, status, count(*) - count(parent_run_id), count(parent_run_id)
    FROM ops.runs_by_facet WHERE started_at >= starts AND started_at < ends
    GROUP BY facet, value, status
$$;

CREATE FUNCTION ops.facets_between(since timestamptz, until timestamptz) RETURNS SETOF ops.facet_totals LANGUAGE sql STABLE AS $$
    SELECT t.* FROM ops.summed(since, until, true) s JOIN ops.facet_totals t USING (day, days)
    UNION ALL SELECT t.* FROM ops.unsummed(since, until) u, ops.sum_facets(u.starts, u.ends, 1) t
$$;

-- A subagent is no session of its own, and its cost is its parent's.
CREATE TABLE ops.session_totals (
    day              timestamptz NOT NULL,
    days             integer NOT NULL,
    invoked          text NOT NULL, -- a skill; empty in the row for all sessions
    agent            text NOT NULL,
    model            text NOT NULL,
    project          text NOT NULL,
    latest           timestamptz NOT NULL,
    runs             bigint NOT NULL, -- of any kind, and subagents too
    sessions         bigint NOT NULL,
    successes        bigint NOT NULL,
    failures         bigint NOT NULL,
    abandoned        bigint NOT NULL,
    interventions    bigint,
    priced_successes bigint NOT NULL,
    cost_usd         float8 -- of those whose outcome and whole cost are known
);

CREATE INDEX session_totals_by_span ON ops.session_totals (day, days, invoked);

CREATE FUNCTION ops.sum_sessions(starts timestamptz, ends timestamptz, days integer) RETURNS SETOF ops.session_totals LANGUAGE sql STABLE AS $$
    SELECT ops.day_of(starts), days, invoked, agent, model, project, max(started_at), count(*), count(*) FILTER (WHERE own),
        count(*) FILTER (WHERE own AND outcome = 'success'), count(*) FILTER (WHERE own AND outcome = 'fail'),
        count(*) FILTER (WHERE own AND outcome = 'abandoned'), sum(interventions) FILTER (WHERE own),
        count(whole_usd) FILTER (WHERE own AND outcome = 'success'), sum(whole_usd) FILTER (WHERE own)
    FROM (
        SELECT unnest(invoked_skills || ''::text) AS invoked, agent, model, project, started_at, outcome, interventions,
            kind = 'session' AND parent_run_id IS NULL AS own,
            CASE WHEN unpriced_tokens + subagents_unpriced_tokens = 0 AND outcome <> '' THEN cost_usd + subagents_cost_usd END AS whole_usd
        FROM ops.runs WHERE started_at >= starts AND started_at < ends AND (kind = 'session' OR invoked_skills <> '{}')
    ) r GROUP BY invoked, agent, model, project
$$;

CREATE FUNCTION ops.sessions_between(since timestamptz, until timestamptz) RETURNS SETOF ops.session_totals LANGUAGE sql STABLE AS $$
    SELECT t.* FROM ops.summed(since, until, true) s JOIN ops.session_totals t USING (day, days)
    UNION ALL SELECT t.* FROM ops.unsummed(since, until) u, ops.sum_sessions(u.starts, u.ends, 1) t
$$;

CREATE TABLE ops.score_totals (
    day              timestamptz NOT NULL,
    days             integer NOT NULL,
    source           ops.score_source NOT NULL,
    skill_id         text NOT NULL,
    skill_revision   text NOT NULL,
    agent            text NOT NULL,
    model            text NOT NULL,
    project          text NOT NULL,
    runs             integer NOT NULL,
    successes        integer NOT NULL,
    priced_runs      integer NOT NULL,
    priced_successes integer NOT NULL,
    patch_runs       integer NOT NULL,
    verify_runs      integer NOT NULL,
    score_sum        float8 NOT NULL,
    score_squares    float8 NOT NULL,
    cost_usd         float8,
    evidence_sum     float8,
    diff_sum         float8,
    ci_sum           float8,
    time_sum         float8
);

CREATE INDEX score_totals_by_span ON ops.score_totals (day, days, source, skill_id);

CREATE FUNCTION ops.sum_scores(starts timestamptz, ends timestamptz, days integer) RETURNS SETOF ops.score_totals LANGUAGE sql STABLE AS $$
    SELECT ops.day_of(starts), days, source, skill_id, skill_revision, agent, model, project,
        count(*)::int, count(*) FILTER (WHERE succeeded)::int, count(cost_usd)::int, count(cost_usd) FILTER (WHERE succeeded)::int,
        count(diff_minimality)::int, count(ci_pass_rate)::int, sum(score), sum(score * score), sum(cost_usd),
        sum(evidence_compliance), sum(diff_minimality), sum(ci_pass_rate), sum(time_to_green_s)
    FROM ops.agent_benchmark_results WHERE started_at >= starts AND started_at < ends
    GROUP BY source, skill_id, skill_revision, agent, model, project
$$;

CREATE FUNCTION ops.scores_between(since timestamptz, until timestamptz) RETURNS SETOF ops.score_totals LANGUAGE sql STABLE AS $$
    SELECT t.* FROM ops.summed(since, until, true) s JOIN ops.score_totals t USING (day, days)
    UNION ALL SELECT t.* FROM ops.unsummed(since, until) u, ops.sum_scores(u.starts, u.ends, 1) t
$$;

-- Here and in occurrence_totals, a column that is a filter is empty in the rows that pass all.
CREATE TABLE ops.usage_totals (
    day                timestamptz NOT NULL,
    days               integer NOT NULL,
    dimension          text NOT NULL,
    project            text NOT NULL,
    agent              text NOT NULL,
    repo               text NOT NULL,
    person             text NOT NULL,
    key                text NOT NULL,
    counted_on         timestamptz, -- see usage_by_key
    opening            bigint NOT NULL,
    input_tokens       bigint NOT NULL,
    output_tokens      bigint NOT NULL,
    cache_read_tokens  bigint NOT NULL,
    cache_write_tokens bigint NOT NULL,
    unpriced_tokens    bigint NOT NULL,
    tool_calls         bigint NOT NULL,
    cost_usd           float8,
    partial            boolean NOT NULL
);

CREATE INDEX usage_totals_by_span ON ops.usage_totals (day, days, dimension, project, agent, repo, person);

-- A repository or a person with another filter has about as many totals as runs, and so gets none.
CREATE FUNCTION ops.sum_usage(starts timestamptz, ends timestamptz, days integer) RETURNS SETOF ops.usage_totals LANGUAGE sql STABLE AS $$
    SELECT starts, days, dimension, coalesce(project, ''), coalesce(agent, ''), coalesce(repo, ''), coalesce(person, ''),
        key, counted_on, count(*) FILTER (WHERE opens),
        sum(input_tokens)::bigint, sum(output_tokens)::bigint, sum(cache_read_tokens)::bigint, sum(cache_write_tokens)::bigint,
        sum(unpriced_tokens)::bigint, sum(tool_calls), sum(cost_usd), bool_or(partial)
    FROM ops.usage_by_key WHERE day >= starts AND day < ends
    GROUP BY dimension, key, counted_on, GROUPING SETS (CUBE (project, agent), repo, person)
    HAVING ('' IN (project, agent, repo, person)) IS NOT TRUE
$$;

-- Usage that no total answers for is given row by row.
CREATE FUNCTION ops.usage_between(since timestamptz, until timestamptz, of_project text, of_agent text, of_repo text, of_person text)
RETURNS SETOF ops.usage_totals LANGUAGE sql STABLE AS $$
    WITH totals AS NOT MATERIALIZED (SELECT num_nonnulls(nullif(of_project || of_agent, ''), nullif(of_repo, ''), nullif(of_person, '')) < 2 AS answer)
    SELECT t.* FROM totals, ops.summed(since, until, true) s JOIN ops.usage_totals t USING (day, days)
    WHERE totals.answer AND (t.project, t.agent, t.repo, t.person) = (of_project, of_agent, of_repo, of_person)
    UNION ALL
    SELECT day, 1, dimension, of_project, of_agent, of_repo, of_person, key, counted_on, opens::int::bigint,
        input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, unpriced_tokens, tool_calls::bigint, cost_usd, partial
    FROM (
        SELECT k.* FROM totals, ops.usage_by_key k -- a join would read all of a repository's days first
        WHERE totals.answer AND k.day = ANY (ARRAY(SELECT u.starts FROM ops.unsummed(since, until) u))
        UNION ALL SELECT k.* FROM totals, ops.usage_by_key k WHERE NOT totals.answer AND k.day >= since AND k.day < until
    ) r
    WHERE (of_project = '' OR project = of_project) AND (of_agent = '' OR agent = of_agent)
      AND (of_repo = '' OR repo = of_repo) AND (of_person = '' OR person = of_person)
$$;

CREATE TABLE ops.occurrence_totals (
    day         timestamptz NOT NULL,
    days        integer NOT NULL,
    occurrences integer NOT NULL,
    firsts      integer NOT NULL, -- those that are the group's first in their run
    earliest    timestamptz NOT NULL,
    latest      timestamptz NOT NULL,
    skill_id    text NOT NULL,
    project     text NOT NULL,
    agent       text NOT NULL,
    fingerprint text NOT NULL,
    agents      text[] NOT NULL
);

CREATE INDEX occurrence_totals_by_span ON ops.occurrence_totals (day, days, skill_id, project, agent);
CREATE INDEX occurrence_totals_by_group ON ops.occurrence_totals (fingerprint, day, days) WHERE skill_id = '' AND project = '' AND agent = '';

CREATE FUNCTION ops.sum_occurrences(starts timestamptz, ends timestamptz, days integer) RETURNS SETOF ops.occurrence_totals LANGUAGE sql STABLE AS $$
    SELECT starts, days, count(*)::int, count(*) FILTER (WHERE previous_at IS NULL)::int, min(occurred_at), max(occurred_at),
        coalesce(skill_id, ''), coalesce(project, ''), coalesce(agent, ''), fingerprint, array_agg(DISTINCT agent)
    FROM ops.error_occurrences WHERE occurred_at >= starts AND occurred_at < ends
    GROUP BY fingerprint, CUBE (skill_id, project, agent)
    HAVING ('' IN (skill_id, project, agent)) IS NOT TRUE
$$;

-- An occurrence that no total answers for is given as a total of one.
CREATE FUNCTION ops.occurrences_between(since timestamptz, until timestamptz, by_week boolean, of_skill text, of_project text, of_agent text)
RETURNS SETOF ops.occurrence_totals LANGUAGE sql STABLE AS $$
    SELECT t.* FROM ops.summed(since, until, by_week) s JOIN ops.occurrence_totals t USING (day, days)
    WHERE (t.skill_id, t.project, t.agent) = (of_skill, of_project, of_agent)
    UNION ALL
    SELECT ops.day_of(o.occurred_at), 1, 1, (o.previous_at IS NULL)::int, o.occurred_at, o.occurred_at, of_skill, of_project, of_agent, o.fingerprint, ARRAY[o.agent]
    FROM ops.unsummed(since, until) u, LATERAL (
        -- The OFFSET has each part found by the index.
        SELECT * FROM ops.error_occurrences WHERE occurred_at >= u.starts AND occurred_at < u.ends OFFSET 0
    ) o
    WHERE (of_skill = '' OR o.skill_id = of_skill) AND (of_project = '' OR o.project = of_project) AND (of_agent = '' OR o.agent = of_agent)
$$;

INSERT INTO ops.migrations (name) VALUES ('20261225000006_totals');
