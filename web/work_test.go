package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/cli/app/apptest"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/internal/work/board"
	"github.com/runloft/runloft/internal/work/gate"
	"github.com/runloft/runloft/internal/work/outcome"
	"github.com/runloft/runloft/internal/work/phase"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/web/api"
)

// The bands of the Work page.
const (
	withPeople  = "[aria-label='Waiting for a person']"
	withWorkers = "[aria-label='With the workers']"
	ended       = "[aria-label='Ended or idle']"
)

func rowOf(band, issue string) string {
	return band + " li:has([data-row][href='" + board.Path(shopRepo, issue) + "'])"
}

func steering(action board.Action, issue string) url.Values {
	return form("action", string(action), "repo", shopRepo, "issue", issue)
}

func TestAnEmptyWorkPageGivesTheNextStep(t *testing.T) {
	app, ada := setUp(t)
	ada.Visit("/work").WantText(".empty", "ssot/repos.yaml").WantCount("[hx-get], #repos", 0)
	newShop(t, app)
	ada.Visit(ada.Visit("/registry").Href("dt:contains(Repositories) + dd a")).WantText(".empty", "No issues yet", "agent-ready").
		WantCount(".empty a[href='"+shopPage+"/issues']", 1).WantText("#repos", "$0.00 of $5.00 · 0 of 2 runs").WantText(".copy", "runloft work")
}

func TestTheWorkPageShowsEachPhaseAndWhoseMoveItIs(t *testing.T) {
	app, ada := setUp(t)
	s := newShop(t, app)
	s.see("1", "Queued", phase.Plan, "There is no plan yet.")
	running := s.take("2", "Running")
	expect.NoError(t, running.Patching(t.Context()))
	s.take("3", "Abandoned").release()
	s.see("4", "Checked", phase.Checks, "The host's checks have not ended.")
	gated := s.take("5", "Gated")
	spec := gated.ask(repository.Spec, gate.Content{})
	gated.end(atSpec)
	s.take("6", "Stuck").end(stuck)
	s.take("7", "Done").deliver()
	s.see("8", "Merged", phase.Merged, "Its pull request was merged.")
	s.see("9", "", phase.Closed, "The issue is closed.")

	page := ada.Visit("/work").WantCount(".issues li", 9).WantText(rowOf(withWorkers, "2"), "on steady")
	for row, want := range map[string][3]string{
		rowOf(withWorkers, "1"): {"Plan", "There is no plan yet.", ""},
		rowOf(withWorkers, "2"): {"Patch", "The agent is writing the change.", "Cancel"},
		rowOf(withWorkers, "3"): {"Plan", "There is no plan yet.", ""},
		rowOf(withWorkers, "4"): {"Checks", "The host's checks have not ended.", ""},
		rowOf(withPeople, "5"):  {"Spec review", "The spec waits for approval.", "Review"},
		rowOf(withPeople, "6"):  {"Needs info", "verify failed on a clean checkout.", "Retry"},
		rowOf(withPeople, "7"):  {"Ready to merge", "The pull request is verified.", ""},
		rowOf(ended, "8"):       {"Merged", "Its pull request was merged.", ""},
		rowOf(ended, "9"):       {"Closed", "The issue is closed.", ""},
	} {
		expect.Equal(t, row, [3]string{page.Words(row + " .badge"), page.Words(row + " p"), page.Words(row + " button, " + row + " .button")}, want)
	}
	page.WantText(rowOf(withWorkers, "1"), "waiting for a worker").WantCount("li:contains('waiting for a worker')", 1).
		WantText(rowOf(withWorkers, "3"), "its worker stopped answering").WantText(rowOf(ended, "9")+" [data-row]", "acme/shop#9")
	expect.Equal(t, "links",
		[]string{page.Href(rowOf("", "2") + " a:contains(Run)[aria-label]"), page.Href(rowOf("", "5") + " .button"), page.Href(rowOf("", "7") + " a:contains(Pull)")},
		[]string{running.URL(), spec, shopPage + "/pulls/9"})
}

