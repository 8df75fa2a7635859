package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/cli/app/apptest"
	"github.com/runloft/runloft/queries"
)

// crawl visits every page that links lead to, a few of each kind.
func crawl(v *apptest.Visitor, inspect func(apptest.Page)) {
	seen, ofKind := map[string]bool{"/": true}, map[string]int{}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		page := v.Visit(queue[0]).Want(http.StatusOK)
		inspect(page)
		for _, link := range page.Find("a[href^='/']:not([download])").EachIter() {
			target, _, _ := strings.Cut(link.AttrOr("href", ""), "#")
			path, query, _ := strings.Cut(target, "?")
			parameter, _, _ := strings.Cut(query, "=")
			kind := fmt.Sprint(strings.Split(path, "/")[1], strings.Count(path, "/"), parameter)
			if !seen[target] && ofKind[kind] < 6 {
				seen[target], ofKind[kind], queue = true, ofKind[kind]+1, append(queue, target)
			}
		}
	}
}

func TestEmptyPagesGiveANextStep(t *testing.T) {
	_, ada := setUp(t)
	for path, next := range map[string]string{
		"/": "curl", "/runs": "curl", "/skills/fix-ci": `"skill_id": "fix-ci"`, "/failures": "runloft import", "/leaderboard": "How to finish",
		"/leaderboard?source=verified": "Give a worker an issue", "/work": "runloft doctor",
		"/skills?q=zzz": "Clear the filters", "/failures/modes/AGENT.TIMEOUT": "all time",
	} {
		ada.Visit(path).Want(http.StatusOK).WantText(".empty", next)
	}
	crawl(ada, func(page apptest.Page) { page.WantCount("h1", 1) })
}

func TestAgentsTextStaysTextOnEveryPage(t *testing.T) {
	app, ada := setUp(t)
	const text = "<script id=x>alert(1)</script>\"'><img id=x> \x1b[31m\x00\u202e"
	quoted, err := json.Marshal(text)
	expect.NoError(t, err)
	with := func(body string) string { return strings.ReplaceAll(body, "$", string(quoted)) }
	app.Sync(registry.Files{
		registry.SkillsFile:                      []byte(with(`skills: [{id: fix-issue, name: $, description: $, owner: $, tags: [$], $: $}]`)),
		"docs/runbooks/failures/UNCLASSIFIED.md": []byte(strings.ReplaceAll("# "+text+"\n\n"+text, "\x00", "") + "\n\n[a link](javascript:alert(1))\n\n|a|\n|-:|\n|b|"),
	})
	agent := app.Admin()
	run := agent.StartWith(with(`{"skill_id": "fix-issue", "agent": $, "title": $, "repo": $, "project": $, "model": $, "ref": $, "input": $}`))
	agent.Post(run+"/events", with(`{"step": "PLAN", "message": $, "detail": {$: $}}`)).Want(http.StatusCreated)
	agent.Post(run+"/errors", with(`{"message": $, "tool": $, "command": $}`)).Want(http.StatusCreated)
	agent.Post(run+"/finish", with(`{"status": "failed", "output": {"k": $}, "usage": [{"model": $}]}`)).Want(http.StatusOK)
	agent.Post("/sessions", with(`{"format": 1, "machine": {"name": $, "os": $}, "sessions": [{"agent": $, "id": $, "repo": $, "branch": $, "version": $,
		"title": $, "basis": $, "as_of": "2026-01-01T00:00:00Z", "responses": [{"id": "r", "at": "2026-01-01T00:00:00Z", "model": $, "input_tokens": 1}], "events": [
		{"id": "1", "at": "2026-01-01T00:00:00Z", "kind": "prompt", "message": $, "skill": $},
		{"id": "2", "at": "2026-01-01T00:00:00Z", "kind": "message", "message": $},
		{"id": "3", "at": "2026-01-01T00:00:00Z", "kind": "message", "message": "![a](https://example.com/a.png) [b](javascript:alert(1)) ![c](javascript:<img/id=x>)"},
		{"id": "4", "at": "2026-01-01T00:00:00Z", "kind": "edit", "tool": $, "command": $, "diff": $, "result": "success"},
		{"id": "5", "at": "2026-01-01T00:00:00Z", "kind": "tool_call", "tool": $, "command": $, "message": $, "result": "failure"}]}]}`)).Want(http.StatusOK)
	ada.Visit("/search?q=script").WantCount("#x, body script", 0).WantCount(".hits li", 4)

	crawl(ada, func(page apptest.Page) {
		page.WantCount("main img, #x, body script, [style], [href^=javascript]", 0)
		if strings.ContainsAny(page.Text(), "\x1b\u202e") {
			t.Errorf("%s holds a raw control character", page.Path)
		}
	})
	shown := `<script id=x>alert(1)</script>"'><img id=x> ␛[31m␀⇄`
	ada.Visit(run).WantText("h1", shown).WantText("#e1 p", shown).WantText("#e2 pre", shown)
	ada.Visit("/failures/modes/UNCLASSIFIED").WantText("#runbook p", "<script id=x>")
}

