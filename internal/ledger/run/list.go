package run

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/ledger/score"
	"github.com/runloft/runloft/queries"
)

// Statuses is every status, in the order of a run's life.
var Statuses = []queries.RunStatus{
	queries.RunQueued, queries.RunRunning, queries.RunWaiting, queries.RunCompleted, queries.RunFailed, queries.RunCancelled, queries.RunEnded,
}

// Nested is the value of a filter's Subagents that leaves them to their parents.
const Nested = "nested"

// Omitted is the value of Filter.Exercises that leaves only a skill's own record.
const Omitted = "omitted"

// Filter narrows runs. Its zero value passes every run.
type Filter struct {
	Status      queries.RunStatus   `query:"status"`
	Skill       string              `query:"skill"`    // its own, or one that it invoked
	Revision    string              `query:"revision"` // of the skill
	Agent       string              `query:"agent"`
	Model       string              `query:"model"`
	Used        string              `query:"used"` // its own model, or another that answered in it
	Project     string              `query:"project"`
	Repo        string              `query:"repo"`
	Kind        queries.RunKind     `query:"kind"`
	Supervised  bool                `query:"supervised"` // only a worker's
	Person      string              `query:"person"`
	Domain      string              `query:"domain"`
	Version     string              `query:"version"`   // of the agent
	Invoked     string              `query:"invoked"`   // a skill that a session did
	Subagents   string              `query:"subagents"` // Nested leaves them out
	Exercises   string              `query:"exercises"` // Omitted leaves out benchmarks and scripted runs
	Scored      queries.ScoreSource `query:"scored"`
	Search      string              `query:"q"`            // words in the title, task, repository or ref
	Mode        string              `query:"failure_mode"` // of any of the run's errors
	Fingerprint string              `query:"fingerprint"`
	listing.Window
	listing.Paging
}

type runKey struct {
	StartedAt time.Time `json:"t"`
	ID        uuid.UUID `json:"id"`
}

// List returns a page of runs, newest first.
func (s *Service) List(ctx context.Context, actor auth.Actor, f Filter) (page listing.Page[Summary], err error) {
	q, err := s.queryOf(ctx, actor, f)
	if err != nil {
		return page, err
	}
	at, err := listing.Seek(f.Paging, runKey{StartedAt: listing.Dusk})
	if err != nil {
		return page, err
	}
	q.BeforeAt, q.BeforeID = at.Key.StartedAt, at.Key.ID
	found, reached, err := s.find(ctx, q, at.Limit+1)
	if err != nil {
		return page, err
	}
	ids := make([]uuid.UUID, len(found))
	for i, one := range found {
		ids[i] = one.RunID
	}
	rows, err := s.db.RunList(ctx, ids)
	if err != nil {
		return page, fmt.Errorf("list runs: %w", err)
	}
	runs := make([]Summary, len(rows))
	for i, row := range rows {
		runs[i] = Summary(row)
	}
	key := func(r Summary) runKey { return runKey{StartedAt: r.Run.StartedAt, ID: r.Run.RunID} }
	return listing.CutSweep(runs, at, key, reached, runKey{StartedAt: reached}), nil
}

// query is a filter that has been checked.
type query = queries.RunFindParams

func (s *Service) queryOf(ctx context.Context, actor auth.Actor, f Filter) (q query, err error) {
	project, err := actor.RequireIn(auth.ReadRuns, f.Project)
	if err != nil {
		return q, err
	}
	period, err := f.Period(s.now())
	if err != nil {
		return q, err
	}
	if _, err := optional("subagents", f.Subagents, []string{"listed", Nested}); err != nil {
		return q, err
	}
	if _, err := optional("exercises", f.Exercises, []string{"listed", Omitted}); err != nil {
		return q, err
	}
	if _, err := optional("scored", f.Scored, score.Sources); err != nil {
		return q, err
	}
	q = query{
		Skill: f.Skill, Revision: f.Revision, Agent: f.Agent, Model: f.Model, Used: f.Used, Project: project, Repo: f.Repo, Supervised: f.Supervised,
		Person: f.Person, Domain: f.Domain, Version: f.Version, Invoked: f.Invoked, TopOnly: f.Subagents == Nested,
		NoExercises: f.Exercises == Omitted, Scored: string(f.Scored), Since: period.Since, Until: period.Until, BeforeAt: listing.Dusk,
	}
	if q.Status, err = optional("status", f.Status, Statuses); err != nil {
		return q, err
	}
	if q.Kind, err = optional("kind", f.Kind, []queries.RunKind{queries.KindAgent, queries.KindSession}); err != nil {
		return q, err
	}
	if err := s.addSearch(ctx, &q, f.Search); err != nil {
		return q, err
	}
	if q.Failing = f.Mode != "" || f.Fingerprint != ""; !q.Failing {
		return q, nil
	}
	// Given the fingerprints themselves, the planner can tell a rare mode from a common one.
	if q.Fingerprints, err = s.db.GroupListFingerprints(ctx, f.Mode, f.Fingerprint); err != nil {
		return q, fmt.Errorf("find failure groups: %w", err)
	}
	return q, nil
}

// addSearch narrows q to the runs that have every term of a text. It gives q clues only if few runs have them.
func (s *Service) addSearch(ctx context.Context, q *query, text string) error {
	terms := listing.Terms(text)
	if err := listing.CheckSearch(text); err != nil || len(terms) == 0 {
		return err
	}
	parsed, err := s.db.RunParseSearch(ctx, terms)
	if err != nil {
		return fmt.Errorf("read the search: %w", err)
	}
	if q.Patterns = db.ContainingAll(parsed.Terms); len(parsed.Clues) == 0 {
		return nil
	}
	clues := db.ContainingAll(parsed.Clues)
	runs, err := s.db.RunCountClues(ctx, fewRuns, clues)
	if err != nil {
		return fmt.Errorf("try the search's rarest words: %w", err)
	}
	if runs < fewRuns {
		q.Clues = clues
	}
	return nil
}

// optional returns a filter's value, or nil if it is off.
func optional[T ~string](field string, value T, choices []T) (on *T, err error) {
	if slices.Contains(choices, value) {
		on = &value
	} else if value != "" {
		err = fault.NotOneOf(field, value, choices)
	}
	return on, err
}
