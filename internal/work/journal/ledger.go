package journal

import (
	"context"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/disk"
	"github.com/runloft/runloft/internal/ledger/run"
)

// A worker writes to the ledger as a careful agent does: with ids, and again if
// the database is away. So a restart of Postgres does not cost an agent's work.

func (s Service) append(ctx context.Context, id uuid.UUID, events ...run.Event) error {
	for i := range events {
		events[i].EventID = uuid.NewString()
	}
	return db.Persist(ctx, func() error {
		_, err := s.Runs.Append(ctx, Actor, id, events)
		return err
	})
}

func (s Service) report(ctx context.Context, id uuid.UUID, e run.Error) error {
	e.EventID = uuid.NewString()
	return db.Persist(ctx, func() error {
		_, _, err := s.Runs.Report(ctx, Actor, id, e)
		return err
	})
}

func (s Service) finish(ctx context.Context, id uuid.UUID, f run.Finish) error {
	return db.Persist(ctx, func() error {
		_, err := s.Runs.Finish(ctx, Actor, id, f)
		return err
	})
}

// Outage returns why work has failed, if that lies with the worker's database, its disk or a broken connection, and says nothing of the work.
// Close the run's boxes first, so that an agent which fills the disk by itself is not excused.
func (j *Journal) Outage(err error) error {
	if db.IsOutage(err) {
		return err
	}
	return disk.Check(j.s.LogDir)
}
