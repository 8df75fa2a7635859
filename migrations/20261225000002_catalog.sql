-- The mirror of the registry, and the reviews of its changes.
-- Entries that leave it are retired, not deleted,
-- because history refers to them.

CREATE TABLE ops.registry (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    stamp       uuid NOT NULL DEFAULT gen_random_uuid(), -- new whenever anything live changes
    scoring     jsonb NOT NULL DEFAULT '{}',
    changed_at  timestamptz NOT NULL DEFAULT now(),

    -- The team's last sync. synced_at is NULL until their first registry has gone live.
    synced_at   timestamptz,
    warnings    text[] NOT NULL DEFAULT '{}',
    commits     text[] NOT NULL DEFAULT '{}', -- the last one that was synced, then its ancestors
    commit_time timestamptz
);
INSERT INTO ops.registry DEFAULT VALUES;

-- The team's own files as submitted. Each start lays them over the built-in
-- registry again, so an upgrade brings its new entries without a sync.
CREATE TABLE ops.registry_files (
    path    text PRIMARY KEY,
    content bytea NOT NULL
);

-- Each content that an entry of the registry has been synced or proposed with.
CREATE TABLE ops.revisions (
    hash    text PRIMARY KEY,
    kind    text NOT NULL,
    name    text NOT NULL,
    content json NOT NULL, -- not jsonb, so that it stays the bytes that were hashed
    live_at timestamptz,   -- when it last went live
    first_live_at timestamptz
);

CREATE INDEX revisions_by_entry ON ops.revisions (kind, name);

-- The two revisions differ while a change waits for its review, and after a rollback.
CREATE TABLE ops.registry_entries (
    kind     text NOT NULL,
    name     text NOT NULL,
    -- Where a failure mode stands in the team's file and in ours. Its live revision says which counts.
    team_order    integer NOT NULL,
    built_in_order integer NOT NULL,
    synced   text REFERENCES ops.revisions,
    live     text REFERENCES ops.revisions,
    PRIMARY KEY (kind, name)
);

CREATE TYPE ops.executor AS ENUM ('local', 'do_runner', 'vercel_sandbox');
CREATE TYPE ops.skill_status AS ENUM ('experimental', 'active', 'deprecated');

-- Each skill as its live revision defines it.
CREATE TABLE ops.skills (
    id             text PRIMARY KEY,
    revision       text NOT NULL REFERENCES ops.revisions,
    name           text NOT NULL,
    description    text NOT NULL,
    executor       ops.executor NOT NULL,
    max_duration_s integer NOT NULL CHECK (max_duration_s > 0),
    tags           text[] NOT NULL,
    state_machine  text[] NOT NULL CHECK (state_machine <@ '{PLAN,PATCH,VERIFY,PR}'),
    owner          text NOT NULL,
    status         ops.skill_status NOT NULL,
    extra          jsonb NOT NULL, -- keys that Runloft does not know
    built_in       boolean NOT NULL,
    retired_at     timestamptz
);

CREATE TYPE ops.severity AS ENUM ('critical', 'high', 'medium', 'low');

CREATE TABLE ops.failure_modes (
    code         text PRIMARY KEY,
    category     text NOT NULL,
    severity     ops.severity NOT NULL,
    description  text NOT NULL,
    runbook      text NOT NULL,
    runbook_text text NOT NULL,
    retryable    boolean NOT NULL,
    http_status  integer,
    match        text[] NOT NULL,
    team_match   boolean NOT NULL, -- the team wrote `match`
    extra        jsonb NOT NULL,
    retired_at   timestamptz
);

CREATE TYPE ops.review_state AS ENUM ('pending', 'approved', 'rejected', 'superseded', 'withdrawn');

-- A decision that is asked of a person, of any kind. It is about one hash.
CREATE TABLE ops.reviews (
    review_id  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind       text NOT NULL,
    subject    text NOT NULL,
    title      text NOT NULL, -- for people, where the subject is only an id
    hash       text NOT NULL,
    state      ops.review_state NOT NULL DEFAULT 'pending',

    proposer   text NOT NULL,
    authors    text[] NOT NULL, -- every name that the proposer may have here, in lower case
    reason     text NOT NULL,
    ref        text NOT NULL,
    commit_sha text NOT NULL,
    commit_at  timestamptz,
    url        text NOT NULL,
    created_at timestamptz NOT NULL,

    decided_by text NOT NULL DEFAULT '',
    decided_at timestamptz,
    rationale  text NOT NULL DEFAULT '',
    basis      text NOT NULL DEFAULT '', -- what an approval rests on
    overridden boolean NOT NULL DEFAULT false,
    applied_at timestamptz
);

CREATE INDEX reviews_by_subject ON ops.reviews (kind, subject, review_id);
CREATE UNIQUE INDEX reviews_pending ON ops.reviews (kind, subject, hash) WHERE state = 'pending';

-- What may be large is kept apart, so that the inbox never carries it.
CREATE TABLE ops.review_contents (
    review_id bigint PRIMARY KEY REFERENCES ops.reviews,
    before    json, -- NULL for a new subject
    after     json NOT NULL
);

-- A review's discussion, and what became of it.
CREATE TABLE ops.review_notes (
    note_id    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    review_id  bigint NOT NULL REFERENCES ops.reviews,
    author     text NOT NULL,
    action     text NOT NULL,
    body       text NOT NULL,
    created_at timestamptz NOT NULL
);

CREATE INDEX review_notes_by_review ON ops.review_notes (review_id, note_id);

INSERT INTO ops.migrations (name) VALUES ('20261225000002_catalog');
