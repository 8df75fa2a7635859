package web

import (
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
	ctx := c.Request().Context()
	skills, err := s.DB.SkillList(ctx)
	if err != nil {
		return fmt.Errorf("list skills: %w", err)
	}
	// As on its own page, a skill stands by its verified scores only if it has no reported one.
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

	if err := s.readInvocations(c, &page, skills); err != nil {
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

func (s *server) readInvocations(c echo.Context, page *views.SkillsPage, declared []queries.Skill) error {
	h, err := s.history(c)
	if err != nil {
		return err
	}
	period, _ := listing.Window{Since: h.usual}.Period(s.Now()) // it is one of two constants
	rows, err := s.DB.SessionCountInvocations(c.Request().Context(), period.Since)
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