func TestTheWorkPageShowsHowEachWorkerIs(t *testing.T) {
	app, ada := setUp(t)
	newShop(t, app).staff()
	page := ada.Visit("/work").WantText("#workers li:contains(troubled)", "The host refused the token.")
	for name, badges := range map[string]string{"steady": "Up", "bare": "No sandbox Up", "troubled": "In trouble", "gone": "Silent"} {
		expect.Equal(t, name, page.Words("#workers li:contains("+name+") .badge"), badges)
	}
}

func TestADaysLimitsAreShownAndUnknownCostIsNotZero(t *testing.T) {
	app, ada := setUp(t)
	s := newShop(t, app)
	s.take("1", "With no usage").turn("Plan it.")
	ada.Visit("/work").WantText("#repos", "Cost unknown, of a budget of $5.00 · 1 of 2 runs").WantCount("#repos .badge", 0)
	s.take("2", "With no price").turn("Plan it.", session.Response{Model: "home-made", Input: 1000})
	ada.Visit("/work").WantText("#repos", "At its limit", "Cost unknown, of a budget of $5.00 · 2 of 2 runs").WantText(rowOf("", "2"), "cost unknown")

	app.Wait(listing.Day)
	ada.Visit("/work").WantText("#repos", "$0.00 of $5.00 · 0 of 2 runs")
	s.take("3", "Costly").turn("Plan it.", session.Response{Model: "claude-sonnet-4-6", Output: 400_000})
	ada.Visit("/work").WantText("#repos", "At its limit", "$6.00 of $5.00 · 1 of 2 runs").WantText(rowOf("", "3"), "$6.00")
	app.Admin().StartWith(`{"skill_id": "fix-issue", "agent": "claude", "repo": "` + shopRepo + `"}`)
	ada.Visit(ada.Visit("/work").Href("#repos a.meta")).WantCount("tbody [data-row]", 1).WantText("tbody", "Costly")
}

func TestAReviewerCancelsRetriesPausesAndResumes(t *testing.T) {
	app, ada := setUp(t)
	s, bo := newShop(t, app), app.SignIn("bo", queries.RoleReviewer)
	running := s.take("1", "Running")

	bo.Submit("/work", steering(board.Cancel, "1")).WantText("[role=status]", "Cancelled").WantText(rowOf(withWorkers, "1"), "bo has cancelled it").WantCount(".issues button", 0)
	heard, err := app.DB.ClaimRenew(t.Context(), queries.ClaimRenewParams{Repo: shopRepo, Issue: "1", Claim: running.start.Claim, LeaseS: 3600})
	expect.NoError(t, err)
	expect.Equal(t, "who the worker hears has cancelled", heard, "bo")
	running.end(outcome.Outcome{Phase: phase.NeedsInfo, Why: "bo cancelled the run.", Status: queries.RunCancelled})
	bo.Submit("/work", steering(board.Cancel, "1")).Want(http.StatusConflict).WantText("[role=alert]", "No worker has claimed acme/shop#1").WantCount(rowOf(withPeople, "1"), 1)

	bo.Submit("/work", steering(board.Retry, "1")).WantText(rowOf(withWorkers, "1"), "retried by bo, waiting for a worker").WantCount(".issues button", 0)
	bo.Submit("/work", steering(board.Pause, "")).WantText("#repos", "Paused by bo").WantText("#repos button", "Resume")
	ada.Submit("/work", steering(board.Resume, "")).WantCount("#repos .badge", 0).WantText("#repos button", "Pause")

	bo.Submit("/work", steering(board.Retry, "2")).Want(http.StatusConflict).WantText("[role=alert]", "No worker has seen")
	bo.Submit("/work", steering(board.Retry, "\x00")).Want(http.StatusBadRequest)
	bo.Submit("/work", steering("merge", "1")).Want(http.StatusBadRequest)
	bo.Submit("/work", form("action", "pause", "repo", "acme/other")).Want(http.StatusNotFound)

	ada.Visit("/audit?action=work").WantCount("tbody tr", 4).
		WantText("tr:contains('work.cancel')", "acme/shop#1", "bo cancelled its run").WantText("tr:contains('work.retry')", "acme/shop#1", "bo asked").
		WantText("tr:contains('work.pause')", "acme/shop", "bo paused").WantText("tr:contains('work.resume')", "acme/shop", "ada resumed")
}

