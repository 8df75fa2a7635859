-- name: SearchEnqueue :exec
INSERT INTO ops.search_backlog AS b (run_id, from_seq) SELECT unnest(@run_ids::uuid[]), unnest(@from_seqs::int[])
ON CONFLICT (run_id) DO UPDATE SET from_seq = least(b.from_seq, excluded.from_seq);

-- name: SearchDequeue :many
DELETE FROM ops.search_backlog WHERE run_id IN (
    SELECT b.run_id FROM ops.search_backlog b ORDER BY b.since LIMIT @row_limit::int FOR UPDATE SKIP LOCKED
) RETURNING *;

-- name: SearchGetBacklog :one
-- It is filling while an import is under way that has kept nothing waiting for long.
SELECT count(*)::int AS runs,
    coalesce(max(since) > now() - interval '1 second' AND min(since) > now() - interval '30 seconds' AND count(*) > 50, false)::boolean AS filling
FROM ops.search_backlog;

-- name: SearchIndex :exec
INSERT INTO ops.search_entries (run_id, seq, occurred_at, words)
SELECT e.run_id, e.seq, e.occurred_at,
    setweight(ops.words(e.command), 'B') || CASE
        WHEN e.kind IN ('prompt', 'human_intervention') THEN setweight(ops.words(e.message), 'A')
        WHEN e.level = 'error' THEN setweight(ops.words(left(e.message, 8000) || ' ' || right(substr(e.message, 8001), 8000)), 'C')
        ELSE ''
    END
FROM (SELECT unnest(@run_ids::uuid[]) AS run_id, unnest(@from_seqs::int[]) AS seq) waiting
JOIN ops.run_events e ON e.run_id = waiting.run_id AND e.seq >= waiting.seq
WHERE e.kind IN ('prompt', 'human_intervention') OR e.level = 'error' OR e.command <> ''
ON CONFLICT (run_id, seq) DO UPDATE SET words = excluded.words, occurred_at = excluded.occurred_at;

-- name: SearchDeleteBacklog :exec
DELETE FROM ops.search_backlog WHERE run_id = ANY (@run_ids::uuid[]);

-- name: SearchDeleteEntries :exec
DELETE FROM ops.search_entries WHERE run_id = ANY (@run_ids::uuid[]);

-- name: SearchParse :one
-- The query has every word of a text, at one weight or at any. One that ends a term is a prefix.
-- The clue has only the words that the planner found in less than 1% of entries, since an index takes long over a common one.
WITH common AS MATERIALIZED (
    SELECT e.lexeme, e.share FROM pg_catalog.pg_stats s, LATERAL (SELECT unnest(s.most_common_elems::text::text[]) AS lexeme, unnest(s.most_common_elem_freqs) AS share) e
    WHERE s.schemaname = 'ops' AND s.tablename = 'search_entries' AND s.attname = 'words' AND e.share >= 0.01
), terms AS (
    SELECT quote_literal(w.lexeme) || ':' || CASE WHEN w.lexeme = ANY (ends.words) THEN '*' ELSE '' END || @weight::text AS term,
        NOT (octet_length(w.lexeme) = 1 AND w.lexeme = ANY (ends.words)) -- one letter begins many words, even if each is rare
        AND NOT EXISTS (SELECT FROM common c WHERE c.lexeme = w.lexeme OR w.lexeme = ANY (ends.words) AND starts_with(c.lexeme, w.lexeme)) AS rare
    FROM unnest(ops.words(@text::text)) w,
        tsvector_to_array(ops.words(regexp_replace(@text::text, '\S*[[:punct:]](?=[[:alnum:]])', '', 'g'))) ends (words)
)
SELECT coalesce(string_agg(term, ' & '), '')::text AS query,
    coalesce(string_agg(term, ' & ') FILTER (WHERE rare), '')::text AS clue
FROM terms;

-- name: SearchCountEntries :one
-- How many have a clue, or are of some runs, up to a limit, which the planner is not to see: it would leave the index out.
WITH found AS MATERIALIZED (
    SELECT FROM ops.search_entries
    WHERE (sqlc.arg(clue)::text = '' OR words @@ (sqlc.arg(clue)::text)::tsquery) AND (@run_ids::uuid[] IS NULL OR run_id = ANY (@run_ids::uuid[]))
)
SELECT count(*)::int FROM (SELECT FROM found LIMIT @row_limit::int) few;

-- name: SearchLookBack :one
SELECT coalesce((
    SELECT occurred_at FROM ops.search_entries WHERE occurred_at >= @since AND occurred_at < @until ORDER BY occurred_at DESC OFFSET @rows::int LIMIT 1
), @since)::timestamptz;

-- name: SearchListRuns :many
-- Those that pass one filter, up to a limit, as in SearchCountEntries. Several filters at once would take long.
WITH found AS MATERIALIZED (
    SELECT run_id FROM ops.runs
    WHERE CASE @facet::text WHEN 'project' THEN project WHEN 'agent' THEN agent WHEN 'repo' THEN repo WHEN 'person' THEN person END = @value::text
)
SELECT run_id FROM found LIMIT @row_limit::int;

-- name: Search :many
-- Entries are found by a clue, by their runs or by their time. Then each one's run must pass the filters, and its text match every pattern.
-- The OFFSETs hold the planner to that order, in which the work ends with the page and grows only with the period.
SELECT s.run_id, s.seq, s.occurred_at, hit.kind, hit.level, hit.tool, hit.command, hit.message, r.title, r.task_id, r.agent, r.repo, r.person
FROM (
    SELECT c.run_id, c.seq, c.occurred_at FROM ops.search_entries c
    WHERE (sqlc.arg(clue)::text = '' OR c.words @@ (sqlc.arg(clue)::text)::tsquery) AND ts_match_vq(c.words, (sqlc.arg(query)::text)::tsquery) -- which is @@, less its index
      AND (@run_ids::uuid[] IS NULL OR c.run_id = ANY (@run_ids::uuid[]))
      AND c.occurred_at >= @since AND c.occurred_at < @until
      AND c.occurred_at <= @before_at::timestamptz AND (c.occurred_at <> @before_at OR (c.run_id, c.seq) < (@before_run::uuid, @before_seq::int)) -- as in RunFind
    ORDER BY c.occurred_at DESC, c.run_id DESC, c.seq DESC OFFSET 0
) s CROSS JOIN LATERAL (
    SELECT f.run_id, f.title, f.task_id, f.agent, f.repo, f.person FROM ops.runs f
    WHERE f.run_id = s.run_id AND (@project::text = '' OR f.project = @project) AND (@agent::text = '' OR f.agent = @agent)
      AND (@repo::text = '' OR f.repo = @repo) AND (@person::text = '' OR f.person = @person) OFFSET 0
) r CROSS JOIN LATERAL (
    SELECT e.kind, e.level, e.tool, left(e.command, 4000)::text AS command,
        (CASE WHEN e.kind IN ('prompt', 'human_intervention') OR e.level = 'error' THEN left(e.message, 20000) ELSE '' END)::text AS message
    FROM ops.run_events e
    WHERE e.run_id = r.run_id AND e.seq = s.seq
      AND lower(e.command || ' ' || e.message) ~ ALL (SELECT lower(unnest(@patterns::text[]))) OFFSET 0 -- ~* knows fewer letters
) hit
ORDER BY s.occurred_at DESC, s.run_id DESC, s.seq DESC
LIMIT @row_limit::int;