func TestARunsPageExplainsIt(t *testing.T) {
	app, ada := setUp(t)
	agent := app.Admin()
	run := agent.StartWith(`{"skill_id": "fix-issue", "agent": "claude", "title": "Round prices", "input": "Prices are off by a cent."}`)
	for _, event := range []string{
		`{"step": "PLAN", "detail": {"files": ["cart.go"]}}`, `{"step": "PR"}`, `{"step": "PATCH"}`, `{"step": "VERIFY", "outcome": "failure"}`, `{"step": "PATCH"}`,
	} {
		agent.Post(run+"/events", event)
		app.Wait(10 * time.Second)
	}
	live := ada.Visit(run).WantText("#timeline", "VERIFY comes next").WantCount("#timeline > li[hx-get$='from=6']", 1)
	live.WantText(".phases", "PLAN Done · 20s", "PATCH Running · 20s · 2 visits", "VERIFY Failed · 10s", "PR Not reached")
	live.WantText("#e1 details", "cart.go").WantText("#e2", "Refused", "PR was refused: the run is in PLAN")
	ada.Visit(run+"?refresh=off").WantCount("[hx-get], noscript", 0)

	agent.Post(run+"/events", `[{"step": "VERIFY", "outcome": "success"}, {"step": "PR"}]`).Want(http.StatusCreated)
	agent.Post(run+"/finish", `{"status": "completed", "usage": [{"model": "a", "cost_usd": 0.5}, {"model": "b", "input_tokens": 7}]}`).Want(http.StatusOK)
	ada.Visit(run).WantCount("[hx-get], noscript", 0).WantText("#run-head", "Completed", "≥ $0.50").WantText("main", "off by a cent").
		WantText("#run-side", "42.0", "Tier F", "1 of 6 steps carried a detail", "Not reported: no PATCH gave", "Passed at attempt 2", "22.5 of 30.0", "not verified")
}

func TestLongTimelinesAndTextsAreCutButReachable(t *testing.T) {
	app, ada := setUp(t)
	agent := app.Admin()
	long := "head " + strings.Repeat("é", 30_000) + " middle " + strings.Repeat("é", 30_000) + " tail"
	run := agent.StartWith(`{"skill_id": "fix-issue", "agent": "a", "input": "` + long + `"}`)
	agent.Post(run+"/events", "["+strings.Repeat(`{"message": "m"},`, 249)+`{"message": "`+long+`"}]`).Want(http.StatusCreated)
	ada.Visit(run).WantCount("#e50", 0).WantCount("#e51, #e250", 2)

	agent.Post(run+"/finish", `{"status": "cancelled"}`).Want(http.StatusOK)
	first := ada.Visit(run).WantCount("#timeline > li[id]", 200).WantText("#run-side", "not scored")
	second := ada.Visit(first.Href("#timeline a[rel=next]")).WantText("#e250", "head", "bytes left out", "tail")
	ada.Visit(second.Href("#e250 a.meta")).WantText("main", "middle")
	ada.Visit(first.Href("a[href$=input]")).WantText("main", "middle")
}

