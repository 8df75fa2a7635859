package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/cli/app/apptest"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/web/api"
)

// withSession imports a session of bo's, a year old, and returns its path.
func withSession(t *testing.T, app *apptest.App) string {
	t.Helper()
	at := app.Now().AddDate(-1, 0, 0)
	later := at.Add(3 * time.Hour)
	s := session.Session{
		Agent: "codex", ID: "s1", Version: "0.9", Repo: "=cmd|calc", Title: "Cents", Ending: session.Ending{Outcome: session.Success, Basis: "Its tests passed.", AsOf: later},
		Events: []session.Event{
			{ID: "1", At: at, Kind: queries.EventPrompt, Message: "Round the Cents in src/cart.go"},
			{ID: "2", At: at, Kind: queries.EventMessage, Message: "I will **round** once.", Skill: "tdd"},
			{ID: "3", At: at, Kind: queries.EventEdit, Tool: "patch", Command: "src/cart.go", Diff: "@@\n-old\n+new\n same\n", Result: session.Succeeded},
			{ID: "4", At: at, Kind: queries.EventTestRun, Tool: "shell", Command: "gotestsum", Message: "sh: gotestsum: command not found", Result: session.Failed, DurationMS: 2000},
			{ID: "5", At: later, Kind: queries.EventToolCall, Tool: "spawn", Result: session.Succeeded, Child: "s2", Skill: "fix-ci"},
		},
		Responses: []session.Response{{ID: "a", At: at, Model: "gpt-5.4", Input: 1e5, CostUSD: new(1.5)}, {ID: "b", At: at, Model: "in-house", Output: 2500}},
	}
	child := session.Session{Agent: "codex", ID: "s2", Title: "Helper", Ending: s.Ending, Responses: []session.Response{{ID: "c", At: later, Model: "gpt-5.4", Input: 1, CostUSD: new(1.0)}}}
	_, err := app.Sessions.Import(t.Context(), auth.Actor{Role: queries.RoleAgent, Person: "bo"}, session.Batch{
		Format: session.Format, Machine: session.Machine{Name: "bo-air", Via: "hook"}, Sessions: []session.Session{s, child},
	})
	expect.NoError(t, err)
	return "/runs/" + apptest.As[api.RunList](app.Admin().Get("/runs?subagents=nested")).Runs[0].RunID.String()
}

func TestASessionReadsAsAConversation(t *testing.T) {
	app, ada := setUp(t)
	path := withSession(t, app)
	page := ada.Visit(path).
		WantText("#run-head", "Completed", "≥ $2.50 with 1 subagent").WantText("#run-side", "Inferred", "Its tests passed.", "Unknown: this model has no price").
		WantText("#e1 .said", "bo Round the Cents").WantText("#e2 strong", "round").
		WantText("#e3 [open] del", "-old").WantText("#e3 ins", "+new").WantText("#e4 [open]", "gotestsum", "Failed", "2s", "command not found").
		WantText(".idle", "2h 59m later").WantCount(".idle", 1).WantCount(".phases", 0)
	expect.Equal(t, "the way back from the subagent", ada.Visit(page.Href("#e5 .aside")).WantText("h1", "Helper").Href(".heading a"), path)

	group := ada.Visit(page.Href("#e4 .aside")).WantText(".even h3, .even a", "By agent codex By version codex 0.9 By repository =cmd|calc By person bo")
	ada.Visit(group.Href("a[href*='version=']")).WantCount("tbody tr", 1)
}

func TestATeamThatOnlyImportsFindsItsWorkOnEveryPage(t *testing.T) {
	app, ada := setUp(t)
	withSession(t, app)
	ada.Visit("/").WantText(".figures", "Runs 1", "$2.50").WantText(".columns", "Cents", "gotestsum")
	ada.Visit("/runs").WantCount("tbody tr", 1).WantText("tbody", "With 1 subagent")
	ada.Visit("/failures").WantText("[aria-label='Failure groups']", "gotestsum")
	ada.Visit("/skills").WantText("table", "fix-ci Declared", "tdd Not declared")
	ada.Visit("/leaderboard").WantText("tbody", "codex", "1/1", "Unknown")
	ada.Visit("/usage?by=model").WantText(".figures", "≥ $2.50", "Leaves out 2.5k tokens").WantText("[aria-label=Usage] tbody", "gpt-5.4$2.50", "in-houseUnknown")
	crawl(ada, func(page apptest.Page) { page.WantCount("h1", 1) })

	export := ada.Visit(ada.Visit("/usage?by=repo").Href("[download]"))
	expect.Equal(t, "a repository's row", strings.Split(export.Text(), "\n")[1], "'=cmd|calc,1,100000,2500,0,0,3,1.500000,2500,false")
}

