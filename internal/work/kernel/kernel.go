// Package kernel takes one issue as far as a gate or the end. It has five duties:
//
//   - to supervise one agent (turn.go, with package agent);
//   - to claim and release the issue (claim.go, publish.go);
//   - to derive its phase from git and the host (observe.go, history.go, derive.go);
//   - to verify the outcome against the host (verify.go, gates.go, pull.go, finish.go);
//   - to keep stable names (names.go).
//
// It makes no judgement of the work, which is the skill's. Any step may be cut short, and the next claim finds what is left to do.
package kernel

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/redact"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/work/forge"
	"github.com/runloft/runloft/internal/work/gate"
	"github.com/runloft/runloft/internal/work/journal"
	"github.com/runloft/runloft/internal/work/outcome"
	"github.com/runloft/runloft/internal/work/phase"
	"github.com/runloft/runloft/internal/work/prompt"
	"github.com/runloft/runloft/internal/work/sandbox"
	"github.com/runloft/runloft/internal/work/workspace"
)

// Kernel works on one repository.
type Kernel struct {
	DB       *db.DB
	Journals journal.Service
	Gates    *gate.Service
	Prompts  prompt.Service
	Executor sandbox.Executor

	Repo    repository.Repo
	Host    *forge.Host
	Account string // the token's
	Base    string
	Worker  string       // its name, for people
	Dir     string       // of the bare repository
	Env     []string     // the agent's
	Secrets redact.Known // that the worker holds
	Console io.Writer
}

// attempt is one claim on an issue.
type attempt struct {
	*Kernel
	Facts
	lease lease
	out   outcome.Outcome
	at    repository.Gate // where it has stopped

	journal   *journal.Journal // nil if there is no run
	workspace *workspace.Workspace
	draft     *workspace.Draft
	turns
}

// Take does what is due on an issue. It returns an error only if it has written nothing to the host.
func (k *Kernel) Take(ctx context.Context, issue string) (_ outcome.Outcome, wasDue bool, _ error) {
	l, err := k.claim(ctx, issue)
	if err != nil {
		return outcome.Outcome{}, false, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer l.keep(ctx, stop)()

	a := &attempt{Kernel: k, lease: l}
	if a.Facts, err = k.Observe(ctx, issue); err != nil {
		return outcome.Outcome{}, false, err
	}
	s := a.Derive()
	if s.needsRun() {
		defer a.close(ctx)
		if err := a.open(ctx); err != nil {
			return outcome.Outcome{}, false, err
		}
		s = a.Derive() // git has now said whether there is a conflict
	}
	a.out = a.Describe(s)
	if !s.Due {
		return a.out, false, nil
	}
	if a.journal, err = k.Journals.Begin(ctx, journal.Start{
		Outcome: a.out, Repo: k.Repo, Branch: Branch(issue), Claim: l.id, After: l.lastRun, WithRun: s.needsRun(),
	}); err != nil {
		return outcome.Outcome{}, false, err
	}
	if s.needsRun() {
		s, err = a.work(ctx, s)
	}
	return a.finish(ctx, s, err), true, nil
}

// needsRun is false if the host has only to be told that work is over.
func (s Standing) needsRun() bool {
	return s.Due && !s.tidy && s.Phase != phase.NeedsInfo && s.Phase != phase.Merged
}

// Describe returns an outcome that says only where an issue stands.
func (f Facts) Describe(s Standing) outcome.Outcome {
	return outcome.Outcome{
		Repo: f.repo.Name, Issue: f.Issue.ID, Title: redact.Text(f.Issue.Title), IssueURL: f.Issue.URL, PRURL: f.Pull.URL,
		Phase: s.Phase, Why: s.Why, PublicationErrors: []string{},
	}
}

func (a *attempt) open(ctx context.Context) (err error) {
	url, authorization := a.Host.Remote()
	if a.workspace, err = workspace.Open(ctx, a.Dir, workspace.Remote{URL: url, Authorization: authorization}, a.Base, Branch(a.Issue.ID)); err != nil {
		return err
	}
	if a.head != "" && a.head != a.workspace.Head {
		return errors.New("the issue's branch has just moved: try again")
	}
	a.draft, err = a.workspace.Draft(ctx, a.head != "")
	a.conflict = len(a.draft.Conflicts) > 0
	return err
}

func (a *attempt) close(ctx context.Context) {
	var err error
	if a.box != nil {
		err = a.box.Close()
	}
	if a.workspace != nil {
		err = errors.Join(err, a.workspace.Close(context.WithoutCancel(ctx)))
	}
	if err != nil {
		fmt.Fprintln(a.Console, "Could not clean up:", err)
	}
}

// work goes from a standing to the next at which the issue must wait.
func (a *attempt) work(ctx context.Context, s Standing) (_ Standing, err error) {
	ctx, cancel := a.journal.Limit(ctx)
	defer cancel()
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}()
	if err := a.begin(ctx, s); err != nil {
		return s, err
	}
	held, err := a.resumeHeld(ctx)
	if err == nil && !held && s.Phase == phase.Plan {
		err = a.plan(ctx, s.gate)
	}
	switch {
	case err != nil:
		return s, err
	case s.gate != "":
		return a.present(ctx, s.gate)
	}
	return a.deliver(ctx, !held && s.Phase != phase.Verify)
}

func (a *attempt) begin(ctx context.Context, s Standing) (err error) {
	if a.background, err = a.Prompts.Background(ctx, journal.Actor, a.journal.Run); err != nil {
		return err
	}
	a.out.Summary = readCommit(a.draft.Message).body
	if err := a.keepApprovals(ctx); err != nil {
		return err
	}
	a.publication(a.relabel(ctx, repository.InProgress))
	return a.journal.Plan(ctx, s.Why, a.draft.Commit)
}
