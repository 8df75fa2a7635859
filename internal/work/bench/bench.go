// Package bench runs skills on the benchmark suite's tasks.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/internal/ledger/trial"
	"github.com/runloft/runloft/internal/work/job"
	"github.com/runloft/runloft/internal/work/journal"
	"github.com/runloft/runloft/internal/work/lab"
	"github.com/runloft/runloft/queries"
)

// Trial is one revision of a skill on one task, ready to run.
type Trial struct {
	trial.Subject
	Task registry.Task

	order  job.Order
	outfit job.Outfit
}

// Plan returns a trial for each task and each subject that takes it. A task's trials are side by side, so that a slow hour slows both revisions.
func Plan(ctx context.Context, rig job.Rig, subjects []trial.Subject, tasks []registry.Task) (trials []Trial, err error) {
	outfits := map[string]job.Outfit{}
	for _, task := range tasks {
		input := task.Input
		if input == nil {
			input = jsonfile.Encode(job.Request{Title: task.Title, Request: task.Request})
		}
		for _, s := range subjects {
			// A change cannot choose to leave out a task of the live revision's.
			if !slices.ContainsFunc(subjects, func(o trial.Subject) bool {
				return o.Skill.ID == s.Skill.ID && o.Skill.Takes(task.Name, task.Input == nil)
			}) {
				continue
			}
			t := Trial{Subject: s, Task: task, outfit: outfits[s.Revision]}
			if t.order, err = job.NewOrder(s.Skill, input); err != nil {
				return nil, fmt.Errorf("task %s: %w", task.Name, err)
			}
			if _, ok := outfits[s.Revision]; !ok {
				if t.outfit, err = rig.Outfit(ctx, s.Skill); err != nil {
					return nil, err
				}
			}
			outfits[s.Revision], trials = t.outfit, append(trials, t)
		}
	}
	return trials, nil
}

// Run returns a trial's record. It is an error, and no score, if what failed says nothing of the skill: the sandbox, the setup, the provider, or the patience of whoever runs it.
func (t Trial) Run(ctx context.Context, logDir string) (trial.Record, job.Result, error) {
	id := uuid.Must(uuid.NewV7())
	log, err := journal.OpenLog(logDir, id, time.Now())
	if err != nil {
		return trial.Record{}, job.Result{}, err
	}
	defer log.Close()
	l, err := lab.OfFiles(ctx, t.outfit.Site(log).WithSetup(t.Task.Setup), lab.FilesOf(t.Task.Repo))
	if err != nil {
		return trial.Record{}, job.Result{}, err
	}
	defer l.Close()

	r := &tape{
		RunID: id, Revision: t.Revision, Task: t.Task.Name, TaskHash: t.Task.Hash, Title: t.Task.Title,
		Agent: t.outfit.Providers()[0], Setup: t.outfit.String(), Scripted: t.outfit.Scripted, StartedAt: time.Now(), Writes: []trial.Write{},
	}
	j := t.outfit.Job(t.order, l, id, r, io.Discard)
	j.Verify, j.Hidden = t.Task.Verify, job.Hidden{Command: t.Task.Check, Files: lab.FilesOf(t.Task.Checks)}
	result, err := j.Do(ctx)
	r.EndedAt, r.Finish = r.now(), result.Finish()
	if err == nil && result.Status != queries.RunCompleted && slices.Contains([]string{"", journal.SetupFailed, journal.AgentFailed}, result.FailureMode) {
		err = cmp.Or(context.Cause(ctx), errors.New(strings.TrimSpace(result.Why+"\n"+result.Detail)+"\nIts log is "+journal.LogPath(logDir, id)))
	}
	return trial.Record(*r), result, err
}

// tape is a track.Ledger that keeps what it is given.
type tape trial.Record

// now never goes back, whatever is done to the machine's clock.
func (t *tape) now() time.Time { return t.StartedAt.Add(time.Since(t.StartedAt)) }

func (t *tape) Append(_ context.Context, event run.Event) error {
	t.Writes = append(t.Writes, trial.Write{At: t.now(), Event: &event})
	return nil
}

func (t *tape) Report(_ context.Context, failure run.Error) error {
	t.Writes = append(t.Writes, trial.Write{At: t.now(), Error: &failure})
	return nil
}

func (t *tape) Feed(_ context.Context, sessions ...session.Session) error {
	t.Writes = append(t.Writes, trial.Write{At: t.now(), Sessions: sessions})
	return nil
}
