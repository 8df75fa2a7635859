package api_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/cli/app/apptest"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/web/api"
)

func TestEveryRouteAsEveryRole(t *testing.T) {
	app, admin := setUp(t)
	const writers, readers, catalog, analysts = "agent admin", "agent viewer reviewer admin", "agent ci viewer reviewer admin", "viewer reviewer admin"
	const deciders, keepers = "reviewer admin", "agent reviewer admin"
	allowed := map[string]string{
		"POST /runs": writers, "POST /runs/:id/events": writers, "POST /runs/:id/errors": writers, "POST /runs/:id/finish": writers,
		"GET /runs": readers, "GET /runs/:id": readers, "GET /runs/:id/events": readers, "POST /errors/lookup": readers,
		"GET /skills": catalog, "GET /skills/:id": catalog, "GET /failure-modes/:code": catalog, "GET /openapi.yaml": catalog,
		"GET /failures": analysts, "GET /leaderboard": analysts, "GET /reviews": analysts, "GET /reviews/:id": analysts,
		"GET /memory": readers, "PUT /memory": keepers, "DELETE /memory": keepers, "POST /registry": "proposer ci admin",
		"POST /reviews/:id/decision": deciders, "POST /reviews/:id/comments": deciders, "POST /skills/:id/rollback": deciders, "GET /audit": deciders,
		"POST /sessions": writers, "GET /sessions/checkpoints": writers, "GET /usage": analysts, "GET /search": readers,
		"GET /patterns": catalog, "GET /patterns/:id": catalog, "PUT /patterns/:id/draft": deciders, "GET /rules": catalog, "POST /briefings": catalog,
		"POST /trials": "ci admin", "GET /trials/subjects": "ci admin", "GET /trials/comparisons": "ci admin",
		"POST /applications": "agent ci reviewer admin",
		"DELETE /runs":       "admin", "DELETE /runs/:id": "admin",
	}
	app.Sync(registry.Files{registry.PatternFile("a"): []byte("{name: A, problem: B, resolutions: [C]}")})
	review, _ := pendingReview(app, "bo")
	fill := strings.NewReplacer("/patterns/:id", "/patterns/a", "/runs/:id", admin.Start("fix-issue"), ":code", "UNCLASSIFIED", "/skills/:id", "/skills/fix-ci",
		"/reviews/:id", review, "/memory", "/memory?scope=project", "/search", "/search?q=a", "/checkpoints", "/checkpoints?machine=m",
		"/comparisons", "/comparisons?before=a&after="+apptest.As[api.Skill](admin.Get("/skills/fix-ci")).Revision)

	for _, route := range app.Router.Routes() {
		path, isAPI := strings.CutPrefix(route.Path, api.Prefix)
		if !isAPI {
			continue
		}
		roles, listed := allowed[route.Method+" "+path]
		if !listed {
			t.Errorf("%s %s is not in this test", route.Method, path)
		}
		for _, token := range []string{"", "rlt_unknown"} {
			apptest.Client{T: t, URL: app.URL, Token: token}.Do(route.Method, fill.Replace(path), "").Problem(http.StatusUnauthorized, "API.UNAUTHENTICATED")
		}
		if route.Method == http.MethodDelete && path == "/runs/:id" {
			path = "/runs/no-id" // so that the other routes keep their run
		}
		for _, role := range auth.Roles {
			status := app.Client(role, "").Do(route.Method, fill.Replace(path), "").Status
			wanted := http.StatusBadRequest // a write with nothing in it
			if route.Method == http.MethodGet {
				wanted = http.StatusOK
			}
			if !slices.Contains(strings.Fields(roles), string(role)) {
				wanted = http.StatusForbidden
			}
			apptest.Equal(t, route.Method+" "+path+" as "+string(role), status, wanted)
		}
	}
}

func TestATokenStaysInItsProject(t *testing.T) {
	app, admin := setUp(t)
	shop, blog := app.Client(queries.RoleAgent, "shop"), app.Client(queries.RoleAgent, "blog")
	run := shop.Start("fix-issue")
	shop.Report(run, "boom")
	apptest.Equal(t, "projects", []string{runAt(shop, run).Project, runAt(admin, admin.Start("fix-issue")).Project}, []string{"shop", "default"})

	for _, answer := range []apptest.Answer{
		blog.Post("/runs", `{"skill_id": "fix-issue", "agent": "a", "project": "shop"}`),
		blog.Post(run+"/events", `{}`), blog.Post(run+"/errors", `{"message": "m"}`), blog.Post(run+"/finish", `{"status": "failed"}`),
		blog.Get(run), blog.Get(run + "/events"), blog.Get("/runs?project=shop"),
	} {
		answer.Problem(http.StatusForbidden, "API.FORBIDDEN")
	}
	shop.Complete(run)

	for project, rows := range map[string]int{"shop": 1, "blog": 0} {
		viewer := app.Client(queries.RoleViewer, project)
		apptest.Equal(t, "runs, failures and standings seen from "+project, []int{
			len(apptest.As[api.RunList](viewer.Get("/runs")).Runs), len(failures(viewer, "")), len(apptest.As[api.Leaderboard](viewer.Get("/leaderboard")).Rows),
		}, []int{rows, rows, rows})
	}
}

func TestAGroupShowsAProjectNothingOfAnother(t *testing.T) {
	app, _ := setUp(t)
	shop, blog := app.Client(queries.RoleAgent, "shop"), app.Client(queries.RoleAgent, "blog")
	shop.Report(shop.Start("fix-issue"), "cat: /srv/merger/plan.txt: No such file or directory")
	app.Wait(time.Minute)
	blog.Report(blog.Start("fix-issue"), "cat: /srv/posts/a.md: No such file or directory")

	seen := failures(app.Client(queries.RoleViewer, "blog"), "")[0]
	if strings.Contains(seen.Title, "merger") || !seen.FirstSeenAt.Equal(app.Now()) {
		t.Errorf("got %+v", seen)
	}
	apptest.Equal(t, "groups found by another project's words", len(failures(app.Client(queries.RoleViewer, "blog"), "?q=merger")), 0)
}

func TestARevokedTokenStopsAtOnceHereAndWithinASecondElsewhere(t *testing.T) {
	app, here := setUp(t)
	elsewhere := here
	elsewhere.URL = app.Twin().URL
	here.Get("/runs").Want(http.StatusOK)
	elsewhere.Get("/runs").Want(http.StatusOK)

	tokens, err := app.DB.TokenList(t.Context())
	apptest.Check(t, err)
	apptest.Check(t, app.Auth.RevokeToken(t.Context(), auth.Console, tokens[0].TokenID))
	here.Get("/runs").Want(http.StatusUnauthorized)
	app.Wait(time.Second)
	elsewhere.Get("/runs").Want(http.StatusUnauthorized)
}
