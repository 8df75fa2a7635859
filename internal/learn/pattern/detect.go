package pattern

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/runloft/runloft/internal/base/audit"
	"github.com/runloft/runloft/internal/catalog/review"
	"github.com/runloft/runloft/queries"
)

const (
	// inboxRoom is how many of its own proposals Runloft leaves waiting at once, lest they bury all other reviews.
	inboxRoom = 10
	// turn is how long one call of Follow may scan.
	turn = 20 * time.Second
)

// Follow scans the runs that have changed, and raises what they show. It lets a large import finish first.
func (s *Service) Follow(ctx context.Context) error {
	backlog, err := s.db.ScanGetBacklog(ctx)
	if err != nil {
		return fmt.Errorf("read the backlog: %w", err)
	}
	if backlog.Filling {
		return nil
	}
	_, err = s.detect(ctx, turn)
	return err
}

// DetectNew scans every run that has changed, raises what they show, and returns how many runs that was.
func (s *Service) DetectNew(ctx context.Context) (int, error) { return s.detect(ctx, 0) }

// DetectAll is DetectNew for all history, as is needed after failure modes have changed.
func (s *Service) DetectAll(ctx context.Context) (int, error) {
	if err := s.db.ScanQueueAll(ctx); err != nil {
		return 0, fmt.Errorf("queue all runs: %w", err)
	}
	return s.detect(ctx, 0)
}

// detect raises nothing if its time runs out, so that the inbox gets the best of all the runs. Zero is no limit.
func (s *Service) detect(ctx context.Context, limit time.Duration) (total int, err error) {
	if err := s.followBudgets(ctx); err != nil {
		return 0, err
	}
	for begun, scanned := time.Now(), scanBatch; scanned == scanBatch; total += scanned {
		if limit > 0 && time.Since(begun) > limit {
			return total, nil
		}
		if scanned, err = s.scan(ctx); err != nil {
			return total, err
		}
	}
	return total, review.AtDesk(ctx, s.db, audit.Runloft, s.now, func(desk review.Desk) error {
		if err := sum(ctx, desk); err != nil {
			return fmt.Errorf("sum the patterns' signals: %w", err)
		}
		return fillInbox(ctx, desk)
	})
}

func sum(ctx context.Context, desk review.Desk) error {
	stale, err := desk.Q.CandidateTakeStale(ctx)
	if err != nil || len(stale) == 0 {
		return err
	}
	if err := desk.Q.CandidateSum(ctx, stale); err != nil {
		return err
	}
	untouched, err := desk.Q.DraftListUntouched(ctx, stale, audit.Runloft.Name)
	for _, r := range untouched {
		err = cmp.Or(err, redraft(ctx, desk, r))
	}
	return err
}

// redraft brings a draft that nobody has worked on into line with its evidence. It quotes its runs, so it goes if they do.
func redraft(ctx context.Context, desk review.Desk, r queries.Review) error {
	d, err := readDossier(ctx, desk.Q, r.Subject)
	if err != nil {
		return err
	}
	if d.Runs == 0 {
		return desk.Q.DraftDelete(ctx, r.ReviewID)
	}
	// A new hash refuses the decision of whoever is reading it, so a newer example is no reason for one.
	fresh, err := prefill(ctx, desk.Q, d.Summary)
	if err == nil && (!slices.Equal(fresh.Resolutions, d.Draft.Resolutions) || !slices.Equal(fresh.Scope.Repos, d.Draft.Scope.Repos)) {
		_, err = desk.Amend(ctx, r, proposalOf(fresh), "")
	}
	return err
}

func fillInbox(ctx context.Context, desk review.Desk) error {
	best, err := desk.Q.PatternListToRaise(ctx, inboxRoom, audit.Runloft.Name)
	if err != nil {
		return fmt.Errorf("list candidates for the inbox: %w", err)
	}
	for _, row := range best {
		p := Summary{row}
		draft, err := prefill(ctx, desk.Q, p)
		if err != nil {
			return err
		}
		reason := fmt.Sprintf("It had shown in %d independent runs.", p.Runs)
		if p.Is(Rejected) {
			reason = fmt.Sprintf("It was rejected at %d independent runs, in review %d, and has since reached %d.", p.RunsDecided, p.ReviewID, p.Runs)
		}
		if _, err := Propose(ctx, desk, draft, reason); err != nil {
			return err
		}
	}
	return nil
}