func TestEachModelsUsageLeadsToTheRunsThatUsedIt(t *testing.T) {
	app, ada := setUp(t)
	withSession(t, app)
	page := ada.Visit("/usage?by=model&since=all")
	for model, runs := range map[string]int{"gpt-5.4": 2, "in-house": 1} {
		ada.Visit(page.Href("[aria-label=Usage] a:contains('"+model+"')")).WantCount("tbody [data-row]", runs)
	}
	ada.Visit("/runs?model=gpt-5.4").WantCount("tbody [data-row]", 1) // the session's own is the one that wrote most
}

func TestEveryBoxFindsAPhraseAsItsPageShowsIt(t *testing.T) {
	app, ada := setUp(t)
	agent := app.Admin()
	const text = "Can’t open the\u00a0cart:  disk isn't there"
	run := agent.StartWith(`{"skill_id": "fix-issue", "agent": "claude", "title": "` + text + `"}`)
	agent.Report(run, text+"\n\tFAIL shop")
	agent.Complete(run)
	for query, want := range map[string]int{
		"can't": 1, "isn’t": 1, `"the cart: disk"`: 1, "“open\u202fthe”": 1, "disk OPEN": 1, `"disk open"`: 0, "disk closed": 0,
	} {
		q := "?q=" + url.QueryEscape(query)
		ada.Visit("/runs"+q).WantCount("tbody [data-row]", want)
		ada.Visit("/failures"+q).WantCount("[aria-label='Failure groups'] [data-row]", want).WantCount("[aria-label='Failure modes'] [data-row]", want)
		ada.Visit("/search"+q).WantCount(".hits li:has(mark)", want)
	}
	ada.Visit(`/search?q="there+fail"`).WantText("mark", "there FAIL")
	agent.Report(agent.Start("fix-issue"), `no C:\İstanbul\(a+b).go for 4e17c02`)
	for hash, hits := range map[string]int{"4e17c": 1, "4e1f": 0} {
		ada.Visit("/search?q="+hash).WantCount(".hits li", hits)
	}
	ada.Visit("/search?q="+url.QueryEscape(`c:\istanbul\(A+b)`)).WantCount(".hits li", 1)
}

func TestSearch(t *testing.T) {
	app, ada := setUp(t)
	path := withSession(t, app)
	agent := app.Admin()
	run := agent.Start("fix-issue")
	agent.Report(run, "open src/cart.go: permission denied")
	agent.Complete(run)
	for query, hits := range map[string]int{
		"q=src/cart.go": 3, "q=src/cart.go&in=command": 1, "q=CART&in=prompt": 1, "q=cart&in=error": 1, "q=cart&person=bo": 2, "q=cart&since=7d": 1,
		"q=gotest+found": 1, `q="cents+in"`: 1, `q="in+cents"`: 0, "q=cart.py": 0, "q=c%25t": 0, "q=a'b%26!:*": 0,
	} {
		ada.Visit("/search?"+query).Want(http.StatusOK).WantCount(".hits li", hits)
	}
	found := ada.Visit("/search?q=cents").WantText("mark", "Cents")
	expect.Equal(t, "the hit's link", found.Href(".hits a"), path+"?from=1#e1")
	ada.Visit("/search?q=--").Want(http.StatusBadRequest).WantText("[role=alert]", "needs a letter or a digit").WantCount(".empty:contains(Nothing)", 0)
}

func TestASilentHookDoesNotPassForAQuietWeek(t *testing.T) {
	app, ada := setUp(t)
	withSession(t, app)
	ada.Visit("/people").WantText(".person", "bo-air", "Hook works", "No machine has sent")
	app.Wait(5 * listing.Day)
	ada.Visit("/people").WantText("tbody", "Silent", "runloft hook install", "5d ago")
}

func TestOnlyAnAdminWhoIsSurePurges(t *testing.T) {
	app, ada := setUp(t)
	path, reviewer := withSession(t, app), app.SignIn("cy", queries.RoleReviewer)
	reviewer.Visit(path).WantCount(".purge", 0)
	reviewer.Submit(path+"/purge", form("sure", "on")).Want(http.StatusForbidden)
	ada.Submit(path+"/purge", nil).Want(http.StatusBadRequest)
	ada.Submit("/people/purge", form("sure", "on", "person", "ada")).Want(http.StatusNotFound)
	ada.Submit(path+"/purge", form("sure", "on")).WantText("[role=status]", "with subagents: 2").WantText(".empty", "No runs yet")
}
