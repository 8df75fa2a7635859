package demo_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/db/dbtest"
	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/review"
	"github.com/runloft/runloft/internal/cli/app/apptest"
	"github.com/runloft/runloft/internal/cli/demo"
	"github.com/runloft/runloft/internal/learn/pattern"
	"github.com/runloft/runloft/internal/ledger/failure"
	"github.com/runloft/runloft/internal/ledger/memory"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/internal/ledger/score"
	"github.com/runloft/runloft/internal/work/phase"
	"github.com/runloft/runloft/queries"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestFill(t *testing.T) {
	a := apptest.New(t)
	// The month depends on the day of the week, so the test fixes that.
	a.Wait(time.Duration(time.Wednesday-a.Now().Weekday()) * listing.Day)
	runs := fill(t, a)
	checkRuns(t, a, runs)
	checkRunning(t, a, runs)
	checkLeaderboard(t, a)
	checkFailures(t, a)
	checkReviews(t, a)
	checkPatterns(t, a)
	checkWork(t, a)
	link, ok, err := a.Auth.FirstLink(t.Context())
	expect.NoError(t, err)
	if !ok || link.User != "admin" {
		t.Errorf("the first link is for %q, want admin", link.User)
	}
	checkLinks(t, a)

	for _, wait := range []time.Duration{0, 5 * time.Minute} {
		a.Wait(wait)
		between(t, "runs added after "+wait.String(), len(fill(t, a))-len(runs), 0, 0)
	}

	before := onceOnly(t, a)
	a.Wait(2 * listing.Day)
	later := fill(t, a)
	between(t, "runs added after two days", len(later)-len(runs), 50, 100)
	checkRunning(t, a, later)
	between(t, "users, tokens and notes added", onceOnly(t, a)-before, 0, 0)
	checkWork(t, a)
}

// fill returns all the reported runs that there then are.
func fill(t *testing.T, a *apptest.App) []run.Summary {
	t.Helper()
	expect.NoError(t, demo.Fill(t.Context(), a.DB, apptest.BuiltIn, a.Now()))
	page, err := a.Runs.List(t.Context(), auth.Console, run.Filter{Kind: queries.KindAgent, Paging: listing.Paging{Limit: listing.MaxLimit}})
	expect.NoError(t, err)
	return page.Rows
}

func checkRuns(t *testing.T, a *apptest.App, summaries []run.Summary) {
	t.Helper()
	runs := func(what string, least, most int, is func(queries.Run) bool) {
		t.Helper()
		between(t, what, count(summaries, func(s run.Summary) bool { return is(s.Run) }), least, most)
	}
	age := func(r queries.Run) time.Duration { return a.Now().Sub(r.StartedAt) }
	runs("runs", 540, 660, func(queries.Run) bool { return true })
	runs("runs outside the month", 0, 0, func(r queries.Run) bool { return age(r) > 32*listing.Day || r.LastEventAt.After(a.Now()) })
	runs("runs in the first week", 50, 110, func(r queries.Run) bool { return age(r) > 25*listing.Day })
	runs("runs in the last week", 150, 220, func(r queries.Run) bool { return age(r) < 7*listing.Day })
	runs("runs on Sundays", 5, 35, func(r queries.Run) bool { return r.StartedAt.Weekday() == time.Sunday })
	runs("runs before 8", 5, 50, func(r queries.Run) bool { return r.StartedAt.Hour() < 8 })
	runs("failed runs", 20, 85, func(r queries.Run) bool { return r.Status == queries.RunFailed })
	runs("cancelled runs", 5, 30, func(r queries.Run) bool { return r.Status == queries.RunCancelled })
	runs("timed-out runs", 3, 25, func(r queries.Run) bool { return r.TimedOut })
	runs("pull requests", 250, 400, func(r queries.Run) bool { return r.PRURL != "" })
	runs("ended runs with no cost, stated or from the prices: the one that only commits an ADR", 1, 1, func(r queries.Run) bool { return r.EndedAt != nil && r.CostUSD == nil })

	sessions, err := a.Runs.Count(t.Context(), auth.Console, run.Filter{Kind: queries.KindSession})
	expect.NoError(t, err)
	between(t, "sessions that succeeded", sessions.ByStatus[queries.RunCompleted], 380, 500)
}

