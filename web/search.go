package web

import (
	"cmp"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/runloft/runloft/views"
	"github.com/runloft/runloft/web/api"
)

func (s *server) showSearch(c echo.Context) error {
	var page views.SearchPage
	if err := api.BindQuery(c, &page.Filter); err != nil {
		return err
	}
	page.Filter.Text, page.Filter.Limit = strings.TrimSpace(page.Filter.Text), cmp.Or(page.Filter.Limit, pageRows)
	page.Filter.Paging, _ = views.Resumed(c.QueryParams(), page.Filter.Paging)
	if err := gather(c, s.choices(&page.Choices)); err != nil {
		return err
	}
	if page.Filter.Text != "" {
		var err error
		if page.Results, err = s.Search.Find(c.Request().Context(), actor(c), page.Filter); err != nil {
			return s.refuse(c, err, ready(views.Search(page)))
		}
	}
	return s.show(c, views.Search(page))
}
