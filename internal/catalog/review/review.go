// Package review is the one inbox for every kind of decision.
//
// A review is about one hash of one subject. Whoever owns a kind of subject
// opens its reviews through a Desk, and gives the Service a Kind that assesses
// them and applies an approval.
package review

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/queries"
)

// Kind is what the inbox needs of a sort of subject.
type Kind struct {
	// Current returns the content that a subject has now, or nil if it has none.
	Current func(ctx context.Context, q *queries.Queries, subject string) (json.RawMessage, error)
	// Assess says what a reviewer should know before deciding.
	Assess func(ctx context.Context, q *queries.Queries, c Case) (Assessment, error)
	// Apply acts on an approval, in its transaction.
	Apply func(ctx context.Context, desk Desk, r queries.Review) error
}

// Assessment is what is known of a change beyond its content.
type Assessment struct {
	Risks []string // whole sentences
	Gate  *Gate
	// Awaits is what must also happen before an approval takes effect, as in
	// "its merge". It is empty if nothing must.
	Awaits string
}

// Gate is evidence that a change needs. Where it is not met, an approval must override it.
type Gate struct {
	Met  bool
	Text string
}

// Case is a review, with all that it is judged on. While it is pending, Before
// is the subject's content now, and later what that was at the decision.
type Case struct {
	queries.Review
	Before, After json.RawMessage
	Assessment
	Notes []queries.ReviewNote
}

// Basis is what an approval rests on.
type Basis string

// The bases.
const (
	ByReviewer      Basis = "reviewer"
	ByOnlyReviewer  Basis = "only_reviewer" // its author, since nobody else could review it
	ByLabel         Basis = "label"         // of a trusted person, on the git host
	ByMerge         Basis = "merge"
	ByPromotion     Basis = "auto_promote"
	ByFirstRegistry Basis = "first_registry"
)

// Title names a review's subject: "skill fix-ci".
func Title(r queries.Review) string { return strings.ReplaceAll(r.Kind, "_", " ") + " " + r.Subject }

// IsOpen reports whether a review is pending, or approved and yet to take effect.
func IsOpen(r queries.Review) bool {
	return r.State == queries.ReviewPending || r.State == queries.ReviewApproved && r.AppliedAt == nil
}

// Inbox stands for the branch of a change that was drafted in the inbox itself. No branch can have this name.
const Inbox = "the inbox"

// Path is the path of a review's page.
func Path(id int64) string { return fmt.Sprint("/reviews/", id) }

// Service is the inbox as reviewers use it.
type Service struct {
	db    *db.DB
	kinds map[string]Kind
	now   func() time.Time
}

// NewService returns the service of a migrated database.
func NewService(database *db.DB, kinds map[string]Kind, now func() time.Time) *Service {
	return &Service{db: database, kinds: kinds, now: now}
}

func find(ctx context.Context, q *queries.Queries, id int64) (queries.Review, error) {
	r, err := q.ReviewGet(ctx, id)
	if db.IsNoRows(err) {
		return r, fault.NotFound.New("There is no review %d.", id)
	}
	if err != nil {
		return r, fmt.Errorf("read review %d: %w", id, err)
	}
	return r, nil
}
