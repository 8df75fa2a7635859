package session

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/ledger/usage"
	"github.com/runloft/runloft/queries"
)

// writer stores one batch, with a few statements for all of its sessions together.
type writer struct {
	q       *queries.Queries
	live    *registry.Live
	project string
	actor   auth.Actor
	receipt Receipt
}

func (w *writer) write(ctx context.Context, sessions []Session) (Receipt, error) {
	if err := w.q.SessionLockProject(ctx, w.project); err != nil {
		return Receipt{}, fmt.Errorf("wait for other imports: %w", err)
	}
	targets, err := w.targets(ctx, sessions)
	if err != nil {
		return Receipt{}, err
	}
	items, lenders, err := w.claimResponses(ctx, targets)
	if err != nil {
		return Receipt{}, err
	}
	// A fork that has done nothing of its own yet gets no run.
	targets = slices.DeleteFunc(targets, func(t *target) bool { return !t.stored && len(t.Events)+len(t.Responses) == 0 })
	if len(targets) == 0 {
		return w.receipt, nil
	}
	namesakes, err := w.namesakes(ctx, targets)
	if err != nil {
		return Receipt{}, err
	}
	if err := w.putSessions(ctx, targets); err != nil {
		return Receipt{}, err
	}
	if err := w.putMarks(ctx, targets); err != nil {
		return Receipt{}, err
	}
	if err := usage.Put(ctx, w.q, w.live.Prices, items); err != nil {
		return Receipt{}, err
	}
	if err := w.putEvents(ctx, targets); err != nil {
		return Receipt{}, err
	}
	return w.receipt, w.settle(ctx, targets, slices.Concat(lenders, namesakes))
}

// namesakes returns the runs whose repository a new name among targets may complete, or make ambiguous.
func (w *writer) namesakes(ctx context.Context, targets []*target) ([]uuid.UUID, error) {
	var repos []string
	for _, t := range targets {
		repos = append(repos, t.Repo)
	}
	runs, err := w.q.SessionListNamesakes(ctx, w.project, repos)
	if err != nil {
		return nil, fmt.Errorf("list runs in the same repositories: %w", err)
	}
	return runs, nil
}

func (w *writer) putSessions(ctx context.Context, targets []*target) error {
	runs := queries.SessionCreateRunsParams{Project: w.project, Person: w.actor.Who()}
	p := queries.SessionPutParams{Project: w.project, Person: w.actor.Who()}
	for _, t := range targets {
		if !t.stored {
			runs.Keys, runs.SessionIDs, runs.Agents = append(runs.Keys, t.key), append(runs.SessionIDs, t.ID), append(runs.Agents, t.Agent)
		}
		p.Keys, p.RunIDs, p.ParentKeys = append(p.Keys, t.key), append(p.RunIDs, t.run), append(p.ParentKeys, t.parent)
		p.OriginKeys = append(p.OriginKeys, t.origin)
		p.Repos, p.Branches, p.Versions = append(p.Repos, t.Repo), append(p.Branches, t.Branch), append(p.Versions, t.Version)
		p.Titles, p.PRURLs, p.UsageInParent = append(p.Titles, t.Title), append(p.PRURLs, t.PRURL), append(p.UsageInParent, t.UsageInParent)
		p.Outcomes, p.Bases, p.Times = append(p.Outcomes, string(t.Outcome)), append(p.Bases, t.Basis), append(p.Times, t.AsOf)
	}
	w.receipt.Sessions = len(runs.Keys)
	if err := w.q.SessionCreateRuns(ctx, runs); err != nil {
		return fmt.Errorf("create runs: %w", err)
	}
	if err := w.q.SessionPut(ctx, p); err != nil {
		return fmt.Errorf("store sessions: %w", err)
	}
	return nil
}

// settle derives all that follows from the sessions, for their own runs and for any other that they bear on.
func (w *writer) settle(ctx context.Context, targets []*target, others []uuid.UUID) error {
	var keys, runs []uuid.UUID
	for _, t := range targets {
		keys, runs = append(keys, t.key), append(runs, t.run)
		for _, e := range t.Events {
			if e.Child != "" {
				keys = append(keys, keyOf(w.project, e.Child))
			}
		}
	}
	claimants, err := join(ctx, w.q, keys)
	if err != nil {
		return err
	}
	if err := w.q.SessionFindParents(ctx, keys); err != nil {
		return fmt.Errorf("find subagents' parents: %w", err)
	}
	nested, err := w.q.SessionNest(ctx, keys)
	if err != nil {
		return fmt.Errorf("nest subagents: %w", err)
	}
	return derive(ctx, w.q, w.live.Tagger, slices.Concat(runs, claimants, nested, others))
}