func checkRunning(t *testing.T, a *apptest.App, runs []run.Summary) {
	t.Helper()
	running := slices.DeleteFunc(slices.Clone(runs), func(s run.Summary) bool { return s.Run.Status != queries.RunRunning })
	between(t, "running runs", len(running), 3, 4)
	between(t, "silent runs of admin's, with time left", count(running, func(s run.Summary) bool {
		return s.Run.Person == "admin" && a.Now().Sub(s.Run.LastEventAt) > 10*time.Minute && run.Deadline(s.Run).Sub(a.Now()) > 10*time.Minute
	}), 1, 1)
}

func checkLeaderboard(t *testing.T, a *apptest.App) {
	t.Helper()
	board, err := a.Scores.Leaderboard(t.Context(), auth.Console, score.Filter{})
	expect.NoError(t, err)
	skills := map[string]int{}
	for _, row := range board.Rows {
		skills[row.Tier]++
	}
	between(t, "skills", len(board.Rows), 7, 7)
	between(t, "unranked skills", skills[""], 2, 2)
	for _, tier := range []string{"A", "B", "C"} {
		between(t, "skills in tier "+tier, skills[tier], 1, 2)
	}
}

// checkLinks follows each success rate of each leaderboard to its runs. Trials of a proposed revision are in neither.
func checkLinks(t *testing.T, a *apptest.App) {
	t.Helper()
	reader, followed := a.SignIn("reader", queries.RoleViewer), 0
	for _, board := range []string{"source=reported", "source=verified", "source=verified&by=agent", "source=reported&by=model"} {
		for _, link := range reader.Visit("/leaderboard?" + board).Find("[aria-label=Leaderboard] .number a").EachIter() {
			var rate, successes, runs int
			_, err := fmt.Sscanf(link.Text(), "%d%% (%d/%d)", &rate, &successes, &runs)
			expect.NoError(t, err)
			reader.Visit(link.AttrOr("href", "")).WantText(".tabs", fmt.Sprint("All ", runs, "Running"), fmt.Sprint("Completed ", successes, "Failed"))
			followed++
		}
	}
	between(t, "rates", followed, 10, 30)
}

func checkFailures(t *testing.T, a *apptest.App) {
	t.Helper()
	all := groupsOf(t, a)
	groups := func(what string, least, most int, is func(queries.FailureGroup) bool) {
		t.Helper()
		between(t, what, count(all, func(s failure.Summary) bool { return is(s.FailureGroup) }), least, most)
	}
	modes := map[string]int{}
	for _, s := range all {
		modes[s.FailureGroup.FailureMode] += s.Occurrences
	}
	between(t, "groups", len(all), 18, 25)
	between(t, "modes", len(modes), 13, 21)
	between(t, "refusals", modes[string(fault.StateMachineSkip)], 2, 15)
	groups("unclassified groups", 1, 1, func(g queries.FailureGroup) bool { return g.FailureMode == registry.Unclassified })
	groups("new groups", 1, 4, func(g queries.FailureGroup) bool { return a.Now().Sub(g.FirstSeenAt) < 3*listing.Day })
	groups("admin's groups", 2, 2, func(g queries.FailureGroup) bool { return g.Assignee != nil && *g.Assignee == "admin" })
	for _, state := range []queries.GroupState{queries.GroupResolved, queries.GroupRegressed, queries.GroupIgnored} {
		groups(string(state)+" groups", 1, 1, func(g queries.FailureGroup) bool { return g.State == state })
	}
}

