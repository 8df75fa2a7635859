package kernel

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/queries"
)

// Lease is how long a claim outlasts its worker.
const Lease = 30 * time.Second

// RenewEvery is also how soon a worker hears that its run is cancelled.
const RenewEvery = 2 * time.Second

// ErrClaimed says that another worker has the issue.
var ErrClaimed = errors.New("another worker has claimed the issue")

var errLeaseLost = errors.New("the worker lost its claim")

// cancellation names who cancelled a run.
type cancellation string

func (c cancellation) Error() string { return string(c) + " cancelled the run" }

// claim is the right to write to an issue. Labels are no lock, so it is a lease in Postgres.
type claim struct {
	db          *db.DB
	id          uuid.UUID
	repo, issue string
	lastRun     *uuid.UUID
}

func (k *Kernel) claim(ctx context.Context, issue string) (c claim, err error) {
	c = claim{db: k.DB, id: uuid.New(), repo: k.Repo.Name, issue: issue}
	c.lastRun, err = k.DB.ClaimTake(ctx, queries.ClaimTakeParams{Repo: c.repo, Issue: issue, Claim: c.id, Worker: k.Worker, LeaseS: int(Lease.Seconds())})
	if db.IsNoRows(err) {
		return c, ErrClaimed
	}
	return c, err
}

func (c claim) renew(ctx context.Context) (cancelledBy string, err error) {
	ctx, cancel := context.WithTimeout(ctx, Lease/3)
	defer cancel()
	cancelledBy, err = c.db.ClaimRenew(ctx, queries.ClaimRenewParams{Repo: c.repo, Issue: c.issue, Claim: c.id, LeaseS: int(Lease.Seconds())})
	if db.IsNoRows(err) {
		return "", errLeaseLost
	}
	return cancelledBy, err
}

// keep renews the lease until release is called. It calls stop if the lease is lost, or the run is cancelled.
func (c claim) keep(ctx context.Context, stop context.CancelCauseFunc) (release func()) {
	ctx = context.WithoutCancel(ctx)
	keeping, done := context.WithCancel(ctx)
	go func() {
		for renewed := time.Now(); Sleep(keeping, RenewEvery) == nil; {
			switch by, err := c.renew(keeping); {
			case errors.Is(err, errLeaseLost) || err != nil && time.Since(renewed) > Lease:
				stop(errLeaseLost)
			case by != "":
				stop(cancellation(by))
			case err == nil:
				renewed = time.Now()
			}
		}
	}()
	return func() {
		done()
		ctx, cancel := context.WithTimeout(ctx, Lease/3)
		defer cancel()
		_ = c.db.ClaimRelease(ctx, queries.ClaimReleaseParams{Repo: c.repo, Issue: c.issue, Claim: c.id}) // or else it runs out
	}
}

// write makes one write to the host, if the claim still holds.
func (c claim) write(ctx context.Context, write func() error) error {
	if _, err := c.renew(ctx); err != nil {
		return fmt.Errorf("check the claim: %w", err)
	}
	return write()
}

// Sleep returns the cause of ctx, if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
