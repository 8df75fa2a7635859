openapi: 3.0.3
info:
  title: Runloft agent API
  version: "1"
  description: |
    Agents report their runs here, and read what Runloft knows.

    - Send a token as `Authorization: Bearer TOKEN`.
    - A write is answered only once it is committed. One that carries its `run_id` or `event_id`
      is safe to repeat, even after the run has ended: the same content gets 200, other content 409.
    - An unknown or repeated field, or an unknown parameter, is refused, and `null` is the same as leaving a field out.
    - Secrets in text are redacted before they are stored.
    - A body may be 4 MiB, nest 64 levels deep, and hold 1,000 events. Past that it gets 413. It may be sent with `Content-Encoding: gzip`.
    - Lists take `limit` and `cursor`, and return `next_cursor`. Unfiltered, they cover all time and all states.
    - A search of a long history may give a short page, or an empty one. Only a null `next_cursor` ends a list.
    - An operation with `x-mcp-tool` is also a tool of that name at `/mcp`.
    - Every refusal is an RFC 9457 Problem. While the database is away it is 503, with `Retry-After`.
servers:
  - url: /api/v1
security:
  - token: []
tags:
  - name: Report a run
  - name: Read runs
  - name: Import and purge
  - name: Catalog
  - name: Memory
  - name: Analysis
  - name: Change the registry
  - name: Review
  - name: Benchmark
  - name: Patterns

