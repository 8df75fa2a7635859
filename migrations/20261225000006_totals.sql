-- Totals by day, so that a page reads a row for each day and not for each run.
--
-- They are only a cache, and never show their age. A write marks its day as stale, and a
-- chore sums that day again. Each function named *_between reads the totals of the other
-- days, and the rows themselves for stale days and for parts of a day.

-- Each transaction has rows of its own, so that no writer waits for another.
CREATE TABLE ops.stale_days (
    day    timestamptz NOT NULL,
    writer xid8 NOT NULL DEFAULT pg_current_xact_id(),
    PRIMARY KEY (day, writer)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

CREATE FUNCTION ops.day_of(at timestamptz) RETURNS timestamptz LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN date_bin('24 hours', at, '2000-01-01Z');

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

CREATE TRIGGER mark_stale AFTER INSERT OR DELETE OR UPDATE OF started_at, ended_at, status, cost_usd, unpriced_tokens, parent_run_id
    ON ops.runs FOR EACH ROW EXECUTE FUNCTION ops.mark_stale();
CREATE TRIGGER mark_stale AFTER INSERT OR DELETE OR UPDATE ON ops.usage_days FOR EACH ROW EXECUTE FUNCTION ops.mark_stale();
CREATE TRIGGER mark_stale AFTER INSERT OR DELETE OR UPDATE ON ops.error_occurrences FOR EACH ROW EXECUTE FUNCTION ops.mark_stale();
CREATE TRIGGER mark_stale AFTER INSERT OR DELETE OR UPDATE ON ops.agent_benchmark_results FOR EACH ROW EXECUTE FUNCTION ops.mark_stale();

-- The parts of a period that no total answers for, each within one day.
CREATE FUNCTION ops.unsummed(since timestamptz, until timestamptz)
RETURNS TABLE (day timestamptz, starts timestamptz, ends timestamptz) LANGUAGE sql STABLE AS $$
    SELECT d.day, greatest(d.day, since), least(d.day + interval '24 hours', until)
    FROM (
        SELECT s.day FROM ops.stale_days s
        UNION SELECT ops.day_of(edge) FROM unnest(ARRAY[since, until]) edge WHERE edge <> ops.day_of(edge)
    ) d
    WHERE d.day >= ops.day_of(since) AND d.day < until
$$;

-- A subagent adds to the cost, and is no run of its own.
CREATE TABLE ops.run_totals (
    day      timestamptz NOT NULL,
    skill_id text,
    status   ops.run_status NOT NULL,
    exercise boolean NOT NULL, -- of the benchmark suite, or scripted, and so no part of a skill's own record
    runs     bigint NOT NULL,
    ended    bigint NOT NULL,
    priced   bigint NOT NULL,
    unpriced bigint NOT NULL,
    cost_usd float8
);

CREATE INDEX run_totals_by_day ON ops.run_totals (day);

CREATE FUNCTION ops.sum_runs(starts timestamptz, ends timestamptz) RETURNS SETOF ops.run_totals LANGUAGE sql STABLE AS $$
    SELECT ops.day_of(starts), skill_id, status, scripted OR project = 'bench',
        count(*) FILTER (WHERE parent_run_id IS NULL), count(duration_ms) FILTER (WHERE parent_run_id IS NULL), count(cost_usd),
        count(*) FILTER (WHERE unpriced_tokens > 0 OR parent_run_id IS NULL AND duration_ms IS NOT NULL AND cost_usd IS NULL), sum(cost_usd)
    FROM ops.runs WHERE started_at >= starts AND started_at < ends
    GROUP BY skill_id, status, 4
$$;

CREATE FUNCTION ops.runs_between(since timestamptz, until timestamptz) RETURNS SETOF ops.run_totals LANGUAGE sql STABLE AS $$
    SELECT * FROM ops.run_totals t WHERE t.day >= since AND t.day < until AND t.day NOT IN (SELECT day FROM ops.unsummed(since, until))
    UNION ALL SELECT t.* FROM ops.unsummed(since, until) u, ops.sum_runs(u.starts, u.ends) t
$$;

CREATE TABLE ops.score_totals (
    day              timestamptz NOT NULL,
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

CREATE INDEX score_totals_by_day ON ops.score_totals (day);

CREATE FUNCTION ops.sum_scores(starts timestamptz, ends timestamptz) RETURNS SETOF ops.score_totals LANGUAGE sql STABLE AS $$
    SELECT ops.day_of(starts), source, skill_id, skill_revision, agent, model, project,
        count(*)::int, count(*) FILTER (WHERE succeeded)::int, count(cost_usd)::int, count(cost_usd) FILTER (WHERE succeeded)::int,
        count(diff_minimality)::int, count(ci_pass_rate)::int, sum(score), sum(score * score), sum(cost_usd),
        sum(evidence_compliance), sum(diff_minimality), sum(ci_pass_rate), sum(time_to_green_s)
    FROM ops.agent_benchmark_results WHERE started_at >= starts AND started_at < ends
    GROUP BY source, skill_id, skill_revision, agent, model, project
$$;

CREATE FUNCTION ops.scores_between(since timestamptz, until timestamptz) RETURNS SETOF ops.score_totals LANGUAGE sql STABLE AS $$
    SELECT * FROM ops.score_totals t WHERE t.day >= since AND t.day < until AND t.day NOT IN (SELECT day FROM ops.unsummed(since, until))
    UNION ALL SELECT t.* FROM ops.unsummed(since, until) u, ops.sum_scores(u.starts, u.ends) t
$$;

CREATE TABLE ops.usage_totals (
    day                timestamptz NOT NULL,
    dimension          text NOT NULL,
    key                text NOT NULL,
    project            text NOT NULL,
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

CREATE INDEX usage_totals_by_day ON ops.usage_totals (day, dimension);

CREATE FUNCTION ops.sum_usage(starts timestamptz, ends timestamptz) RETURNS SETOF ops.usage_totals LANGUAGE sql STABLE AS $$
    SELECT day, dimension, key, project, counted_on, count(*) FILTER (WHERE opens),
        sum(input_tokens)::bigint, sum(output_tokens)::bigint, sum(cache_read_tokens)::bigint, sum(cache_write_tokens)::bigint,
        sum(unpriced_tokens)::bigint, sum(tool_calls), sum(cost_usd), bool_or(partial)
    FROM ops.usage_by_key WHERE day >= starts AND day < ends
    GROUP BY day, dimension, key, project, counted_on
$$;

CREATE FUNCTION ops.usage_between(since timestamptz, until timestamptz) RETURNS SETOF ops.usage_totals LANGUAGE sql STABLE AS $$
    SELECT * FROM ops.usage_totals t WHERE t.day >= since AND t.day < until AND t.day NOT IN (SELECT day FROM ops.unsummed(since, until))
    UNION ALL SELECT t.* FROM ops.unsummed(since, until) u, ops.sum_usage(u.starts, u.ends) t
$$;

-- Groups are many, so a row for each agent and project too would save nothing.
CREATE TABLE ops.occurrence_totals (
    day         timestamptz NOT NULL,
    earliest    timestamptz NOT NULL,
    latest      timestamptz NOT NULL,
    occurrences integer NOT NULL,
    firsts      integer NOT NULL, -- those that are the group's first in their run
    fingerprint text NOT NULL,
    skill_id    text NOT NULL, -- empty in the row for all runs
    agents      text[] NOT NULL
);

CREATE INDEX occurrence_totals_by_day ON ops.occurrence_totals (day);
CREATE INDEX occurrence_totals_by_skill ON ops.occurrence_totals (skill_id, day);

CREATE FUNCTION ops.sum_occurrences(starts timestamptz, ends timestamptz) RETURNS SETOF ops.occurrence_totals LANGUAGE sql STABLE AS $$
    SELECT ops.day_of(starts), min(occurred_at), max(occurred_at), count(*)::int, count(*) FILTER (WHERE previous_at IS NULL)::int,
        fingerprint, coalesce(skill_id, ''), array_agg(DISTINCT agent)
    FROM ops.error_occurrences WHERE occurred_at >= starts AND occurred_at < ends
    GROUP BY fingerprint, ROLLUP (skill_id) HAVING skill_id IS DISTINCT FROM ''
$$;

-- An empty filter passes all. An occurrence that no total answers for is given as a total of one.
CREATE FUNCTION ops.occurrences_between(since timestamptz, until timestamptz, of_skill text, of_agent text, of_project text)
RETURNS SETOF ops.occurrence_totals LANGUAGE sql STABLE AS $$
    SELECT * FROM ops.occurrence_totals t
    WHERE of_agent || of_project = '' AND t.skill_id = of_skill
      AND t.day >= since AND t.day < until AND t.day NOT IN (SELECT day FROM ops.unsummed(since, until))
    UNION ALL
    SELECT ops.day_of(o.occurred_at), o.occurred_at, o.occurred_at, 1, (o.previous_at IS NULL)::int, o.fingerprint, of_skill, ARRAY[o.agent]
    FROM (
        SELECT part.* FROM ops.unsummed(since, until) u, LATERAL (
            -- The OFFSET has each part found by the index.
            SELECT * FROM ops.error_occurrences WHERE occurred_at >= u.starts AND occurred_at < u.ends OFFSET 0
        ) part WHERE of_agent || of_project = ''
        UNION ALL
        SELECT * FROM ops.error_occurrences
        WHERE of_agent || of_project <> '' AND occurred_at >= since AND occurred_at < until
          AND (of_agent = '' OR agent = of_agent) AND (of_project = '' OR project = of_project)
    ) o WHERE of_skill = '' OR o.skill_id = of_skill
$$;

INSERT INTO ops.migrations (name) VALUES ('20261225000006_totals');
