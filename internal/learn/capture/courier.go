package capture

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/runloft/runloft/internal/base/wait"
)

// Courier delivers what a spool holds.
type Courier struct {
	Spool  Spool
	Origin Origin
	// Open lends the destination, for one delivery.
	Open func(ctx context.Context, use func(Destination) error) error
	// Patience is how long it goes on trying a destination that fails. The next hook then starts another courier.
	Patience time.Duration
	Report   func(Summary, error)
}

// Run delivers until the spool is empty. It returns at once if another courier is at work.
func (c Courier) Run(ctx context.Context) error {
	lock := flock.New(filepath.Join(string(c.Spool), "lock"))
	// A note that comes just as the lock is given up is seen by the next turn of this loop.
	for len(c.Spool.notes()) > 0 {
		if locked, err := lock.TryLock(); !locked {
			return err
		}
		if err := errors.Join(c.drain(ctx), lock.Unlock()); err != nil {
			return err
		}
	}
	return nil
}

// Greet tells the destination that this machine is alive.
func (c Courier) Greet(ctx context.Context) error {
	return c.Open(ctx, func(destination Destination) error { return c.Origin.To(destination).Greet(ctx) })
}

func (c Courier) drain(ctx context.Context) error {
	rest, lastWell := settleFor, time.Now()
	for notes := c.Spool.notes(); len(notes) > 0; notes = c.Spool.notes() {
		switch err := c.deliver(ctx, notes); {
		case err == nil:
			rest, lastWell = settleFor, time.Now()
		case time.Since(lastWell) >= c.Patience:
			return err
		default:
			rest = min(2*rest, maxBackOff)
		}
		if len(c.Spool.notes()) > 0 && wait.For(ctx, rest) != nil {
			return ctx.Err()
		}
	}
	return nil
}

func (c Courier) deliver(ctx context.Context, notes []note) error {
	begun, paths := time.Now(), pathsOf(notes)
	var summary Summary
	err := c.Open(ctx, func(destination Destination) (err error) {
		summary, err = c.send(ctx, destination, notes)
		return err
	})
	c.Report(summary, err)
	if err != nil {
		return errors.Join(err, c.keep(ctx, paths))
	}
	for _, n := range notes {
		if n.settled(begun) {
			err = errors.Join(err, os.Remove(n.name))
		}
	}
	return err
}

// send greets first, so that a destination of another version fails that, and is not taken to refuse a copy.
func (c Courier) send(ctx context.Context, destination Destination, notes []note) (summary Summary, err error) {
	im, paths := c.Origin.To(destination), pathsOf(notes)
	if err := im.Greet(ctx); err != nil {
		return summary, err
	}
	if err := im.sendStarts(ctx, notes); err != nil {
		return summary, err
	}
	if summary, err = im.Import(ctx, Find(paths...)); err != nil {
		return summary, err
	}
	for _, path := range paths {
		if err := c.sendKept(ctx, destination, path, &summary); err != nil {
			return summary, err
		}
	}
	return summary, nil
}

// sendStarts drops what the destination refuses. Those sessions then have no known exposure, which does no harm.
func (im *Importer) sendStarts(ctx context.Context, notes []note) error {
	batch := im.emptyBatch()
	for _, n := range notes {
		if n.start != nil {
			batch.Starts = append(batch.Starts, *n.start)
		}
	}
	if len(batch.Starts) == 0 {
		return nil
	}
	if _, err := im.destination.Send(ctx, batch); !isRefusal(err) {
		return err
	}
	return nil
}
