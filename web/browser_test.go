package web_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/base/testenv"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/cli/app/apptest"
	"github.com/runloft/runloft/internal/cli/clitest"
	"github.com/runloft/runloft/internal/cli/demo"
	"github.com/runloft/runloft/internal/work/alert"
	"github.com/runloft/runloft/internal/work/board"
	"github.com/runloft/runloft/internal/work/outcome"
	"github.com/runloft/runloft/internal/work/phase"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/web/api"
)

var screenshots = flag.String("screenshots", "", "a folder to save a picture of every page in")

type css = chromedp.CSS

// browser is a tab of Chromium. Any error on its console, such as a breach of
// the content policy, fails the test.
type browser struct {
	ctx  context.Context //nolint:containedctx // chromedp keeps a tab in a context
	t    *testing.T
	base string
}

func newBrowser(t *testing.T, base string) browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// Each page runs axe afresh, so optimising its code and collecting its garbage never pay.
		chromedp.Flag("js-flags", "--no-turbofan --min-semi-space-size=64 --initial-old-space-size=512"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it will not start as root otherwise
	}
	ctx, stopWaiting := context.WithTimeout(context.Background(), 8*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := browser{ctx: ctx, t: t, base: base}
	b.do(chromedp.EmulateViewport(1360, 850))

	console, drained := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(drained)
		for message, err := range console {
			// A page that answers 404 logs that itself.
			if text := fmt.Sprint(message); err == nil && (message.Type == chromedp.ConsoleError || message.IsException()) && !strings.Contains(text, "status of 404") {
				t.Errorf("console: %s", text)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); quit(); stopWaiting(); <-drained })
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	expect.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

// load does steps that lead to another page, and waits for it.
func (b browser) load(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, steps...)
	expect.NoError(b.t, err)
}

func (b browser) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.base + path))
}

func (b browser) signIn(link string) {
	b.t.Helper()
	b.open(link)
	b.load(chromedp.SendKeys(css("input[type=password]"), "a long password\r"))
}

// eval returns an expression's value as text.
func (b browser) eval(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("Promise.resolve("+expression+").then(String)", chromedp.EvalAwaitPromise))
	expect.NoError(b.t, err)
	return text
}

func (b browser) want(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); got != want {
		b.t.Errorf("%s: %.60s is %q, want %q", b.eval("location"), expression, got, want)
	}
}

type screen struct {
	name, scheme  string
	width, height int64
	rules         string // of axe's options: those that can judge it otherwise than the first screen
}

var screens = []screen{
	{"light", "light", 1360, 850, ""},
	{"dark", "dark", 1360, 850, `runOnly: ["color-contrast", "link-in-text-block"]`},
	{"phone", "light", 375, 760, `rules: {"color-contrast": {enabled: false}}`},
}

// audit checks a page on each screen: axe finds nothing serious, and nothing sticks out sideways.
func (b browser) audit(axe, name, path string) {
	b.t.Helper()
	b.open(path)
	b.do(chromedp.Evaluate[chromedp.Void](axe))
	for _, s := range screens {
		b.do(chromedp.EmulateViewport(s.width, s.height))
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: s.scheme}},
		})
		expect.NoError(b.t, err)
		b.want(`axe.run({resultTypes: ["violations"], preload: false, `+s.rules+`}).then(r => r.violations
			.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.id + " " + v.nodes[0].html))`, "")
		b.want("document.documentElement.scrollWidth <= innerWidth", "true")
		if *screenshots != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			expect.NoError(b.t, err)
			expect.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, name+"-"+s.name+".png"), picture, 0o600))
		}
	}
}

