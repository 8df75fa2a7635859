package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/internal/ledger/trial"
	"github.com/runloft/runloft/internal/work/job"
	"github.com/runloft/runloft/queries"
)

// benchmark has the suite run a review's change beside the live revision. Each fails the tasks at some positions.
func (w *world) benchmark(ctx context.Context, review int64, failing [2][]int) error {
	subjects, err := w.Trials.Subjects(ctx, pipeline, trial.Choice{Review: review})
	if err != nil {
		return err
	}
	tasks, _ := registry.LoadTasks(w.builtIn, registry.Files{})
	for i, task := range slices.DeleteFunc(tasks, func(t registry.Task) bool { return t.Input != nil }) {
		for side, s := range subjects {
			if _, _, err := w.Trials.Store(ctx, pipeline, w.trial(s, task, 14+5*i-6*side, !slices.Contains(failing[side], i))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *world) trial(s trial.Subject, task registry.Task, lines int, passes bool) trial.Record {
	r := trial.Record{
		RunID: uuid.Must(uuid.NewV7()), Revision: s.Revision, Task: task.Name, TaskHash: task.Hash, Title: task.Title, Agent: "claude", Setup: "claude", StartedAt: w.clock,
		Finish: run.Finish{Status: queries.RunCompleted, Usage: []run.Usage{{Model: "claude-sonnet-5-6", InputTokens: 9_000, CacheReadTokens: 140_000, OutputTokens: 2_600}}},
	}
	step := func(state skill.State, outcome skill.Outcome, message, detail string) {
		w.clock = w.clock.Add(time.Duration(10+lines/2) * time.Second)
		r.Writes = append(r.Writes, trial.Write{At: w.clock, Event: &run.Event{Step: state, Outcome: outcome, Message: message, Detail: json.RawMessage(detail)}})
	}
	step(skill.Plan, "", "The agent's turn has ended.", `{"summary": "The cause is in one function."}`)
	step(skill.Patch, "", fmt.Sprintf("Files changed: 2. Lines: %d.", lines), fmt.Sprintf(`{"changed_files": 2, "changed_lines": %d}`, lines))
	if command := fmt.Sprintf(`{"command": %q}`, task.Verify); passes {
		step(skill.Verify, skill.Success, "The work has passed every check.", command)
		step(skill.PR, skill.Success, "The work is handed over.", command)
	} else {
		const why = "The work does not pass the task's hidden checks."
		step(skill.Verify, skill.Failure, why, command)
		r.Writes, r.Finish.Status = append(r.Writes, trial.Write{At: w.clock, Error: &run.Error{Message: why, Mode: job.ChecksFailed}}), queries.RunFailed
	}
	r.EndedAt = w.clock
	return r
}