func TestTheRunsListIsFilteredCountedAndPaged(t *testing.T) {
	app, ada := setUp(t)
	agent := app.Admin()
	for range 51 {
		agent.Start("fix-issue")
	}
	agent.Post(agent.StartWith(`{"skill_id": "fix-ci", "agent": "codex"}`)+"/finish", `{"status": "failed"}`).Want(http.StatusOK)

	page := ada.Visit("/runs?agent=claude").WantCount("tbody tr", 50).WantText(".tabs", "All 51", "Running 51", "Failed 0")
	last := ada.Visit(page.Href("a[rel=next]")).WantCount("tbody tr", 1).WantCount("a[rel=next]", 0)
	if tab := last.Href(".tabs a:contains(Failed)"); tab != "/runs?agent=claude&status=failed" {
		t.Errorf("a tab must keep the filters and drop the cursor, but leads to %s", tab)
	}
	ada.Visit("/runs?status=failed").WantCount("tbody tr", 1).WantCount("input[name=status][value=failed]", 1).WantCount("td:contains('$')", 0)
	ada.Visit("/runs?q="+strings.Repeat("z", 501)).Want(http.StatusBadRequest).WantText("main", "up to 500 bytes")
	ada.Visit("/runs?q=zzz").WantText(".empty", "No runs match")

	refused := ada.Visit("/runs?agent=claude&since=lately").Want(http.StatusBadRequest).WantText("main", `since is "lately"`)
	ada.Visit(refused.Href("main a.button")).Want(http.StatusOK).WantText("select.set", "claude")
	for _, path := range []string{"/runs/7", "/skills/none", "/failures/none", "/failures/modes/NONE", "/nothing"} {
		ada.Visit(path).Want(http.StatusNotFound).WantCount(".sidebar", 1)
	}
}

func TestManyRunsAreCountedExactlyUnderOneFilterAndInPartUnderTwo(t *testing.T) {
	app, ada := setUp(t)
	_, err := app.DB.Pool.Exec(t.Context(), `
		INSERT INTO ops.runs (run_id, kind, status, agent, repo, title)
		SELECT gen_random_uuid(), 'session', 'ended', 'claude', 'acme/shop', 'Save ' || n || '%' FROM generate_series(1, 1200) n`)
	expect.NoError(t, err)
	ada.Visit("/runs?agent=claude").WantText(".tabs", "All 1,200Running", "Failed 0")
	ada.Visit("/runs?agent=claude&repo=acme/shop").WantText(".tabs", "All 1,000+").WantCount(".tabs a:contains('Failed 0')", 0).
		WantText("#results", "Only the newest 1,000")
	ada.Visit("/runs?agent=claude&q=%22AVE+12%25%22").WantText(".tabs", "All 1Running")
}