func TestEveryPageIsAccessibleEmptyAndFull(t *testing.T) {
	t.Parallel()
	script, err := os.ReadFile(testenv.File(t, "RUNLOFT_TEST_AXE"))
	expect.NoError(t, err)
	axe := string(script)
	app := apptest.New(t)
	b := newBrowser(t, app.URL)
	link := app.Link("ada", queries.RoleAdmin)
	b.audit(axe, "sign-in", "/sign-in")
	b.audit(axe, "welcome", link)
	b.signIn(link)
	for name, path := range map[string]string{
		"overview": "/", "runs": "/runs", "failures": "/failures", "skill": "/skills/fix-ci", "leaderboard": "/leaderboard",
		"access": "/access", "mode": "/failures/modes/AGENT.TIMEOUT", "not-found": "/nothing",
		"reviews": "/reviews", "memory": "/memory", "registry": "/registry", "usage": "/usage", "search": "/search", "people": "/people", "patterns": "/patterns",
		"work": "/work", "alerts": "/alerts",
	} {
		b.audit(axe, "empty-"+name, path)
	}

	expect.NoError(t, demo.Fill(t.Context(), app.DB, apptest.BuiltIn, app.Now()))
	reader := app.SignIn("reader", queries.RoleViewer)
	first := func(path, links string) string { return reader.Visit(path).Href(links) }
	adopted := first("/patterns?state=adopted", "[data-row]")
	failed := first("/runs?status=failed&kind=agent", "[data-row]")
	for name, path := range map[string]string{
		"overview": "/", "runs": "/runs", "failures": "/failures", "modes": "/failures/modes", "skills": "/skills", "skill": "/skills/fix-issue",
		"leaderboard": "/leaderboard", "leaderboard-agents": "/leaderboard?by=agent",
		"registry": "/registry", "api": "/api", "access": "/access", "account": "/account",
		"patterns": "/patterns", "pattern": adopted, "pattern-draft": adopted + "/edit", "review-pattern": "/reviews?kind=pattern",
		"reviews": "/reviews?kind=skill", "review-promotion": first("/reviews?kind=skill", ".queue li:last-child a"), "reviews-closed": "/reviews?state=closed",
		"revisions": "/skills/update-dependencies", "revision": first("/skills/fix-ci", "#revisions tbody tr:last-child [data-row]"),
		"alerts": "/alerts", "audit": "/audit", "memory": "/memory", "memory-entry": first("/memory", "[data-row]"),
		"skill-staged": "/skills/integration", "run-staged": first("/runs?skill=integration", "tbody [data-row]"),
		"review-benchmark": first("/reviews?kind=skill", ".queue li:nth-child(2) a"), "run-trial": first("/runs?project=bench", "tbody [data-row]"),
		"work": "/work?refresh=off", "review-spec": "/reviews?kind=spec", "run-supervised": first("/work", ".issues:last-child a[href^='/runs']"),
		"ticket-adr": board.Path("acme/shop", "1226"), "ticket-kept": board.Path("acme/storefront", "729"), "review-adr": "/reviews?kind=adr",
		"usage": "/usage?by=model", "search": "/search?q=test", "people": "/people",
		"session":    first("/runs?kind=session&failure_mode=TEST.FAILED", "[data-row]"),
		"run-failed": failed, "event": failed + "/events/1",
		"run-running":   first("/runs?status=running", "[data-row]") + "?refresh=off",
		"run-completed": first("/runs?status=completed&failure_mode=AGENT.STATE_MACHINE_SKIP", "[data-row]"),
		"mode":          first("/failures", "[aria-label='Failure modes'] [data-row]"),
		"group":         first("/failures?state=regressed", "[aria-label='Failure groups'] [data-row]"),
	} {
		b.audit(axe, name, path)
	}
}

// The demo has no workers, claims or diffs.
func TestWorkInProgressIsAccessible(t *testing.T) {
	t.Parallel()
	script, err := os.ReadFile(testenv.File(t, "RUNLOFT_TEST_AXE"))
	expect.NoError(t, err)
	axe, app := string(script), apptest.New(t)
	b, s := newBrowser(t, app.URL), newShop(t, app)
	b.signIn(app.Link("ada", queries.RoleAdmin))
	b.audit(axe, "work-idle", "/work?refresh=off")

	s.staff()
	held := s.take("1", "Run the linter in CI")
	diff := held.ask(repository.Diff, ciChange)
	held.end(outcome.Outcome{Phase: phase.NeedsInfo, Why: "A person must see the change before it is pushed.", Status: queries.RunWaiting, ReviewURL: diff})
	stopped := s.take("2", strings.Repeat("Unbroken", 30))
	stopped.end(stuck)
	expect.NoError(t, s.take("3", "Round the cart's total once").Patching(t.Context()))
	expect.NoError(t, app.Board.Steer(t.Context(), auth.Console, board.Pause, shopRepo, ""))
	for name, path := range map[string]string{"work-busy": "/work?refresh=off", "review-diff": diff, "run-needs-info": stopped.URL()} {
		b.audit(axe, name, path)
	}
}

// The demo has no webhook, since it would send to it.
func TestDeliveriesAreAccessible(t *testing.T) {
	t.Parallel()
	script, err := os.ReadFile(testenv.File(t, "RUNLOFT_TEST_AXE"))
	expect.NoError(t, err)
	axe, app := string(script), apptest.New(t)
	b, agent := newBrowser(t, app.URL), app.Admin()
	b.signIn(app.Link("ada", queries.RoleAdmin))
	_, err = app.Alerts.Add(t.Context(), auth.Console, alert.Webhook{
		Name: "On call", URL: app.URL + "/nothing", Format: queries.FormatSlack, Kinds: []alert.Kind{alert.NewFailure},
	})
	expect.NoError(t, err)
	agent.Report(agent.Start("fix-issue"), "the disk is sulking")
	expect.NoError(t, app.Alerts.Watch(t.Context()))

	b.audit(axe, "deliveries", "/alerts")
	b.audit(axe, "delivery", b.eval("document.querySelector('#deliveries a').getAttribute('href')"))
	b.want("document.querySelectorAll('#alerts li').length", "1")
}

