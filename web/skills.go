package web

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/ledger/score"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/views"
	"github.com/runloft/runloft/web/api"
)

func (s *server) showSkills(c echo.Context) error {
	page := views.SkillsPage{Standings: map[string]score.Row{}}
	if err := api.BindQuery(c, &page.Filter); err != nil {
		return err
	}
	skills, err := s.DB.SkillList(c.Request().Context())
	if err != nil {
		return fmt.Errorf("list skills: %w", err)
	}
	err = gather(c,
		func(ctx context.Context) error { return s.readStandings(ctx, c, &page) },
		func(ctx context.Context) error { return s.readInvocations(ctx, c, &page, skills) },
	)
	if err != nil {
		return err
	}
	page.Skills, page.Tags = page.Filter.Select(skills), skill.Tags(skill.Filter{}.Select(skills))
	for _, declared := range skills {
		if declared.RetiredAt != nil {
			page.Retired = append(page.Retired, declared)
		}
	}
	return s.show(c, views.Skills(page))
}

// readStandings has a skill stand by its verified scores only if it has no reported one, as on its own page.
func (s *server) readStandings(ctx context.Context, c echo.Context, page *views.SkillsPage) error {
	for _, source := range []queries.ScoreSource{queries.ScoreVerified, queries.ScoreReported} {
		board, err := s.Scores.Leaderboard(ctx, actor(c), score.Filter{Source: source, Window: listing.Window{Since: views.RecentPeriod}})
		if err != nil {
			return err
		}
		page.Scoring = board.Scoring
		for _, row := range board.Rows {
			page.Standings[row.Key] = row
		}
	}
	return nil
}

func (s *server) readInvocations(ctx context.Context, c echo.Context, page *views.SkillsPage, declared []queries.Skill) error {
	h, err := s.history(c)
	if err != nil {
		return err
	}
	period, _ := listing.Window{Since: h.usual}.Period(s.Now()) // it is one of two constants
	rows, err := s.DB.SessionCountInvocations(ctx, period.Since)
	if err != nil {
		return fmt.Errorf("count invoked skills: %w", err)
	}
	page.Period = h.usual
	for _, row := range rows {
		if page.Filter.Tag == "" && strings.Contains(strings.ToLower(row.Skill), strings.ToLower(page.Filter.Search)) {
			isDeclared := slices.ContainsFunc(declared, func(d queries.Skill) bool { return d.ID == row.Skill && d.RetiredAt == nil })
			page.Invoked = append(page.Invoked, views.Invoked{SessionCountInvocationsRow: row, Declared: isDeclared})
		}
	}
	return nil
}