func TestASearchFindsTheSameOnceThePlannerKnowsItsCommonWords(t *testing.T) {
	app, ada := setUp(t)
	_, err := app.DB.Pool.Exec(t.Context(), `
		INSERT INTO ops.runs (run_id, kind, status, title)
		SELECT gen_random_uuid(), 'session', 'ended', title FROM (
			SELECT 'Round the cart, try ' || n FROM generate_series(1, 300) n UNION ALL SELECT 'Nightly audit' FROM generate_series(1, 100)
			UNION ALL VALUES ('Marzipan cart'), ('Cart marzipan'), ('Marzipan')
		) titles (title);
		INSERT INTO ops.run_events (run_id, seq, occurred_at, kind, level, message) SELECT run_id, 1, started_at, 'prompt', 'info', title FROM ops.runs;
		INSERT INTO ops.search_backlog (run_id, from_seq) SELECT run_id, 1 FROM ops.runs`)
	expect.NoError(t, err)
	expect.NoError(t, app.Search.Index(t.Context()))
	for range 2 {
		for text, runs := range map[string]string{
			"MARZIPAN cart": "2", `"MARZIPAN cart"`: "1", " zipan ": "3", "cart the": "300", `"cart the"`: "0", "round marzipan": "0",
			"27 try": "13", `"try 27"`: "11", "27": "13", "_": "0", `"`: "403", "cart\u00a0marzipan": "2", "“marzipan cart”": "1",
		} {
			ada.Visit("/runs?q="+url.QueryEscape(text)).WantText(".tabs", "All "+runs+"Running")
		}
		for text, hits := range map[string]int{"car+marzipan": 2, "marzipan": 3, "round+marzipan": 0, "art+marzipan": 0, "cart+27": 11, "“marzipan+cart”": 1, "cart\u3000marzipan": 2} {
			ada.Visit("/search?q="+text).WantCount(".hits li", hits)
		}
		_, err := app.DB.Pool.Exec(t.Context(), "ANALYZE ops.runs, ops.search_entries")
		expect.NoError(t, err)
	}
	titles, err := app.DB.RunParseSearch(t.Context(), []string{"Round the cart", "Icing-12", "7", "marzipan"})
	expect.NoError(t, err)
	parsed, err := app.DB.SearchParse(t.Context(), "", "Marzipan car")
	expect.NoError(t, err)
	expect.Equal(t, "what each index is asked for", append(titles.Clues, parsed.Clue), []string{"icing-12", "marzipan", "'marzipan':*"})
	common, err := app.DB.RunParseSearch(t.Context(), []string{"try 1", "cart", "nightly"})
	expect.NoError(t, err)
	expect.Equal(t, "the clues of a search with no rare word", len(common.Clues), 0)
}

func TestEachBarLeadsToTheRunsThatItCounts(t *testing.T) {
	app, ada := setUp(t)
	_, err := app.DB.Pool.Exec(t.Context(), `
		INSERT INTO ops.runs (run_id, kind, status, agent, started_at)
		SELECT gen_random_uuid(), 'session', 'completed', 'claude', now() - n * interval '17 hours' FROM generate_series(1, 60) n`)
	expect.NoError(t, err)
	for path, per := range map[string]string{"/?days=7": "per day", "/?days=all": "per week"} {
		page := ada.Visit(path).WantText("main", "Outcomes "+per)
		for _, bar := range page.Find(".chart svg a").EachIter() {
			_, runs, _ := strings.Cut(bar.Find("title").Text(), ": ")
			ada.Visit(bar.AttrOr("href", "")).WantText(".tabs", "All "+runs+"Running")
		}
		page.WantCount(".chart td a", page.Find(".chart .bar").Length()).WantCount(".chart svg a", page.Find(".chart .bar").Length())
	}
}

func TestAGroupsCountLeadsToTheRunsOfItsPeriod(t *testing.T) {
	app, _ := setUp(t)
	agent := app.Admin()
	for range 3 {
		app.Wait(5 * listing.Day)
		agent.Report(agent.Start("fix-issue"), "the disk is sulking")
	}
	_, err := app.DB.Pool.Exec(t.Context(), `
		WITH invoker AS (
			UPDATE ops.runs SET kind = 'session', skill_id = NULL, invoked_skills = '{fix-issue}'
			WHERE started_at = (SELECT max(started_at) FROM ops.runs) RETURNING run_id
		) UPDATE ops.error_occurrences SET skill_id = '' WHERE run_id IN (SELECT run_id FROM invoker)`)
	expect.NoError(t, err)
	vic := app.SignIn("vic", queries.RoleViewer)
	const count = "[aria-label='Failure groups'] .number a[href^='/runs']"
	for filter, runs := range map[string]int{"since=all": 3, "since=7d": 2, "since=7d&skill=fix-issue": 1} {
		list := vic.Visit("/failures?"+filter).WantText(count, fmt.Sprint(runs))
		vic.Visit(list.Href(count)).WantCount("tbody [data-row]", runs)
		mode := vic.Visit(list.Href("[aria-label='Failure modes'] [data-row]"))
		vic.Visit(mode.Href("a:contains('Affected runs')")).WantCount("tbody [data-row]", runs)
	}
}

