// Package track records the run of one skill, by `run` or `bench`: in a ledger, and on the console.
package track

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/runloft/runloft/internal/base/redact"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/internal/work/journal"
	"github.com/runloft/runloft/queries"
)

// Ledger takes the writes of one run that has begun.
type Ledger interface {
	Append(ctx context.Context, event run.Event) error
	Report(ctx context.Context, failure run.Error) error
	Feed(ctx context.Context, sessions ...session.Session) error
}

// Track is one run's.
type Track struct {
	Ledger  Ledger
	Session string // the id that the run's transcripts and usage are recorded under
	Machine skill.Machine
	Secrets redact.Known
	Console io.Writer

	state skill.State
}

// State is the one that the run is in.
func (t *Track) State() skill.State { return t.state }

// Step records an event in a state, after a step in each that lies between. A state that the skill lacks leaves the run where it is.
func (t *Track) Step(ctx context.Context, state skill.State, outcome skill.Outcome, message string, detail json.RawMessage) error {
	to := slices.Index(t.Machine, state)
	if to < 0 {
		return t.Note(ctx, queries.LevelInfo, message, detail)
	}
	for next := slices.Index(t.Machine, t.state) + 1; next < to; next++ {
		if err := t.append(ctx, run.Event{Step: t.Machine[next], Message: "The skill has nothing to do in this state."}); err != nil {
			return err
		}
	}
	t.state = state
	return t.append(ctx, run.Event{Step: state, Outcome: outcome, Message: message, Detail: detail})
}

// Note records an event that is no step. One of the level debug stays off the console.
func (t *Track) Note(ctx context.Context, level queries.Level, message string, detail json.RawMessage) error {
	return t.append(ctx, run.Event{Level: level, Message: message, Detail: detail})
}

func (t *Track) append(ctx context.Context, e run.Event) error {
	if e.Message = t.Secrets.Text(e.Message); e.Detail != nil {
		e.Detail = json.RawMessage(t.Secrets.Replace(string(e.Detail)))
	}
	if e.Level != queries.LevelDebug {
		fmt.Fprintln(t.Console, journal.Printable(fmt.Sprintf("%-7s%s", e.Step, e.Message)))
	}
	return t.Ledger.Append(ctx, e)
}

// Report records an error, which does not end the run.
func (t *Track) Report(ctx context.Context, e run.Error) error {
	e.Message = t.Secrets.Text(e.Message)
	return t.Ledger.Report(ctx, e)
}

// Feed records an agent's transcript, or a model's usage.
func (t *Track) Feed(ctx context.Context, sessions ...session.Session) error {
	for i := range sessions {
		sessions[i].Events = slices.Clone(sessions[i].Events)
		for j := range sessions[i].Events {
			e := &sessions[i].Events[j]
			e.Message, e.Command, e.Diff = t.Secrets.Replace(e.Message), t.Secrets.Replace(e.Command), t.Secrets.Replace(e.Diff)
		}
	}
	return t.Ledger.Feed(ctx, sessions...)
}