func checkReviews(t *testing.T, a *apptest.App) {
	t.Helper()
	for state, want := range map[string]int{"pending": 3, "approved": 1, "rejected": 1, "withdrawn": 1} {
		page, err := a.Reviews.List(t.Context(), auth.Console, review.Filter{State: state, Kind: string(registry.SkillKind)})
		expect.NoError(t, err)
		between(t, state+" reviews of skills", len(page.Rows), want, want)
	}
	results, err := a.Scores.ByRevision(t.Context(), auth.Console, "fix-ci")
	expect.NoError(t, err)
	between(t, "revisions of fix-ci with runs", len(results), 2, 2)
	entries, err := a.Memory.Browse(t.Context(), auth.Console, memory.Filter{})
	expect.NoError(t, err)
	between(t, "entries of memory", len(entries.Rows), 7, 7)
}

func checkPatterns(t *testing.T, a *apptest.App) {
	t.Helper()
	active, err := a.Patterns.List(t.Context(), auth.Console, pattern.Filter{State: string(pattern.Active)})
	expect.NoError(t, err)
	verdicts := map[string]string{}
	for _, p := range active.Rows {
		verdicts[p.Title] = p.Verdict
	}
	expect.Equal(t, "verdicts", verdicts, map[string]string{"Use pnpm, never npm": "helped", "Take care with edits": "no_clear_effect"})
}

func checkWork(t *testing.T, a *apptest.App) {
	t.Helper()
	b, err := a.Board.Get(t.Context(), auth.Console)
	expect.NoError(t, err)
	between(t, "repositories", len(b.Repos), 3, 3)
	between(t, "workers", len(b.Workers), 0, 0)
	type state struct {
		Run                       queries.RunStatus
		Claimed, InInbox, Resumed bool
	}
	states := map[phase.Phase]state{}
	for _, row := range b.Issues {
		ticket, err := a.Board.Ticket(t.Context(), auth.Console, row.WorkIssue.Repo, row.WorkIssue.Issue)
		expect.NoError(t, err)
		last := ticket.Runs[len(ticket.Runs)-1]
		if i := slices.IndexFunc(ticket.Runs, func(r queries.Run) bool { return ticket.RunID != nil && r.RunID == *ticket.RunID }); i >= 0 {
			last = ticket.Runs[i]
		}
		states[phase.Phase(ticket.Phase)] = state{last.Status, row.Claimed, row.ReviewID != 0, last.ResumedFrom != nil}
		if !row.Priced || row.WorkIssue.ChangedAt.After(a.Now()) {
			t.Errorf("issue %s has no cost, or has changed in the future", row.WorkIssue.Issue)
		}
	}
	expect.Equal(t, "the issues", states, map[phase.Phase]state{
		phase.Plan:       {Run: queries.RunWaiting},
		phase.SpecReview: {Run: queries.RunWaiting, InInbox: true},
		phase.ADRReview:  {Run: queries.RunWaiting, InInbox: true},
		phase.HITL:       {Run: queries.RunCompleted},
		phase.NeedsInfo:  {Run: queries.RunFailed},
		phase.Done:       {Run: queries.RunCompleted},
		phase.Merged:     {Run: queries.RunCompleted, Resumed: true},
	})
}

func groupsOf(t *testing.T, a *apptest.App) []failure.Summary {
	t.Helper()
	page, err := a.Failures.List(t.Context(), auth.Console, failure.Filter{})
	expect.NoError(t, err)
	return page.Rows
}

// onceOnly counts what only the first Fill may write.
func onceOnly(t *testing.T, a *apptest.App) int {
	t.Helper()
	users, err := a.DB.UserList(t.Context())
	expect.NoError(t, err)
	tokens, err := a.DB.TokenList(t.Context())
	expect.NoError(t, err)
	total := len(users) + len(tokens)
	for _, group := range groupsOf(t, a) {
		notes, err := a.DB.NoteList(t.Context(), group.FailureGroup.Fingerprint)
		expect.NoError(t, err)
		total += len(notes)
	}
	return total
}

func count[Item any](items []Item, is func(Item) bool) (n int) {
	for _, item := range items {
		if is(item) {
			n++
		}
	}
	return n
}

func between(t *testing.T, what string, got, least, most int) {
	t.Helper()
	if got < least || got > most {
		t.Errorf("%s: got %d, want %d to %d", what, got, least, most)
	}
}