func TestAnOperatorWorksThroughAFailure(t *testing.T) {
	app, ada := setUp(t)
	bo, agent := app.SignIn("bo", queries.RoleReviewer), app.Admin()
	run := agent.Start("fix-issue")
	report := func(i int) { agent.Report(run, fmt.Sprintf("cat: /srv/%d/a.txt: No such file or directory", i)) }
	for i := range 12 {
		report(i + 1)
	}

	list := ada.Visit("/failures").WantCount("[aria-label='Failure groups'] tbody tr", 1).WantText("table[aria-label='Failure modes']", "12")
	mode := ada.Visit(list.Href("[aria-label='Failure modes'] [data-row]")).WantText("#runbook h4", "Diagnose")
	group := mode.Href("[aria-label='Failure groups'] [data-row]")
	page := ada.Visit(group).WantText("main", "12 occurrences in 1 run", "Occurrence 12 of 12").WantText("pre.error", "/srv/12/").WantText("#runbook h4", "Fix")
	ada.Visit(page.Href("a[rel=next]")).WantText("pre.error", "/srv/2/")
	ada.Visit(page.Href("a:contains(Oldest)")).WantText("pre.error", "/srv/1/")

	bo.Submit(group, form("action", "assign", "assignee", "ada")).WantText("main", "bo assigned this to ada")
	bo.Submit(group, form("action", "reclassify", "failure_mode", "AGENT.TIMEOUT")).WantText("#runbook h3", "time limit")
	bo.Submit(group, form("action", "annotate", "note", "Fixed by the new prompt.")).WantText("main", "Fixed by the new prompt.")
	bo.Submit(group, form("action", "annotate", "note", strings.Repeat("long ", 3000))).Want(http.StatusBadRequest).WantText("textarea", "long long")
	bo.Submit(group, form("action", "resolve")).WantText(".heading .badge", "Resolved")
	ada.Visit("/failures").WantText(".empty", "No failures match")
	ada.Visit("/failures?state=resolved").WantCount("[aria-label='Failure groups'] tbody tr", 1)

	report(13)
	ada.Visit("/failures").WantText("[aria-label='Failure groups'] .badge", "Regressed")
	app.SignIn("vic", queries.RoleViewer).Visit(group).WantText("main", "came back").WantCount("main form", 0)
}

func TestTheOverviewComparesSuccessRatesOnlyOfEnoughRuns(t *testing.T) {
	app, ada := setUp(t)
	agent := app.Admin()
	for range 20 {
		agent.Post(agent.Start("fix-issue")+"/finish", `{"status": "failed"}`).Want(http.StatusOK)
	}
	app.Wait(15 * 24 * time.Hour)
	for range 19 {
		agent.Complete(agent.Start("fix-issue"))
	}
	ada.Visit("/").WantCount(".figures .green", 0)
	agent.Complete(agent.Start("fix-issue"))
	ada.Visit("/").WantText(".figures .green", "↑ 100 pt")
}