func TestOnlyReviewersAndAdminsSteer(t *testing.T) {
	app, ada := setUp(t)
	s, vic := newShop(t, app), app.SignIn("vic", queries.RoleViewer)
	s.take("1", "Running")
	s.take("2", "Stuck").end(stuck)
	vic.Visit("/work").WantCount(".issues li", 2).WantCount("main form", 0)

	for _, action := range []board.Action{board.Cancel, board.Retry, board.Release, board.Pause, board.Resume} {
		vic.Submit("/work", steering(action, "1")).Want(http.StatusForbidden)
		for _, actor := range []auth.Actor{
			{Role: queries.RoleViewer}, {Role: queries.RoleAgent}, {Role: queries.RoleProposer}, {Role: queries.RoleCI}, {Role: queries.RoleAdmin, Project: "shop"},
		} {
			expect.Equal(t, string(action)+" as "+string(actor.Role), fault.CodeOf(app.Board.Steer(t.Context(), actor, action, shopRepo, "1")), fault.Forbidden)
		}
	}
	expect.Equal(t, "what is left to do", ada.Visit("/work").Words("#repos button, "+withWorkers+" button, "+withPeople+" button"), "Retry Cancel Pause work")
}

func TestAnIssuesTextStaysTextOnEveryPage(t *testing.T) {
	app, ada := setUp(t)
	const text = "<img src=x onerror=alert(1)>\"'><script>alert(1)</script>"
	a := newShop(t, app).take("1", text+"`<img src=y>`\u202e\x1b")
	a.turn(text)
	spec := a.ask(repository.Spec, gate.Content{Concerns: []string{text}, Files: []gate.File{
		{Path: text + ".md", Text: text + "\n\n![a](https://example.com/a.png) [b](javascript:alert(1))"}, {Path: "mockup.html", Text: text},
	}})
	a.end(outcome.Outcome{Phase: phase.SpecReview, Status: queries.RunWaiting, Why: text, Summary: text, Detail: text, Questions: []string{text}, PRURL: "https://example.com/\"" + text})
	for _, path := range []string{"/", "/work", spec, a.URL()} {
		page := ada.Visit(path).Want(http.StatusOK).WantText("main", text).WantCount("main img, body script, [href^=javascript]", 0)
		if strings.ContainsAny(page.Text(), "\x1b\u202e") {
			t.Errorf("%s holds a raw control character", path)
		}
	}
}

