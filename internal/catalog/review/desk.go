package review

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/runloft/runloft/internal/base/audit"
	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/queries"
)

// Desk changes reviews in one transaction, while no other can.
type Desk struct {
	Q   *queries.Queries
	By  audit.Signature
	Now time.Time
}

// AtDesk commits what work does if it returns nil. All who change reviews, or
// what reviews decide on, take turns here.
func AtDesk(ctx context.Context, database *db.DB, by audit.Signature, now func() time.Time, work func(Desk) error) error {
	return database.InTx(ctx, func(q *queries.Queries) error {
		if err := q.ReviewLockAll(ctx); err != nil {
			return fmt.Errorf("wait for other syncs and decisions: %w", err)
		}
		return work(Desk{Q: q, By: by, Now: now()})
	})
}

// Origin is who proposes a change, why, and where it can be seen.
type Origin struct {
	Proposer         string
	Authors          []string // the names that may not approve it, in lower case
	Reason           string
	Ref, Commit, URL string
	CommitAt         *time.Time
}

// OriginOf returns where a review came from.
func OriginOf(r queries.Review) Origin {
	return Origin{Proposer: r.Proposer, Authors: r.Authors, Reason: r.Reason, Ref: r.Ref, Commit: r.CommitSHA, CommitAt: r.CommitAt, URL: r.URL}
}

// Proposal is a change to decide on.
type Proposal struct {
	Kind, Subject, Hash string
	Title               string // for people, where Subject is only an id
	Before, After       json.RawMessage
	Origin
}

// Open puts a proposal in the inbox.
func (d Desk) Open(ctx context.Context, p Proposal) (queries.Review, error) {
	r, err := d.Q.ReviewCreate(ctx, queries.ReviewCreateParams{
		Kind: p.Kind, Subject: p.Subject, Title: p.Title, Hash: p.Hash, Proposer: p.Proposer, Authors: append([]string{}, p.Authors...),
		Reason: p.Reason, Ref: p.Ref, CommitSHA: p.Commit, CommitAt: p.CommitAt, URL: p.URL, Now: d.Now,
	})
	if err == nil {
		err = d.Q.ReviewContentCreate(ctx, queries.ReviewContentCreateParams{ReviewID: r.ReviewID, Before: p.Before, After: p.After})
	}
	if err != nil {
		return r, fmt.Errorf("open a review of %s %s: %w", p.Kind, p.Subject, err)
	}
	return r, nil
}

// Amend gives a pending review other content, and keeps its discussion. A decision on the old hash is then refused.
func (d Desk) Amend(ctx context.Context, r queries.Review, to Proposal, why string) (queries.Review, error) {
	amended, err := d.Q.ReviewAmend(ctx, queries.ReviewAmendParams{ReviewID: r.ReviewID, Title: to.Title, Hash: to.Hash, After: to.After})
	if err != nil {
		return r, fmt.Errorf("amend review %d: %w", r.ReviewID, err)
	}
	if d.By == audit.Runloft {
		return amended, nil // it only keeps its own draft up to date
	}
	return amended, d.note(ctx, r, fmt.Sprintf("edited the draft, from %.12s to %.12s", r.Hash, to.Hash), why)
}

// Standing returns the review that speaks for a hash: its latest that was not
// superseded. If there is none, the review's State is empty.
func (d Desk) Standing(ctx context.Context, kind, subject, hash string) (queries.Review, error) {
	r, err := d.Q.ReviewGetStanding(ctx, queries.ReviewGetStandingParams{Kind: kind, Subject: subject, Hash: hash})
	if err != nil && !db.IsNoRows(err) {
		return r, fmt.Errorf("look up the review of %s %s: %w", kind, subject, err)
	}
	return r, nil
}

// Grant approves a pending review without a reviewer. The caller applies it.
func (d Desk) Grant(ctx context.Context, r queries.Review, basis Basis, rationale string) (queries.Review, error) {
	return d.settle(ctx, r, verdict{state: queries.ReviewApproved, basis: basis, rationale: rationale})
}

