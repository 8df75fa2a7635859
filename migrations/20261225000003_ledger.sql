-- Runs, and what is recorded about them: events, usage, failures, scores and memory.

CREATE TYPE ops.run_kind AS ENUM ('agent', 'session');
-- A session's status follows its outcome, and is 'ended' where that is not known.
CREATE TYPE ops.run_status AS ENUM ('queued', 'running', 'waiting', 'completed', 'failed', 'cancelled', 'ended');

-- What a search compares: small letters, straight apostrophes, and one plain space wherever a page shows a gap.
CREATE FUNCTION ops.folded(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_replace(translate(lower($1), '‘’', $$''$$), '[\s\u00a0\u2007\u202f]+', ' ', 'g');

-- Every event updates its run. No index covers the columns that it changes,
-- and pages keep some room, so that those updates stay heap-only.
CREATE TABLE ops.runs (
    run_id           uuid PRIMARY KEY,
    kind             ops.run_kind NOT NULL,
    status           ops.run_status NOT NULL DEFAULT 'running',
    started_at       timestamptz NOT NULL DEFAULT now(),
    ended_at         timestamptz,
    duration_ms      bigint GENERATED ALWAYS AS ((extract(epoch FROM ended_at - started_at) * 1000)::bigint) STORED,
    cost_usd         float8, -- of the usage that is priced
    unpriced_tokens  bigint NOT NULL DEFAULT 0,
    parent_run_id    uuid REFERENCES ops.runs ON DELETE SET NULL, -- of a subagent
    resumed_from     uuid REFERENCES ops.runs ON DELETE SET NULL, -- the attempt before it
    supervised       boolean NOT NULL DEFAULT false, -- by our own worker, which alone writes to it
    scripted         boolean NOT NULL DEFAULT false, -- no real model answered
    advisory         boolean NOT NULL DEFAULT false, -- it gives an opinion that nothing verifies, and is not scored

    skill_id         text REFERENCES ops.skills,
    agent            text NOT NULL DEFAULT '',
    model            text NOT NULL DEFAULT '',
    project          text NOT NULL DEFAULT 'default',
    repo             text NOT NULL DEFAULT '',
    search_text      text NOT NULL GENERATED ALWAYS AS (ops.folded(title || ' ' || task_id || ' ' || repo || ' ' || ref)) STORED,
    title            text NOT NULL DEFAULT '',
    ref              text NOT NULL DEFAULT '',
    task_id          text NOT NULL DEFAULT '',
    session_id       text NOT NULL DEFAULT '',
    person           text NOT NULL DEFAULT '',

    -- Pinned at the start.
    skill_revision   text REFERENCES ops.revisions,
    state_machine    text[] NOT NULL DEFAULT '{}',
    max_duration_s   integer NOT NULL DEFAULT 0,

    -- Changed by each event.
    event_count      integer NOT NULL DEFAULT 0,
    last_event_at    timestamptz NOT NULL DEFAULT now(),
    state            text NOT NULL DEFAULT '',
    verified         boolean NOT NULL DEFAULT false,
    verified_commit  text NOT NULL DEFAULT '',
    last_fingerprint text,

    -- Totals of its usage and its events.
    input_tokens       bigint NOT NULL DEFAULT 0,
    output_tokens      bigint NOT NULL DEFAULT 0,
    cache_read_tokens  bigint NOT NULL DEFAULT 0,
    cache_write_tokens bigint NOT NULL DEFAULT 0,
    other_models       text[] NOT NULL DEFAULT '{}', -- that it used besides its own
    output_is_partial  boolean NOT NULL DEFAULT false, -- the agent did not write every final count
    tool_calls         integer NOT NULL DEFAULT 0,
    retries            integer NOT NULL DEFAULT 0,
    interventions      integer NOT NULL DEFAULT 0,

    -- Totals of its subagents, and theirs.
    subagents                 integer NOT NULL DEFAULT 0,
    subagents_cost_usd        float8 NOT NULL DEFAULT 0,
    subagents_unpriced_tokens bigint NOT NULL DEFAULT 0,

    -- From its transcript.
    agent_version    text NOT NULL DEFAULT '',
    domain           text NOT NULL DEFAULT '',
    invoked_skills   text[] NOT NULL DEFAULT '{}',
    outcome          text NOT NULL DEFAULT '',
    outcome_basis    text NOT NULL DEFAULT '',

    -- What retention has done.
    expired          boolean NOT NULL DEFAULT false, -- it has no event left to drop
    dropped_through  timestamptz, -- when the latest that was dropped happened

    timed_out        boolean NOT NULL DEFAULT false,
    pr_url           text NOT NULL DEFAULT '',
    -- Digests of what was sent, which tell a repeat from a conflict.
    start_digest     bytea,
    finish_digest    bytea,

    CONSTRAINT runs_only_agents_have_skills CHECK ((kind = 'agent') = (skill_id IS NOT NULL)),
    CONSTRAINT runs_state_is_declared CHECK (state = '' OR state = ANY (state_machine))
) WITH (fillfactor = 90);

CREATE INDEX runs_by_start ON ops.runs (started_at, run_id);
CREATE INDEX runs_by_status ON ops.runs (status, started_at, run_id) INCLUDE (parent_run_id);
CREATE INDEX runs_by_skill ON ops.runs (skill_id, started_at, run_id) INCLUDE (status, parent_run_id);
CREATE INDEX runs_by_revision ON ops.runs (skill_revision, started_at, run_id) WHERE skill_revision IS NOT NULL;
CREATE INDEX runs_by_agent ON ops.runs (agent, started_at, run_id);
CREATE INDEX runs_by_version ON ops.runs (agent_version, started_at, run_id) WHERE agent_version <> '';
CREATE INDEX runs_by_model ON ops.runs (model, started_at, run_id) WHERE model <> '';
CREATE INDEX runs_by_project ON ops.runs (project, started_at, run_id);
CREATE INDEX runs_by_domain ON ops.runs (domain, started_at, run_id) WHERE domain <> '';
CREATE INDEX runs_by_repo ON ops.runs (repo, started_at, run_id);
CREATE INDEX runs_by_person ON ops.runs (person, started_at, run_id);
CREATE INDEX runs_by_cost ON ops.runs ((coalesce(cost_usd, 0) + subagents_cost_usd)) WHERE parent_run_id IS NULL;
CREATE INDEX runs_by_parent ON ops.runs (parent_run_id) WHERE parent_run_id IS NOT NULL;
CREATE INDEX runs_by_predecessor ON ops.runs (resumed_from) WHERE resumed_from IS NOT NULL;
CREATE INDEX runs_that_are_supervised ON ops.runs (repo, started_at) WHERE supervised;
CREATE INDEX runs_by_ticket ON ops.runs (repo, task_id) WHERE supervised;
CREATE INDEX runs_that_are_sessions ON ops.runs (started_at) WHERE kind = 'session';
CREATE INDEX runs_by_claim ON ops.runs (project, session_id) WHERE kind = 'agent' AND session_id <> '';
CREATE INDEX runs_to_expire ON ops.runs (ended_at) WHERE ended_at IS NOT NULL AND NOT expired;
-- Queries repeat this condition. The planner has no figures for it, and so does not take their matches to be rarer than they are.
CREATE INDEX runs_by_other_model ON ops.runs USING gin (other_models) WITH (fastupdate = off) WHERE cardinality(other_models) <> 0;
CREATE INDEX runs_by_invoked_skill ON ops.runs USING gin (invoked_skills) WITH (fastupdate = off) WHERE cardinality(invoked_skills) <> 0;

-- From the usual sample of 100, the planner cannot tell a word in every fiftieth run, which a walk soon finds, from one that needs the index.
ALTER TABLE ops.runs ALTER search_text SET STATISTICS 1000;

DO $$ BEGIN
    CREATE EXTENSION IF NOT EXISTS pg_trgm SCHEMA ops;
    -- Every search reads the whole of the pending list, so that is kept short.
    EXECUTE format('CREATE INDEX runs_by_text ON ops.runs USING gin (search_text %s.gin_trgm_ops) WITH (gin_pending_list_limit = 256)',
        (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_trgm'));
EXCEPTION WHEN feature_not_supported OR undefined_file OR insufficient_privilege THEN -- without it, a search of titles is only slower
END $$;

-- What may be large is kept apart, so that lists and events never carry it.
CREATE TABLE ops.run_payloads (
    run_id uuid PRIMARY KEY REFERENCES ops.runs ON DELETE CASCADE,
    input  jsonb,
    output jsonb
);

-- The values that runs can be filtered by, so that a page need not scan for them.
CREATE TABLE ops.run_facets (
    facet text NOT NULL,
    value text NOT NULL,
    PRIMARY KEY (facet, value)
);

CREATE FUNCTION ops.facets_of(agent text, model text, project text, repo text, person text, domain text, invoked text[])
RETURNS SETOF ops.run_facets LANGUAGE sql IMMUTABLE AS $$
    VALUES ('agent', agent), ('model', model), ('project', project), ('repo', repo), ('person', person), ('domain', domain)
    UNION ALL SELECT 'invoked', unnest(invoked)
$$;

CREATE TYPE ops.event_kind AS ENUM (
    'step', 'prompt', 'message', 'tool_call', 'edit', 'test_run', 'error',
    'retry', 'human_intervention', 'decision', 'completion'
);
CREATE TYPE ops.level AS ENUM ('debug', 'info', 'warn', 'error');

CREATE TABLE ops.run_events (
    run_id      uuid NOT NULL, -- see ops.cascade_run
    occurred_at timestamptz NOT NULL,
    seq         integer NOT NULL, -- 1, 2, 3, … within the run
    kind        ops.event_kind NOT NULL,
    level       ops.level NOT NULL,
    refused     boolean NOT NULL DEFAULT false, -- an error that records a refused step or finish
    imported    boolean NOT NULL DEFAULT false, -- from a transcript, whose ids are apart from a reporter's
    duration_ms integer NOT NULL DEFAULT 0, -- of a tool call
    child       uuid, -- the key of the session that it began
    event_id    text NOT NULL DEFAULT '', -- the source's own id
    step        text NOT NULL DEFAULT '',
    outcome     text NOT NULL DEFAULT '',
    tool        text NOT NULL DEFAULT '',
    command     text NOT NULL DEFAULT '',
    message     text NOT NULL DEFAULT '',
    diff        text NOT NULL DEFAULT '',
    model       text NOT NULL DEFAULT '', -- that made a tool call
    skill       text NOT NULL DEFAULT '', -- that it invoked
    detail      jsonb,
    digest      bytea, -- of what was sent, where it had an id
    PRIMARY KEY (run_id, seq)
);

DO $$ BEGIN
    ALTER TABLE ops.run_events ALTER message SET COMPRESSION lz4, ALTER command SET COMPRESSION lz4, ALTER diff SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN -- the default is only slower
END $$;

-- An import holds its run's lock, and looks through the run's events itself.
CREATE UNIQUE INDEX run_events_by_event_id ON ops.run_events (run_id, event_id) WHERE event_id <> '' AND NOT imported;
CREATE INDEX run_events_by_child ON ops.run_events (child) WHERE child IS NOT NULL;

-- What the events that retention has dropped still count for.
CREATE TABLE ops.dropped_events (
    run_id   uuid NOT NULL REFERENCES ops.runs ON DELETE CASCADE,
    earliest timestamptz NOT NULL, -- all began on its day
    latest   timestamptz NOT NULL,
    events   integer NOT NULL,
    kind     ops.event_kind NOT NULL,
    is_call  boolean NOT NULL, -- of a tool, in a transcript
    model    text NOT NULL,
    skill    text NOT NULL
);

CREATE INDEX dropped_events_by_run ON ops.dropped_events (run_id);

-- All that a run's totals are worked out from.
CREATE VIEW ops.counted_events AS
SELECT run_id, earliest, latest, events, kind, is_call, model, skill FROM ops.dropped_events
UNION ALL
SELECT run_id, occurred_at, occurred_at + duration_ms * interval '1 ms', 1, kind, imported AND tool <> '', model, skill FROM ops.run_events;

-- Where usage comes from: a run's own report, or a transcript with one of three claims to it.
CREATE TYPE ops.claim AS ENUM ('reported', 'own', 'shared', 'borrowed');

-- A row for each response of a model, or each item of a report. Its kinds of token do not overlap.
CREATE TABLE ops.run_usage (
    run_id                uuid NOT NULL, -- see ops.cascade_run
    response              uuid NOT NULL, -- a hash of its id
    occurred_at           timestamptz NOT NULL,
    input_tokens          bigint NOT NULL,
    output_tokens         bigint NOT NULL,
    cache_read_tokens     bigint NOT NULL,
    cache_write_tokens    bigint NOT NULL,
    cache_write_1h_tokens bigint NOT NULL, -- a part of the last
    cost_usd              float8,
    claim                 ops.claim NOT NULL,
    cost_is_stated        boolean NOT NULL, -- by the agent; otherwise it follows the registry's prices
    fast                  boolean NOT NULL,
    summed                boolean NOT NULL,
    partial               boolean NOT NULL,
    model                 text NOT NULL,
    PRIMARY KEY (run_id, response),
    CONSTRAINT run_usage_is_not_negative CHECK (least(input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost_usd) >= 0)
);

CREATE INDEX run_usage_by_response ON ops.run_usage (response);

-- Checking a foreign key for each event and response would nearly double the time of
-- loading them. Their writers hold the run's row locked, so only the cascade is needed.
CREATE FUNCTION ops.cascade_run() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM ops.run_events WHERE run_id = old.run_id;
    DELETE FROM ops.run_usage WHERE run_id = old.run_id;
    RETURN NULL;
END $$;

CREATE TRIGGER cascade_run AFTER DELETE ON ops.runs FOR EACH ROW EXECUTE FUNCTION ops.cascade_run();

-- The usage that counts, summed. Every run that has ended has a row, if only of zeros.
-- A row repeats what its run is reported by, so that a report needs no join.
CREATE TABLE ops.usage_days (
    run_id             uuid NOT NULL REFERENCES ops.runs ON DELETE CASCADE,
    day                timestamptz NOT NULL,
    input_tokens       bigint NOT NULL,
    output_tokens      bigint NOT NULL,
    cache_read_tokens  bigint NOT NULL,
    cache_write_tokens bigint NOT NULL,
    unpriced_tokens    bigint NOT NULL,
    cost_usd           float8,
    tool_calls         integer NOT NULL,
    partial            boolean NOT NULL,
    -- These let a period's distinct runs be counted without sorting them.
    first_of_day        boolean NOT NULL DEFAULT true,
    previous_day        timestamptz, -- of the run's
    models_previous_day timestamptz,
    model              text NOT NULL,
    project            text NOT NULL,
    agent              text NOT NULL,
    repo               text NOT NULL,
    person             text NOT NULL,
    domain             text NOT NULL,
    skills             text[] NOT NULL, -- its own, or those that it invoked, or else ''
    PRIMARY KEY (run_id, day, model)
);

CREATE INDEX usage_days_by_day ON ops.usage_days (day);
CREATE INDEX usage_days_by_repo ON ops.usage_days (repo, agent, project, day);
CREATE INDEX usage_days_by_person ON ops.usage_days (person, agent, project, day);

-- Each row of usage_days under each key that it is reported by. A run counts in a period
-- at the row that opens a day, unless its previous day under that key is in the period too.
CREATE VIEW ops.usage_by_key AS
SELECT 'agent' AS dimension, d.agent AS key, d.first_of_day AS opens, d.previous_day AS counted_on, d.* FROM ops.usage_days d
UNION ALL SELECT 'repo', d.repo, d.first_of_day, d.previous_day, d.* FROM ops.usage_days d
UNION ALL SELECT 'person', d.person, d.first_of_day, d.previous_day, d.* FROM ops.usage_days d
UNION ALL SELECT 'domain', d.domain, d.first_of_day, d.previous_day, d.* FROM ops.usage_days d
UNION ALL SELECT 'skill', unnest(d.skills), d.first_of_day, d.previous_day, d.* FROM ops.usage_days d
UNION ALL SELECT 'model', d.model, true, d.models_previous_day, d.* FROM ops.usage_days d
UNION ALL SELECT 'day', (d.day AT TIME ZONE 'UTC')::date::text, d.first_of_day, NULL, d.* FROM ops.usage_days d;

CREATE TYPE ops.group_state AS ENUM ('open', 'resolved', 'ignored', 'regressed');
-- Who chose a group's mode, weakest first. A weaker one never overrules a stronger.
CREATE TYPE ops.classifier AS ENUM ('match', 'writer', 'operator');

CREATE TABLE ops.agent_errors (
    fingerprint      text PRIMARY KEY,
    title            text NOT NULL,
    basis            text NOT NULL, -- the text that the fingerprint is a hash of
    failure_mode     text NOT NULL REFERENCES ops.failure_modes,
    classified_by    ops.classifier NOT NULL,
    state            ops.group_state NOT NULL DEFAULT 'open',
    state_changed_at timestamptz NOT NULL,
    assignee         text REFERENCES ops.users,
    first_seen_at    timestamptz NOT NULL,
    last_seen_at     timestamptz NOT NULL
);

-- The groups that a search finds. As a plain condition, it might be tested anew for each row of a join.
CREATE FUNCTION ops.groups_like(patterns text[]) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT fingerprint FROM ops.agent_errors WHERE ops.folded(title || ' ' || failure_mode) LIKE ALL (SELECT ops.folded(unnest(patterns)))
$$;

-- An occurrence repeats what its run is filtered by, so that counting needs no join.
CREATE TABLE ops.error_occurrences (
    occurred_at timestamptz NOT NULL,
    -- The group's previous occurrence in the same run. It lets a period's
    -- distinct runs be counted without sorting them.
    previous_at timestamptz,
    started_at  timestamptz NOT NULL, -- of its run, so that a group's runs are found in the order of their list
    run_id      uuid NOT NULL REFERENCES ops.runs ON DELETE CASCADE,
    seq         integer NOT NULL, -- of the event that holds the message
    fingerprint text NOT NULL REFERENCES ops.agent_errors,
    agent       text NOT NULL,
    project     text NOT NULL,
    skill_id    text NOT NULL,
    PRIMARY KEY (run_id, seq)
);

CREATE INDEX error_occurrences_by_group ON ops.error_occurrences (fingerprint, occurred_at, run_id, seq);
CREATE INDEX error_occurrences_by_time ON ops.error_occurrences (occurred_at);
CREATE INDEX error_occurrences_after_a_pause ON ops.error_occurrences (occurred_at) WHERE occurred_at - previous_at > interval '24 hours';
CREATE INDEX error_occurrences_by_group_and_run ON ops.error_occurrences (fingerprint, started_at, run_id) WHERE previous_at IS NULL;
CREATE INDEX error_occurrences_by_run ON ops.error_occurrences (started_at, run_id) INCLUDE (fingerprint) WHERE previous_at IS NULL;

CREATE FUNCTION ops.follow_start() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE ops.error_occurrences SET started_at = new.started_at WHERE run_id = new.run_id;
    RETURN NULL;
END $$;

CREATE TRIGGER follow_start AFTER UPDATE OF started_at ON ops.runs
FOR EACH ROW WHEN (new.started_at <> old.started_at) EXECUTE FUNCTION ops.follow_start();

-- What operators did to a group, and said about it.
CREATE TABLE ops.error_notes (
    note_id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    fingerprint text NOT NULL REFERENCES ops.agent_errors,
    author      text NOT NULL,
    action      text NOT NULL,
    body        text NOT NULL,
    created_at  timestamptz NOT NULL
);

CREATE INDEX error_notes_by_group ON ops.error_notes (fingerprint, note_id);

CREATE TYPE ops.score_source AS ENUM ('reported', 'verified', 'scripted');

-- A result repeats what its run is ranked by, so that a leaderboard needs no join.
CREATE TABLE ops.agent_benchmark_results (
    run_id              uuid PRIMARY KEY REFERENCES ops.runs ON DELETE CASCADE,
    started_at          timestamptz NOT NULL,
    score               float8 NOT NULL CHECK (score BETWEEN 0 AND 100),
    -- Each from 0 to 1, or NULL where the skill lacks the metric's state.
    evidence_compliance float8,
    diff_minimality     float8,
    ci_pass_rate        float8,
    time_to_green_s     float8,
    cost_usd            float8, -- NULL unless all of the run's usage is priced
    source              ops.score_source NOT NULL,
    succeeded           boolean NOT NULL,
    skill_id            text NOT NULL REFERENCES ops.skills,
    skill_revision      text NOT NULL,
    agent               text NOT NULL,
    model               text NOT NULL,
    project             text NOT NULL,
    tier                text NOT NULL,
    weights             jsonb NOT NULL, -- as benchmark.yaml gave them at the time
    breakdown           jsonb NOT NULL  -- what each metric rested on
);

CREATE INDEX agent_benchmark_results_by_start ON ops.agent_benchmark_results (started_at);
CREATE INDEX agent_benchmark_results_by_revision ON ops.agent_benchmark_results (skill_id, skill_revision);

-- The runs that `bench` made. Two revisions are compared only on the same task and the same models.
CREATE TABLE ops.trials (
    run_id    uuid PRIMARY KEY REFERENCES ops.runs ON DELETE CASCADE,
    task_hash text NOT NULL,
    setup     text NOT NULL -- the providers and models
);

-- What agents keep for themselves and for each other.

CREATE TYPE ops.memory_scope AS ENUM ('run', 'project', 'org');

CREATE TABLE ops.memory_entries (
    scope      ops.memory_scope NOT NULL,
    -- Keys sort by their bytes, so that the primary key serves a prefix scan.
    owner      text COLLATE "C" NOT NULL GENERATED ALWAYS AS (
        CASE scope WHEN 'run' THEN run_id::text WHEN 'project' THEN project ELSE '' END
    ) STORED,
    key        text COLLATE "C" NOT NULL,
    value      jsonb NOT NULL,
    size       integer NOT NULL GENERATED ALWAYS AS (octet_length(value::text)) STORED,
    version    bigint NOT NULL DEFAULT 1,
    project    text NOT NULL DEFAULT '',
    run_id     uuid REFERENCES ops.runs, -- the run that wrote it, and in the scope 'run' owns it
    written_by text NOT NULL DEFAULT '',
    written_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    PRIMARY KEY (scope, owner, key)
);

CREATE INDEX memory_entries_by_key ON ops.memory_entries (key);
CREATE INDEX memory_entries_by_run ON ops.memory_entries (run_id) WHERE run_id IS NOT NULL;
CREATE INDEX memory_entries_by_expiry ON ops.memory_entries (expires_at) WHERE expires_at IS NOT NULL;

INSERT INTO ops.migrations (name) VALUES ('20261225000003_ledger');
