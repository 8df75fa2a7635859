package run

import (
	"context"
	"fmt"
	"time"

	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/queries"
)

// find returns the newest runs that pass q. A search without a rare word may run out of time, and then tells how far back it has read.
func (s *Service) find(ctx context.Context, q query, limit int) (found []queries.RunFindRow, reached time.Time, err error) {
	if err := s.narrow(ctx, &q); err != nil {
		return nil, reached, err
	}
	read := func(stretch listing.Period, limit int) ([]queries.RunFindRow, error) {
		q.Since, q.Until, q.RowLimit = stretch.Since, stretch.Until, limit
		found, err := s.db.RunFind(ctx, q)
		if err != nil {
			return nil, fmt.Errorf("find runs: %w", err)
		}
		return found, nil
	}
	period := listing.Period{Since: q.Since, Until: q.Until}
	if q.Patterns == nil || q.Sorted {
		found, err = read(period, limit)
		return found, reached, err
	}
	q.Sorted = true // or the planner, hoping to end early, may walk a stretch that an index would have spared it
	history, err := s.db.RunGetStretch(ctx, listing.FirstStretch, period.Before(q.BeforeAt))
	if err != nil {
		return nil, reached, fmt.Errorf("measure history: %w", err)
	}
	return listing.Sweep[queries.RunFindRow]{Period: period, History: listing.History(history), Now: s.now, Read: read}.Find(limit)
}

// fewRuns is as many as are fetched and sorted sooner than a walk through a million comes upon a page of them.
const fewRuns = 5000

// narrow asks the totals where the runs of q's skill or model are. Those filters look into arrays, which no
// index gives in order of time, so a list would walk all history for one that is rare or no longer in use.
func (s *Service) narrow(ctx context.Context, q *query) error {
	for _, f := range []facetFilter{{"skill", q.Skill}, {"invoked", q.Invoked}, {"used", q.Used}} {
		if f.value == "" {
			continue
		}
		where, err := s.db.RunLocate(ctx, queries.RunLocateParams{Facet: f.facet, Value: f.value, Since: q.Since, Until: q.Until})
		if err != nil {
			return fmt.Errorf("locate runs: %w", err)
		}
		q.Until, q.Sorted = where.Until, q.Sorted || where.Runs <= fewRuns
	}
	return nil
}
