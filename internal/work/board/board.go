// Package board is what people see of the workers, and how they steer them.
package board

import (
	"context"
	"fmt"
	"time"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/ledger/failure"
	"github.com/runloft/runloft/internal/work/gate"
	"github.com/runloft/runloft/internal/work/phase"
	"github.com/runloft/runloft/queries"
)

// settledRows is how many issues stay on the board once they are over.
const settledRows = 20

// Service reads and steers the board.
type Service struct {
	db       *db.DB
	registry *registry.Store
	failures *failure.Service
	getenv   func(string) string // for the hosts' tokens
	now      func() time.Time
}

// NewService returns the service of a migrated database.
func NewService(database *db.DB, store *registry.Store, failures *failure.Service, getenv func(string) string, now func() time.Time) *Service {
	return &Service{db: database, registry: store, failures: failures, getenv: getenv, now: now}
}

// Board is all work, as the workers last saw it.
type Board struct {
	Repos   []Day
	Issues  []queries.WorkListRow // the latest change first
	Workers []queries.WorkerListRow
}

// Get returns the board.
func (s *Service) Get(ctx context.Context, actor auth.Actor) (b Board, err error) {
	if err := actor.Require(auth.ReadReviews); err != nil {
		return b, err
	}
	repos, err := s.registry.Repos(ctx)
	if err != nil {
		return b, err
	}
	for _, repo := range repos {
		day, err := DayOf(ctx, s.db.Queries, repo, s.now())
		if err != nil {
			return b, err
		}
		b.Repos = append(b.Repos, day)
	}
	if b.Issues, err = s.db.WorkList(ctx, queries.WorkListParams{Settled: phase.Settled, Latest: settledRows, Gates: gate.Kinds}); err != nil {
		return b, fmt.Errorf("list the issues: %w", err)
	}
	if b.Workers, err = s.db.WorkerList(ctx); err != nil {
		return b, fmt.Errorf("list the workers: %w", err)
	}
	return b, nil
}

// Day is how a repository stands since midnight, UTC.
type Day struct {
	Repo     repository.Repo
	Start    time.Time // midnight, in UTC
	PausedBy string
	queries.WorkSpentRow
}

// DayOf returns how a repository stands.
func DayOf(ctx context.Context, q *queries.Queries, repo repository.Repo, now time.Time) (d Day, err error) {
	d.Repo, d.Start = repo, now.UTC().Truncate(24*time.Hour)
	if d.PausedBy, err = q.PauseGet(ctx, repo.Name); err == nil {
		d.WorkSpentRow, err = q.WorkSpent(ctx, repo.Name, d.Start)
	}
	if err != nil {
		return d, fmt.Errorf("total the day of %s: %w", repo.Name, err)
	}
	return d, nil
}

// Spent says which of the day's limits has been reached, if any. The count of runs holds where costs are not known.
func (d Day) Spent() string {
	switch {
	case d.CostUSD >= d.Repo.DailyBudgetUSD:
		return fmt.Sprintf("The day's budget of $%.2f is spent.", d.Repo.DailyBudgetUSD)
	case d.Runs >= d.Repo.MaxDailyRuns:
		return fmt.Sprintf("The day's runs are used up: `max_daily_runs` is %d.", d.Repo.MaxDailyRuns)
	}
	return ""
}
