package rollout

import (
	"context"
	"fmt"
	"slices"

	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/review"
	"github.com/runloft/runloft/queries"
)

// sync takes what the team's main line holds.
func (e *edit) sync(ctx context.Context, loaded *registry.Registry, sub Submission) (outcome Outcome, err error) {
	last, err := e.Q.RegistryGet(ctx)
	if err != nil {
		return outcome, fmt.Errorf("read the last sync: %w", err)
	}
	switch {
	case sub.Force:
	case sub.Commit.unrelatedTo(last.Commits):
		return outcome, fault.Conflict.New("This checkout shares no commit with the one that was last synced, and one repository owns the registry. " +
			"Pull, or name that repository with --root, or add --force to hand the registry to this one.")
	case sub.Commit.olderThan(last.Commits, last.CommitTime):
		return Outcome{Stale: true}, nil
	}
	entries, err := compare(ctx, e.Q, loaded)
	if err != nil {
		return outcome, err
	}
	offered, err := e.basisOfSync(ctx, last)
	switch {
	case err != nil:
		return outcome, err
	case loaded.Own:
	case offered == review.ByFirstRegistry:
		return outcome, nil
	case !sub.Force && slices.ContainsFunc(entries, func(n entry) bool { return n.Hash != n.synced }):
		return outcome, fault.Conflict.New("These files are only Runloft's built-in registry, so they would undo your team's. " +
			"Name your own repository with --root, or add --force if you mean it.")
	}

	if err := e.supersede(ctx, entries, sub, func(n entry, _ queries.Review) bool { return n.Hash != n.synced }); err != nil {
		return outcome, err
	}
	for _, n := range entries {
		if err := e.markSynced(ctx, n); err != nil {
			return outcome, err
		}
		if n.Hash == n.live {
			continue
		}
		result, reviewID, err := e.advance(ctx, n, sub.origin(n.Revision, e.By.Name, last.Commits), offered)
		if err != nil {
			return outcome, err
		}
		outcome.add(n, result, reviewID)
	}
	if c := sub.Commit; c != nil {
		if err := e.Q.RegistrySetCommit(ctx, c.history(), c.Time); err != nil {
			return outcome, fmt.Errorf("record the commit: %w", err)
		}
	}
	return outcome, e.storeFiles(ctx, loaded)
}

// basisOfSync returns the basis on which a sync approves its own changes, if it does.
func (e *edit) basisOfSync(ctx context.Context, last queries.Registry) (review.Basis, error) {
	if last.SyncedAt == nil {
		return review.ByFirstRegistry, nil
	}
	settings, err := e.Q.SettingsGet(ctx)
	if err != nil {
		return "", fmt.Errorf("read the settings: %w", err)
	}
	if settings.TrustMerges {
		return review.ByMerge, nil
	}
	return "", nil
}

// advance takes a synced entry as far as it may go: live, or into the inbox.
func (e *edit) advance(ctx context.Context, n entry, origin review.Origin, offered review.Basis) (Result, int64, error) {
	r, cleared, err := e.clearance(ctx, n)
	if err != nil {
		return "", 0, err
	}
	if cleared || offered == review.ByFirstRegistry && r.State == "" {
		return resultOfGoingLive(n), r.ReviewID, e.makeLive(ctx, n.Key, n.Hash)
	}
	if r, err = e.ask(ctx, n, r, origin); err != nil {
		return "", 0, err
	}
	if r.State == queries.ReviewPending {
		if r, err = e.waive(ctx, r, offered); err != nil {
			return "", 0, err
		}
	}
	if r.State == queries.ReviewApproved {
		return resultOfGoingLive(n), r.ReviewID, e.makeLive(ctx, n.Key, n.Hash)
	}
	return Result(r.State), r.ReviewID, nil
}
