package registry

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/queries"
)

// Store reads what is live. Package rollout changes it.
type Store struct {
	db   *db.DB
	live atomic.Pointer[Live]
}

// NewStore returns the store of a migrated database.
func NewStore(database *db.DB) *Store {
	s := &Store{db: database}
	s.live.Store(&Live{})
	return s
}

// Live returns what is in force as q sees it. That costs one small query,
// unless the registry has changed. A transaction that changes the registry
// must stamp it before it calls this.
func (s *Store) Live(ctx context.Context, q *queries.Queries) (*Live, error) {
	mirror, err := q.RegistryGetLive(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the registry: %w", err)
	}
	if live := s.live.Load(); live.stamp == mirror.Stamp {
		return live, nil
	}
	modes, err := q.ModeList(ctx)
	if err != nil {
		return nil, fmt.Errorf("list failure modes: %w", err)
	}
	live, err := newLive(mirror, modes)
	if err != nil {
		return nil, err
	}
	revisions, err := q.EntryListLive(ctx, []string{string(PricesKind), string(TaggingKind), string(BudgetsKind)})
	if err != nil {
		return nil, fmt.Errorf("read the prices, tagging rules and budgets: %w", err)
	}
	for _, r := range revisions {
		if err := live.take(r); err != nil {
			return nil, err
		}
	}
	s.live.Store(live)
	return live, nil
}

// LastSeen returns what Live last did. It serves while the database is away.
func (s *Store) LastSeen() *Live { return s.live.Load() }

// Mode returns a failure mode, which may be a retired one.
func (s *Store) Mode(ctx context.Context, code string) (queries.FailureMode, error) {
	live, err := s.Live(ctx, s.db.Queries)
	if err != nil {
		return queries.FailureMode{}, err
	}
	mode, ok := live.Mode(code)
	if !ok {
		return mode, fault.NotFound.New("There is no failure mode %s.", code)
	}
	return mode, nil
}

// Skill returns a skill, which may be a retired one.
func (s *Store) Skill(ctx context.Context, id string) (queries.Skill, error) {
	found, err := s.db.SkillGet(ctx, id)
	if db.IsNoRows(err) {
		return found, fault.NotFound.New("There is no skill %s.", id)
	}
	if err != nil {
		return found, fmt.Errorf("read skill %s: %w", id, err)
	}
	return found, nil
}

// Definition returns a revision of a skill. It gives only one that is or was
// live, so that no agent is handed what nobody has approved.
func (s *Store) Definition(ctx context.Context, id, hash string) (skill.Definition, error) {
	r, err := s.db.RevisionGet(ctx, hash)
	if err != nil && !db.IsNoRows(err) {
		return skill.Definition{}, fmt.Errorf("read revision %s: %w", hash, err)
	}
	if r.LiveAt == nil || (Key{Kind(r.Kind), r.Name}) != (Key{SkillKind, id}) {
		return skill.Definition{}, fault.NotFound.New("Skill %s has never had a live revision %.64s.", id, hash).In("revision")
	}
	return Decode[skill.Definition](r.Content)
}

// Repos returns the repositories that agents may work on, by name.
func (s *Store) Repos(ctx context.Context) ([]repository.Repo, error) {
	revisions, err := s.db.EntryListLive(ctx, []string{string(RepoKind)})
	if err != nil {
		return nil, fmt.Errorf("list repositories: %w", err)
	}
	repos := make([]repository.Repo, len(revisions))
	for i, r := range revisions {
		if repos[i], err = Decode[repository.Repo](r.Content); err != nil {
			return nil, err
		}
	}
	return repos, nil
}
