package search

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/queries"
)

// fewRuns is as many as are listed to see whether they have few entries.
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

// narrow leaves p with its clue, or else with the runs that pass one of its filters, if that makes for few entries. It reports whether it did.
func (s *Service) narrow(ctx context.Context, p *queries.SearchParams) (bool, error) {
	if p.Clue != "" {
		if few, err := s.hasFewEntries(ctx, p.Clue, nil); few || err != nil {
			return few, err
		}
		p.Clue = ""
	}
	for _, f := range []struct{ facet, value string }{{"person", p.Person}, {"repo", p.Repo}, {"project", p.Project}, {"agent", p.Agent}} {
		if f.value == "" {
			continue
		}
		runs, err := s.db.SearchListRuns(ctx, queries.SearchListRunsParams{Facet: f.facet, Value: f.value, RowLimit: fewRuns})
		if err != nil {
			return false, err
		}
		if len(runs) == fewRuns {
			continue
		}
		runs = append([]uuid.UUID{}, runs...) // nil would pass every run
		if few, err := s.hasFewEntries(ctx, "", runs); few || err != nil {
			p.RunIDs = runs
			return few, err
		}
	}
	return false, nil
}

func (s *Service) hasFewEntries(ctx context.Context, clue string, runs []uuid.UUID) (bool, error) {
	entries, err := s.db.SearchCountEntries(ctx, queries.SearchCountEntriesParams{Clue: clue, RunIDs: runs, RowLimit: listing.FirstStretch})
	return entries < listing.FirstStretch, err
}
