// Package trial keeps the runs of the benchmark suite, and compares two revisions of a skill on them.
package trial

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/redact"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/queries"
)

// Project is that of every trial's run.
const Project = "bench"

// Record is a run of one revision on one task. It arrives once it is over, so that a machine that dies leaves no run to fail by its time limit.
type Record struct {
	RunID     uuid.UUID  `json:"run_id"`
	Revision  string     `json:"revision"`
	Task      string     `json:"task"`
	TaskHash  string     `json:"task_hash"`
	Title     string     `json:"title"`
	Agent     string     `json:"agent"`
	Setup     string     `json:"setup"`
	Scripted  bool       `json:"scripted"`
	StartedAt time.Time  `json:"started_at"`
	Writes    []Write    `json:"writes"`
	EndedAt   time.Time  `json:"ended_at"`
	Finish    run.Finish `json:"finish"`
}

// Write is one of an event, an error and some sessions.
type Write struct {
	At       time.Time         `json:"at"`
	Event    *run.Event        `json:"event,omitempty"`
	Error    *run.Error        `json:"error,omitempty"`
	Sessions []session.Session `json:"sessions,omitempty"`
}

// Service stores and compares trials.
type Service struct {
	db       *db.DB
	registry *registry.Store
}

// NewService returns the service of a migrated database.
func NewService(database *db.DB, store *registry.Store) *Service {
	return &Service{db: database, registry: store}
}

// Store plays a record into the ledger as a supervised run, whole or not at all, by the same rules as any other. It is safe to repeat.
func (s *Service) Store(ctx context.Context, actor auth.Actor, r Record) (stored run.Run, created bool, err error) {
	if err := actor.Require(auth.Benchmark); err != nil {
		return stored, false, err
	}
	if err := r.check(); err != nil {
		return stored, false, err
	}
	subject, err := s.subject(ctx, r.Revision)
	if err != nil {
		return stored, false, err
	}
	err = s.db.Atomically(ctx, func(tx *db.DB) (err error) {
		p := &player{now: r.StartedAt, actor: auth.Actor{Name: actor.Name, Person: actor.Person, Role: queries.RoleAdmin, Project: Project}}
		clock := func() time.Time { return p.now }
		p.runs, p.sessions = run.NewService(tx, s.registry, clock), session.NewService(tx, s.registry, clock)
		d := subject.Skill
		if stored, created, err = p.runs.Start(ctx, p.actor, run.Start{
			RunID: &r.RunID, SessionID: r.RunID.String(), SkillID: d.ID, Agent: r.Agent, Title: r.Title, TaskID: r.Task, Scripted: r.Scripted,
			Supervised: true, Pin: run.Pin{Revision: r.Revision, Machine: d.Machine.Names(), MaxDurationS: d.MaxDurationS},
		}); err != nil || !created {
			return err
		}
		if err := tx.TrialCreate(ctx, queries.TrialCreateParams{RunID: r.RunID, TaskHash: redact.Text(r.TaskHash), Setup: redact.Text(r.Setup)}); err != nil {
			return fmt.Errorf("store trial %s: %w", r.RunID, err)
		}
		stored, err = p.play(ctx, r)
		return err
	})
	return stored, created, err
}

func (r Record) check() error {
	last := r.StartedAt
	for i, w := range append(slices.Clip(r.Writes), Write{At: r.EndedAt}) {
		if !session.Plausible(last) || !session.Plausible(w.At) || w.At.Before(last) {
			return fault.Invalid.New("A trial's times must be in order, and in the years 2000 to 2199.").In(fmt.Sprintf("writes[%d].at", i))
		}
		if err := session.Scrub(w.Sessions); err != nil {
			return err
		}
		last = w.At
	}
	return nil
}

// player writes to the ledger at a record's own times.
type player struct {
	now      time.Time
	actor    auth.Actor
	runs     *run.Service
	sessions *session.Service
}

func (p *player) play(ctx context.Context, r Record) (_ run.Run, err error) {
	for _, w := range r.Writes {
		switch p.now = w.At; {
		case w.Event != nil:
			_, err = p.runs.Append(ctx, p.actor, r.RunID, []run.Event{*w.Event})
		case w.Error != nil:
			_, _, err = p.runs.Report(ctx, p.actor, r.RunID, *w.Error)
		default:
			err = p.sessions.Feed(ctx, p.actor, w.Sessions...)
		}
		if err != nil && fault.CodeOf(err) != fault.RunEnded { // it has passed its time limit, and fails for that
			return run.Run{}, err
		}
	}
	p.now = r.EndedAt
	return p.runs.Finish(ctx, p.actor, r.RunID, r.Finish)
}
