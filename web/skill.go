package web

import (
	"context"
	"fmt"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/review"
	"github.com/runloft/runloft/internal/catalog/rollout"
	"github.com/runloft/runloft/internal/ledger/failure"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/internal/ledger/score"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/views"
)

func (s *server) showSkill(c echo.Context) error {
	page, err := s.skillPage(c)
	if err != nil {
		return err
	}
	return s.show(c, page)
}

func (s *server) skillPage(c echo.Context) (templ.Component, error) {
	id := c.Param("id")
	declared, err := s.Registry.Skill(c.Request().Context(), id)
	if err != nil {
		return nil, err
	}
	page := views.SkillPage{Skill: declared}
	period, reads := s.skillEvidence(c, id, &page.Evidence)
	page.Outcomes.Days = period.Days(s.Now())
	err = gather(c, append(reads,
		func(ctx context.Context) (err error) {
			page.Outcomes.Rows, err = s.DB.RunCountByDay(ctx, period.Since, id)
			return err
		},
		func(ctx context.Context) (err error) {
			page.Definition, err = s.Registry.Definition(ctx, id, declared.Revision)
			return err
		},
		func(ctx context.Context) (err error) {
			page.Revisions, err = s.DB.RevisionList(ctx, string(registry.SkillKind), id)
			return err
		},
		func(ctx context.Context) error {
			pending, err := s.Reviews.List(ctx, actor(c), review.Filter{State: string(queries.ReviewPending), Kind: string(registry.SkillKind), Subject: id})
			page.Pending = pending.Rows
			return err
		},
		func(ctx context.Context) (err error) {
			page.Results, err = s.Scores.ByRevision(ctx, actor(c), id)
			return err
		},
	)...)
	return views.Skill(page), err
}

// skillEvidence returns the reads of how a skill's recent runs went, and their period.
func (s *server) skillEvidence(c echo.Context, id string, into *views.Evidence) (listing.Period, []func(context.Context) error) {
	recent, few := listing.Window{Since: views.RecentPeriod}, listing.Paging{Limit: latestRows}
	period, _ := recent.Period(s.Now()) // it is a constant
	into.SkillID = id
	return period, []func(context.Context) error{
		func(ctx context.Context) (err error) {
			into.Summary, err = s.DB.RunSummarise(ctx, queries.RunSummariseParams{Skill: id, Since: period.Since, Until: period.Until, MedianOf: views.MedianOf})
			return err
		},
		func(ctx context.Context) error {
			board, err := s.Scores.Leaderboard(ctx, actor(c), score.Filter{Skill: id, Window: recent})
			if into.Scoring, into.Source = board.Scoring, board.Source; len(board.Rows) > 0 {
				into.Standing = board.Rows[0]
			}
			return err
		},
		func(ctx context.Context) error {
			latest, err := s.Runs.List(ctx, actor(c), run.Filter{Skill: id, Paging: few})
			into.Latest = latest.Rows
			return err
		},
		func(ctx context.Context) error {
			groups, err := s.Failures.List(ctx, actor(c), failure.Filter{Skill: id, State: failure.Unresolved, Window: recent, Paging: few})
			into.Failures = groups.Rows
			return err
		},
	}
}

func (s *server) showRevision(c echo.Context) error {
	ctx := c.Request().Context()
	declared, err := s.Registry.Skill(ctx, c.Param("id"))
	if err != nil {
		return err
	}
	page := views.RevisionPage{Skill: declared, Hash: c.Param("hash")}
	if page.Revisions, err = s.DB.RevisionList(ctx, string(registry.SkillKind), declared.ID); err != nil {
		return fmt.Errorf("list revisions: %w", err)
	}
	for _, r := range page.Revisions {
		if r.Hash == page.Hash && r.LiveAt == nil && r.ReviewID != 0 { // a benchmark's run leads here
			return c.Redirect(http.StatusSeeOther, review.Path(r.ReviewID))
		}
	}
	if page.Definition, err = s.Registry.Definition(ctx, declared.ID, page.Hash); err != nil {
		return err
	}
	if page.Live, err = s.Registry.Definition(ctx, declared.ID, declared.Revision); err != nil {
		return err
	}
	return s.show(c, views.Revision(page))
}

func (s *server) rollBack(c echo.Context) error {
	back := rollout.Rollback{To: c.FormValue("revision"), From: c.FormValue("from"), Rationale: c.FormValue("rationale")}
	if err := s.Rollout.RollBack(c.Request().Context(), actor(c), c.Param("id"), back); err != nil {
		return s.refuse(c, err, func() (templ.Component, error) { return s.skillPage(c) })
	}
	return s.done(c, "/skills/"+c.Param("id"), views.Flash{
		Message: "Rolled back. New runs use the earlier revision, and running ones keep theirs. No sync brings the withdrawn one back.",
	})
}
