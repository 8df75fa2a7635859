package trial

import (
	"context"
	"fmt"
	"strings"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/review"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/queries"
)

// OfCase compares what a review of a skill proposes with what it would replace. Any other review has no comparisons.
func OfCase(ctx context.Context, q *queries.Queries, c review.Case) ([]Comparison, error) {
	if c.Kind != string(registry.SkillKind) || c.Before == nil {
		return nil, nil
	}
	before, err := registry.Decode[skill.Definition](c.Before)
	if err != nil {
		return nil, err
	}
	return Compare(ctx, q, c.Subject, registry.SkillRevision(before).Hash, c.Hash)
}

// Comparisons is Compare for whoever may benchmark.
func (s *Service) Comparisons(ctx context.Context, actor auth.Actor, before, after string) ([]Comparison, error) {
	if err := actor.Require(auth.Benchmark); err != nil {
		return nil, err
	}
	subject, err := s.subject(ctx, after)
	if err != nil {
		return nil, err
	}
	return Compare(ctx, s.db.Queries, subject.Skill.ID, before, after)
}

// Guard makes a regression part of the assessment of a skill's review. One by a real model is a gate; a scripted one is only a risk.
func Guard(kind review.Kind) review.Kind {
	assess := kind.Assess
	kind.Assess = func(ctx context.Context, q *queries.Queries, c review.Case) (review.Assessment, error) {
		a, err := assess(ctx, q, c)
		if err != nil || c.State != queries.ReviewPending {
			return a, err
		}
		comparisons, err := OfCase(ctx, q, c)
		for _, found := range comparisons {
			text := "The benchmark suite shows " + strings.ToLower(found.String()[:1]) + found.String()[1:]
			switch {
			case found.Verdict != Regression && len(found.Broken()) > 0:
				a.Risks = append(a.Risks, fmt.Sprintf("With %s it fails benchmark tasks that the live revision passes: %s.", found.Setup, strings.Join(found.Broken(), ", ")))
			case found.Verdict != Regression:
			case found.Scripted:
				a.Risks = append(a.Risks, text)
			case a.Gate != nil && !a.Gate.Met:
				a.Gate.Text += " " + text
			default:
				a.Gate = &review.Gate{Text: text}
			}
		}
		return a, err
	}
	return kind
}
