package distribute

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/redact"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/review"
	"github.com/runloft/runloft/internal/catalog/solution"
	"github.com/runloft/runloft/internal/catalog/tagging"
	"github.com/runloft/runloft/internal/learn/capture"
	"github.com/runloft/runloft/internal/learn/pattern"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/queries"
)

// Service is a server's side of distribution.
type Service struct {
	db       *db.DB
	registry *registry.Store
	now      func() time.Time
}

// NewService returns the service of a migrated database.
func NewService(database *db.DB, store *registry.Store, now func() time.Time) *Service {
	return &Service{db: database, registry: store, now: now}
}

// Catalog returns what reviewers have approved, and nothing that they have not.
func (s *Service) Catalog(ctx context.Context, actor auth.Actor) (Catalog, error) {
	c := Catalog{Rules: []Rule{}, Awaiting: []Rule{}, Retired: []string{}, Marks: []session.Mark{}}
	if err := actor.Require(auth.ReadCatalog); err != nil {
		return c, err
	}
	live, err := s.registry.Live(ctx, s.db.Queries)
	if err != nil {
		return c, err
	}
	c.Renames = append([]tagging.Rule{}, live.Tagging.Repos...)
	versions, err := pattern.Live(ctx, s.db.Queries)
	if err != nil {
		return c, err
	}
	for _, v := range versions {
		if v.Status == solution.Active {
			c.Rules = append(c.Rules, Rule{Revision: v.Hash, Pattern: v.Pattern})
		} else {
			c.Retired = append(c.Retired, v.ID)
		}
	}
	hashes, err := s.db.PatternListHashes(ctx)
	if err != nil {
		return c, fmt.Errorf("list the patterns' revisions: %w", err)
	}
	for _, hash := range hashes {
		c.Marks = append(c.Marks, session.MarkOf(hash))
	}
	awaiting, err := s.db.PatternListAwaiting(ctx, review.Inbox)
	if err != nil {
		return c, fmt.Errorf("list approved patterns: %w", err)
	}
	for _, row := range awaiting {
		p, err := registry.Decode[solution.Pattern](row.After)
		if err != nil {
			return c, err
		}
		c.Awaiting = append(c.Awaiting, Rule{Revision: row.Hash, Pattern: p, Replaces: row.Known})
	}
	return c, nil
}

// Application is rules that have been put into a repository's files.
type Application struct {
	Repo   string      `json:"repo"`
	Branch string      `json:"branch,omitempty"` // that was made for them
	Placed []Placement `json:"placed"`
}

// Record notes an application. It says nothing of any run, which counts as exposed only by what was seen at its own start.
func (s *Service) Record(ctx context.Context, actor auth.Actor, a Application) error {
	if err := actor.Require(auth.ApplyPatterns); err != nil {
		return err
	}
	p := queries.ApplicationCreateParams{Repo: redact.Text(a.Repo), Branch: redact.Text(a.Branch), AppliedBy: actor.Who(), Now: s.now()}
	for _, placed := range a.Placed {
		p.Revisions, p.Agents = append(p.Revisions, redact.Storable(placed.Revision)), append(p.Agents, placed.Agent)
	}
	if err := s.db.ApplicationCreate(ctx, p); err != nil {
		return fmt.Errorf("record an application: %w", err)
	}
	return nil
}

// Request asks for a briefing. A run gives its own repository and agent.
type Request struct {
	Repo  string     `json:"repo"`
	Agent string     `json:"agent"`
	RunID *uuid.UUID `json:"run_id"`
}

// Brief answers an agent that asks for its rules. For a run that has yet to report an event, that counts as its exposure.
func (s *Service) Brief(ctx context.Context, actor auth.Actor, request Request) (Briefing, error) {
	catalog, err := s.Catalog(ctx, actor)
	if err != nil {
		return Briefing{}, err
	}
	request.Repo = capture.RepoNamed(request.Repo)
	if request.RunID == nil && (request.Repo == "" || request.Agent == "") {
		return Briefing{}, fault.Invalid.New("Give both repo and agent, or a run_id.")
	}
	if request.RunID == nil {
		_, rules := catalog.For(request.Repo)
		return Brief(rules, request.Agent, "", nil), nil
	}

	found, err := s.db.RunGet(ctx, *request.RunID)
	if db.IsNoRows(err) {
		return Briefing{}, fault.NotFound.New("There is no run %s.", request.RunID).In("run_id")
	} else if err != nil {
		return Briefing{}, fmt.Errorf("read run %s: %w", request.RunID, err)
	}
	r := found.Run
	if _, err := actor.RequireIn(auth.WriteRuns, r.Project); err != nil {
		return Briefing{}, err
	}
	// The session's id gives the same draw as its hook got.
	_, rules := catalog.For(cmp.Or(r.Repo, request.Repo))
	b := Brief(rules, r.Agent, cmp.Or(r.SessionID, r.RunID.String()), nil)
	if r.EventCount > 0 || r.Status != queries.RunRunning {
		return b, nil
	}
	return b, s.db.InTx(ctx, func(q *queries.Queries) error {
		return session.RecordStarts(ctx, q, map[uuid.UUID][]session.Exposure{r.RunID: b.Exposures})
	})
}
