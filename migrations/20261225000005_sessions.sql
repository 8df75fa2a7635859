-- Imported transcripts, where they came from, and the search through them.

-- What a transcript says of itself. Its run is its own, or the agent's run that claimed it.
CREATE TABLE ops.sessions (
    key             uuid PRIMARY KEY, -- a hash of its project and its id
    run_id          uuid NOT NULL UNIQUE REFERENCES ops.runs ON DELETE CASCADE,
    parent_key      uuid,
    origin_key      uuid, -- of the session that it is a fork of, or the id of that one's run
    usage_in_parent boolean NOT NULL,
    as_of           timestamptz NOT NULL,
    project         text NOT NULL,
    person          text NOT NULL, -- who first imported it
    repo            text NOT NULL, -- as its machine named it
    repo_base       text NOT NULL GENERATED ALWAYS AS (lower(regexp_replace(repo, '^.*/', ''))) STORED,
    branch          text NOT NULL,
    version         text NOT NULL,
    title           text NOT NULL,
    pr_url          text NOT NULL,
    outcome         text NOT NULL,
    basis           text NOT NULL
);

CREATE INDEX sessions_by_parent ON ops.sessions (parent_key) WHERE parent_key IS NOT NULL;
CREATE INDEX sessions_with_owners ON ops.sessions (project, repo_base, repo) WHERE repo LIKE '%/%';
CREATE INDEX sessions_without_owners ON ops.sessions (project, repo_base) WHERE repo NOT LIKE '%/%';

-- How a session came by a pattern, or that it was drawn not to.
CREATE TYPE ops.channel AS ENUM ('file', 'briefing', 'transcript', 'held_out');

-- These two are keyed by a session's key, which may come before its transcript, or else by a run's id.
-- A start says that all the patterns then in place were noted, so that any other was not.
CREATE TABLE ops.starts (key uuid PRIMARY KEY);

CREATE TABLE ops.exposures (
    key     uuid NOT NULL,
    mark    text NOT NULL, -- the start of the hash of a pattern's revision
    channel ops.channel NOT NULL,
    PRIMARY KEY (key, mark)
);

CREATE INDEX exposures_by_mark ON ops.exposures (mark);

-- The keys of purged sessions and their responses, so that no import brings them back.
CREATE TABLE ops.purged (key uuid PRIMARY KEY);

CREATE TABLE ops.machines (
    machine_id  uuid PRIMARY KEY, -- a hash of its project, person and name
    project     text NOT NULL,
    person      text NOT NULL,
    name        text NOT NULL,
    os          text NOT NULL,
    version     text NOT NULL,
    via         text NOT NULL, -- what keeps it up to date, or 'import' if nothing does
    heard_at    timestamptz NOT NULL, -- by that means
    uploaded_at timestamptz
);

-- How far each file has been imported. It commits with the file's events.
CREATE TABLE ops.checkpoints (
    machine_id uuid NOT NULL REFERENCES ops.machines ON DELETE CASCADE,
    file       text NOT NULL, -- a hash of its path
    stamp      text NOT NULL,
    cursor     text NOT NULL,
    PRIMARY KEY (machine_id, file)
);

-- How far the runs have been brought into line with the live prices and tagging rules.
CREATE TABLE ops.catching_up (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    rules    text NOT NULL DEFAULT '',
    after    uuid -- NULL once all have been
);
INSERT INTO ops.catching_up DEFAULT VALUES;

-- Text is searched by its runs of letters and digits. Postgres would keep a path or a URL as one word.
CREATE FUNCTION ops.words(text) RETURNS tsvector LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN to_tsvector('simple', regexp_replace($1, '[!-/:-@[-`{-~]+', ' ', 'g'));

-- These two have no foreign key, which would make the indexer and a purge wait for each other.
CREATE TABLE ops.search_entries (
    run_id      uuid NOT NULL,
    occurred_at timestamptz NOT NULL,
    seq         integer NOT NULL,
    words       tsvector NOT NULL, -- weighted A in a prompt, B in a command and C in an error
    PRIMARY KEY (run_id, seq)
);

CREATE INDEX search_entries_by_word ON ops.search_entries USING gin (words);
CREATE INDEX search_entries_by_time ON ops.search_entries (occurred_at, run_id, seq);

CREATE TABLE ops.search_backlog (
    run_id   uuid PRIMARY KEY,
    from_seq integer NOT NULL,
    since    timestamptz NOT NULL DEFAULT now()
);

INSERT INTO ops.migrations (name) VALUES ('20261225000005_sessions');
