package signal

import (
	"time"

	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/queries"
)

// Run is what signals are found in.
type Run struct {
	Repo      string
	Subagent  bool
	Succeeded bool
	Tokens    int64
	CostUSD   *float64 // nil unless all of it is priced
	Events    []Event

	Budget *registry.Budget // if the registry has one for the repository
	Usual  Usual
}

// Usual is the medians of a repository's runs. A figure is zero where too few runs have it.
type Usual struct {
	CostUSD float64
	Tokens  int64
}

// Event is an event of a run.
type Event struct {
	Seq      int
	Kind     queries.EventKind
	At       time.Time
	Duration time.Duration
	Tool     string
	Command  string
	Result   session.Result
	Message  string // needed only of what a person said, and of a test run that failed
	Failure  Failure

	principal func() principal
}

// Failure is the group that a failed event is in. Without one it is the zero value.
type Failure struct{ Fingerprint, Basis, Title, Mode string }

func (e Event) failed() bool    { return e.Failure.Fingerprint != "" }
func (e Event) succeeded() bool { return e.Result == session.Succeeded }
func (e Event) edited() bool    { return e.Kind == queries.EventEdit && e.succeeded() }

func (e Event) byPerson() bool {
	return e.Kind == queries.EventPrompt || e.Kind == queries.EventHumanIntervention
}

// isStep reports whether a model was at work on e.
func (e Event) isStep() bool {
	return !e.byPerson() && e.Kind != queries.EventCompletion && e.Kind != queries.EventDecision && e.Kind != queries.EventRetry
}
