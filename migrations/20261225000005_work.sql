-- The workers, the issues that they take to pull requests, and alerts.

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
    lane         text NOT NULL DEFAULT '',
    lane_why     text NOT NULL DEFAULT '',
    diff_radius  json, -- of its last verified commit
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
    topic   text NOT NULL, -- of a comment, such as the hash that it asks approval of
    routing uuid, -- that a comment announces
    opens   text NOT NULL, -- the label of the lane in which that lets work begin
    pin     text NOT NULL -- of the issue's text, as the worker had read it
);

CREATE INDEX work_writes_by_issue ON ops.work_writes (repo, issue);

-- What triage and research have made of each text of an issue.
CREATE TABLE ops.routings (
    routing_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    repo       text NOT NULL,
    issue      text NOT NULL,
    content    json NOT NULL,
    routed_at  timestamptz NOT NULL
);

CREATE INDEX routings_by_issue ON ops.routings (repo, issue, routing_id);

CREATE TABLE ops.work_pauses (
    repo      text PRIMARY KEY,
    paused_by text NOT NULL,
    paused_at timestamptz NOT NULL
);

-- What has needed someone, and the webhooks that are told of it.

CREATE TABLE ops.alerts (
    alert_id    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, -- given under one lock, so in the order of their commits
    kind        text NOT NULL,
    key         text NOT NULL, -- the same for a repeat
    title       text NOT NULL,
    detail      text NOT NULL,
    owner       text NOT NULL,
    link        text NOT NULL, -- the path of a page
    fingerprint text REFERENCES ops.agent_errors ON DELETE CASCADE, -- so that a purge leaves none of its words here
    raised_at   timestamptz NOT NULL
);

CREATE INDEX alerts_by_key ON ops.alerts (kind, key, raised_at);
CREATE INDEX alerts_by_group ON ops.alerts (fingerprint) WHERE fingerprint IS NOT NULL;

-- The tier that each skill was last seen in.
CREATE TABLE ops.seen_tiers (
    skill_id text NOT NULL,
    source   ops.score_source NOT NULL,
    tier     text NOT NULL,
    PRIMARY KEY (skill_id, source)
);

CREATE TYPE ops.webhook_format AS ENUM ('slack', 'json');

CREATE TABLE ops.webhooks (
    webhook_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text NOT NULL UNIQUE,
    url        text NOT NULL, -- a secret, as Slack's are
    secret     bytea NOT NULL,
    format     ops.webhook_format NOT NULL,
    kinds      text[] NOT NULL, -- empty for all, and for those of later releases
    told_of    bigint NOT NULL, -- the last alert that a delivery covers, or that came before it
    created_at timestamptz NOT NULL
);

CREATE TYPE ops.delivery_state AS ENUM ('pending', 'delivered', 'failed');

-- One message, of a webhook's alerts in a range. A test has none.
CREATE TABLE ops.deliveries (
    delivery_id uuid PRIMARY KEY,
    webhook_id  bigint NOT NULL REFERENCES ops.webhooks ON DELETE CASCADE,
    after_alert bigint NOT NULL,
    last_alert  bigint NOT NULL,
    alerts      integer NOT NULL,
    state       ops.delivery_state NOT NULL DEFAULT 'pending',
    attempts    integer NOT NULL DEFAULT 0,
    answer      text NOT NULL DEFAULT '', -- to the last of them
    created_at  timestamptz NOT NULL
);

CREATE INDEX deliveries_by_webhook ON ops.deliveries (webhook_id, created_at);

CREATE VIEW ops.delivered_alerts AS
SELECT d.delivery_id, a.alert_id FROM ops.deliveries d JOIN ops.webhooks w USING (webhook_id)
JOIN ops.alerts a ON a.alert_id > d.after_alert AND a.alert_id <= d.last_alert AND (w.kinds = '{}' OR a.kind = ANY (w.kinds));

INSERT INTO ops.migrations (name) VALUES ('20261225000005_work');
