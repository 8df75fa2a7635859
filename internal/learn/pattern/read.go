package pattern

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
	"github.com/runloft/runloft/internal/catalog/review"
	"github.com/runloft/runloft/internal/catalog/solution"
	"github.com/runloft/runloft/queries"
)

// Values of a filter's State that stand for several.
const (
	Detected = "detected" // emerging and candidate
	Adopted  = "adopted"  // approved and active
	AnyState = "all"
)

// StatesOf returns the states that a filter's State stands for, or none if it is no value.
func StatesOf(filter string) []State {
	switch cmp.Or(filter, AnyState) {
	case AnyState:
		return States
	case Detected:
		return []State{Emerging, Candidate}
	case Adopted:
		return []State{Approved, Active}
	}
	return slices.DeleteFunc([]State{State(filter)}, func(s State) bool { return !slices.Contains(States, s) })
}

// reviewed are the states whose text a reviewer has passed. Whoever may not read reviews sees only those, and no evidence.
var reviewed = []State{Approved, Active, Retired}

// Filter narrows patterns. Repo and Agent are where one was seen. Its zero value passes every one.
type Filter struct {
	State string `query:"state"`
	Repo  string `query:"repo"`
	Agent string `query:"agent"`
	listing.Paging
}

// List returns a page of patterns, by what a fix would save.
func (s *Service) List(ctx context.Context, actor auth.Actor, f Filter) (page listing.Page[Summary], err error) {
	if err := actor.Require(auth.ReadCatalog); err != nil {
		return page, err
	}
	if len(StatesOf(f.State)) == 0 {
		return page, fault.NotOneOf("state", State(f.State), append(slices.Clone(States), Detected, Adopted, AnyState))
	}
	at, err := listing.Seek(f.Paging, uint32(0))
	if err != nil {
		return page, err
	}
	p := queries.PatternListParams{Repo: f.Repo, Agent: f.Agent, RowOffset: int(min(at.Key, math.MaxInt32)), RowLimit: at.Limit + 1}
	for _, state := range StatesOf(f.State) {
		if actor.Can(auth.ReadReviews) || slices.Contains(reviewed, state) {
			p.States = append(p.States, string(state))
		}
	}
	rows, err := s.db.PatternList(ctx, p)
	if err != nil {
		return page, fmt.Errorf("list patterns: %w", err)
	}
	summaries := make([]Summary, len(rows))
	for i, row := range rows {
		summaries[i] = summaryFor(actor, row)
	}
	return listing.Cut(summaries, at, func(Summary) uint32 { return at.Key + uint32(at.Limit) }), nil
}

func summaryFor(actor auth.Actor, row queries.Pattern) Summary {
	if !actor.Can(auth.ReadReviews) {
		row.Repos = []string{} // of other projects too
	}
	return Summary{row}
}

// Version is a revision of a pattern that is or was live.
type Version struct {
	solution.Pattern
	Hash   string
	LiveAt time.Time // when it first was
}

// Dossier is a pattern with its texts.
type Dossier struct {
	Summary
	Versions []Version // newest first
	// Draft is what an edit begins from: the open review's text, else the latest version's, else a prefilled one.
	Draft  solution.Pattern
	Review *queries.Review // that has yet to take effect, if there is one
}

// LastActive returns the latest version that agents were given.
func (d Dossier) LastActive() (Version, bool) {
	i := slices.IndexFunc(d.Versions, func(v Version) bool { return v.Status == solution.Active })
	if i < 0 {
		return Version{}, false
	}
	return d.Versions[i], true
}

// Get returns a pattern.
func (s *Service) Get(ctx context.Context, actor auth.Actor, id string) (Dossier, error) {
	if err := actor.Require(auth.ReadCatalog); err != nil {
		return Dossier{}, err
	}
	d, err := readDossier(ctx, s.db.Queries, id)
	if err != nil || actor.Can(auth.ReadReviews) {
		return d, err
	}
	if !slices.ContainsFunc(reviewed, d.Is) {
		return Dossier{}, missing(id)
	}
	return Dossier{Summary: summaryFor(actor, d.Pattern), Versions: d.Versions}, nil
}

func missing(id string) error { return fault.NotFound.New("There is no pattern %.80s.", id) }

func readDossier(ctx context.Context, q *queries.Queries, id string) (d Dossier, err error) {
	if d.Pattern, err = q.PatternGet(ctx, id); db.IsNoRows(err) {
		return d, missing(id)
	} else if err != nil {
		return d, fmt.Errorf("read pattern %s: %w", id, err)
	}
	if d.Versions, err = Versions(ctx, q, id); err != nil {
		return d, err
	}
	if d.ReviewID != 0 {
		if d.Review, d.Draft, err = readDraft(ctx, q, d.ReviewID); err != nil {
			return d, fmt.Errorf("read the review of pattern %s: %w", id, err)
		}
	}
	switch {
	case d.Review != nil:
	case len(d.Versions) > 0:
		d.Draft = d.Versions[0].Next()
	case d.ReviewID == 0:
		d.Draft, err = prefill(ctx, q, d.Summary)
	}
	return d, err
}

// Next is the draft of v's successor.
func (v Version) Next() solution.Pattern {
	next := v.Pattern
	next.Version, next.Status, next.RetiredBecause = v.Version+1, solution.Active, ""
	return next
}

// readDraft returns a review's pattern, and the review too unless it is over.
func readDraft(ctx context.Context, q *queries.Queries, id int64) (open *queries.Review, draft solution.Pattern, err error) {
	r, err := q.ReviewGet(ctx, id)
	if err != nil {
		return nil, draft, err
	}
	if review.IsOpen(r) {
		open = &r
	}
	content, err := q.ReviewContentGet(ctx, id)
	if err == nil {
		draft, err = registry.Decode[solution.Pattern](content.After)
	}
	return open, draft, err
}

// Versions returns the revisions of a pattern that have been live, newest first.
func Versions(ctx context.Context, q *queries.Queries, id string) ([]Version, error) {
	revisions, err := q.PatternListRevisions(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("list the versions of pattern %s: %w", id, err)
	}
	return versionsOf(revisions)
}

// Live returns the live revision of each pattern, retired ones too, oldest pattern first.
func Live(ctx context.Context, q *queries.Queries) ([]Version, error) {
	revisions, err := q.PatternListLive(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the live patterns: %w", err)
	}
	return versionsOf(revisions)
}

func versionsOf(revisions []queries.Revision) ([]Version, error) {
	versions := make([]Version, len(revisions))
	for i, r := range revisions {
		p, err := registry.Decode[solution.Pattern](r.Content)
		if err != nil {
			return nil, err
		}
		versions[i] = Version{p, r.Hash, *r.FirstLiveAt}
	}
	return versions, nil
}
