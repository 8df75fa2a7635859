package web

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/review"
	"github.com/runloft/runloft/internal/catalog/solution"
	"github.com/runloft/runloft/internal/learn/pattern"
	"github.com/runloft/runloft/views"
)

func (s *server) draftPage(c echo.Context) (page views.DraftPage, err error) {
	ctx := c.Request().Context()
	if page.Dossier, err = s.Patterns.Get(ctx, actor(c), c.Param("id")); err != nil {
		return page, err
	}
	if page.Typed = page.Draft; page.Typed.Status == solution.Retired && len(page.Versions) > 0 {
		page.Typed = page.Versions[0].Next() // mending it is the other answer to a retirement
	}
	page.Settled, page.Began = &page.Typed, page.From()
	page.Evidence, err = s.Patterns.Evidence(ctx, actor(c), page.Summary, listing.Paging{Limit: 1})
	return page, err
}

func (s *server) showDraft(c echo.Context) error {
	page, err := s.draftPage(c)
	if err != nil {
		return err
	}
	return s.show(c, views.Draft(page))
}

// editDraft previews or saves. Either way a refusal shows what was typed again.
func (s *server) editDraft(c echo.Context) error {
	page, err := s.draftPage(c)
	if err != nil {
		return err
	}
	current := page.From()
	page.Began, page.Settled = c.FormValue("from"), nil
	var settled solution.Pattern
	if page.Typed, err = draftIn(c.Request().PostForm, page.Typed); err == nil {
		settled, err = page.Complete(page.Typed)
	}
	if err != nil {
		return s.refuse(c, err, ready(views.Draft(page)))
	}
	if page.Settled = &settled; c.FormValue("action") == "preview" {
		return s.show(c, views.Draft(page))
	}
	saved, err := s.Patterns.Save(c.Request().Context(), actor(c), page.ID, pattern.Edit{Solution: settled, From: page.Began})
	if err != nil {
		page.Began = current // they have been told, so the next try is meant
		return s.refuse(c, err, ready(views.Draft(page)))
	}
	return s.done(c, review.Path(saved.ReviewID), views.Flash{Message: "The draft is saved. It still has to be approved."})
}

func (s *server) reviewNow(c echo.Context) error {
	return s.propose(c, func(d pattern.Dossier) solution.Pattern { return d.Draft })
}

func (s *server) retire(c echo.Context) error {
	return s.propose(c, func(d pattern.Dossier) solution.Pattern {
		last, _ := d.LastActive() // without one, the service refuses
		return last.Retirement("")
	})
}

func (s *server) propose(c echo.Context, draft func(pattern.Dossier) solution.Pattern) error {
	ctx := c.Request().Context()
	d, err := s.Patterns.Get(ctx, actor(c), c.Param("id"))
	if err != nil {
		return err
	}
	saved, err := s.Patterns.Save(ctx, actor(c), d.ID, pattern.Edit{Solution: draft(d), From: pattern.NoReview})
	if err != nil {
		return err
	}
	return s.done(c, review.Path(saved.ReviewID), views.Flash{Message: "It is in the inbox, to be decided on."})
}

// draftIn lays a form over a draft. It gives all that was typed even if some of it is faulty.
func draftIn(form url.Values, p solution.Pattern) (_ solution.Pattern, faulty error) {
	p.Name, p.Problem, p.Signal = form.Get("name"), form.Get("problem"), strings.TrimSpace(form.Get("signal"))
	p.Resolutions = split(form.Get("resolutions"), "\n")
	p.Scope, p.Hints = solution.Scope{Repos: split(form.Get("repos"), ",\n"), Domains: split(form.Get("domains"), ",\n")}, map[string]solution.Hint{}
	for _, agent := range solution.Agents {
		if form.Has("for_" + agent) {
			p.Scope.Agents = append(p.Scope.Agents, agent)
		}
		hint := solution.Hint{As: solution.Form(form.Get("as_" + agent)), Note: form.Get("note_" + agent)}
		if agent == solution.Claude {
			hint.Settings, faulty = settingsIn(form)
		}
		p.Hints[agent] = hint
	}
	switch len(p.Scope.Agents) {
	case 0:
		faulty = fault.Invalid.New("Choose at least one agent.")
	case len(solution.Agents):
		p.Scope.Agents = nil
	}
	var err error
	if p.Holdout, err = strconv.Atoi(cmp.Or(strings.TrimSpace(form.Get("holdout")), "0")); err != nil {
		faulty = fault.Invalid.New("The holdout must be a whole number.")
	}
	return p, faulty
}

func settingsIn(form url.Values) (s solution.Settings, faulty error) {
	s = solution.Settings{Allow: split(form.Get("allow"), "\n"), Ask: split(form.Get("ask"), "\n"), Deny: split(form.Get("deny"), "\n"), Env: map[string]string{}}
	for _, line := range split(form.Get("env"), "\n") {
		name, value, ok := strings.Cut(line, "=")
		if s.Env[strings.TrimSpace(name)] = strings.TrimSpace(value); !ok {
			faulty = fault.Invalid.New("Write each variable as NAME=value.")
		}
	}
	events, matchers, commands := form["hook_event"], form["hook_matcher"], form["hook_command"]
	for i := range min(len(events), len(matchers), len(commands)) {
		if command := strings.TrimSpace(strings.ReplaceAll(commands[i], "\r\n", "\n")); command != "" {
			s.Hooks = append(s.Hooks, solution.Hook{Event: events[i], Matcher: matchers[i], Command: command})
		}
	}
	return s, faulty
}

// split returns the items of a list that a person has typed, less the blank ones.
func split(text, separators string) []string {
	items := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}
