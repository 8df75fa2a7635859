// Package job runs one skill on a lab's files, by its stages or by an agent's turns, for `run` and for `bench`.
package job

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/base/redact"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/internal/work/journal"
	"github.com/runloft/runloft/internal/work/lab"
	"github.com/runloft/runloft/internal/work/provider"
	"github.com/runloft/runloft/internal/work/track"
	"github.com/runloft/runloft/internal/work/workspace"
	"github.com/runloft/runloft/queries"
)

const (
	endTimeout     = time.Minute
	maxStoredPatch = 1 << 20
)

// Job is one run.
type Job struct {
	Order
	Lab       *lab.Lab
	Track     *track.Track
	Providers provider.Set

	Verify  string            // a command that must pass, if there is one
	Hidden  Hidden            // a benchmark's
	Base    lab.Tree          // the files without the implementation, if they are known
	Limit   int               // of an envelope, in bytes
	Earlier []json.RawMessage // the details of the events of a run to resume

	output   json.RawMessage
	verified bool
}

// Hidden is checks that no model ever sees, or hears of.
type Hidden struct {
	Command string
	Files   []lab.File
}

// Result is how a job ended. It is the run's output in the ledger.
type Result struct {
	Status      queries.RunStatus `json:"status"`
	FailureMode string            `json:"failure_mode,omitempty"` // if Runloft named one
	Why         string            `json:"why,omitempty"`
	Detail      string            `json:"detail,omitempty"`
	Output      json.RawMessage   `json:"output,omitempty"` // the skill's own
	Patch       string            `json:"patch,omitempty"`  // of all that it changed, even if it failed
	workspace.Size

	secrets redact.Known
}

// Finish is r as a ledger takes it.
func (r Result) Finish() run.Finish {
	if len(r.Patch) > maxStoredPatch {
		r.Patch = ""
	}
	return run.Finish{Status: r.Status, Output: json.RawMessage(r.secrets.Replace(string(jsonfile.Encode(r))))}
}

// Do runs the skill within its time limit. A failure of the run is a result; the error is the ledger's.
func (j *Job) Do(ctx context.Context) (r Result, err error) {
	limit := journal.Failure{Mode: string(fault.Timeout), Why: fmt.Sprintf("The run passed its time limit of %d s.", j.Skill.MaxDurationS)}
	limited, cancel := context.WithTimeoutCause(ctx, time.Duration(j.Skill.MaxDurationS)*time.Second, limit)
	defer cancel()
	failed := j.perform(limited)
	j.Providers.Close()
	if failed != nil && limited.Err() != nil {
		failed = context.Cause(limited)
	}
	interrupted := ctx.Err() != nil

	ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), endTimeout)
	defer cancel()
	r = Result{Status: queries.RunCompleted, Output: j.output, secrets: j.Track.Secrets}
	if r.Patch, err = j.Lab.Patch(ctx); err == nil {
		r.Size, err = j.measure(ctx)
	}
	failed, err = cmp.Or(failed, err), nil
	switch {
	case failed == nil:
	case interrupted:
		r.Status, r.Why = queries.RunCancelled, "The run was interrupted."
	default:
		f := journal.FailureOf(failed)
		r.Status, r.FailureMode, r.Why, r.Detail = queries.RunFailed, f.Mode, j.Track.Secrets.Text(f.Why), j.Track.Secrets.Text(f.Detail)
		if err = j.Track.Report(ctx, f.Report()); fault.CodeOf(err) == fault.RunEnded { // the ledger has timed it out
			err = nil
		}
	}
	return r, err
}

func (j *Job) perform(ctx context.Context) error {
	work := j.takeTurns
	if len(j.Skill.Stages) > 0 {
		work = j.askStages
	}
	if err := work(ctx); err != nil {
		return err
	}
	if err := j.conclude(ctx); err != nil {
		return err
	}
	if last := j.Skill.Machine[len(j.Skill.Machine)-1]; j.Track.State() != last {
		return j.Track.Step(ctx, last, skill.Success, "The work is handed over. Only a worker opens a pull request.", jsonfile.Encode(evidence{Tree: j.Lab.Work}))
	}
	return nil
}