func TestTheOverviewPutsAPersonsOwnItemsFirst(t *testing.T) {
	app, ada := setUp(t)
	agent := app.Admin()
	agent.Post(agent.Start("fix-issue")+"/finish", `{"status": "failed", "usage": [{"model": "m", "cost_usd": 1}]}`).Want(http.StatusOK)
	app.Wait(15 * 24 * time.Hour)

	run := agent.Start("fix-issue")
	ada.Submit("/failures/"+agent.Report(run, "the first trouble").Fingerprint, form("action", "assign", "assignee", "ada"))
	ada.Submit("/failures/"+agent.Report(run, "the ignored trouble").Fingerprint, form("action", "ignore"))
	agent.Report(run, "the newest trouble")
	agent.Complete(run)
	token, err := app.Auth.CreateToken(t.Context(), auth.Console, auth.NewToken{Name: "ada", Role: queries.RoleAgent})
	expect.NoError(t, err)
	apptest.Client{T: t, URL: app.URL, Token: token}.StartWith(`{"skill_id": "fix-issue", "agent": "pi", "title": "Gone quiet"}`)
	app.Wait(11 * time.Minute)

	page := ada.Visit("/").WantText(".figures", "Runs 2 ↑ 100%", "Success rate 100% 1 completed", "Cost Unknown")
	if got := page.Words("h3.band, h3 + .items [data-row]"); got != "Yours the first trouble Gone quiet For anyone the newest trouble" {
		t.Errorf("needs attention: %s", got)
	}
	ada.Visit(page.Href("a.figure")).WantCount("tbody tr", 2)
}

func TestSkillsAndLeaderboardsShowTiersOnlyWithEnoughRuns(t *testing.T) {
	app, ada := setUp(t)
	agent := app.Admin()
	for range 5 {
		agent.Complete(agent.StartWith(`{"skill_id": "fix-issue", "agent": "claude", "model": "large"}`))
	}
	agent.Complete(agent.StartWith(`{"skill_id": "write-tests", "agent": "codex"}`))

	ada.Visit("/skills").WantText(".tile:contains(fix-issue)", "100% (5/5)", "Tier A").WantText(".tile:contains(write-tests)", "No tier yet")
	ada.Visit("/skills?tag=maintenance&q=docs").WantCount(".tile", 1)
	ada.Visit("/skills/fix-issue").WantText(".phases", "3. VERIFY").WantText(".figures", "Agent runs 5", "100%", "97.5").WantCount("[aria-label=Runs] tbody tr", 5)
	for by, names := range map[string][2]string{"skill": {"fix-issue", "write-tests"}, "agent": {"claude", "codex"}, "model": {"large", "No model named"}} {
		ada.Visit("/leaderboard?by="+by).WantText("tbody:contains('Tier A')", names[0], "97.5", "100% (5/5)").WantText("tbody:contains('Not ranked')", names[1])
	}
}

func TestTheAPIPageShowsEveryOperationWithAnExampleThatWorks(t *testing.T) {
	app, ada := setUp(t)
	page, agent := ada.Visit("/api"), app.Admin()
	run := agent.Start("fix-issue")
	for _, route := range app.Router.Routes() {
		if strings.HasPrefix(route.Path, "/api/v1") {
			page.WantText("section > header .row", route.Method+strings.NewReplacer(":id", "{id}", ":code", "{code}").Replace(route.Path))
		}
	}
	for _, example := range [][2]string{{"startRun", "/runs"}, {"appendEvents", run + "/events"}, {"reportError", run + "/errors"}, {"finishRun", run + "/finish"}} {
		if answer := agent.Post(example[1], strings.Split(page.Words("#"+example[0]+" pre"), "'")[1]); answer.Status >= http.StatusBadRequest {
			t.Errorf("%s: %s", example[0], answer.Body)
		}
	}
}

func TestTheThemeIsChosenOnTheServer(t *testing.T) {
	_, ada := setUp(t)
	ada.Visit("/").WantCount("html[data-theme=dark]", 0).WantCount("#shortcuts", 1)
	ada.Submit("/account/preferences", form("theme", "dark", "shortcuts", "off"))
	ada.Visit("/").WantCount("html[data-theme=dark]", 1).WantCount("#shortcuts", 0)
}
