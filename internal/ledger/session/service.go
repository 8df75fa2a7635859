package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/queries"
)

// Format is the version of Batch that this program writes, and the newest that it reads.
const Format = 1

// CheckFormat refuses a format that this program cannot read.
func CheckFormat(format int) error {
	if format != Format {
		return fault.Invalid.New("format is %d, and this server reads %d. Upgrade whichever Runloft is older.", format, Format).In("format")
	}
	return nil
}

// Batch is what an importer sends at once. One with no sessions only says that its machine is alive.
type Batch struct {
	Format      int          `json:"format"`
	Project     string       `json:"project,omitempty"`
	Machine     Machine      `json:"machine"`
	Sessions    []Session    `json:"sessions,omitempty"`
	Checkpoints []Checkpoint `json:"checkpoints,omitempty"`
	Starts      []Start      `json:"starts,omitempty"`
}

// Machine is where an importer runs.
type Machine struct {
	Name    string `json:"name"`
	OS      string `json:"os,omitempty"`
	Version string `json:"version,omitempty"` // of Runloft
	Via     Via    `json:"via,omitempty"`
}

// Via is how a machine sends.
type Via string

// The ways. Sending by hand says nothing of whether a hook or a watch is alive.
const (
	ByHand    Via = "import"
	ByWatch   Via = "watch"
	ByHook    Via = "hook"
	ByInstall Via = "install" // a hook that has yet to fire
)

// Checkpoint is how far a file has been imported. Only its importer can read its three parts.
type Checkpoint struct {
	File   string `json:"file"`
	Stamp  string `json:"stamp"`
	Cursor string `json:"cursor"`
}

// Receipt counts what a batch added.
type Receipt struct {
	Sessions int `json:"sessions"` // that are new
	Events   int `json:"events"`   // that are new, or have changed
	Failures int `json:"failures"` // among those
	Purged   int `json:"purged"`   // sessions that were left out for that reason
	Others   int `json:"others"`   // sessions that were left out as another user's
}

// Add counts another batch in.
func (r *Receipt) Add(other Receipt) {
	*r = Receipt{r.Sessions + other.Sessions, r.Events + other.Events, r.Failures + other.Failures, r.Purged + other.Purged, r.Others + other.Others}
}

// Service stores sessions.
type Service struct {
	db       *db.DB
	registry *registry.Store
	now      func() time.Time
}

// NewService returns the service of a migrated database.
func NewService(database *db.DB, store *registry.Store, now func() time.Time) *Service {
	return &Service{db: database, registry: store, now: now}
}

func projectOf(actor auth.Actor, asked string) (string, error) {
	project, err := actor.RequireIn(auth.WriteRuns, name(asked))
	return cmp.Or(project, auth.DefaultProject), err
}

func machineKey(project string, actor auth.Actor, machine string) uuid.UUID {
	return digest("machine", project, actor.Who(), machine)
}

// Checkpoints returns how far an actor's machine has got with a file, or with every file if that is empty.
func (s *Service) Checkpoints(ctx context.Context, actor auth.Actor, project, machine, file string) ([]Checkpoint, error) {
	project, err := projectOf(actor, project)
	if err != nil {
		return nil, err
	}
	rows, err := s.db.CheckpointList(ctx, machineKey(project, actor, machine), file)
	if err != nil {
		return nil, fmt.Errorf("list checkpoints: %w", err)
	}
	checkpoints := make([]Checkpoint, len(rows))
	for i, row := range rows {
		checkpoints[i] = Checkpoint(row)
	}
	return checkpoints, nil
}

// Receive is Import for a batch from another machine, which is not trusted to have scrubbed it.
func (s *Service) Receive(ctx context.Context, actor auth.Actor, batch Batch) (Receipt, error) {
	if err := Scrub(batch.Sessions); err != nil {
		return Receipt{}, err
	}
	return s.Import(ctx, actor, batch)
}

// Scrub readies sessions from another machine to be stored, in place.
func Scrub(sessions []Session) error {
	for i := range sessions {
		one := &sessions[i]
		one.ScrubTags()
		times := []time.Time{one.AsOf}
		for j := range one.Events {
			one.Events[j].Scrub()
			times = append(times, one.Events[j].At)
		}
		for j := range one.Responses {
			one.Responses[j].Scrub()
			times = append(times, one.Responses[j].At)
		}
		if slices.ContainsFunc(times, func(at time.Time) bool { return !Plausible(at) }) {
			return fault.Invalid.New("Session %s has a time outside the years 2000 to 2199.", one.ID).In(fmt.Sprintf("sessions[%d]", i))
		}
	}
	return nil
}

// Plausible reports whether something could have happened in a session at a time.
func Plausible(at time.Time) bool { return at.Year() >= 2000 && at.Year() < 2200 }

// Import stores a batch that has been scrubbed, whole or not at all. It is safe to repeat.
func (s *Service) Import(ctx context.Context, actor auth.Actor, batch Batch) (receipt Receipt, err error) {
	project, err := projectOf(actor, batch.Project)
	if err != nil {
		return receipt, err
	}
	if err := CheckFormat(batch.Format); err != nil {
		return receipt, err
	}
	err = s.db.InTx(ctx, func(q *queries.Queries) error {
		if receipt, err = s.store(ctx, q, project, actor, batch.Sessions); err != nil {
			return err
		}
		if err := RecordStarts(ctx, q, startsByKey(project, batch.Starts)); err != nil {
			return err
		}
		return s.checkpoint(ctx, q, project, actor, batch)
	})
	if err != nil {
		return Receipt{}, fmt.Errorf("import sessions: %w", err)
	}
	return receipt, nil
}

func (s *Service) checkpoint(ctx context.Context, q *queries.Queries, project string, actor auth.Actor, batch Batch) error {
	m := batch.Machine
	id := machineKey(project, actor, m.Name)
	machine := queries.MachinePutParams{
		MachineID: id, Project: project, Person: actor.Who(), Name: name(m.Name), OS: name(m.OS), Version: name(m.Version), Via: name(string(m.Via)), Now: s.now(),
	}
	if len(batch.Sessions) > 0 {
		machine.UploadedAt = &machine.Now
	}
	if err := q.MachinePut(ctx, machine); err != nil {
		return fmt.Errorf("note the machine: %w", err)
	}
	p := queries.CheckpointPutParams{MachineID: id}
	for _, c := range slices.Backward(batch.Checkpoints) {
		if !slices.Contains(p.Files, c.File) {
			p.Files, p.Stamps, p.Cursors = append(p.Files, c.File), append(p.Stamps, c.Stamp), append(p.Cursors, c.Cursor)
		}
	}
	return q.CheckpointPut(ctx, p)
}

// Feed stores scrubbed sessions that come from no person's machine: those of a run that a worker supervises.
func (s *Service) Feed(ctx context.Context, actor auth.Actor, sessions ...Session) error {
	project, err := projectOf(actor, "")
	if err != nil {
		return err
	}
	return s.db.InTx(ctx, func(q *queries.Queries) error {
		_, err := s.store(ctx, q, project, actor, sessions)
		return err
	})
}

func (s *Service) store(ctx context.Context, q *queries.Queries, project string, actor auth.Actor, sessions []Session) (Receipt, error) {
	if len(sessions) == 0 {
		return Receipt{}, nil
	}
	live, err := s.registry.Live(ctx, q)
	if err != nil {
		return Receipt{}, err
	}
	w := &writer{q: q, live: live, project: project, actor: actor}
	return w.write(ctx, sessions)
}
