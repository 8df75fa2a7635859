package kernel

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/wait"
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

// lease is a claim: the right to write to an issue. Labels are no lock, so it is kept in Postgres.
type lease struct {
	db          *db.DB
	id          uuid.UUID
	repo, issue string
	lastRun     *uuid.UUID
}

func (k *Kernel) claim(ctx context.Context, issue string) (l lease, err error) {
	l = lease{db: k.DB, id: uuid.New(), repo: k.Repo.Name, issue: issue}
	l.lastRun, err = k.DB.ClaimTake(ctx, queries.ClaimTakeParams{Repo: l.repo, Issue: issue, Claim: l.id, Worker: k.Worker, LeaseS: int(Lease.Seconds())})
	if db.IsNoRows(err) {
		return l, ErrClaimed
	}
	return l, err
}

func (l lease) renew(ctx context.Context) (cancelledBy string, err error) {
	ctx, cancel := context.WithTimeout(ctx, Lease/3)
	defer cancel()
	cancelledBy, err = l.db.ClaimRenew(ctx, queries.ClaimRenewParams{Repo: l.repo, Issue: l.issue, Claim: l.id, LeaseS: int(Lease.Seconds())})
	if db.IsNoRows(err) {
		return "", errLeaseLost
	}
	return cancelledBy, err
}

// keep renews the lease until release is called. It calls stop if the lease is lost, or the run is cancelled.
func (l lease) keep(ctx context.Context, stop context.CancelCauseFunc) (release func()) {
	ctx = context.WithoutCancel(ctx)
	keeping, done := context.WithCancel(ctx)
	go func() {
		for renewed := time.Now(); wait.For(keeping, RenewEvery) == nil; {
			switch by, err := l.renew(keeping); {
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
		_ = l.db.ClaimRelease(ctx, queries.ClaimReleaseParams{Repo: l.repo, Issue: l.issue, Claim: l.id}) // or else it runs out
	}
}

// write makes one write to the host, if the claim still holds.
func (l lease) write(ctx context.Context, write func() error) error {
	if _, err := l.renew(ctx); err != nil {
		return fmt.Errorf("check the claim: %w", err)
	}
	return write()
}