paths:
  /runs:
    post:
      operationId: startRun
      x-mcp-tool: start_run
      tags: [Report a run]
      summary: Start a run
      description: The run pins its skill's live revision, and its time limit begins.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewRun"}
            example: {skill_id: fix-issue, agent: claude, title: Round prices in the cart, repo: acme/shop}
      responses:
        "201": {description: The run., content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        "200": {description: A repeat. The run as it now stands., content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        "409": {$ref: "#/components/responses/Conflict"}
        "422": {description: "`AGENT.SKILL_NOT_FOUND`: the registry does not declare the skill.", content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}}
        default: {$ref: "#/components/responses/Refused"}
    get:
      operationId: listRuns
      tags: [Read runs]
      summary: List runs
      description: Newest first, without `input`, `output` and `usage`.
      parameters:
        - {name: status, in: query, schema: {$ref: "#/components/schemas/RunStatus"}}
        - $ref: "#/components/parameters/skillParam"
        - {name: revision, in: query, description: The skill's revision that the run pinned., schema: {type: string}}
        - $ref: "#/components/parameters/agentParam"
        - {name: model, in: query, description: The run's own., schema: {type: string}}
        - {name: used, in: query, description: "The run's own model, or another that answered in it.", schema: {type: string}}
        - $ref: "#/components/parameters/projectParam"
        - $ref: "#/components/parameters/repoParam"
        - $ref: "#/components/parameters/personParam"
        - {name: supervised, in: query, description: "`true` leaves only a worker's runs.", schema: {type: boolean, default: false}}
        - {name: kind, in: query, description: "`agent`: reported. `session`: imported.", schema: {type: string, enum: [agent, session]}}
        - {name: version, in: query, description: The agent's., schema: {type: string}}
        - {name: domain, in: query, schema: {type: string}}
        - {name: invoked, in: query, description: A skill that the session invoked., schema: {type: string}}
        - {name: subagents, in: query, description: "`nested` leaves them out.", schema: {type: string, enum: [listed, nested], default: listed}}
        - {name: exercises, in: query, description: "`omitted` leaves out benchmarks and scripted runs.", schema: {type: string, enum: [listed, omitted], default: listed}}
        - {name: scored, in: query, description: "Only runs with such a score. A revision that was never live is left out, unless `revision` names it.", schema: {type: string, enum: [reported, verified]}}
        - {name: q, in: query, description: "Words, and phrases in double quotes. Each must stand in the title, task, repository or ref.", schema: {type: string}}
        - {name: failure_mode, in: query, description: The mode of any of the run's errors., schema: {type: string}}
        - {name: fingerprint, in: query, description: The group of any of the run's errors., schema: {type: string}}
        - $ref: "#/components/parameters/sinceParam"
        - $ref: "#/components/parameters/untilParam"
        - $ref: "#/components/parameters/limitParam"
        - $ref: "#/components/parameters/cursorParam"
      responses:
        "200": {description: A page of runs., content: {application/json: {schema: {$ref: "#/components/schemas/RunList"}}}}
        default: {$ref: "#/components/responses/Refused"}
    delete:
      operationId: purgePerson
      tags: [Import and purge]
      summary: Purge a person's runs
      description: As for one run. Sessions that they begin later are imported as usual.
      parameters:
        - {name: person, in: query, required: true, schema: {type: string}}
      responses:
        "200": {description: How many runs were erased., content: {application/json: {schema: {$ref: "#/components/schemas/Purged"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /runs/{id}:
    get:
      operationId: getRun
      tags: [Read runs]
      summary: Get a run
      parameters:
        - $ref: "#/components/parameters/runID"
      responses:
        "200": {description: The run., content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Refused"}
    delete:
      operationId: purgeRun
      tags: [Import and purge]
      summary: Purge a run
      description: Erases it for good, with its subagents. That is audited, and no import brings it back. It needs the role `admin`.
      parameters:
        - $ref: "#/components/parameters/runID"
      responses:
        "200": {description: How many runs were erased., content: {application/json: {schema: {$ref: "#/components/schemas/Purged"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /runs/{id}/events:
    post:
      operationId: appendEvents
      x-mcp-tool: report_event
      tags: [Report a run]
      summary: Add events
      description: |
        A `step` may name the current state or the next one, or go from `VERIFY` back to `PATCH`.
        Where the skill has `VERIFY`, `PR` needs its last outcome since the last `PATCH` to be `success`,
        and is refused if its `detail.commit` differs from the verified one.
      parameters:
        - $ref: "#/components/parameters/runID"
      requestBody:
        description: Send one event, or an array that is taken whole or not at all.
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/NewEvent"
                - {type: array, minItems: 1, maxItems: 1000, items: {$ref: "#/components/schemas/NewEvent"}}
            example: {step: PLAN, message: Round at checkout only, detail: {files: [cart.go]}}
      responses:
        "201": {description: At least one event was new., content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}}
        "200": {description: A repeat. Every event was already there., content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}}
        "409": {$ref: "#/components/responses/Conflict"}
        "422": {$ref: "#/components/responses/Skip"}
        default: {$ref: "#/components/responses/Refused"}
    get:
      operationId: listEvents
      tags: [Read runs]
      summary: List a run's events
      description: Oldest first. A page of large events may be shorter than `limit`.
      parameters:
        - $ref: "#/components/parameters/runID"
        - $ref: "#/components/parameters/limitParam"
        - $ref: "#/components/parameters/cursorParam"
      responses:
        "200": {description: A page of events., content: {application/json: {schema: {$ref: "#/components/schemas/EventList"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /runs/{id}/errors:
    post:
      operationId: reportError
      x-mcp-tool: report_error
      tags: [Report a run]
      summary: Report an error
      description: The error joins the group of its cause. It does not end the run.
      parameters:
        - $ref: "#/components/parameters/runID"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewError"}
            example: {message: "bash: pnpm: command not found", tool: Bash, command: pnpm test}
      responses:
        "201": {description: Where the error was filed., content: {application/json: {schema: {$ref: "#/components/schemas/Filing"}}}}
        "200": {description: A repeat., content: {application/json: {schema: {$ref: "#/components/schemas/Filing"}}}}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Refused"}

  /runs/{id}/finish:
    post:
      operationId: finishRun
      x-mcp-tool: finish_run
      tags: [Report a run]
      summary: Finish a run
      description: |
        `completed` needs the skill's last state and, where the skill has `VERIFY`, a pass since the last `PATCH`.
        A completed or failed run is scored. After a time-out only the usage is recorded.
      parameters:
        - $ref: "#/components/parameters/runID"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Finish"}
            example: {status: failed, usage: [{model: claude-sonnet-4-5, input_tokens: 48000, output_tokens: 2100, cost_usd: 0.18}]}
      responses:
        "200": {description: "The run, with its `score` and `tier`.", content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        "409": {$ref: "#/components/responses/Conflict"}
        "422": {$ref: "#/components/responses/Skip"}
        default: {$ref: "#/components/responses/Refused"}

  /search:
    get:
      operationId: search
      tags: [Read runs]
      summary: Search prompts, commands and errors
      description: Newest first. A word matches from its start, in any letter case.
      parameters:
        - {name: q, in: query, required: true, description: "Words, and phrases in double quotes. All must match.", schema: {type: string}}
        - {name: in, in: query, schema: {type: string, enum: [prompt, command, error]}}
        - $ref: "#/components/parameters/agentParam"
        - $ref: "#/components/parameters/projectParam"
        - $ref: "#/components/parameters/repoParam"
        - $ref: "#/components/parameters/personParam"
        - $ref: "#/components/parameters/sinceParam"
        - $ref: "#/components/parameters/untilParam"
        - $ref: "#/components/parameters/limitParam"
        - $ref: "#/components/parameters/cursorParam"
      responses:
        "200": {description: A page of events., content: {application/json: {schema: {$ref: "#/components/schemas/HitList"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /sessions:
    post:
      operationId: importSessions
      tags: [Import and purge]
      summary: Import sessions
      description: |
        What `runloft import` and `runloft hook` send. It is taken whole or not at all, and is safe to repeat:
        only what is new or has changed under its id is written. The body may be 16 MiB.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Batch"}
            example:
              format: 1
              machine: {name: laptop}
              sessions:
                - {agent: pi, id: s-1, as_of: "2026-03-01T09:00:00Z", events: [{id: e-1, kind: prompt, at: "2026-03-01T09:00:00Z", message: Fix the cart}]}
      responses:
        "200": {description: What was added., content: {application/json: {schema: {$ref: "#/components/schemas/ImportReceipt"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /sessions/checkpoints:
    get:
      operationId: listCheckpoints
      tags: [Import and purge]
      summary: See how far a machine has got
      description: The checkpoints that the token's owner last sent from it, all at once.
      parameters:
        - {name: machine, in: query, required: true, schema: {type: string}}
        - {name: file, in: query, schema: {type: string}}
        - $ref: "#/components/parameters/projectParam"
      responses:
        "200": {description: The checkpoints., content: {application/json: {schema: {$ref: "#/components/schemas/CheckpointList"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /skills:
    get:
      operationId: listSkills
      x-mcp-tool: list_skills
      tags: [Catalog]
      summary: List the live skills
      parameters:
        - {name: q, in: query, description: "Words in the id, name, description, owner or tags.", schema: {type: string}}
        - {name: tag, in: query, schema: {type: string}}
        - $ref: "#/components/parameters/limitParam"
        - $ref: "#/components/parameters/cursorParam"
      responses:
        "200": {description: "A page of skills, the team's own first.", content: {application/json: {schema: {$ref: "#/components/schemas/SkillList"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /skills/{id}:
    get:
      operationId: getSkill
      x-mcp-tool: get_skill
      tags: [Catalog]
      summary: Get a skill and its instructions
      parameters:
        - $ref: "#/components/parameters/skillID"
        - {name: revision, in: query, description: "A run's `skill_revision`, to read what it pinned. By default the live one.", schema: {type: string}}
      responses:
        "200": {description: "The skill, with `instructions` and `files`.", content: {application/json: {schema: {$ref: "#/components/schemas/Skill"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /errors/lookup:
    post:
      operationId: lookUpError
      x-mcp-tool: look_up_error
      x-read-only: true
      tags: [Catalog]
      summary: Look up an error
      description: Gives the error's runbook, and how often its cause has been seen in the token's project. It records nothing.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ErrorQuery"}
            example: {message: "bash: pnpm: command not found"}
      responses:
        "200": {description: What is known of it., content: {application/json: {schema: {$ref: "#/components/schemas/Sighting"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /failure-modes/{code}:
    get:
      operationId: getFailureMode
      x-mcp-tool: get_runbook
      tags: [Catalog]
      summary: Get a failure mode and its runbook
      parameters:
        - {name: code, in: path, required: true, description: "A problem's `code`, or an error's `failure_mode`.", schema: {type: string}}
      responses:
        "200": {description: The failure mode., content: {application/json: {schema: {$ref: "#/components/schemas/FailureMode"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /openapi.yaml:
    get:
      operationId: getOpenAPI
      tags: [Catalog]
      summary: Get this description
      responses:
        "200": {description: The OpenAPI file., content: {application/yaml: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Refused"}

  /failures:
    get:
      operationId: listFailures
      tags: [Analysis]
      summary: List failure groups
      description: Counts are of the occurrences that pass the filters. It needs the role `viewer`, `reviewer` or `admin`.
      parameters:
        - {name: state, in: query, description: "`unresolved` is `open` or `regressed`.", schema: {type: string, enum: [open, regressed, resolved, ignored, unresolved, all], default: all}}
        - {name: failure_mode, in: query, schema: {type: string}}
        - $ref: "#/components/parameters/agentParam"
        - $ref: "#/components/parameters/skillParam"
        - $ref: "#/components/parameters/projectParam"
        - {name: assignee, in: query, schema: {type: string}}
        - {name: q, in: query, description: "Words, and phrases in double quotes. Each must stand in the title or the mode.", schema: {type: string}}
        - {name: sort, in: query, description: Largest or latest first., schema: {type: string, enum: [count, runs, last_seen], default: count}}
        - $ref: "#/components/parameters/sinceParam"
        - $ref: "#/components/parameters/untilParam"
        - $ref: "#/components/parameters/limitParam"
        - $ref: "#/components/parameters/cursorParam"
      responses:
        "200": {description: A page of groups., content: {application/json: {schema: {$ref: "#/components/schemas/FailureList"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /leaderboard:
    get:
      operationId: getLeaderboard
      tags: [Analysis]
      summary: Get a leaderboard
      description: Ranked by mean score, with small samples last and unranked. It needs the role `viewer`, `reviewer` or `admin`.
      parameters:
        - {name: by, in: query, schema: {type: string, enum: [skill, agent, model], default: skill}}
        - name: source
          in: query
          description: What the scores rest on. Without it they are the reported ones, or the verified ones if none is reported.
          schema: {type: string, enum: [reported, verified]}
        - $ref: "#/components/parameters/skillParam"
        - $ref: "#/components/parameters/projectParam"
        - $ref: "#/components/parameters/sinceParam"
        - $ref: "#/components/parameters/untilParam"
        - $ref: "#/components/parameters/limitParam"
        - $ref: "#/components/parameters/cursorParam"
      responses:
        "200": {description: A page of rows., content: {application/json: {schema: {$ref: "#/components/schemas/Leaderboard"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /usage:
    get:
      operationId: getUsage
      tags: [Analysis]
      summary: Sum tokens and cost
      description: |
        Costliest first, or by day the latest. Usage is summed by the day in UTC on which it was spent, so a period covers whole days.
        By skill, a session counts under each that it invoked. It needs the role `viewer`, `reviewer` or `admin`.
      parameters:
        - {name: by, in: query, schema: {type: string, enum: [agent, model, repo, person, skill, domain, day], default: agent}}
        - $ref: "#/components/parameters/agentParam"
        - $ref: "#/components/parameters/projectParam"
        - $ref: "#/components/parameters/repoParam"
        - $ref: "#/components/parameters/personParam"
        - $ref: "#/components/parameters/sinceParam"
        - $ref: "#/components/parameters/untilParam"
        - $ref: "#/components/parameters/limitParam"
        - $ref: "#/components/parameters/cursorParam"
      responses:
        "200": {description: A page of rows., content: {application/json: {schema: {$ref: "#/components/schemas/UsageReport"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /memory:
    put:
      operationId: writeMemory
      x-mcp-tool: write_memory
      tags: [Memory]
      summary: Write a key
      description: Keeps a value for later runs and other agents. It replaces the key's value and its expiry.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MemoryWrite"}
            example: {scope: project, key: tests/command, value: {run: make test, minutes: 4}}
      responses:
        "200": {description: The entry., content: {application/json: {schema: {$ref: "#/components/schemas/MemoryEntry"}}}}
        "409": {$ref: "#/components/responses/Stale"}
        "429": {$ref: "#/components/responses/Throttled"}
        default: {$ref: "#/components/responses/Refused"}
    get:
      operationId: readMemory
      x-mcp-tool: read_memory
      tags: [Memory]
      summary: Read a key, or scan by prefix
      description: With neither `key` nor `prefix` it lists all. Keys come in the order of their bytes, and one that is not there gives no entry.
      parameters:
        - $ref: "#/components/parameters/scopeParam"
        - $ref: "#/components/parameters/ownerRunParam"
        - $ref: "#/components/parameters/ownerProjectParam"
        - {name: key, in: query, schema: {type: string}}
        - {name: prefix, in: query, description: "Every character is literal, `%` and `_` too.", schema: {type: string}}
        - $ref: "#/components/parameters/limitParam"
        - $ref: "#/components/parameters/cursorParam"
      responses:
        "200": {description: A page of entries. One of large values may be shorter than `limit`., content: {application/json: {schema: {$ref: "#/components/schemas/MemoryList"}}}}
        default: {$ref: "#/components/responses/Refused"}
    delete:
      operationId: deleteMemory
      x-mcp-tool: delete_memory
      tags: [Memory]
      summary: Delete a key
      parameters:
        - $ref: "#/components/parameters/scopeParam"
        - $ref: "#/components/parameters/ownerRunParam"
        - $ref: "#/components/parameters/ownerProjectParam"
        - {name: key, in: query, required: true, schema: {type: string}}
        - {name: if_version, in: query, description: Delete it only if it is at this version., schema: {type: integer, format: int64, minimum: 1}}
      responses:
        "200": {description: "What was deleted: one entry, or none.", content: {application/json: {schema: {$ref: "#/components/schemas/MemoryList"}}}}
        "409": {$ref: "#/components/responses/Stale"}
        "429": {$ref: "#/components/responses/Throttled"}
        default: {$ref: "#/components/responses/Refused"}

  /registry:
    post:
      operationId: submitRegistry
      tags: [Change the registry]
      summary: Sync or propose a registry
      description: |
        What `runloft sync` sends. It is taken whole or not at all, and is safe to repeat. The body may be 48 MiB.
        It needs the role `ci` or `admin`, or with `propose` also `proposer`.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Submission"}
            example: {format: 1, propose: true, files: {ssot/agents/skills.yaml: c2tpbGxzOiBbe2lkOiBmaXgtY2ksIG1heF9kdXJhdGlvbl9zOiA2MDB9XQo=}}
      responses:
        "200": {description: What became of each change., content: {application/json: {schema: {$ref: "#/components/schemas/Outcome"}}}}
        "422": {description: "`REGISTRY.INVALID`, with every one of its `faults`.", content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /skills/{id}/rollback:
    post:
      operationId: rollBackSkill
      tags: [Change the registry]
      summary: Roll a skill back
      description: An earlier revision goes live at once, and the approval of the live one is withdrawn. It needs the role `reviewer` or `admin`.
      parameters:
        - $ref: "#/components/parameters/skillID"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Rollback"}
            example: {rationale: Runs now time out twice as often.}
      responses:
        "200": {description: The skill as it now is., content: {application/json: {schema: {$ref: "#/components/schemas/Skill"}}}}
        "409": {description: There is no such revision to return to., content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /trials:
    post:
      operationId: storeTrial
      tags: [Benchmark]
      summary: Store a benchmark's run
      description: |
        What `runloft bench` sends for each task, once it is over. It becomes a run in the project `bench`, with a verified or a scripted score.
        It is taken whole or not at all, and is safe to repeat. The body may be 48 MiB. It needs the role `ci` or `admin`.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Trial"}
            example:
              run_id: 0198c2de-7a11-7000-8000-000000000001
              revision: REVISION
              task: go-split-cents
              task_hash: 9f2c
              agent: claude
              setup: claude
              scripted: true
              started_at: "2026-03-01T09:00:00Z"
              writes: [{at: "2026-03-01T09:00:01Z", event: {step: PLAN}}]
              ended_at: "2026-03-01T09:00:30Z"
              finish: {status: failed}
      responses:
        "201": {description: The run., content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        "200": {description: A repeat., content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /trials/subjects:
    get:
      operationId: listSubjects
      tags: [Benchmark]
      summary: List the revisions to benchmark
      description: By default, every live skill. It needs the role `ci` or `admin`, since it also gives revisions that are not approved.
      parameters:
        - {name: review, in: query, description: "The live revision, and then the one that this pending review proposes.", schema: {type: integer, minimum: 1}}
        - {name: revision, in: query, description: Just this one., schema: {type: string}}
      responses:
        "200": {description: The revisions., content: {application/json: {schema: {$ref: "#/components/schemas/SubjectList"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /trials/comparisons:
    get:
      operationId: compareTrials
      tags: [Benchmark]
      summary: Compare two revisions of a skill
      description: It needs the role `ci` or `admin`. A review of a skill has the same, as `benchmarks`.
      parameters:
        - {name: before, in: query, required: true, schema: {type: string}}
        - {name: after, in: query, required: true, schema: {type: string}}
      responses:
        "200": {description: One for each setup that both have run with., content: {application/json: {schema: {$ref: "#/components/schemas/ComparisonList"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /reviews:
    get:
      operationId: listReviews
      tags: [Review]
      summary: List reviews
      description: Newest first, but with `state=pending` oldest first. It needs the role `viewer`, `reviewer` or `admin`.
      parameters:
        - {name: state, in: query, description: "`closed` is all but `pending`.", schema: {type: string, enum: [pending, approved, rejected, superseded, withdrawn, closed, all], default: all}}
        - {name: kind, in: query, schema: {type: string}}
        - {name: subject, in: query, schema: {type: string}}
        - $ref: "#/components/parameters/limitParam"
        - $ref: "#/components/parameters/cursorParam"
      responses:
        "200": {description: "A page of reviews, without their content, risks and notes.", content: {application/json: {schema: {$ref: "#/components/schemas/ReviewList"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /reviews/{id}:
    get:
      operationId: getReview
      tags: [Review]
      summary: Get a review
      parameters:
        - $ref: "#/components/parameters/reviewID"
      responses:
        "200": {description: The review., content: {application/json: {schema: {$ref: "#/components/schemas/Review"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /reviews/{id}/comments:
    post:
      operationId: commentOnReview
      tags: [Review]
      summary: Comment on a review
      parameters:
        - $ref: "#/components/parameters/reviewID"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewComment"}
            example: {comment: Which runs needed the longer limit?}
      responses:
        "201": {description: The review., content: {application/json: {schema: {$ref: "#/components/schemas/Review"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /reviews/{id}/decision:
    post:
      operationId: decideReview
      tags: [Review]
      summary: Approve or reject
      description: It needs the role `reviewer` or `admin`. Authors cannot approve their own change, unless they are the only reviewer.
      parameters:
        - $ref: "#/components/parameters/reviewID"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Decision"}
            example: {decision: approve, hash: THE_REVIEWS_HASH, rationale: A third of its runs were timing out.}
      responses:
        "200": {description: The review., content: {application/json: {schema: {$ref: "#/components/schemas/Review"}}}}
        "409": {description: "The hash is stale, the review is closed, or its gate is not met.", content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /patterns:
    get:
      operationId: listPatterns
      tags: [Patterns]
      summary: List patterns
      description: By what a fix would save. A token that may not read reviews gets only those that are `approved`, `active` or `retired`.
      parameters:
        - {name: state, in: query, description: "`detected` is the first two, and `adopted` the next two.", schema: {type: string, enum: [emerging, candidate, approved, active, rejected, retired, detected, adopted, all], default: all}}
        - {name: repo, in: query, description: That it was seen in., schema: {type: string}}
        - {name: agent, in: query, description: That showed it., schema: {type: string}}
        - $ref: "#/components/parameters/limitParam"
        - $ref: "#/components/parameters/cursorParam"
      responses:
        "200": {description: A page of patterns., content: {application/json: {schema: {$ref: "#/components/schemas/PatternList"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /patterns/{id}:
    get:
      operationId: getPattern
      tags: [Patterns]
      summary: Get a pattern, with its evidence and effect
      description: "`limit` and `cursor` page the evidence's runs. A token that may not read reviews gets only the solution."
      parameters:
        - $ref: "#/components/parameters/patternID"
        - $ref: "#/components/parameters/limitParam"
        - $ref: "#/components/parameters/cursorParam"
      responses:
        "200": {description: The pattern., content: {application/json: {schema: {$ref: "#/components/schemas/Pattern"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /patterns/{id}/draft:
    put:
      operationId: saveDraft
      tags: [Patterns]
      summary: Write, revise or retire a pattern's solution
      description: |
        It needs the role `reviewer` or `admin`. It replaces the pattern's `draft`, but keeps the `scope`, `signal` and `version` that it leaves out. To retire it, set `status` to `retired`.
        The answer has the `review_id` and `review_hash` to decide on, and `previews` of what each agent would get.
      parameters:
        - $ref: "#/components/parameters/patternID"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/DraftEdit"}
            example: {solution: {name: Use pnpm, problem: npm cannot read the lock file., resolutions: ["Run `pnpm install`."], scope: {repos: [acme/shop]}}}
      responses:
        "200": {description: The pattern., content: {application/json: {schema: {$ref: "#/components/schemas/Pattern"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /briefings:
    post:
      operationId: brief
      x-mcp-tool: get_patterns
      tags: [Patterns]
      summary: Get the team's rules for a repository
      description: |
        Reviewed rules from earlier sessions, to follow in this one. Give `repo` and `agent`, or a `run_id`.
        A run that asks before its first event counts in the measurement of their effect. Only a run is given a rule that has a holdout.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BriefingRequest"}
            example: {repo: acme/shop, agent: claude}
      responses:
        "200": {description: The rules., content: {application/json: {schema: {$ref: "#/components/schemas/Briefing"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /rules:
    get:
      operationId: getRules
      tags: [Patterns]
      summary: Get every approved solution
      description: "What `distribute`, `patterns pull` and the hook's cache read."
      responses:
        "200": {description: The solutions., content: {application/json: {schema: {$ref: "#/components/schemas/Rules"}}}}
        default: {$ref: "#/components/responses/Refused"}

  /applications:
    post:
      operationId: recordApplication
      tags: [Patterns]
      summary: Record that rules were put into a repository
      description: "What `distribute` sends. It is safe to repeat."
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewApplication"}
            example: {repo: acme/shop, placed: [{revision: THE_REVISIONS_HASH, agent: codex}]}
      responses:
        "200": {description: It is recorded., content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Refused"}

  /audit:
    get:
      operationId: listAudit
      tags: [Review]
      summary: Read the audit log
      description: Newest first. It needs the role `reviewer` or `admin`.
      parameters:
        - {name: actor, in: query, schema: {type: string}}
        - {name: action, in: query, description: "An action such as `review.approve`, or a topic such as `review`.", schema: {type: string}}
        - {name: q, in: query, description: "Text in the actor, token, subject or detail.", schema: {type: string}}
        - $ref: "#/components/parameters/sinceParam"
        - $ref: "#/components/parameters/untilParam"
        - $ref: "#/components/parameters/limitParam"
        - $ref: "#/components/parameters/cursorParam"
      responses:
        "200": {description: A page of entries., content: {application/json: {schema: {$ref: "#/components/schemas/AuditList"}}}}
        default: {$ref: "#/components/responses/Refused"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  parameters:
    runID: {name: id, x-mcp-name: run_id, in: path, required: true, description: The run's `run_id`., schema: {type: string, format: uuid}}
    skillID: {name: id, x-mcp-name: skill_id, in: path, required: true, description: The skill's id., schema: {type: string}}
    reviewID: {name: id, in: path, required: true, description: The review's `id`., schema: {type: integer, format: int64}}
    patternID: {name: id, in: path, required: true, description: The pattern's `id`., schema: {type: string}}
    scopeParam: {name: scope, in: query, required: true, schema: {$ref: "#/components/schemas/Scope"}}
    ownerRunParam: {name: run_id, in: query, description: "The run, in the scope `run`.", schema: {type: string, format: uuid}}
    ownerProjectParam: {name: project, in: query, description: "The project, in the scope `project`. The token's by default, else `default`.", schema: {type: string}}
    skillParam: {name: skill, in: query, description: "A skill's id. Of runs, it also finds the sessions that invoked it.", schema: {type: string}}
    agentParam: {name: agent, in: query, schema: {type: string}}
    repoParam: {name: repo, in: query, schema: {type: string}}
    personParam: {name: person, in: query, schema: {type: string}}
    projectParam: {name: project, in: query, description: "The token's, if it has one.", schema: {type: string}}
    sinceParam: {name: since, in: query, description: "An age (`30m`, `24h`, `7d`), a date in UTC, an RFC 3339 time, or `all`.", schema: {type: string}}
    untilParam: {name: until, in: query, description: "Like `since`. The period ends just before it.", schema: {type: string}}
    limitParam: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    cursorParam: {name: cursor, in: query, description: The last page's `next_cursor`., schema: {type: string}}

  responses:
    Refused:
      description: Any other refusal.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Conflict:
      description: "`API.CONFLICT`: the id was used for other content. `AGENT.RUN_ENDED`: the run is over."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Skip:
      description: "`AGENT.STATE_MACHINE_SKIP`, with `attempted` and `expected_next`. The run goes on, in the state that it was in."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Stale:
      description: "`API.CONFLICT`: the entry is not at `if_version`."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Throttled:
      description: "`API.THROTTLED`, with `Retry-After`: the token has used up this minute's writes."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}

  schemas:
    Scope: {type: string, enum: [run, project, org], description: "Who shares it: one run, one project, or every project."}
    State: {type: string, enum: [PLAN, PATCH, VERIFY, PR]}
    RunStatus: {type: string, enum: [queued, running, waiting, completed, failed, cancelled, ended], description: "A session's follows its outcome, and is `ended` where that is not known."}
    Tokens: {type: integer, format: int64, minimum: 0, maximum: 1000000000000}
    Mark: {type: string, pattern: "^[0-9a-f]{12}$", description: The first 12 characters of the hash of a pattern's revision.}
    Document: {description: Any JSON., x-go-type: json.RawMessage, x-go-type-skip-optional-pointer: true}

    NewRun:
      type: object
      additionalProperties: false
      required: [skill_id, agent]
      properties:
        skill_id: {type: string, maxLength: 200, description: A skill that the registry declares.}
        agent: {type: string, minLength: 1, maxLength: 200, description: "Who does the work, such as `claude` or `codex`."}
        run_id: {type: string, format: uuid, description: Give one to make the start safe to repeat.}
        title: {type: string, maxLength: 2000}
        project: {type: string, maxLength: 200, description: "The token's by default, else `default`."}
        repo: {type: string, maxLength: 500}
        ref: {type: string, maxLength: 500, description: A branch or commit.}
        task_id: {type: string, maxLength: 500}
        model: {type: string, maxLength: 200, description: "By default, the one with the most output in the run's usage."}
        session_id: {type: string, maxLength: 500, description: The agent's own id for its session.}
        input: {$ref: "#/components/schemas/Document"}
        resumed_from: {type: string, format: uuid, description: The run of the same project that this one goes on from.}
        scripted: {type: boolean, description: "No real model answers, so the run's score counts toward no rank."}

    NewEvent:
      type: object
      additionalProperties: false
      properties:
        step: {$ref: "#/components/schemas/State"}
        outcome: {type: string, enum: [success, failure], description: "It decides `VERIFY` only on an event whose `step` is `VERIFY`."}
        message: {type: string}
        level: {type: string, enum: [debug, info, warn, error], description: "`info` by default. Only `/errors` adds to a failure group."}
        detail:
          type: object
          description: The evidence. It may hold any keys, and Runloft reads these two.
          properties:
            changed_lines: {type: integer, minimum: 0, description: "On `PATCH`: lines added and removed."}
            commit: {type: string, maxLength: 200, description: "On `VERIFY` and `PR`: the commit, whole or cut to 7 or more digits."}
          additionalProperties: true
        event_id: {type: string, maxLength: 512, description: Unique within the run. Give one to make the event safe to repeat.}

    NewError:
      type: object
      additionalProperties: false
      required: [message]
      properties:
        message: {type: string, description: The whole output is best. Runloft finds the line that states the cause.}
        failure_mode: {type: string, maxLength: 200, description: A declared code. By default one is matched.}
        tool: {type: string, maxLength: 200}
        command: {type: string, description: "With `tool`, it groups an error that states no cause."}
        detail: {type: object, additionalProperties: true}
        event_id: {type: string, maxLength: 512, description: Unique within the run. Give one to make the report safe to repeat.}

    Finish:
      type: object
      additionalProperties: false
      required: [status]
      properties:
        status: {type: string, enum: [completed, failed, cancelled]}
        output: {$ref: "#/components/schemas/Document"}
        pr_url: {type: string, maxLength: 2000, pattern: "^$|^https?://", description: An http or https URL.}
        usage: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Usage"}}

    Usage:
      type: object
      additionalProperties: false
      required: [model]
      properties:
        model: {type: string, minLength: 1, maxLength: 200}
        input_tokens: {type: integer, format: int64, minimum: 0, maximum: 1000000000000, description: Not counting the cache's.}
        output_tokens: {type: integer, format: int64, minimum: 0, maximum: 1000000000000}
        cache_read_tokens: {type: integer, format: int64, minimum: 0, maximum: 1000000000000}
        cache_write_tokens: {type: integer, format: int64, minimum: 0, maximum: 1000000000000}
        cost_usd: {type: number, format: double, minimum: 0, maximum: 1000000, description: "By default it follows the registry's prices. Without those it is unknown, which is not 0."}

    Run:
      type: object
      required: [run_id, url, kind, skill_id, skill_revision, state_machine, status, state, agent, model, project, repo, ref, title, task_id, session_id, person, started_at, ended_at, duration_ms, event_count, failure_mode, pr_url, cost_usd, unpriced_tokens, score, tier, score_source, parent_run_id, resumed_from, scripted, agent_version, domain, invoked_skills, outcome, outcome_basis, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, output_is_lower_bound, tool_calls, retries, interventions, subagents, subagents_cost_usd]
      properties:
        run_id: {type: string, format: uuid}
        url: {type: string, description: The run's page.}
        kind: {type: string, enum: [agent, session]}
        skill_id: {type: string, nullable: true}
        skill_revision: {type: string, nullable: true, description: The hash of the skill as the run began.}
        state_machine: {type: array, items: {type: string}}
        status: {$ref: "#/components/schemas/RunStatus"}
        state: {type: string, nullable: true, description: Null before the first step.}
        agent: {type: string}
        model: {type: string}
        project: {type: string}
        repo: {type: string}
        ref: {type: string}
        title: {type: string}
        task_id: {type: string}
        session_id: {type: string}
        person: {type: string, description: The owner of the token that started it.}
        started_at: {type: string, format: date-time}
        ended_at: {type: string, format: date-time, nullable: true}
        duration_ms: {type: integer, format: int64, nullable: true}
        event_count: {type: integer}
        failure_mode: {type: string, nullable: true, description: "For a failed run, the mode of its last error."}
        pr_url: {type: string}
        cost_usd: {type: number, format: double, nullable: true, description: Of the usage whose cost is known.}
        unpriced_tokens: {type: integer, format: int64, description: "What `cost_usd` leaves out."}
        score: {type: number, format: double, nullable: true, description: From 0 to 100.}
        tier: {type: string, nullable: true}
        score_source: {type: string, nullable: true, description: "`reported`: the score rests on the agent's own word. `verified`: on the checks of a worker or of `bench`. `scripted`: no real model answered, so it is never ranked."}
        parent_run_id: {type: string, format: uuid, nullable: true, description: Of a subagent. No figure of a run includes its subagents' runs.}
        resumed_from: {type: string, format: uuid, nullable: true, description: The run that this one goes on from.}
        scripted: {type: boolean, description: No real model answered.}
        agent_version: {type: string}
        domain: {type: string}
        invoked_skills: {type: array, items: {type: string}}
        outcome: {type: string, nullable: true, description: "A session's, as inferred: `success`, `fail` or `abandoned`."}
        outcome_basis: {type: string, description: What that rests on.}
        input_tokens: {type: integer, format: int64, description: Not counting the cache's.}
        output_tokens: {type: integer, format: int64}
        cache_read_tokens: {type: integer, format: int64}
        cache_write_tokens: {type: integer, format: int64}
        output_is_lower_bound: {type: boolean, description: The agent did not write every final count.}
        tool_calls: {type: integer}
        retries: {type: integer}
        interventions: {type: integer, description: "How often a person rejected a call, interrupted, or spoke in mid-turn."}
        subagents: {type: integer, description: With their own subagents.}
        subagents_cost_usd: {type: number, format: double, description: "Of what is priced. It is no part of `cost_usd`."}
        input: {$ref: "#/components/schemas/Document"}
        output: {$ref: "#/components/schemas/Document"}
        usage: {type: array, items: {$ref: "#/components/schemas/Usage"}}

    RunList:
      type: object
      required: [runs, next_cursor]
      properties:
        runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
        next_cursor: {type: string, nullable: true}

    Receipt:
      type: object
      required: [accepted, duplicates, state, last_seq]
      properties:
        accepted: {type: integer}
        duplicates: {type: integer, description: Events that were already there.}
        state: {type: string, nullable: true}
        last_seq: {type: integer, description: The `seq` of the run's newest event.}

    Event:
      type: object
      required: [seq, kind, occurred_at, level, message]
      properties:
        seq: {type: integer, description: "1, 2, 3 and so on, within the run."}
        kind: {type: string, description: "Such as `step`, `message`, `error` or `completion`."}
        occurred_at: {type: string, format: date-time}
        level: {type: string}
        message: {type: string}
        event_id: {type: string}
        step: {type: string}
        outcome: {type: string}
        detail: {$ref: "#/components/schemas/Document"}
        tool: {type: string}
        command: {type: string}
        refused: {type: boolean, description: True on an error that records a refused step or finish.}
        fingerprint: {type: string}
        failure_mode: {type: string}
        diff: {type: string, description: Of an edit.}
        duration_ms: {type: integer, description: Of a tool call.}
        skill: {type: string, description: That it invoked.}
        child_run_id: {type: string, format: uuid, description: The subagent that it began.}

    EventList:
      type: object
      required: [events, next_cursor]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next_cursor: {type: string, nullable: true}

    Hit:
      type: object
      required: [run_id, seq, kind, occurred_at, tool, command, message, title, agent, repo, person]
      properties:
        run_id: {type: string, format: uuid}
        seq: {type: integer}
        kind: {type: string}
        occurred_at: {type: string, format: date-time}
        tool: {type: string}
        command: {type: string, description: The part round the match.}
        message: {type: string, description: The part round the match.}
        title: {type: string, description: The run's.}
        agent: {type: string}
        repo: {type: string}
        person: {type: string}

    HitList:
      type: object
      required: [hits, unindexed_runs, next_cursor]
      properties:
        hits: {type: array, items: {$ref: "#/components/schemas/Hit"}}
        unindexed_runs: {type: integer, description: Runs whose latest events are not searched yet.}
        next_cursor: {type: string, nullable: true}

    Batch:
      type: object
      additionalProperties: false
      required: [format, machine]
      properties:
        format: {type: integer, description: "The version of this body: 1."}
        project: {type: string, maxLength: 200, description: "The token's by default, else `default`."}
        machine:
          type: object
          additionalProperties: false
          required: [name]
          properties:
            name: {type: string, minLength: 1, maxLength: 300}
            os: {type: string}
            version: {type: string, description: Of Runloft.}
            via: {type: string, description: "`import`, `watch`, `hook`, or `install` for a hook that has yet to fire."}
        sessions: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/Session"}, description: "With none, the batch only says that its machine is alive."}
        checkpoints: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/Checkpoint"}, description: They are committed with the sessions.}
        starts: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/Start"}, description: "What the hook saw as sessions began. One may come before its session, and only the first of each counts."}

    Session:
      type: object
      additionalProperties: false
      required: [agent, id, as_of]
      properties:
        agent: {type: string, minLength: 1}
        id: {type: string, minLength: 1, description: "Unique in the project, among subagents too."}
        parent: {type: string, description: The id of the session that this is a subagent of.}
        fork_of: {type: string, description: The id of the session that this goes on from.}
        marks: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Mark"}, description: Of the patterns that the transcript shows before the first answer.}
        usage_in_parent: {type: boolean, description: The parent's usage already includes this one's.}
        version: {type: string}
        repo: {type: string}
        branch: {type: string}
        title: {type: string}
        pr_url: {type: string}
        outcome: {type: string, enum: [success, fail, abandoned]}
        basis: {type: string, description: What the outcome rests on.}
        rests_on:
          type: object
          additionalProperties: false
          description: The id of the response that each field was inferred from. The field is dropped if another session has that response.
          properties:
            title: {type: string}
            pr_url: {type: string}
            outcome: {type: string}
        as_of: {type: string, format: date-time, description: The time of its latest record. An older copy does not change the fields above.}
        events: {type: array, items: {$ref: "#/components/schemas/SessionEvent"}}
        responses: {type: array, items: {$ref: "#/components/schemas/ModelResponse"}}

    SessionEvent:
      type: object
      additionalProperties: false
      required: [id, kind, at]
      properties:
        id: {type: string, minLength: 1, description: Unique within the session.}
        kind: {type: string, enum: [prompt, message, tool_call, edit, test_run, error, retry, human_intervention, decision, completion]}
        at: {type: string, format: date-time}
        message: {type: string, description: "The text, or a call's output. A long one is cut to its head and tail."}
        tool: {type: string, description: "Of every call, and of nothing else."}
        command: {type: string}
        result: {type: string, enum: [success, failure, rejected, cancelled], description: Only `failure` joins a failure group.}
        duration_ms: {type: integer, minimum: 0, maximum: 2147483647}
        diff: {type: string}
        model: {type: string}
        skill: {type: string, description: That it invoked.}
        child: {type: string, description: The id of the subagent that it began.}
        response: {type: string, description: "The id of the response that it is part of, or led to."}

    ModelResponse:
      type: object
      additionalProperties: false
      required: [id, at]
      properties:
        id: {type: string, minLength: 1}
        at: {type: string, format: date-time}
        model: {type: string}
        claim: {type: string, enum: [shared, borrowed], description: "`shared`: a fork may have it too, and the first to arrive counts. `borrowed`: a copy of a subagent's, which counts until that arrives."}
        input_tokens: {$ref: "#/components/schemas/Tokens"}
        output_tokens: {$ref: "#/components/schemas/Tokens"}
        cache_read_tokens: {$ref: "#/components/schemas/Tokens"}
        cache_write_tokens: {$ref: "#/components/schemas/Tokens"}
        cache_write_1h_tokens: {$ref: "#/components/schemas/Tokens"}
        cost_usd: {type: number, format: double, minimum: 0, maximum: 1000000, description: If the transcript states it.}
        fast: {type: boolean, description: "It was served in a faster mode, at a higher price."}
        summed: {type: boolean, description: "It is several responses, so no long-context rate applies."}
        partial: {type: boolean, description: Its output is a lower bound.}

    Checkpoint:
      type: object
      additionalProperties: false
      required: [file, stamp, cursor]
      properties:
        file: {type: string, maxLength: 200, description: A hash of its path.}
        stamp: {type: string, maxLength: 200, description: Only the importer reads this and the cursor.}
        cursor: {type: string, maxLength: 200}

    CheckpointList:
      type: object
      required: [checkpoints]
      properties:
        checkpoints: {type: array, items: {$ref: "#/components/schemas/Checkpoint"}}

    ImportReceipt:
      type: object
      required: [sessions, events, failures, purged, others]
      properties:
        sessions: {type: integer, description: That are new.}
        events: {type: integer, description: "That are new, or have changed."}
        failures: {type: integer, description: Among those.}
        purged: {type: integer, description: "Sessions that were left out, because they were purged."}
        others: {type: integer, description: "Sessions that were left out, because they are another user's."}

    Purged:
      type: object
      required: [purged]
      properties:
        purged: {type: integer, description: "Runs, with subagents."}

    UsageRow:
      type: object
      required: [key, runs, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, tool_calls, cost_usd, unpriced_tokens, output_is_lower_bound]
      properties:
        key: {type: string, description: Empty for what has none.}
        runs: {type: integer, description: With subagents.}
        input_tokens: {type: integer, format: int64, description: Not counting the cache's.}
        output_tokens: {type: integer, format: int64, description: With reasoning.}
        cache_read_tokens: {type: integer, format: int64}
        cache_write_tokens: {type: integer, format: int64}
        tool_calls: {type: integer, format: int64}
        cost_usd: {type: number, format: double, nullable: true, description: Of what is priced. Null if nothing is.}
        unpriced_tokens: {type: integer, format: int64, description: "What `cost_usd` leaves out."}
        output_is_lower_bound: {type: boolean, description: An agent did not write every final count.}

    UsageReport:
      type: object
      required: [rows, next_cursor]
      properties:
        rows: {type: array, items: {$ref: "#/components/schemas/UsageRow"}}
        next_cursor: {type: string, nullable: true}

    Filing:
      type: object
      required: [fingerprint, failure_mode, retryable, runbook, runbook_url]
      properties:
        fingerprint: {type: string}
        failure_mode: {type: string, description: The group's. An operator's choice overrules the writer's.}
        retryable: {type: boolean}
        runbook: {type: string, description: "Its path in the registry. `/failure-modes/{code}` gives its text."}
        runbook_url: {type: string, description: Its page.}

    Skill:
      type: object
      required: [id, name, description, executor, max_duration_s, tags, state_machine, owner, status, revision, extra]
      properties:
        id: {type: string}
        name: {type: string}
        description: {type: string}
        executor: {type: string}
        max_duration_s: {type: integer}
        tags: {type: array, items: {type: string}}
        state_machine: {type: array, items: {type: string}}
        owner: {type: string}
        status: {type: string}
        revision: {type: string, description: The hash of this definition.}
        extra: {type: object, description: The keys that Runloft does not know., x-go-type: json.RawMessage}
        instructions: {type: string, description: "Its SKILL.md, if it has one."}
        files: {type: object, description: "The other text in its folder, by path.", additionalProperties: {type: string}}
        assets: {type: object, description: "The rest of its folder, by path, in base64.", additionalProperties: {type: string, format: byte}}
        stages: {type: array, items: {$ref: "#/components/schemas/Stage"}}
        procedure: {type: string, description: The code that asks its stages. Without one they are asked in order.}
        prompts: {type: object, description: "The prompts and schemas of its stages, by path. Contracts are for people, and are left out.", additionalProperties: {type: string}}
        constants: {type: object, description: "The YAML files beside them, by name.", additionalProperties: {x-go-type: json.RawMessage}}

    Stage:
      type: object
      required: [id, state, tier, context]
      properties:
        id: {type: string}
        state: {type: string}
        tier: {type: string, description: "`fast`, `standard` or `deep`."}
        context: {type: array, items: {type: string}, description: "The inputs, constants and earlier outputs that it gets."}
        repairs: {type: string, description: It is asked only when that stage's work fails.}

    SubjectList:
      type: object
      required: [subjects]
      properties:
        subjects:
          type: array
          items:
            type: object
            required: [revision, live, skill]
            properties:
              revision: {type: string}
              live: {type: boolean}
              skill: {type: object, description: The revision's content., x-go-type: json.RawMessage}

    Trial:
      type: object
      additionalProperties: false
      required: [run_id, revision, task, task_hash, agent, setup, scripted, started_at, writes, ended_at, finish]
      properties:
        run_id: {type: string, format: uuid}
        revision: {type: string, maxLength: 200, description: Of the skill.}
        task: {type: string, minLength: 1, maxLength: 500}
        task_hash: {type: string, minLength: 1, maxLength: 200}
        title: {type: string, maxLength: 2000}
        agent: {type: string, minLength: 1, maxLength: 200}
        setup: {type: string, maxLength: 2000, description: The providers and models. Only trials with the same are compared.}
        scripted: {type: boolean}
        started_at: {type: string, format: date-time}
        writes:
          type: array
          maxItems: 20000
          description: Each has its time, and one of the other three.
          items:
            type: object
            additionalProperties: false
            required: [at]
            properties:
              at: {type: string, format: date-time}
              event: {$ref: "#/components/schemas/NewEvent"}
              error: {$ref: "#/components/schemas/NewError"}
              sessions: {type: array, items: {$ref: "#/components/schemas/Session"}}
        ended_at: {type: string, format: date-time}
        finish: {$ref: "#/components/schemas/Finish"}

    ComparisonList:
      type: object
      required: [comparisons]
      properties:
        comparisons: {type: array, items: {$ref: "#/components/schemas/Comparison"}}

    Comparison:
      type: object
      description: Two revisions of a skill, on the same tasks with the same models.
      required: [setup, scripted, pairs, difference, verdict]
      properties:
        setup: {type: string}
        scripted: {type: boolean}
        pairs: {type: array, items: {$ref: "#/components/schemas/TaskPair"}}
        difference: {type: number, format: double, description: "The mean over the tasks, in points."}
        interval: {$ref: "#/components/schemas/Interval"}
        verdict: {type: string, description: "`regression`, `improvement`, `no_clear_difference` or `too_few_tasks`."}

    Interval:
      type: object
      description: At 95%. Too few tasks have none.
      required: [low, high]
      properties:
        low: {type: number, format: double}
        high: {type: number, format: double}

    TaskPair:
      type: object
      required: [task, before, after]
      properties:
        task: {type: string}
        before: {$ref: "#/components/schemas/TaskResult"}
        after: {$ref: "#/components/schemas/TaskResult"}

    TaskResult:
      type: object
      required: [score, runs, passes, run_id]
      properties:
        score: {type: number, format: double, description: The mean of its runs.}
        runs: {type: integer}
        passes: {type: integer}
        run_id: {type: string, format: uuid, description: The latest.}

    SkillList:
      type: object
      required: [skills, next_cursor]
      properties:
        skills: {type: array, items: {$ref: "#/components/schemas/Skill"}}
        next_cursor: {type: string, nullable: true}

    FailureMode:
      type: object
      required: [code, category, severity, description, retryable, http_status, runbook, runbook_url, runbook_text]
      properties:
        code: {type: string}
        category: {type: string}
        severity: {type: string}
        description: {type: string}
        retryable: {type: boolean}
        http_status: {type: integer, nullable: true}
        runbook: {type: string}
        runbook_url: {type: string}
        runbook_text: {type: string, description: Markdown.}

    Failure:
      type: object
      required: [fingerprint, url, title, failure_mode, state, assignee, count, runs, agents, first_seen_at, last_seen_at]
      properties:
        fingerprint: {type: string}
        url: {type: string, description: The group's page.}
        title: {type: string}
        failure_mode: {type: string}
        state: {type: string, description: "`open`, `regressed`, `resolved` or `ignored`."}
        assignee: {type: string, nullable: true}
        count: {type: integer, description: Occurrences.}
        runs: {type: integer, description: Runs that had one.}
        agents: {type: array, items: {type: string}}
        first_seen_at: {type: string, format: date-time}
        last_seen_at: {type: string, format: date-time}

    FailureList:
      type: object
      required: [failures, next_cursor]
      properties:
        failures: {type: array, items: {$ref: "#/components/schemas/Failure"}}
        next_cursor: {type: string, nullable: true}

    Standing:
      type: object
      required: [key, rank, tier, score, score_low, score_high, runs, successes, metrics, cost_per_success_usd]
      properties:
        key: {type: string, description: "The skill's id, the agent or the model."}
        rank: {type: integer, nullable: true, description: Null below `min_benchmark_runs`.}
        tier: {type: string, nullable: true, description: Null below `min_benchmark_runs`.}
        score: {type: number, format: double, description: The mean. A failed run counts as 0.}
        score_low: {type: number, format: double, nullable: true, description: Of the mean's 95% interval.}
        score_high: {type: number, format: double, nullable: true}
        runs: {type: integer, description: Completed or failed.}
        successes: {type: integer}
        metrics: {type: object, description: "The mean of each metric that applies, from 0 to 1.", additionalProperties: {type: number, format: double}}
        cost_per_success_usd: {type: number, format: double, nullable: true, description: Among the runs whose cost is known.}

    SessionStanding:
      type: object
      required: [key, sessions, successes, failures, abandoned, interventions, cost_per_success_usd]
      properties:
        key: {type: string, description: "The model with `by=model`, else the agent."}
        sessions: {type: integer, description: Those of unknown outcome too.}
        successes: {type: integer}
        failures: {type: integer}
        abandoned: {type: integer}
        interventions: {type: integer}
        cost_per_success_usd: {type: number, format: double, nullable: true, description: "Among the sessions whose outcome and cost are known, with their subagents."}

    Leaderboard:
      type: object
      required: [by, source, min_benchmark_runs, rows, sessions, next_cursor]
      properties:
        by: {type: string}
        source: {type: string, description: "`reported`: the scores rest on the agents' own word. `verified`: on the checks of a worker or of `bench`."}
        min_benchmark_runs: {type: integer}
        rows: {type: array, items: {$ref: "#/components/schemas/Standing"}}
        sessions: {type: array, items: {$ref: "#/components/schemas/SessionStanding"}, description: "Imported sessions, which are not scored or ranked. The busiest come first."}
        next_cursor: {type: string, nullable: true}

    ErrorQuery:
      type: object
      additionalProperties: false
      required: [message]
      properties:
        message: {type: string, description: The whole output is best.}
        tool: {type: string, maxLength: 200}
        command: {type: string}

    Sighting:
      type: object
      required: [fingerprint, title, failure_mode, retryable, count, runs, last_seen_at, state, runbook, runbook_url, runbook_text]
      properties:
        fingerprint: {type: string}
        title: {type: string, description: The line that states the cause.}
        failure_mode: {type: string}
        retryable: {type: boolean}
        count: {type: integer, description: Occurrences so far.}
        runs: {type: integer, description: Runs that had one.}
        last_seen_at: {type: string, format: date-time, nullable: true}
        state: {type: string, nullable: true, description: The group's.}
        runbook: {type: string}
        runbook_url: {type: string}
        runbook_text: {type: string, description: Markdown.}

    MemoryWrite:
      type: object
      additionalProperties: false
      required: [scope, key, value]
      properties:
        scope: {$ref: "#/components/schemas/Scope"}
        key: {type: string, minLength: 1, description: "Up to 1,024 bytes. Parts joined by `/` suit a scan by prefix."}
        value: {$ref: "#/components/schemas/Document"}
        run_id: {type: string, format: uuid, description: "The run that writes it. The scope `run` needs one."}
        project: {type: string, maxLength: 200, description: "In the scope `project`: by default the token's, else the run's, else `default`."}
        expires_at: {type: string, format: date-time, description: "An RFC 3339 time, from which it is gone."}
        if_version: {type: integer, format: int64, minimum: 0, description: "Write only if the entry is at this version, or with 0 if there is none."}

    MemoryEntry:
      type: object
      required: [scope, key, value, version, project, run_id, written_by, written_at, expires_at]
      properties:
        scope: {$ref: "#/components/schemas/Scope"}
        key: {type: string}
        value: {$ref: "#/components/schemas/Document"}
        version: {type: integer, format: int64, description: "1, and one more for each later write."}
        project: {type: string, nullable: true}
        run_id: {type: string, format: uuid, nullable: true, description: The run that wrote it.}
        written_by: {type: string}
        written_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time, nullable: true}

    MemoryList:
      type: object
      required: [entries, count, next_cursor]
      properties:
        entries: {type: array, items: {$ref: "#/components/schemas/MemoryEntry"}}
        count: {type: integer, description: Of the entries in this answer.}
        next_cursor: {type: string, nullable: true}

    Submission:
      type: object
      additionalProperties: false
      required: [format, files]
      properties:
        format: {type: integer, description: "The version of this body: 1."}
        files: {type: object, description: "Each file by its path under the root, in base64.", additionalProperties: {type: string}}
        propose: {type: boolean, description: "Ask for reviews, and make nothing live."}
        force: {type: boolean, description: Take it even from an older commit.}
        commit:
          type: object
          additionalProperties: false
          required: [sha, time]
          properties:
            sha: {type: string, minLength: 1, maxLength: 64}
            time: {type: string, format: date-time}
            ancestors: {type: array, maxItems: 1000, items: {type: string, maxLength: 64}, description: Children before their parents.}
            whole: {type: boolean, description: They reach back to the first commit.}
        edits: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Edit"}, description: "The last commits to the registry, newest first. Their authors may not approve what they touched."}
        ref: {type: string, maxLength: 500, description: The branch. Its next proposal supersedes this one.}
        author: {type: string, maxLength: 500, description: "Of the whole, who may not approve any of it."}
        reason: {type: string, maxLength: 100000}
        url: {type: string, maxLength: 2000, description: Of the pull request.}

    Edit:
      type: object
      additionalProperties: false
      required: [paths]
      properties:
        sha: {type: string, maxLength: 64, description: Absent for what has not been committed.}
        name: {type: string, description: The author's.}
        email: {type: string}
        message: {type: string}
        paths: {type: array, items: {type: string}}

    Outcome:
      type: object
      required: [stale, changes]
      properties:
        stale: {type: boolean, description: "It was from an older commit than the last sync, and changed nothing."}
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}

    Change:
      type: object
      required: [kind, name, result]
      properties:
        kind: {type: string, description: "Such as `skill`, `failure_mode`, `scoring` or `repository`."}
        name: {type: string}
        hash: {type: string}
        result: {type: string, description: "`live`, `retired`, `retires` (once merged), or its review's state."}
        review_id: {type: integer, format: int64}

    Rollback:
      type: object
      additionalProperties: false
      properties:
        revision: {type: string, maxLength: 64, description: By default the one that was live last.}
        from: {type: string, maxLength: 64, description: "If given, it must be the live revision."}
        rationale: {type: string, maxLength: 10000}

    Decision:
      type: object
      additionalProperties: false
      required: [decision, hash, rationale]
      properties:
        decision: {type: string, enum: [approve, reject]}
        hash: {type: string, maxLength: 200, description: "The review's, as you read it."}
        rationale: {type: string, maxLength: 10000}
        override: {type: boolean, description: Approve although the `gate` is not met. That is recorded.}

    NewComment:
      type: object
      additionalProperties: false
      required: [comment]
      properties:
        comment: {type: string, maxLength: 10000}

    Review:
      type: object
      required: [id, url, kind, subject, hash, state, proposer, reason, ref, commit, source_url, created_at, decided_by, decided_at, rationale, basis, overridden, applied_at]
      properties:
        id: {type: integer, format: int64}
        url: {type: string, description: The review's page.}
        kind: {type: string, description: "Such as `skill`, `failure_mode`, `pattern`, or an issue's `adr`, `spec`, `plan`, `diff` or `downgrade`."}
        subject: {type: string}
        title: {type: string, description: Where the subject is only an id.}
        hash: {type: string}
        state: {type: string, description: "`pending`, `approved`, `rejected`, `superseded` or `withdrawn`."}
        proposer: {type: string}
        reason: {type: string}
        ref: {type: string}
        commit: {type: string}
        source_url: {type: string, description: Of its pull request.}
        created_at: {type: string, format: date-time}
        decided_by: {type: string, nullable: true}
        decided_at: {type: string, format: date-time, nullable: true}
        rationale: {type: string, nullable: true}
        basis: {type: string, nullable: true, description: "Of an approval: `reviewer`, `only_reviewer`, `label`, `merge`, `auto_promote` or `first_registry`."}
        overridden: {type: boolean, description: It was approved although its gate was not met.}
        applied_at: {type: string, format: date-time, nullable: true, description: When it took effect.}
        before: {$ref: "#/components/schemas/Document"}
        after: {$ref: "#/components/schemas/Document"}
        risks: {type: array, items: {type: string}}
        gate: {$ref: "#/components/schemas/Gate"}
        benchmarks: {type: array, items: {$ref: "#/components/schemas/Comparison"}, description: "Of a skill, against what it would replace."}
        notes: {type: array, items: {$ref: "#/components/schemas/Note"}}

    Gate:
      type: object
      required: [met, text]
      properties:
        met: {type: boolean}
        text: {type: string, description: "The evidence that the change needs, and what it has."}

    Note:
      type: object
      required: [author, action, body, created_at]
      properties:
        author: {type: string}
        action: {type: string}
        body: {type: string}
        created_at: {type: string, format: date-time}

    ReviewList:
      type: object
      required: [reviews, next_cursor]
      properties:
        reviews: {type: array, items: {$ref: "#/components/schemas/Review"}}
        next_cursor: {type: string, nullable: true}

    Pattern:
      type: object
      required: [id, url, title, polarity, state, signal, runs, occurrences, cross_flavor, agents, repos, tokens, duration_ms, cost_usd, unpriced_runs, saving, first_seen_at, last_seen_at, review_id, verdict]
      properties:
        id: {type: string}
        url: {type: string, description: The pattern's page.}
        title: {type: string}
        polarity: {type: string, description: "`problem` or `success`."}
        state: {type: string, description: "`emerging`, `candidate`, `approved`, `active`, `rejected` or `retired`."}
        signal: {type: string, nullable: true, description: "The kind that it was detected by, such as `retry_storm`."}
        runs: {type: integer, description: Independent ones that show it.}
        occurrences: {type: integer}
        cross_flavor: {type: boolean, description: More than one agent shows it.}
        agents: {type: array, items: {type: string}}
        repos: {type: array, items: {type: string}}
        tokens: {type: integer, format: int64, description: "Estimated to be lost to it, as the next two are."}
        duration_ms: {type: integer, format: int64}
        cost_usd: {type: number, format: double, nullable: true, description: Of the runs that are priced.}
        unpriced_runs: {type: integer}
        saving: {type: number, format: double, description: What it is ranked by.}
        first_seen_at: {type: string, format: date-time, nullable: true}
        last_seen_at: {type: string, format: date-time, nullable: true}
        review_id: {type: integer, format: int64, nullable: true, description: "Of its open review, else its latest."}
        verdict: {type: string, nullable: true, description: "As last recorded: `helped`, `no_clear_effect`, `hurt` or `too_few_runs`."}
        review_hash: {type: string, description: Of its open review. This and the rest are left out of lists.}
        solution: {$ref: "#/components/schemas/Solution"}
        draft: {$ref: "#/components/schemas/Solution"}
        previews: {type: array, items: {$ref: "#/components/schemas/Preview"}, description: Of the draft.}
        evidence: {$ref: "#/components/schemas/Evidence"}
        effect: {$ref: "#/components/schemas/Effect"}
        applications: {type: array, items: {$ref: "#/components/schemas/Application"}}

    PatternList:
      type: object
      required: [patterns, next_cursor]
      properties:
        patterns: {type: array, items: {$ref: "#/components/schemas/Pattern"}}
        next_cursor: {type: string, nullable: true}

    Solution:
      type: object
      x-go-type: json.RawMessage
      x-go-type-skip-optional-pointer: true
      additionalProperties: false
      required: [name, problem, resolutions]
      properties:
        id: {type: string}
        name: {type: string}
        version: {type: integer, minimum: 0, description: The next by default.}
        status: {type: string, enum: [active, retired]}
        retired_because: {type: string}
        problem: {type: string}
        resolutions: {type: array, items: {type: string}}
        scope:
          type: object
          additionalProperties: false
          description: "A list that is empty leaves nothing out, so `{}` is everywhere."
          properties:
            repos: {type: array, items: {type: string}}
            domains: {type: array, items: {type: string}}
            agents: {type: array, items: {type: string}}
        signal: {type: string, description: The id of the detected pattern by which its effect is measured.}
        holdout: {type: integer, description: The percentage of sessions that are drawn not to get it.}
        hints: {type: object, description: A Hint for each of some agents., additionalProperties: {$ref: "#/components/schemas/Hint"}}
        extra: {type: object, description: The keys of its file that Runloft does not know.}

    Hint:
      type: object
      additionalProperties: false
      properties:
        as: {type: string, enum: [instruction, skill]}
        note: {type: string, description: "More text, for this agent alone."}
        allow: {type: array, items: {type: string}, description: "Permission rules. This and the rest are for `claude` alone."}
        ask: {type: array, items: {type: string}}
        deny: {type: array, items: {type: string}}
        env: {type: object, additionalProperties: {type: string}}
        hooks:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [event, command]
            properties:
              event: {type: string}
              matcher: {type: string}
              command: {type: string}

    DraftEdit:
      type: object
      additionalProperties: false
      required: [solution]
      properties:
        solution: {$ref: "#/components/schemas/Solution"}
        from: {type: string, description: "The `review_hash` that the edit began from, or `none` if there was none. If that has changed, the answer is 409."}
        reason: {type: string}

    Preview:
      type: object
      required: [agent, path, text]
      properties:
        agent: {type: string}
        path: {type: string, nullable: true, description: Null for a briefing at the start of a session.}
        text: {type: string}

    Evidence:
      type: object
      required: [among, method, runs, remedies, next_cursor]
      properties:
        among: {type: integer, description: How many runs those agents have had in those repositories.}
        method: {type: string, description: Of the cost and the rank.}
        runs: {type: array, items: {$ref: "#/components/schemas/Signal"}, description: "One of each independent run, newest first. Their text is agents', and untrusted."}
        remedies: {type: array, items: {$ref: "#/components/schemas/Remedy"}}
        next_cursor: {type: string, nullable: true}

    Signal:
      type: object
      required: [run_id, events, agent, repo, occurred_at, example, remedy, tokens, duration_ms, cost_usd]
      properties:
        run_id: {type: string, format: uuid}
        events: {type: array, items: {type: integer}, description: The `seq` of each event that it rests on.}
        agent: {type: string}
        repo: {type: string}
        occurred_at: {type: string, format: date-time}
        example: {type: string}
        remedy: {type: string, nullable: true}
        tokens: {type: integer, format: int64}
        duration_ms: {type: integer, format: int64}
        cost_usd: {type: number, format: double, nullable: true}

    Remedy:
      type: object
      required: [text, runs]
      properties:
        text: {type: string, description: "What worked, or what a person said."}
        runs: {type: integer}

    Effect:
      type: object
      required: [version, revision, verdict, finding, randomised, with, without, detecting, unknown_runs, difference, low, high, more_with, more_without, warnings]
      properties:
        version: {type: integer}
        revision: {type: string}
        verdict: {type: string, description: "`helped`, `no_clear_effect`, `hurt` or `too_few_runs`."}
        finding: {type: string, description: "The comparison, as a sentence."}
        randomised: {type: boolean, description: Only the sessions of a holdout's draw are compared.}
        with: {$ref: "#/components/schemas/Side"}
        without: {$ref: "#/components/schemas/Side"}
        detecting: {$ref: "#/components/schemas/Side"}
        unknown_runs: {type: integer}
        difference: {type: number, format: double, nullable: true, description: "The signal's rate with the pattern, less its rate without."}
        low: {type: number, format: double, nullable: true, description: "With `high`, a 95% interval that holds however often it is read."}
        high: {type: number, format: double, nullable: true}
        more_with: {type: integer, description: How many more runs are needed.}
        more_without: {type: integer}
        warnings: {type: array, items: {type: string}}

    Side:
      type: object
      required: [runs, hits, mean_cost_usd]
      properties:
        runs: {type: integer}
        hits: {type: integer, description: Those that show the signal.}
        mean_cost_usd: {type: number, format: double, nullable: true}

    Application:
      type: object
      required: [version, repo, agent, applied_at, applied_by, branch, runs]
      properties:
        version: {type: integer}
        repo: {type: string}
        agent: {type: string}
        applied_at: {type: string, format: date-time}
        applied_by: {type: string, nullable: true, description: Null where it was only seen in runs.}
        branch: {type: string, nullable: true}
        runs: {type: integer, description: That were seen to have it.}

    NewApplication:
      type: object
      additionalProperties: false
      required: [repo, placed]
      properties:
        repo: {type: string, maxLength: 300}
        branch: {type: string, maxLength: 300}
        placed:
          type: array
          maxItems: 10000
          items:
            type: object
            additionalProperties: false
            required: [revision, agent]
            properties:
              revision: {type: string}
              agent: {type: string, enum: [claude, codex, pi, gemini, grok]}
              pattern: {type: string}
              version: {type: integer}
              file: {type: string}

    BriefingRequest:
      type: object
      additionalProperties: false
      properties:
        repo: {type: string, description: "As owner/name."}
        agent: {type: string, description: "`claude`, `codex`, `pi`, `gemini` or `grok`."}
        run_id: {type: string, format: uuid, description: "A run that has just started, whose repository and agent count."}

    Briefing:
      type: object
      required: [text, patterns]
      properties:
        text: {type: string, description: "The rules, as Markdown. It is empty if there are none."}
        patterns: {type: array, items: {type: string}, description: Their ids.}

    Rule:
      type: object
      required: [revision, solution]
      properties:
        revision: {type: string}
        solution: {$ref: "#/components/schemas/Solution"}
        replaces: {type: array, items: {type: string}, description: The hashes that its file has had.}

    Rules:
      type: object
      required: [rules, awaiting, retired, marks, renames]
      properties:
        rules: {type: array, items: {$ref: "#/components/schemas/Rule"}, description: "In force, the oldest first."}
        awaiting: {type: array, items: {$ref: "#/components/schemas/Rule"}, description: "Approved in the inbox, and not yet synced."}
        retired: {type: array, items: {type: string}}
        marks: {type: array, items: {$ref: "#/components/schemas/Mark"}, description: Of every revision that has been in force.}
        renames: {type: array, items: {$ref: "#/components/schemas/Document"}, description: The `repos` of tagging.yaml.}

    Start:
      type: object
      additionalProperties: false
      required: [session_id]
      properties:
        session_id: {type: string, minLength: 1}
        exposures:
          type: array
          maxItems: 1000
          description: All the patterns that were in place, or held out.
          items:
            type: object
            additionalProperties: false
            required: [mark, channel]
            properties:
              mark: {$ref: "#/components/schemas/Mark"}
              channel: {type: string, enum: [file, briefing, held_out]}

    AuditEntry:
      type: object
      required: [id, occurred_at, actor, token, action, subject, detail, refused]
      properties:
        id: {type: integer, format: int64}
        occurred_at: {type: string, format: date-time}
        actor: {type: string, description: "The person, else the token. For a failed sign-in, the address."}
        token: {type: string, nullable: true, description: The name of the token that was used.}
        action: {type: string}
        subject: {type: string}
        detail: {type: string}
        refused: {type: boolean, description: "It was tried, and not done."}

    AuditList:
      type: object
      required: [entries, next_cursor]
      properties:
        entries: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
        next_cursor: {type: string, nullable: true}

    Notice:
      type: object
      required: [file, line, problem, remedy]
      properties:
        file: {type: string}
        line: {type: integer}
        problem: {type: string}
        remedy: {type: string}

    Problem:
      type: object
      required: [type, title, status, detail, code, retryable]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string, description: "What is wrong, and what to do."}
        code: {type: string, description: A failure mode.}
        retryable: {type: boolean}
        runbook: {type: string}
        runbook_url: {type: string}
        field: {type: string, description: "The field or parameter at fault, such as `[2].detail.changed_lines`."}
        attempted: {type: string, description: "The refused state, or `completed`."}
        expected_next: {type: string, description: The state that the run can take next.}
        faults: {type: array, items: {$ref: "#/components/schemas/Notice"}, description: Of a registry that was refused.}
