package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/client"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/ledger/trial"
	"github.com/runloft/runloft/internal/work/bench"
	"github.com/runloft/runloft/internal/work/journal"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/web/api"
)

type benchCommand struct {
	Skills       []string `arg:"" optional:"" help:"The skills. By default, all that have tasks."`
	ChangedSince string   `xor:"which" placeholder:"REF" help:"Only the skills whose entry, instructions or prompts differ from those at this commit."`
	Review       int64    `xor:"which,store" placeholder:"N" help:"Run what this pending review proposes beside the live revision."`
	Check        bool     `xor:"which" help:"Run no skill, but check that each task fails untouched and passes with its solution. It needs no model and no database."`
	Task         []string `placeholder:"NAME" help:"Only these tasks. A * stands for any text."`
	NoStore      bool     `xor:"store" help:"Only say which tasks pass. It needs no database, so the skill need not be synced."`
	Jobs         int      `default:"1" help:"How many tasks to run at once. More than the machine can bear lowers the scores for time."`
	remote
	rigFlags
}

func (c benchCommand) Run(ctx context.Context, e *environment) error {
	tasks, err := c.tasks(e)
	switch {
	case err != nil:
		return err
	case c.Check:
		return c.check(ctx, e, tasks)
	case c.WithoutSandbox && !c.NoStore:
		return errors.New("with no sandbox an agent can read the hidden checks, so its scores cannot be stored: add --no-store")
	case c.NoStore:
		return c.perform(ctx, e, tasks, nil, "")
	case c.Server != "":
		server, err := client.Connect(c.Server, c.Token)
		if err != nil {
			return err
		}
		return c.perform(ctx, e, tasks, bench.Remote{Client: server}, strings.TrimRight(c.Server, "/"))
	}
	return e.withRegistry(ctx, func(services api.Services, actor auth.Actor, pages string) error {
		return c.perform(ctx, e, tasks, bench.Local{Trials: services.Trials, Actor: actor}, pages)
	})
}

// perform stores nothing if store is nil.
func (c benchCommand) perform(ctx context.Context, e *environment, tasks []registry.Task, store bench.Store, pages string) error {
	subjects, err := c.subjects(ctx, e, store, tasks)
	if err != nil {
		return err
	}
	rig, logs, err := c.rig(e, repository.Repo{})
	if err != nil {
		return err
	}
	trials, err := bench.Plan(ctx, rig, subjects, tasks)
	if err != nil {
		return err
	}
	result := benchResult{Trials: make([]trialResult, len(trials)), Comparisons: []skillComparison{}}
	var telling sync.Mutex
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(max(c.Jobs, 1))
	for i, t := range trials {
		group.Go(func() error {
			r, err := runTrial(running, t, logs, store, pages)
			if err != nil {
				return fmt.Errorf("%s on %s has no score, and the suite stops: %w", t.Skill.ID, t.Task.Name, err)
			}
			telling.Lock()
			defer telling.Unlock()
			result.Trials[i] = r
			e.say("[%d/%d] %s on %s: %s, in %.0f s", i+1, len(trials), r.subject(), r.Task, r.verdict(), r.Seconds)
			if r.Status != queries.RunCompleted && store == nil {
				e.say("  Log  %s", r.log)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, s := range subjects {
		if i > 0 && subjects[i-1].Live && subjects[i-1].Skill.ID == s.Skill.ID {
			found, err := store.Compare(ctx, subjects[i-1].Revision, s.Revision)
			if err != nil {
				return err
			}
			if !result.add(s.Skill.ID, found) && len(trials) > 0 {
				e.say("warning: the two revisions of %s have no task and no provider in common, so they cannot be compared. Name one with --provider.", s.Skill.ID)
			}
		}
	}
	if err := e.print(result); err != nil || !slices.ContainsFunc(result.Comparisons, func(c skillComparison) bool { return c.Verdict == trial.Regression }) {
		return err
	}
	return errors.New("a skill does worse than its live revision")
}

func runTrial(ctx context.Context, t bench.Trial, logs string, store bench.Store, pages string) (r trialResult, _ error) {
	if ctx.Err() != nil {
		return r, context.Cause(ctx)
	}
	record, ended, err := t.Run(ctx, logs)
	r = trialResult{
		Skill: t.Skill.ID, Revision: t.Revision, Live: t.Live, Task: t.Task.Name, Setup: record.Setup, Scripted: record.Scripted,
		log: journal.LogPath(logs, record.RunID), Status: ended.Status, FailureMode: ended.FailureMode, Lines: ended.Lines, Seconds: record.EndedAt.Sub(record.StartedAt).Seconds(),
	}
	if err == nil && store != nil {
		r.Score, err = store.Put(ctx, record)
		r.URL = pages + "/runs/" + record.RunID.String()
	}
	return r, err
}
