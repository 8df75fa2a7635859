package trial

import (
	"context"
	"fmt"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/queries"
)

// Subject is a revision of a skill, to be benchmarked. It need not be approved, since it only ever meets the suite's own tasks, in the sandbox.
type Subject struct {
	Revision string           `json:"revision"`
	Live     bool             `json:"live"`
	Skill    skill.Definition `json:"skill"`
}

// Choice is which subjects are wanted. Its zero value is every live skill.
type Choice struct {
	Review   int64  `query:"review"`   // the live revision, and then the one that a pending review proposes
	Revision string `query:"revision"` // just that one
}

// Subjects returns revisions whose trials can be stored.
func (s *Service) Subjects(ctx context.Context, actor auth.Actor, c Choice) ([]Subject, error) {
	if err := actor.Require(auth.Benchmark); err != nil {
		return nil, err
	}
	revisions, err := s.revisions(ctx, c)
	subjects := make([]Subject, len(revisions))
	for i := 0; i < len(revisions) && err == nil; i++ {
		subjects[i], err = s.subject(ctx, revisions[i])
	}
	return subjects, err
}

func (s *Service) revisions(ctx context.Context, c Choice) (hashes []string, err error) {
	if c.Revision != "" {
		return []string{c.Revision}, nil
	}
	if c.Review != 0 {
		r, err := s.db.ReviewGet(ctx, c.Review)
		if db.IsNoRows(err) || err == nil && (r.Kind != string(registry.SkillKind) || r.State != queries.ReviewPending) {
			return nil, fault.NotFound.New("Review %d is no pending review of a skill.", c.Review).In("review")
		}
		if err != nil {
			return nil, fmt.Errorf("read review %d: %w", c.Review, err)
		}
		live, err := s.live(ctx, r.Subject)
		return []string{live, r.Hash}, err
	}
	live, err := s.db.EntryListLive(ctx, []string{string(registry.SkillKind)})
	for _, r := range live {
		hashes = append(hashes, r.Hash)
	}
	return hashes, err
}

func (s *Service) live(ctx context.Context, id string) (hash string, err error) {
	live, err := s.registry.Skill(ctx, id)
	if fault.CodeOf(err) == fault.NotFound || live.RetiredAt != nil {
		return "", fault.NotFound.New("Skill %s has no live revision, so no run of it can be stored yet. Try it with bench --no-store.", id)
	}
	return live.Revision, err
}

func (s *Service) subject(ctx context.Context, hash string) (Subject, error) {
	r, err := s.db.RevisionGet(ctx, hash)
	if db.IsNoRows(err) || err == nil && r.Kind != string(registry.SkillKind) {
		return Subject{}, fault.NotFound.New("No skill has been synced or proposed with the revision %.12s. Propose it with sync --propose, or try it with bench --no-store.", hash).In("revision")
	}
	if err != nil {
		return Subject{}, fmt.Errorf("read revision %s: %w", hash, err)
	}
	live, err := s.live(ctx, r.Name)
	if err != nil {
		return Subject{}, err
	}
	d, err := registry.Decode[skill.Definition](r.Content)
	return Subject{Revision: hash, Live: hash == live, Skill: d.ForModels()}, err
}
