package run

import (
	"context"
	"fmt"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/queries"
)

// countUpTo is how many runs are counted one by one, where no total has the answer.
const countUpTo = 1000

// Counts is how many runs have each status.
type Counts struct {
	ByStatus map[queries.RunStatus]int
	AtLeast  bool // only the newest were counted
}

// Uncounted is the Counts of a search that takes too long.
var Uncounted = Counts{AtLeast: true}

// Total is the runs of every status.
func (c Counts) Total() (total int) {
	for _, runs := range c.ByStatus {
		total += runs
	}
	return total
}

// Count counts the runs that pass all of f but its status.
func (s *Service) Count(ctx context.Context, actor auth.Actor, f Filter) (Counts, error) {
	f.Status = ""
	q, err := s.queryOf(ctx, actor, f)
	if err != nil {
		return Counts{}, err
	}
	counts := Counts{ByStatus: map[queries.RunStatus]int{}}
	if facet, value, ok := onlyFacet(q); ok {
		rows, err := s.db.RunCountByStatus(ctx, queries.RunCountByStatusParams{
			Facet: facet, Value: value, TopOnly: q.TopOnly, Since: q.Since, Until: q.Until,
		})
		if err != nil {
			return Counts{}, fmt.Errorf("count runs: %w", err)
		}
		for _, row := range rows {
			counts.ByStatus[row.Status] = row.Runs
		}
		return counts, nil
	}
	found, reached, err := s.find(ctx, q, countUpTo+1)
	if !reached.IsZero() {
		return Uncounted, nil
	}
	counts.AtLeast = len(found) > countUpTo
	for _, row := range found[:min(len(found), countUpTo)] {
		counts.ByStatus[row.Status]++
	}
	return counts, err
}

// facetFilter is a filter as ops.runs_by_facet names it. It is off if it has no value.
type facetFilter struct{ facet, value string }

// onlyFacet returns q's filter, if it has no more than one.
func onlyFacet(q query) (facet, value string, ok bool) {
	kind := ""
	if q.Kind != nil {
		kind = string(*q.Kind)
	}
	for _, filter := range []facetFilter{
		{"kind", kind},
		{"skill", q.Skill},
		{"revision", q.Revision},
		{"agent", q.Agent},
		{"version", q.Version},
		{"model", q.Model},
		{"used", q.Used},
		{"project", q.Project},
		{"repo", q.Repo},
		{"person", q.Person},
		{"domain", q.Domain},
		{"invoked", q.Invoked},
	} {
		if filter.value == "" {
			continue
		}
		if facet != "" {
			return "", "", false
		}
		facet, value = filter.facet, filter.value
	}
	return facet, value, q.Patterns == nil && q.Scored == "" && !q.Supervised && !q.NoExercises && !q.Failing
}
