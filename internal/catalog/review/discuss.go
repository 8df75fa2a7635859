package review

import (
	"bytes"
	"context"
	"fmt"

	"github.com/runloft/runloft/internal/base/audit"
	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/note"
	"github.com/runloft/runloft/queries"
)

// Comment adds to a review's discussion, in any state.
func (s *Service) Comment(ctx context.Context, actor auth.Actor, id int64, text string) error {
	if err := actor.Require(auth.DecideReviews); err != nil {
		return err
	}
	text, err := note.Clean("comment", text)
	if err != nil {
		return err
	}
	if text == "" {
		return fault.Invalid.New("Write the comment first.").In("comment")
	}
	return AtDesk(ctx, s.db, actor.Signature(), s.now, func(desk Desk) error {
		r, err := find(ctx, desk.Q, id)
		if err != nil {
			return err
		}
		return desk.note(ctx, r, "commented", text)
	})
}

// Withdraw takes back an approval that has not taken effect. One that has is undone by a rollback.
func (s *Service) Withdraw(ctx context.Context, actor auth.Actor, id int64, why string) error {
	if err := actor.Require(auth.DecideReviews); err != nil {
		return err
	}
	why, err := note.Clean("rationale", why)
	if err != nil {
		return err
	}
	return AtDesk(ctx, s.db, actor.Signature(), s.now, func(desk Desk) error {
		r, err := find(ctx, desk.Q, id)
		if err != nil {
			return err
		}
		if r.State != queries.ReviewApproved || r.AppliedAt != nil {
			return fault.Conflict.New("Only an approval that has not yet taken effect can be withdrawn here.")
		}
		if err := desk.Withdraw(ctx, r, why); err != nil {
			return err
		}
		return desk.record(ctx, r, audit.Withdraw, why)
	})
}

// Reopen asks again about a change that was rejected or withdrawn, and returns
// the new review. The old one stays as it was decided.
func (s *Service) Reopen(ctx context.Context, actor auth.Actor, id int64) (next queries.Review, err error) {
	if err := actor.Require(auth.DecideReviews); err != nil {
		return next, err
	}
	err = AtDesk(ctx, s.db, actor.Signature(), s.now, func(desk Desk) error {
		c, err := s.read(ctx, desk.Q, id)
		if err != nil {
			return err
		}
		if c.State != queries.ReviewRejected && c.State != queries.ReviewWithdrawn {
			return fault.Conflict.New("Only a rejected or withdrawn change can be reviewed again. This one is %s.", c.State)
		}
		if standing, err := desk.Standing(ctx, c.Kind, c.Subject, c.Hash); err != nil {
			return err
		} else if standing.ReviewID != id {
			return fault.Conflict.New("It has been reopened already, as review %d.", standing.ReviewID)
		}
		current, err := s.kinds[c.Kind].Current(ctx, desk.Q, c.Subject)
		if err != nil {
			return err
		}
		if bytes.Equal(current, c.After) {
			return fault.Conflict.New("This is what is in force.")
		}
		if next, err = desk.Open(ctx, Proposal{
			Kind: c.Kind, Subject: c.Subject, Title: c.Title, Hash: c.Hash, Before: current, After: c.After, Origin: OriginOf(c.Review),
		}); err != nil {
			return err
		}
		if err := desk.note(ctx, next, fmt.Sprintf("asked again, after review %d was %s", id, c.State), ""); err != nil {
			return err
		}
		return desk.record(ctx, next, audit.Reopen, fmt.Sprintf("Review %d was %s.", id, c.State))
	})
	return next, err
}
