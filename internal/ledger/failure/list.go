package failure

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/queries"
)

// Service reads and triages failure groups.
type Service struct {
	db       *db.DB
	registry *registry.Store
	now      func() time.Time
}

// NewService returns the service of a migrated database.
func NewService(database *db.DB, store *registry.Store, now func() time.Time) *Service {
	return &Service{db: database, registry: store, now: now}
}

// Values of a filter's State that stand for several.
const (
	Unresolved = "unresolved" // open or regressed
	AnyState   = "all"
)

// Sorts are the orders of a list, each largest or latest first. The first is the default.
var Sorts = []string{"count", "runs", "last_seen"}

// Filter narrows failures. Its zero value passes every group, over all time.
type Filter struct {
	State    string `query:"state"`
	Mode     string `query:"failure_mode"`
	Agent    string `query:"agent"`
	Skill    string `query:"skill"`
	Project  string `query:"project"`
	Assignee string `query:"assignee"`
	Search   string `query:"q"`
	Sort     string `query:"sort"`
	listing.Window
	listing.Paging
}

// Summary is a group, with counts of its occurrences that pass a filter.
type Summary = queries.GroupListRow

type groupKey struct {
	Rank        int64  `json:"r"`
	Fingerprint string `json:"f"`
}

// List returns a page of the groups that have an occurrence which passes f.
func (s *Service) List(ctx context.Context, actor auth.Actor, f Filter) (listing.Page[Summary], error) {
	var none listing.Page[Summary]
	scope, err := s.scope(actor, f)
	if err != nil {
		return none, err
	}
	sort := cmp.Or(f.Sort, Sorts[0])
	if !slices.Contains(Sorts, sort) {
		return none, fault.NotOneOf("sort", sort, Sorts)
	}
	at, err := listing.Seek(f.Paging, groupKey{Rank: math.MaxInt64})
	if err != nil {
		return none, err
	}
	rows, err := s.db.GroupList(ctx, queries.GroupListParams{
		States: scope.States, Mode: f.Mode, Agent: f.Agent, Skill: f.Skill, Project: scope.Project,
		Assignee: f.Assignee, Patterns: scope.Patterns, Since: scope.Since, Until: scope.Until,
		Sort: sort, BeforeKey: at.Key.Rank, BeforeFingerprint: at.Key.Fingerprint, RowLimit: at.Limit + 1,
	})
	if err != nil {
		return none, fmt.Errorf("list failure groups: %w", err)
	}
	if actor.Project != "" {
		// A group's own times may be another project's. Its title is one that all of its members share.
		for i, row := range rows {
			g := &rows[i].FailureGroup
			g.FirstSeenAt, g.LastSeenAt = row.Earliest, row.Latest
		}
	}
	return listing.Cut(rows, at, func(g Summary) groupKey {
		return groupKey{Rank: g.SortKey, Fingerprint: g.FailureGroup.Fingerprint}
	}), nil
}

// scope is what a filter comes to, for one actor at one time.
type scope struct {
	Project  string
	States   []string
	Patterns []string // of its search, for LIKE
	listing.Period
}

func (s *Service) scope(actor auth.Actor, f Filter) (scope, error) {
	project, err := actor.RequireIn(auth.ReadAnalyses, f.Project)
	if err != nil {
		return scope{}, err
	}
	states, err := statesOf(f.State)
	if err != nil {
		return scope{}, err
	}
	if err := listing.CheckSearch(f.Search); err != nil {
		return scope{}, err
	}
	period, err := f.Period(s.now())
	return scope{Project: project, States: states, Patterns: db.ContainingAll(listing.Terms(f.Search)), Period: period}, err
}

func statesOf(filter string) ([]string, error) {
	all := []string{string(queries.GroupOpen), string(queries.GroupRegressed), string(queries.GroupResolved), string(queries.GroupIgnored)}
	switch {
	case filter == "" || filter == AnyState:
		return all, nil
	case filter == Unresolved:
		return all[:2], nil
	case slices.Contains(all, filter):
		return []string{filter}, nil
	}
	return nil, fault.NotOneOf("state", filter, append(all, Unresolved, AnyState))
}