// Supersede closes a review that a later change has overtaken.
func (d Desk) Supersede(ctx context.Context, r queries.Review, why string) error {
	return d.close(ctx, r, queries.ReviewSuperseded, "superseded this", why)
}

// Withdraw takes an approval back.
func (d Desk) Withdraw(ctx context.Context, r queries.Review, why string) error {
	return d.close(ctx, r, queries.ReviewWithdrawn, "withdrew the approval", why)
}

// Carry moves a review's standing to another hash of the same change.
func (d Desk) Carry(ctx context.Context, r queries.Review, to Proposal, why string) error {
	next, err := d.Open(ctx, to)
	if err != nil {
		return err
	}
	if err := d.close(ctx, next, r.State, fmt.Sprint("carried this over from review ", r.ReviewID), why); err != nil {
		return err
	}
	if r.State == queries.ReviewPending {
		return d.Supersede(ctx, r, why)
	}
	return nil
}

func (d Desk) close(ctx context.Context, r queries.Review, state queries.ReviewState, action, why string) error {
	closed, err := d.Q.ReviewClose(ctx, state, r.ReviewID)
	if err != nil {
		return fmt.Errorf("mark review %d as %s: %w", r.ReviewID, state, err)
	}
	if closed == 0 {
		return fault.Conflict.New("Review %d is already %s.", r.ReviewID, r.State)
	}
	return d.note(ctx, r, action, why)
}

// note adds to a review's discussion. Its action follows the author's name.
func (d Desk) note(ctx context.Context, r queries.Review, action, body string) error {
	if err := d.Q.ReviewNoteCreate(ctx, queries.ReviewNoteCreateParams{
		ReviewID: r.ReviewID, Author: d.By.Name, Action: action, Body: body, Now: d.Now,
	}); err != nil {
		return fmt.Errorf("add a note to review %d: %w", r.ReviewID, err)
	}
	return nil
}

type verdict struct {
	state      queries.ReviewState
	basis      Basis
	overridden bool
	rationale  string
}

// words follow the name of whoever gave v.
func (v verdict) words() string {
	words := map[Basis]string{
		"":              "rejected this",
		ByReviewer:      "approved this",
		ByOnlyReviewer:  "approved their own change, as the only reviewer",
		ByLabel:         "approved this with a label on the issue",
		ByMerge:         "synced its merge, which counts as the approval",
		ByPromotion:     "approved this promotion, on its verified scores",
		ByFirstRegistry: "synced it with the first registry, which needs no review",
	}[v.basis]
	if v.overridden {
		words += ", overriding the gate"
	}
	return words
}

func (d Desk) settle(ctx context.Context, r queries.Review, v verdict) (queries.Review, error) {
	settled, err := d.Q.ReviewDecide(ctx, queries.ReviewDecideParams{
		ReviewID: r.ReviewID, State: v.state, DecidedBy: d.By.Name, DecidedAt: &d.Now,
		Rationale: v.rationale, Basis: string(v.basis), Overridden: v.overridden,
	})
	if err != nil {
		return r, fmt.Errorf("decide review %d: %w", r.ReviewID, err)
	}
	if err := d.note(ctx, r, v.words(), v.rationale); err != nil {
		return r, err
	}
	action := audit.Approve
	if v.state == queries.ReviewRejected {
		action = audit.Reject
	}
	return settled, d.record(ctx, r, action, fmt.Sprintf("%s %s, at %.12s. %s", d.By.Name, v.words(), r.Hash, v.rationale))
}

func (d Desk) record(ctx context.Context, r queries.Review, action audit.Action, detail string) error {
	return audit.Record(ctx, d.Q, audit.Entry{At: d.Now, By: d.By, Action: action, Subject: Title(r), Detail: detail, Link: Path(r.ReviewID)})
}