func TestATimelineFollowsItsRun(t *testing.T) {
	t.Parallel()
	app := apptest.New(t)
	b, agent := newBrowser(t, app.URL), app.Admin()
	b.signIn(app.Link("ada", queries.RoleViewer))
	run := agent.Start("fix-issue")
	agent.Post(run+"/events", `{"step": "PLAN", "detail": {"files": 1}}`).Want(http.StatusCreated)
	b.open(run)
	b.do(chromedp.Click(css("#e1 summary")))

	agent.Report(run, "<img src=x onerror=alert(1)>")
	b.do(chromedp.WaitVisible(css("#e2")))
	agent.Complete(run)
	b.do(chromedp.WaitVisible(css("#run-side .big")))
	b.want("[...timeline.children].map(item => item.id)", "e1,e2,e3,e4,e5,e6,e7")
	b.want("[e1.querySelector('details').open, e2.querySelector('pre').textContent]", "true,<img src=x onerror=alert(1)>")
	b.want("document.querySelector('#run-head .badge').innerText", "Completed")
}

func TestKeysAndFilters(t *testing.T) {
	t.Parallel()
	app := apptest.New(t)
	b, agent := newBrowser(t, app.URL), app.Admin()
	older := agent.Start("fix-issue")
	app.Wait(time.Second)
	agent.StartWith(`{"skill_id": "fix-ci", "agent": "codex"}`)
	b.signIn(app.Link("ada", queries.RoleViewer))

	b.load(chromedp.KeyEvent("gr"))
	b.do(chromedp.KeyEvent("jjjkj"))
	b.want("document.activeElement.pathname", older)
	b.do(chromedp.KeyEvent("/"))
	b.eval("document.activeElement.select()") // chromedp types the slash even though the page took the key
	b.load(chromedp.KeyEvent("gs\r"))         // in the search box, g and s are only letters
	b.want("location.pathname + location.search", "/runs?q=gs")
}

func TestPagesWorkWithoutJavaScript(t *testing.T) {
	t.Parallel()
	app := apptest.New(t)
	b, agent := newBrowser(t, app.URL), app.Admin()
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	expect.NoError(t, err)
	run := agent.Start("fix-issue")
	fingerprint := agent.Report(run, "the disk is sulking").Fingerprint
	b.signIn(app.Link("ada", queries.RoleReviewer))

	b.open("/failures")
	b.load(chromedp.SendKeys(css("input[type=search]"), "sulking\r"))
	b.load(chromedp.Click(css("[aria-label='Failure groups'] [data-row]")))
	b.load(chromedp.Click(css("button[value=resolve]")))
	if group, err := app.DB.GroupGet(t.Context(), fingerprint); group.State != queries.GroupResolved {
		t.Errorf("the group is %s (%v)", group.State, err)
	}

	b.open(run)
	agent.Post(run+"/events", `{"step": "PLAN"}`).Want(http.StatusCreated)
	b.do(chromedp.WaitVisible(css("#e2"))) // the page reloads itself
}

func TestAChangeIsSyncedApprovedPinnedAndRolledBack(t *testing.T) {
	t.Parallel()
	shell := clitest.NewShell(t)
	shell.Run("init")
	shell.Commit("ada", "Begin the registry")
	server := shell.Serve()
	b := newBrowser(t, server.URL)
	b.base = "" // the commands print whole URLs
	ada, bo := shell.Run("user", "add", "ada", "--role", "reviewer"), shell.Run("user", "add", "bo", "--role", "reviewer")
	agent := apptest.Client{T: t, URL: server.URL, Token: shell.Run("token", "create", "bot")}
	const skill = "fix-flaky-test"
	pinned := func(run string) string { return *apptest.As[api.Run](agent.Get(run)).SkillRevision }
	wantLive := func(limit, revision string) {
		t.Helper()
		b.open(server.URL + "/skills/" + skill)
		b.want(`[...document.querySelectorAll("dt")].find(dt => dt.innerText == "Time limit").nextElementSibling.innerText`, limit)
		expect.Equal(t, "a new run's revision", pinned(agent.Start(skill)), revision)
	}
	old := pinned(agent.Start(skill))

	shell.Edit(registry.SkillsFile, "1800", "3600")
	shell.Commit("ada", "Give it an hour")
	_, review, _ := strings.Cut(shell.Run("sync"), "waits for review: ")
	b.signIn(ada)
	wantLive("30m", old)
	b.load(chromedp.Click(css(".notice a")))
	b.want("[location, document.querySelector('button[value=approve]'), risks.innerText]", review+",,Its time limit is longer: 1h, not 30m.")

	b.signIn(bo)
	b.open(review)
	changed := b.eval("document.querySelector('[name=hash]').value")
	b.do(chromedp.SendKeys(css("textarea"), "It needs the time."))
	b.load(chromedp.Click(css("button[value=approve]")))
	wantLive("1h", changed)
	running := agent.Start(skill)

	b.eval("window.confirm = () => true")
	b.load(chromedp.Click(css("#revisions button")))
	shell.Run("sync")
	wantLive("30m", old)
	expect.Equal(t, "the running run's revision", *agent.Complete(running).SkillRevision, changed)
}
