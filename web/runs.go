package web

import (
	"cmp"
	"context"

	"github.com/labstack/echo/v4"

	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/views"
	"github.com/runloft/runloft/web/api"
)

func (s *server) showRuns(c echo.Context) error {
	var page views.RunsPage
	if err := api.BindQuery(c, &page.Filter); err != nil {
		return err
	}
	page.Filter.Limit = cmp.Or(page.Filter.Limit, pageRows)
	var resumed bool
	page.Filter.Paging, resumed = views.Resumed(c.QueryParams(), page.Filter.Paging)
	// Subagents are left to their parents, unless a filter may be after one of them.
	if f := &page.Filter; f.Subagents+f.Search+f.Model+f.Skill+f.Invoked+f.Mode+f.Fingerprint == "" {
		f.Subagents = run.Nested
	}
	err := gather(c,
		func(ctx context.Context) (err error) {
			page.Runs, err = s.Runs.List(ctx, actor(c), page.Filter)
			return err
		},
		func(ctx context.Context) (err error) {
			if resumed {
				page.Counts = run.Uncounted
				return nil
			}
			page.Counts, err = s.Runs.Count(ctx, actor(c), page.Filter)
			return err
		},
		s.choices(&page.Choices),
	)
	if err != nil {
		return err
	}
	return s.show(c, views.Runs(page))
}
