package run

import (
	"context"
	"fmt"
	"time"

	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/queries"
)

// fewRuns is as many as are fetched and sorted sooner than a walk through a million comes upon a page of them.
const fewRuns = 5000

// find returns the newest runs that pass q. A search among many may run out of time, and then tells how far back it has read.
func (s *Service) find(ctx context.Context, q query, limit int) (found []queries.RunFindRow, reached time.Time, err error) {
	period, few, err := s.locate(ctx, q)
	if err != nil {
		return nil, reached, fmt.Errorf("locate runs: %w", err)
	}
	searching := q.Patterns != nil
	q.Sorted = few || searching // the few may all be old, and a stretch is short
	read := func(stretch listing.Period, limit int) ([]queries.RunFindRow, error) {
		q.Since, q.Until, q.RowLimit = stretch.Since, stretch.Until, limit
		return s.db.RunFind(ctx, q)
	}
	back := func(p listing.Period, rows int) (time.Time, error) {
		return s.db.RunLookBack(ctx, queries.RunLookBackParams{Since: p.Since, Until: p.Until, Rows: rows})
	}
	if searching && !few {
		found, reached, err = listing.Sweep[queries.RunFindRow]{Period: period, From: q.BeforeAt, Now: s.now, Back: back, Read: read}.Find(limit)
	} else {
		found, err = read(period, limit)
	}
	if err != nil {
		return nil, reached, fmt.Errorf("find runs: %w", err)
	}
	return found, reached, nil
}

// locate returns q's period, ended after the last run that may pass, and whether few do.
// Without that, a list would walk all history for a value that is rare or no longer in use.
func (s *Service) locate(ctx context.Context, q query) (period listing.Period, few bool, err error) {
	period, few = listing.Period{Since: q.Since, Until: q.Until}, len(q.Clues) > 0
	if q.Agent+q.Model+q.Project+q.Repo+q.Person+q.Domain != "" {
		if period.Until, err = s.db.RunGetEnd(ctx, queries.RunGetEndParams{
			Agent: q.Agent, Model: q.Model, Project: q.Project, Repo: q.Repo, Person: q.Person, Domain: q.Domain, Until: q.Until,
		}); err != nil {
			return period, few, err
		}
	}
	// These look into arrays, which no index gives in order of time, so the totals are asked.
	for _, f := range []facetFilter{{"skill", q.Skill}, {"invoked", q.Invoked}, {"used", q.Used}} {
		if f.value == "" {
			continue
		}
		where, err := s.db.RunLocate(ctx, queries.RunLocateParams{Facet: f.facet, Value: f.value, Since: period.Since, Until: period.Until})
		if err != nil {
			return period, few, err
		}
		period.Until, few = where.Until, few || where.Runs <= fewRuns
	}
	return period, few, nil
}
