package failure

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/queries"
)

// Trend is a count of occurrences for each of some days.
type Trend struct {
	Days   listing.Days
	Counts []int
}

func newTrend(days listing.Days) Trend { return Trend{Days: days, Counts: make([]int, days.Count)} }

// bars returns a period's. All time goes back to the first of some groups, or of all, and at least a month.
func (s *Service) bars(ctx context.Context, p listing.Period, fingerprints []string) (listing.Days, error) {
	first, err := s.db.GroupGetFirstSeen(ctx, listing.LastDays(s.now(), listing.TrendDays).First, fingerprints)
	if err != nil {
		return listing.Days{}, fmt.Errorf("find the first failure: %w", err)
	}
	return p.From(first).Days(s.now()), nil
}

// ModeTotal is a failure mode, with its occurrences that pass a filter.
type ModeTotal struct {
	Mode        queries.FailureMode
	Occurrences int
	Trend       Trend
}

// Modes returns every declared mode, and any retired one that has occurrences,
// commonest first.
func (s *Service) Modes(ctx context.Context, actor auth.Actor, f Filter) ([]ModeTotal, error) {
	scope, err := s.scope(actor, f)
	if err != nil {
		return nil, err
	}
	days, err := s.bars(ctx, scope.Period, nil)
	if err != nil {
		return nil, err
	}
	counts, err := s.db.OccurrenceCountByModeAndDay(ctx, queries.OccurrenceCountByModeAndDayParams{
		States: scope.States, Mode: f.Mode, Agent: f.Agent, Skill: f.Skill, Project: scope.Project,
		Assignee: f.Assignee, Patterns: scope.Patterns, Since: scope.Since, Until: scope.Until, ByWeek: days.AreWeeks(),
	})
	if err != nil {
		return nil, fmt.Errorf("count failures by mode: %w", err)
	}
	live, err := s.registry.Live(ctx, s.db.Queries)
	if err != nil {
		return nil, err
	}

	totals := make([]ModeTotal, len(live.Modes))
	byCode := map[string]*ModeTotal{}
	for i, mode := range live.Modes {
		totals[i] = ModeTotal{Mode: mode, Trend: newTrend(days)}
		byCode[mode.Code] = &totals[i]
	}
	for _, count := range counts {
		total := byCode[count.FailureMode] // modes are never deleted, and were read after the counts
		total.Occurrences += count.Occurrences
		if i, ok := days.Index(count.Day); ok {
			total.Trend.Counts[i] += count.Occurrences
		}
	}
	totals = slices.DeleteFunc(totals, func(t ModeTotal) bool { return t.Mode.RetiredAt != nil && t.Occurrences == 0 })
	slices.SortFunc(totals, func(a, b ModeTotal) int {
		return cmp.Or(b.Occurrences-a.Occurrences, cmp.Compare(a.Mode.Code, b.Mode.Code))
	})
	return totals, nil
}

// Trends returns each group's occurrences that pass f, by fingerprint.
func (s *Service) Trends(ctx context.Context, actor auth.Actor, f Filter, fingerprints ...string) (map[string]Trend, error) {
	scope, err := s.scope(actor, f)
	if err != nil {
		return nil, err
	}
	days, err := s.bars(ctx, scope.Period, fingerprints)
	if err != nil {
		return nil, err
	}
	counts, err := s.db.OccurrenceCountByGroupAndDay(ctx, queries.OccurrenceCountByGroupAndDayParams{
		Fingerprints: fingerprints, Since: scope.Since, Until: scope.Until, ByWeek: days.AreWeeks(), Agent: f.Agent, Skill: f.Skill, Project: scope.Project,
	})
	if err != nil {
		return nil, fmt.Errorf("count failures by day: %w", err)
	}
	trends := map[string]Trend{}
	for _, fingerprint := range fingerprints {
		trends[fingerprint] = newTrend(days)
	}
	for _, count := range counts {
		if i, ok := days.Index(count.Day); ok {
			trends[count.Fingerprint].Counts[i] += count.Occurrences
		}
	}
	return trends, nil
}
