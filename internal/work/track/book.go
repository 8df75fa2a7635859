package track

import (
	"context"
	"encoding/json"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/internal/ledger/session"
)

// Book is a database or a server, as `run` uses it for one run.
type Book interface {
	Ledger
	// Skill returns a skill's live revision.
	Skill(ctx context.Context, id string) (skill.Definition, error)
	// Past returns an earlier run.
	Past(ctx context.Context, id uuid.UUID) (Past, error)
	// Start begins the book's run, whose id it must be given.
	Start(ctx context.Context, start run.Start) error
	Finish(ctx context.Context, finish run.Finish) error
}

// Past is a run to resume.
type Past struct {
	SkillID string            `json:"skill_id"`
	Input   json.RawMessage   `json:"input"`
	Details []json.RawMessage `json:"-"` // of its events, in order; never nil
}

// Local is a database, written to as an actor.
type Local struct {
	Registry *registry.Store
	Runs     *run.Service
	Sessions *session.Service
	Actor    auth.Actor
	RunID    uuid.UUID
}

// Skill implements Book.
func (l Local) Skill(ctx context.Context, id string) (skill.Definition, error) {
	live, err := l.Registry.Skill(ctx, id)
	if err != nil {
		return skill.Definition{}, err
	}
	d, err := l.Registry.Definition(ctx, id, live.Revision)
	return d.ForModels(), err
}

// Past implements Book.
func (l Local) Past(ctx context.Context, id uuid.UUID) (Past, error) {
	earlier, err := l.Runs.Get(ctx, l.Actor, id)
	past := Past{Input: earlier.Input, Details: []json.RawMessage{}}
	if earlier.Run.SkillID != nil {
		past.SkillID = *earlier.Run.SkillID
	}
	for paging := (listing.Paging{Limit: listing.MaxLimit}); err == nil; {
		var page listing.Page[run.Entry]
		page, err = l.Runs.Events(ctx, l.Actor, id, paging)
		for _, entry := range page.Rows {
			past.Details = append(past.Details, entry.Event.Detail)
		}
		if paging.Cursor = page.NextCursor; paging.Cursor == "" {
			break
		}
	}
	return past, err
}

// Start implements Book.
func (l Local) Start(ctx context.Context, start run.Start) error {
	_, _, err := l.Runs.Start(ctx, l.Actor, start)
	return err
}

// Append implements Ledger.
func (l Local) Append(ctx context.Context, event run.Event) error {
	_, err := l.Runs.Append(ctx, l.Actor, l.RunID, []run.Event{event})
	return err
}

// Report implements Ledger.
func (l Local) Report(ctx context.Context, failure run.Error) error {
	_, _, err := l.Runs.Report(ctx, l.Actor, l.RunID, failure)
	return err
}

// Feed implements Ledger.
func (l Local) Feed(ctx context.Context, sessions ...session.Session) error {
	return l.Sessions.Feed(ctx, l.Actor, sessions...)
}

// Finish implements Book.
func (l Local) Finish(ctx context.Context, finish run.Finish) error {
	_, err := l.Runs.Finish(ctx, l.Actor, l.RunID, finish)
	return err
}
