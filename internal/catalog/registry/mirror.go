package registry

import (
	"context"
	"time"

	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/queries"
)

// Mirror writes a revision that goes live into the table of its kind, if there is one. The
// transaction must also stamp the registry, for servers to notice.
func Mirror(ctx context.Context, q *queries.Queries, r queries.Revision, builtIn bool) error {
	switch Kind(r.Kind) {
	case SkillKind:
		s, err := Decode[skill.Definition](r.Content)
		if err != nil {
			return err
		}
		return q.SkillUpsert(ctx, queries.SkillUpsertParams{
			ID: s.ID, Revision: r.Hash, Name: s.Name, Description: s.Description, Executor: s.Executor, MaxDurationS: s.MaxDurationS,
			Tags: s.Tags, StateMachine: s.Machine.Names(), Owner: s.Owner, Status: s.Status, Extra: s.Extra, BuiltIn: builtIn,
		})
	case ModeKind:
		m, err := Decode[Mode](r.Content)
		if err != nil {
			return err
		}
		return q.ModeUpsert(ctx, queries.ModeUpsertParams{
			Code: m.Code, Category: m.Category, Severity: m.Severity, Description: m.Description,
			Runbook: m.Runbook, RunbookText: m.RunbookText, Retryable: m.Retryable, HTTPStatus: m.HTTPStatus,
			Match: m.Match, TeamMatch: m.TeamMatch, Extra: m.Extra,
		})
	case ScoringKind:
		return q.RegistrySetScoring(ctx, r.Content)
	default:
		return nil // it is read from its revision
	}
}

// Retire marks an entry that is no longer live. Its row stays, because history refers to it.
func Retire(ctx context.Context, q *queries.Queries, key Key, now time.Time) error {
	switch key.Kind {
	case SkillKind:
		return q.SkillRetire(ctx, now, key.Name)
	case ModeKind:
		return q.ModeRetire(ctx, now, key.Name)
	default:
		return nil
	}
}
