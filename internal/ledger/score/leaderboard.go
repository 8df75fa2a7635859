package score

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/queries"
)

// Contestant is what a leaderboard compares. Each is also a filter of runs.
type Contestant string

// The contestants.
const (
	BySkill Contestant = "skill"
	ByAgent Contestant = "agent"
	ByModel Contestant = "model"
)

// Contestants is every contestant.
var Contestants = []Contestant{BySkill, ByAgent, ByModel}

// Sources is what a score may rest on.
var Sources = []queries.ScoreSource{queries.ScoreReported, queries.ScoreVerified}

// Filter chooses a leaderboard. Its zero value compares skills over all time.
type Filter struct {
	By      Contestant `query:"by"`
	Skill   string     `query:"skill"`
	Project string     `query:"project"`
	// Source is never both. If it is empty, it is verified only where no score is reported.
	Source queries.ScoreSource `query:"source"`
	listing.Window
}

// Leaderboard is standings, and the rules that they were judged by.
type Leaderboard struct {
	By      Contestant
	Source  queries.ScoreSource
	Rows    []Row
	Scoring registry.Scoring
}

// Service makes leaderboards.
type Service struct {
	db       *db.DB
	registry *registry.Store
	now      func() time.Time
}

// NewService returns the service of a migrated database.
func NewService(database *db.DB, store *registry.Store, now func() time.Time) *Service {
	return &Service{db: database, registry: store, now: now}
}

// Leaderboard ranks the scores of the runs that began in f's period.
func (s *Service) Leaderboard(ctx context.Context, actor auth.Actor, f Filter) (Leaderboard, error) {
	project, err := actor.RequireIn(auth.ReadAnalyses, f.Project)
	if err != nil {
		return Leaderboard{}, err
	}
	by := cmp.Or(f.By, BySkill)
	if !slices.Contains(Contestants, by) {
		return Leaderboard{}, fault.NotOneOf("by", by, Contestants)
	}
	if f.Source != "" && !slices.Contains(Sources, f.Source) {
		return Leaderboard{}, fault.NotOneOf("source", f.Source, Sources)
	}
	period, err := f.Period(s.now())
	if err != nil {
		return Leaderboard{}, err
	}
	live, err := s.registry.Live(ctx, s.db.Queries)
	if err != nil {
		return Leaderboard{}, err
	}
	for _, source := range Sources {
		if f.Source != "" && f.Source != source {
			continue
		}
		totals, err := s.totals(ctx, queries.ScoreTotalsParams{
			By: string(by), Source: source, Since: period.Since, Until: period.Until, Skill: f.Skill, Project: project,
		})
		if err != nil {
			return Leaderboard{}, fmt.Errorf("total scores by %s: %w", by, err)
		}
		if len(totals) > 0 {
			return Leaderboard{By: by, Source: source, Rows: Rank(totals, live.Scoring), Scoring: live.Scoring}, nil
		}
	}
	return Leaderboard{By: by, Source: cmp.Or(f.Source, queries.ScoreReported), Scoring: live.Scoring}, nil
}

func (s *Service) totals(ctx context.Context, p queries.ScoreTotalsParams) (rows []queries.ScoreTotalsRow, err error) {
	err = s.db.InTx(ctx, func(q *queries.Queries) error {
		if err := q.ScorePreferHashing(ctx); err != nil {
			return err
		}
		rows, err = q.ScoreTotals(ctx, p)
		return err
	})
	return rows, err
}
