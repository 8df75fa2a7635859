package search

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/queries"
)

// catchUp is how long a search spends on the backlog first, so that what has just arrived is found.
const catchUp = 500 * time.Millisecond

// Fields are what can be searched, in the order of their weights in the index.
var Fields = []string{"prompt", "command", "error"}

// Filter is a search.
type Filter struct {
	Text    string `query:"q"`
	In      string `query:"in"` // one of Fields, or empty for all
	Project string `query:"project"`
	Agent   string `query:"agent"`
	Repo    string `query:"repo"`
	Person  string `query:"person"`
	listing.Window
	listing.Paging
}

// Hit is an event, with its run's tags.
type Hit = queries.SearchRow

// Results is a page of hits, newest first.
type Results struct {
	listing.Page[Hit]
	Unindexed int // runs whose latest events are not searched yet
}

type hitKey struct {
	At  time.Time `json:"t"`
	Run uuid.UUID `json:"r"`
	Seq int32     `json:"s"`
}

// Find searches. A term matches from the start of a word, in any letter case.
func (s *Service) Find(ctx context.Context, actor auth.Actor, f Filter) (results Results, err error) {
	p := queries.SearchParams{Agent: f.Agent, Repo: f.Repo, Person: f.Person}
	if p.Project, err = actor.RequireIn(auth.ReadRuns, f.Project); err != nil {
		return results, err
	}
	period, err := f.Period(s.now())
	if err != nil {
		return results, err
	}
	at, err := listing.Seek(f.Paging, hitKey{At: listing.Dusk})
	if err != nil {
		return results, err
	}
	parsed, err := s.parse(ctx, f)
	if err != nil {
		return results, err
	}
	p.Query, p.Clue, p.Patterns = parsed.Query, parsed.Clue, f.beyondWords()
	p.BeforeAt, p.BeforeRun, p.BeforeSeq = at.Key.At, at.Key.Run, int(at.Key.Seq)

	if err := s.indexFor(ctx, catchUp); err != nil {
		return results, err
	}
	backlog, err := s.db.SearchGetBacklog(ctx)
	if err != nil {
		return results, fmt.Errorf("read the backlog: %w", err)
	}
	hits, reached, err := s.find(ctx, p, period, at.Limit+1)
	if err != nil {
		return results, fmt.Errorf("search: %w", err)
	}
	key := func(h Hit) hitKey { return hitKey{At: h.OccurredAt, Run: h.RunID, Seq: int32(h.Seq)} }
	return Results{Page: listing.CutSweep(hits, at, key, reached, hitKey{At: reached}), Unindexed: backlog.Runs}, nil
}

// parse has Postgres split the text, just as it splits what it indexes.
func (s *Service) parse(ctx context.Context, f Filter) (parsed queries.SearchParseRow, err error) {
	weight := ""
	if i := slices.Index(Fields, f.In); i >= 0 {
		weight = string(rune('A' + i))
	} else if f.In != "" {
		return parsed, fault.NotOneOf("in", f.In, Fields)
	}
	if err := listing.CheckSearch(f.Text); err != nil {
		return parsed, err
	}
	if parsed, err = s.db.SearchParse(ctx, weight, f.Text); err != nil {
		return parsed, fmt.Errorf("read the search: %w", err)
	}
	if parsed.Query == "" {
		return parsed, fault.Invalid.New("A search needs a letter or a digit.").In("q")
	}
	return parsed, nil
}
