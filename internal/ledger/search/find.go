package search

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/queries"
)

// fewRuns is as many as have their entries read at once.
const fewRuns = 2000

// find returns the newest hits of a period. A search among many entries may run out of time, and then tells how far back it has read.
func (s *Service) find(ctx context.Context, p queries.SearchParams, period listing.Period, limit int) (hits []Hit, reached time.Time, err error) {
	few, err := s.narrow(ctx, &p)
	if err != nil {
		return nil, reached, err
	}
	read := func(stretch listing.Period, limit int) ([]Hit, error) {
		p.Since, p.Until, p.RowLimit = stretch.Since, stretch.Until, limit
		return s.db.Search(ctx, p)
	}
	if few {
		hits, err = read(period, limit)
		return hits, reached, err
	}
	back := func(p listing.Period, rows int) (time.Time, error) {
		return s.db.SearchLookBack(ctx, queries.SearchLookBackParams{Since: p.Since, Until: p.Until, Rows: rows})
	}
	return listing.Sweep[Hit]{Period: period, From: p.BeforeAt, Now: s.now, Back: back, Read: read}.Find(limit)
}

// narrow leaves p with a clue that few entries have, or else with the few runs that pass one of its filters, and reports whether it could.
func (s *Service) narrow(ctx context.Context, p *queries.SearchParams) (bool, error) {
	if p.Clue != "" {
		if entries, err := s.db.SearchCountEntries(ctx, listing.FirstStretch, p.Clue); err != nil || entries < listing.FirstStretch {
			return true, err
		}
		p.Clue = ""
	}
	for _, f := range []struct{ facet, value string }{{"person", p.Person}, {"repo", p.Repo}, {"project", p.Project}, {"agent", p.Agent}} {
		if f.value == "" {
			continue
		}
		runs, err := s.db.SearchListRuns(ctx, queries.SearchListRunsParams{Facet: f.facet, Value: f.value, RowLimit: fewRuns})
		if err != nil || len(runs) < fewRuns {
			p.RunIDs = append([]uuid.UUID{}, runs...) // nil would pass every run
			return true, err
		}
	}
	return false, nil
}
