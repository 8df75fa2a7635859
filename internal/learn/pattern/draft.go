package pattern

import (
	"cmp"
	"context"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/note"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/review"
	"github.com/runloft/runloft/internal/catalog/solution"
	"github.com/runloft/runloft/queries"
)

// Edit is a reviewer's text for a pattern.
type Edit struct {
	Solution solution.Pattern `json:"solution"`
	// From is what [Dossier.From] gave when the edit began. If it is given, that must not have changed.
	From   string `json:"from"`
	Reason string `json:"reason"`
	// KeepScope is for an edit that says nothing of its scope, which must not widen by that.
	KeepScope bool `json:"-"`
}

// Save puts an edit in the inbox, and returns its review. It amends a draft that
// is waiting there, and supersedes one that is approved and not yet synced.
func (s *Service) Save(ctx context.Context, actor auth.Actor, id string, edit Edit) (saved queries.Review, err error) {
	if err := actor.Require(auth.DecideReviews); err != nil {
		return saved, err
	}
	if edit.Reason, err = note.Clean("reason", edit.Reason); err != nil {
		return saved, err
	}
	err = review.AtDesk(ctx, s.db, actor.Signature(), s.now, func(desk review.Desk) error {
		d, err := readDossier(ctx, desk.Q, id)
		if err != nil {
			return err
		}
		if edit.From != "" && edit.From != d.From() {
			return fault.Conflict.New("The draft has been changed or decided on meanwhile. Look at it again, and then edit that.").In("from")
		}
		if edit.KeepScope {
			edit.Solution.Scope = d.Draft.Scope
		}
		draft, err := d.Complete(edit.Solution)
		if err != nil {
			return err
		}
		saved, err = save(ctx, desk, d, draft, edit.Reason)
		return err
	})
	return saved, err
}

// NoReview is the From of a pattern that has no open review.
const NoReview = "none"

// From is the hash of d's open review, or NoReview.
func (d Dossier) From() string {
	if d.Review == nil {
		return NoReview
	}
	return d.Review.Hash
}

// Complete gives an edit of d what it leaves out, and settles it.
func (d Dossier) Complete(p solution.Pattern) (solution.Pattern, error) {
	if p.ID = cmp.Or(p.ID, d.ID); p.ID != d.ID {
		return p, fault.Invalid.New("id is %q, but a pattern keeps its id: %s.", p.ID, d.ID).In("solution.id")
	}
	if p.Status == solution.Retired && len(d.Versions) == 0 {
		return p, fault.Conflict.New("This pattern has never been in force. To be rid of it, reject it.")
	}
	p.Version, p.Signal = cmp.Or(p.Version, d.Draft.Version), cmp.Or(p.Signal, d.Draft.Signal)
	return registry.Settle(p)
}

func save(ctx context.Context, desk review.Desk, d Dossier, draft solution.Pattern, reason string) (queries.Review, error) {
	revision := registry.PatternRevision(draft)
	standing, err := desk.Standing(ctx, string(revision.Kind), revision.Name, revision.Hash)
	switch {
	case err != nil:
		return standing, err
	case len(d.Versions) > 0 && d.Versions[0].Hash == revision.Hash:
		return standing, fault.Conflict.New("This is the version that was last in force. Change something, or give it a new version.")
	case review.IsOpen(standing):
		return standing, nil
	case standing.State != "" && standing.Ref != review.Inbox:
		// Its file may be merged already, and its author could then approve it here.
		return standing, fault.Conflict.New("This very text came from a file, as review %d. Have that reviewed again.", standing.ReviewID)
	case d.Review == nil || d.Review.Ref != review.Inbox: // what came from a branch stays that branch's
	case d.Review.State == queries.ReviewPending:
		return desk.Amend(ctx, *d.Review, proposalOf(draft), reason)
	default:
		if err := desk.Supersede(ctx, *d.Review, "It was edited again before its sync."); err != nil {
			return standing, err
		}
	}
	return Propose(ctx, desk, draft, reason)
}

// Retirement is the draft that takes v out of force.
func (v Version) Retirement(because string) solution.Pattern {
	retired := v.Pattern
	retired.Status, retired.RetiredBecause = solution.Retired, because
	return retired
}

// Propose opens a review of a settled pattern that is in no file yet. Its author
// may approve it, since the file has still to be merged.
func Propose(ctx context.Context, desk review.Desk, draft solution.Pattern, reason string) (queries.Review, error) {
	proposal := proposalOf(draft)
	proposal.Origin = review.Origin{Proposer: desk.By.Name, Reason: reason, Ref: review.Inbox}
	return desk.Open(ctx, proposal)
}

func proposalOf(draft solution.Pattern) review.Proposal {
	revision, title := registry.PatternRevision(draft), draft.Name
	if draft.Status == solution.Retired {
		title = "Retire: " + title
	}
	return review.Proposal{Kind: string(revision.Kind), Subject: revision.Name, Title: title, Hash: revision.Hash, After: revision.Content}
}

// ReviewKind is the registry's own kind for patterns, but says what a draft from the inbox waits for.
func ReviewKind(kind review.Kind) review.Kind {
	assess := kind.Assess
	kind.Assess = func(ctx context.Context, q *queries.Queries, c review.Case) (review.Assessment, error) {
		assessment, err := assess(ctx, q, c)
		if assessment.Awaits != "" && c.Ref == review.Inbox {
			assessment.Awaits = "the sync of the file that runloft patterns pull writes"
		}
		return assessment, err
	}
	return kind
}
