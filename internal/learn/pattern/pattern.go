// Package pattern turns runs' signals into candidates, and candidates into solution patterns.
//
// A pattern keeps one id throughout. A candidate's review is a review of its
// draft solution, by the hash that the draft's file will have, so the sync that
// brings that file finds it approved.
package pattern

import (
	"time"

	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/learn/signal"
	"github.com/runloft/runloft/queries"
)

// State is how far a pattern has come. The view ops.patterns decides it.
type State string

// The states.
const (
	Emerging  State = "emerging"  // two independent runs show it
	Candidate State = "candidate" // three do, or it is in the inbox
	Approved  State = "approved"  // and waits for its sync
	Active    State = "active"
	Rejected  State = "rejected"
	Retired   State = "retired"
)

// States is every state.
var States = []State{Emerging, Candidate, Approved, Active, Rejected, Retired}

// Summary is a pattern as lists show it.
type Summary struct{ queries.Pattern }

// Is reports whether s is in a state.
func (s Summary) Is(state State) bool { return s.State == string(state) }

// CrossFlavor reports whether more than one agent shows the pattern.
func (s Summary) CrossFlavor() bool { return len(s.Agents) > 1 }

// Polarity is "success" for something that went well, and otherwise "problem".
func (s Summary) Polarity() string {
	if signal.KindOf(s.ID).IsSuccess() {
		return "success"
	}
	return "problem"
}

// Path is the path of a pattern's page.
func Path(id string) string { return "/patterns/" + id }

// Service detects and curates patterns.
type Service struct {
	db       *db.DB
	registry *registry.Store
	now      func() time.Time
}

// NewService returns the service of a migrated database.
func NewService(database *db.DB, store *registry.Store, now func() time.Time) *Service {
	return &Service{db: database, registry: store, now: now}
}
