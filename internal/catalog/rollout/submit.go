package rollout

import (
	"context"
	"fmt"
	"slices"

	"github.com/runloft/runloft/internal/base/audit"
	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/review"
	"github.com/runloft/runloft/queries"
)

// Submit takes a team's registry, whole or not at all. Repeating it changes
// nothing. If the registry is faulty, the error is a registry.Faults. Call Start first.
func (s *Service) Submit(ctx context.Context, actor auth.Actor, sub Submission) (outcome Outcome, err error) {
	logged := audit.Entry{At: s.now(), By: actor.Signature(), Action: audit.Sync, Subject: sub.place(), Link: "/registry"}
	need, take := auth.SyncRegistry, (*edit).sync
	if sub.Propose {
		logged.Action, logged.Link, need, take = audit.Propose, "/reviews", auth.ProposeRegistry, (*edit).propose
	}

	loaded, err := s.load(actor, need, sub)
	if err == nil {
		err = s.edit(ctx, logged.By, func(e *edit) error {
			if outcome, err = take(e, ctx, loaded, sub); err != nil {
				return err
			}
			if logged.Detail = outcome.Summary(); sub.Force {
				logged.Detail = "Forced. " + logged.Detail
			}
			return audit.Record(ctx, e.Q, logged)
		})
	}
	outcome.Changes = append([]Change{}, outcome.Changes...)
	return outcome, audit.Refused(ctx, s.db.Queries, logged, err)
}

func (s *Service) load(actor auth.Actor, need auth.Permission, sub Submission) (*registry.Registry, error) {
	if err := actor.Require(need); err != nil {
		return nil, err
	}
	if err := sub.Check(); err != nil {
		return nil, err
	}
	loaded, err := registry.Load(s.builtIn, sub.Files)
	if err == nil && len(loaded.Team) == 0 {
		// Taking it as a choice would let a wrong folder retire every entry.
		return nil, fault.Invalid.New("files holds no file of a registry, such as %s.", registry.SkillsFile).In("files")
	}
	return loaded, err
}

// supersede closes each review that has not taken effect, is about another
// hash than entries declare, and is overtaken by them.
func (e *edit) supersede(ctx context.Context, entries []entry, sub Submission, overtaken func(entry, queries.Review) bool) error {
	open, err := e.Q.ReviewListUnapplied(ctx)
	if err != nil {
		return fmt.Errorf("list open reviews: %w", err)
	}
	byKey := map[registry.Key]entry{}
	for _, n := range entries {
		byKey[n.Key] = n
	}
	for _, r := range open {
		key := keyOf(r)
		n := byKey[key]
		if !slices.Contains(registry.Kinds, key.Kind) || r.Hash == n.Hash || !overtaken(n, r) {
			continue
		}
		// A draft may have been edited while the file of an earlier one was on its way.
		if earlier, err := e.Q.ReviewHadEarlierDraft(ctx, queries.ReviewHadEarlierDraftParams{ReviewID: r.ReviewID, Ref: review.Inbox, Hash: n.Hash}); err != nil {
			return fmt.Errorf("look up the drafts before review %d: %w", r.ReviewID, err)
		} else if earlier {
			continue
		}
		if err := e.Supersede(ctx, r, "A later change came with "+sub.place()+"."); err != nil {
			return err
		}
	}
	return nil
}

// ask puts a revision in the inbox, unless its standing review is there already or has been decided.
func (e *edit) ask(ctx context.Context, n entry, standing queries.Review, origin review.Origin) (queries.Review, error) {
	if standing.State != "" {
		if err := e.Q.ReviewAddAuthors(ctx, origin.Authors, standing.ReviewID); err != nil {
			return standing, fmt.Errorf("add authors to review %d: %w", standing.ReviewID, err)
		}
		return standing, nil
	}
	proposal, err := e.proposal(ctx, n.Revision, origin)
	if err != nil {
		return standing, err
	}
	return e.Open(ctx, proposal)
}

// clearance returns the review that stands for n's revision, and whether that
// may go live. A removal needs no review, and nor does undoing one.
func (e *edit) clearance(ctx context.Context, n entry) (r queries.Review, cleared bool, err error) {
	if n.Hash == "" {
		return r, true, nil
	}
	if r, err = e.standing(ctx, n.Key, n.Hash); err != nil || r.State != "" && r.AppliedAt == nil || r.State == queries.ReviewWithdrawn {
		return r, r.State == queries.ReviewApproved, err
	}
	revision, err := e.Q.RevisionGet(ctx, n.Hash)
	if err != nil {
		return r, false, fmt.Errorf("read a revision of %s: %w", n.Key, err)
	}
	if r.State == "" && (n.live != "" || revision.LiveAt == nil) {
		return r, false, nil
	}
	// It has been live. That does not undo a demotion since.
	if p, err := promotionOf(ctx, e.Q, n.Key, nil, n.Content); err != nil || p.gate != nil {
		return queries.Review{}, false, err
	}
	return r, true, nil
}