func TestASupervisedRunSaysHowItEndedAndWhatFollowed(t *testing.T) {
	app, ada := setUp(t)
	s := newShop(t, app)
	first := s.take("1", "Round prices")
	first.turn("# PLAN: issue 1 of acme/shop\n\nRead the issue.")
	ada.Visit(first.URL()).WantCount("#run-head a[href='"+board.Path(shopRepo, "1")+"']", 1).WantCount("#run-output[hidden]", 1).
		WantText("details.said:not([open]) summary", "The worker's prompt PLAN: issue 1").WantText("details.said p", "Read the issue.")
	waits := atSpec
	waits.ReviewURL = first.ask(repository.Spec, gate.Content{})
	first.end(waits)
	second := s.take("1", "Round prices")
	second.end(stuck)
	s.take("1", "Round prices").deliver()

	page := ada.Visit(first.URL()).WantText("#run-head .badge", "Waiting").WantText("#run-side", "not scored").WantCount("#run-head [rel=prev]", 0).
		WantText("#run-output", "Spec review", "The spec waits for approval.").WantCount("#run-output a[href='"+waits.ReviewURL+"']", 1)
	page = ada.Visit(page.Href("#run-head [rel=next]")).WantCount("[rel=prev][href='"+first.URL()+"']", 1).
		WantText("#run-output", "Needs info", "FAIL: TestTotal", "The test wants the old rounding.", "May the test change?", "the host answered 502")
	page = ada.Visit(page.Href("#run-head [rel=next]")).WantCount("#run-head [rel=next]", 0).WantText("#run-side", "Verified: Runloft ran the checks").
		WantText("#run-output", "make check passed on a clean checkout of 9fceb02", "ci / test", "20 lines in 2 files")
	ada.Visit(page.Href("#run-output header a")).WantText("pre", `"changed_lines": 20`)

	ada.Visit("/people").WantText(".person:contains(worker)", "Runloft's own workers")

	reported := app.Admin().StartWith(`{"skill_id": "fix-issue", "agent": "a"}`)
	app.Admin().Post(reported+"/finish", `{"status": "failed", "output": {"phase": "DONE", "verified": {"commit": "9fceb02"}}}`).Want(http.StatusOK)
	ada.Visit(reported).WantText("#run-output h2", "Output").WantCount("#run-output .badge", 0)
}

func TestReportedAndVerifiedScoresAreNeverMixed(t *testing.T) {
	app, ada := setUp(t)
	s, agent := newShop(t, app), app.Admin()
	const chosen = "[aria-label=Scores] [aria-current]"
	wantAPI := func(query, source string, runs map[string]int) {
		t.Helper()
		answer, got := apptest.As[api.Leaderboard](agent.Get("/leaderboard"+query).Want(http.StatusOK)), map[string]int{}
		for _, row := range answer.Rows {
			got[row.Key] = row.Runs
		}
		expect.Equal(t, "the API's answer to "+query, []any{answer.Source, got}, []any{source, runs})
	}

	verified := s.take("1", "Verified")
	verified.deliver()
	expect.Equal(t, "the run's source", *apptest.As[api.Run](agent.Get(verified.URL())).ScoreSource, "verified")
	wantAPI("", "verified", map[string]int{"fix-issue": 1})
	wantAPI("?source=reported", "reported", map[string]int{})
	page := ada.Visit("/leaderboard").WantText(chosen, "Verified").WantText("main", "as verified by a worker")
	ada.Visit(page.Href("[aria-label=Scores] a:contains(Reported)")).WantText(chosen, "Reported").WantText(".empty", "No reported scores")

	agent.Complete(agent.Start("write-tests"))
	ada.Visit("/skills").WantText(".tile:contains(fix-issue)", "(1/1)")
	ada.Visit("/skills/fix-issue").WantText(".figures", "Mean verified score 97.5")

	for range 2 {
		agent.Post(agent.Start("fix-issue")+"/finish", `{"status": "failed"}`).Want(http.StatusOK)
	}
	wantAPI("", "reported", map[string]int{"fix-issue": 2, "write-tests": 1})
	wantAPI("?source=verified", "verified", map[string]int{"fix-issue": 1})
	page = ada.Visit("/leaderboard?by=agent&skill=fix-issue").WantText(chosen, "Reported").WantText("tbody", "0% (0/2)")
	page = ada.Visit(page.Href("[aria-label=Scores] a:contains(Verified)")).WantText(chosen, "Verified").WantText("tbody", "claude", "97.5", "100% (1/1)").
		WantCount("form.filters [name=source][value=verified]", 1)
	ada.Visit(page.Href(".tabs a:contains(Skills)")).WantText(chosen, "Verified")

	agent.Get("/leaderboard?source=both").Want(http.StatusBadRequest)
	ada.Visit("/leaderboard?source=both").Want(http.StatusBadRequest)
}
