package board

import (
	"context"
	"fmt"
	"slices"

	"github.com/runloft/runloft/internal/base/audit"
	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/work/gate"
	"github.com/runloft/runloft/queries"
)

// Action is something that a person asks of the workers.
type Action string

// The actions. The last two are on a whole repository.
const (
	Cancel  Action = "cancel"  // ends the run, and leaves the issue to a person
	Retry   Action = "retry"   // takes the issue up again, whatever has stopped it
	Release Action = "release" // ends a claim, and leaves the issue to the next worker
	Pause   Action = "pause"   // lets runs end, and begins none
	Resume  Action = "resume"
)

var actions = []Action{Cancel, Retry, Release, Pause, Resume}

// Steer records what a person asks. A worker acts on it.
func (s *Service) Steer(ctx context.Context, actor auth.Actor, action Action, repo, issue string) error {
	if err := actor.Require(auth.SteerWork); err != nil {
		return err
	}
	if !slices.Contains(actions, action) {
		return fault.NotOneOf("action", action, actions)
	}
	if _, err := s.repo(ctx, repo); err != nil {
		return err
	}
	return s.db.InTx(ctx, func(q *queries.Queries) error {
		entry := audit.Entry{At: s.now(), By: actor.Signature(), Subject: gate.Subject(repo, issue), Link: "/work"}
		changed, err := int64(1), error(nil)
		refusal := "No worker has claimed %s."
		switch action {
		case Cancel:
			entry.Action, entry.Detail = audit.CancelWork, "cancelled its run"
			changed, err = q.WorkCancel(ctx, queries.WorkCancelParams{Repo: repo, Issue: issue, By: actor.Name})
		case Retry:
			entry.Action, entry.Detail, refusal = audit.RetryWork, "asked for it to be tried again", "No worker has seen %s."
			changed, err = q.WorkRetry(ctx, queries.WorkRetryParams{Repo: repo, Issue: issue, By: actor.Name})
		case Release:
			entry.Action, entry.Detail = audit.ReleaseWork, "ended a worker's claim on it"
			changed, err = q.ClaimBreak(ctx, repo, issue)
		case Pause:
			entry.Action, entry.Subject, entry.Detail = audit.PauseWork, repo, "paused work on it"
			err = q.PauseCreate(ctx, queries.PauseCreateParams{Repo: repo, PausedBy: actor.Name, Now: s.now()})
		case Resume:
			entry.Action, entry.Subject, entry.Detail = audit.ResumeWork, repo, "resumed work on it"
			err = q.PauseDelete(ctx, repo)
		}
		if err != nil {
			return fmt.Errorf("%s %s: %w", action, entry.Subject, err)
		}
		if changed == 0 {
			return fault.Conflict.New(refusal, entry.Subject)
		}
		entry.Detail = actor.Who() + " " + entry.Detail + "."
		return audit.Record(ctx, q, entry)
	})
}

func (s *Service) repo(ctx context.Context, name string) (repository.Repo, error) {
	repos, err := s.registry.Repos(ctx)
	if err != nil {
		return repository.Repo{}, err
	}
	if i := slices.IndexFunc(repos, func(r repository.Repo) bool { return r.Name == name }); i >= 0 {
		return repos[i], nil
	}
	return repository.Repo{}, fault.NotFound.New("No repository %.80q is in force.", name).In("repo")
}
