-- The workers, and the issues that they take to pull requests.

CREATE TABLE ops.workers (
    worker_id  uuid PRIMARY KEY,
    name       text NOT NULL,
    executor   ops.executor NOT NULL,
    sandboxed  boolean NOT NULL,
    trouble    text NOT NULL DEFAULT '', -- why it passed over a repository, in its last round
    started_at timestamptz NOT NULL DEFAULT now(),
    heard_at   timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE ops.work_issues (
    repo         text NOT NULL,
    issue        text NOT NULL,

    -- The lease. It goes by this server's clock, which all workers share.
    claim        uuid,
    worker       text NOT NULL DEFAULT '',
    lease_until  timestamptz NOT NULL DEFAULT 'epoch',
    run_id       uuid REFERENCES ops.runs ON DELETE SET NULL, -- its latest

    -- Who has asked for what, until a worker acts on it.
    cancelled_by text NOT NULL DEFAULT '',
    retried_by   text NOT NULL DEFAULT '',

    -- What a worker last saw. It is shown to people, and decides nothing.
    title        text NOT NULL DEFAULT '',
    url          text NOT NULL DEFAULT '',
    pr_url       text NOT NULL DEFAULT '',
    phase        text NOT NULL DEFAULT '',
    why          text NOT NULL DEFAULT '',
    changed_at   timestamptz NOT NULL DEFAULT now(),

    PRIMARY KEY (repo, issue)
);

CREATE INDEX work_issues_by_run ON ops.work_issues (run_id);

-- What workers have written on an issue, noted before it is sent. A worker may use
-- a trusted person's account, and none of this may count as that person's.
CREATE TABLE ops.work_writes (
    key     uuid PRIMARY KEY, -- a comment carries it
    repo    text NOT NULL,
    issue   text NOT NULL,
    account text NOT NULL,
    label   text NOT NULL, -- empty for a comment
    nth     integer NOT NULL, -- of the times that the account has added the label
    asks    text NOT NULL, -- the hash that a comment asks approval of
    text    text NOT NULL -- the hash of the issue's text, as the worker had read it
);

CREATE INDEX work_writes_by_issue ON ops.work_writes (repo, issue);

CREATE TABLE ops.work_pauses (
    repo      text PRIMARY KEY,
    paused_by text NOT NULL,
    paused_at timestamptz NOT NULL
);

INSERT INTO ops.migrations (name) VALUES ('20261225000008_work');
