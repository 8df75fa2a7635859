package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/runloft/runloft/internal/base/convert"
	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/cli/app/apptest"
	"github.com/runloft/runloft/web/api"
)

// walk follows a list's cursors, and returns a key of each row.
func walk[List any](c apptest.Client, path string, read func(List) (keys []string, next *string)) (all []string) {
	c.T.Helper()
	for cursor := new(""); cursor != nil; {
		var keys []string
		keys, cursor = read(apptest.As[List](c.Get(path + "&cursor=" + *cursor).Want(http.StatusOK)))
		all = append(all, keys...)
	}
	return all
}

func TestRunsAreFilteredAndPaged(t *testing.T) {
	app, agent := setUp(t)
	old := agent.StartWith(`{"skill_id": "fix-issue", "agent": "claude", "title": "Old 100%", "repo": "acme/shop", "model": "m1"}`)
	filing := agent.Report(old, "bash: pnpm: command not found")
	agent.Complete(old)
	app.Wait(400 * listing.Day)
	agent.StartWith(`{"skill_id": "fix-ci", "agent": "codex", "title": "Twin", "project": "bench", "task_id": "SHOP-7"}`)
	agent.StartWith(`{"skill_id": "fix-ci", "agent": "codex", "title": "Twin"}`)

	for query, titles := range map[string]string{
		"": "Twin,Twin,Old 100%", "status=completed": "Old 100%", "status=failed": "", "skill=fix-ci": "Twin,Twin", "agent=claude": "Old 100%",
		"model=m1": "Old 100%", "project=bench": "Twin", "repo=acme/shop": "Old 100%", "q=shop-7": "Twin", "q=%25": "Old 100%",
		"since=7d": "Twin,Twin", "until=7d": "Old 100%", "since=2001-01-01T00:00:00Z": "Twin,Twin,Old 100%",
		"failure_mode=" + filing.FailureMode: "Old 100%", "fingerprint=" + filing.Fingerprint: "Old 100%", "failure_mode=AGENT.TIMEOUT": "",
		"scored=reported": "Old 100%", "scored=verified": "", "exercises=omitted": "Twin,Old 100%", "used=m1": "Old 100%", "supervised=true": "",
	} {
		got := walk(agent, "/runs?limit=1&"+query, func(list api.RunList) ([]string, *string) {
			return convert.Each(list.Runs, func(r api.Run) string { return r.Title }), list.NextCursor
		})
		expect.Equal(t, query, strings.Join(got, ","), titles)
	}
}

func TestLargeEventsShortenAPageButNoneIsLost(t *testing.T) {
	_, agent := setUp(t)
	run := agent.Start("fix-issue")
	for i := range 4 {
		agent.Post(run+"/events", fmt.Sprintf(`{"event_id": "%d", "message": "%s"}`, i, strings.Repeat("x", 1<<20))).Want(http.StatusCreated)
	}
	pages := 0
	got := walk(agent, run+"/events?limit=100", func(list api.EventList) ([]string, *string) {
		pages++
		return convert.Each(list.Events, func(e api.Event) string { return *e.EventID }), list.NextCursor
	})
	expect.Equal(t, "events and pages", []any{got, pages}, []any{[]string{"0", "1", "2", "3"}, 2})
}

func TestFailuresAreCountedWithinTheirFilters(t *testing.T) {
	app, agent := setUp(t)
	const missing, denied = "cat: /srv/%d/a.txt: No such file or directory", "bash: ./run.sh: Permission denied"
	first, second := agent.Start("fix-issue"), agent.StartWith(`{"skill_id": "fix-ci", "agent": "codex"}`)
	agent.Report(first, fmt.Sprintf(missing, 1))
	agent.Report(first, fmt.Sprintf(missing, 2))
	app.Wait(10 * time.Minute)
	agent.Report(first, fmt.Sprintf(missing, 3))
	agent.Report(second, fmt.Sprintf(missing, 4))
	app.Wait(time.Second)
	filing := agent.Report(second, denied)

	for query, counts := range map[string]string{
		"":                                   "4 in 2 [claude codex], 1 in 1 [codex]",
		"sort=last_seen":                     "1 in 1 [codex], 4 in 2 [claude codex]",
		"since=5m":                           "2 in 2 [claude codex], 1 in 1 [codex]",
		"until=5m":                           "2 in 1 [claude]",
		"agent=claude":                       "3 in 1 [claude]",
		"skill=fix-issue&sort=runs":          "3 in 1 [claude]",
		"q=PERMISSION":                       "1 in 1 [codex]",
		"failure_mode=" + filing.FailureMode: "1 in 1 [codex]",
		"state=resolved":                     "",
	} {
		got := walk(agent, "/failures?limit=1&"+query, func(list api.FailureList) ([]string, *string) {
			return convert.Each(list.Failures, func(f api.Failure) string { return fmt.Sprint(f.Count, " in ", f.Runs, " ", f.Agents) }), list.NextCursor
		})
		expect.Equal(t, query, strings.Join(got, ", "), counts)
	}
}

func TestSkillsAreTheLiveRevisions(t *testing.T) {
	app, agent := setUp(t)
	app.Sync(registry.Files{registry.SkillsFile: []byte("skills: [{id: fix-ci, owner: platform, pager: {team: sre}}]")})
	ids := walk(agent, "/skills?limit=2&tag=pull-request", func(list api.SkillList) ([]string, *string) {
		return convert.Each(list.Skills, func(s api.Skill) string { return s.ID }), list.NextCursor
	})
	expect.Equal(t, "tagged skills", ids, []string{"fix-issue", "update-dependencies", "update-docs", "write-tests"})

	found := apptest.As[api.SkillList](agent.Get("/skills?q=PLATFORM+build")).Skills
	expect.Equal(t, "an overridden skill", []any{len(found), found[0].Name, found[0].StateMachine, string(found[0].Extra)},
		[]any{1, "Fix a red build", []string{"PLAN", "PATCH", "VERIFY"}, `{"pager":{"team":"sre"}}`})
}

func TestTheLeaderboardRanksOnlyWithEnoughRuns(t *testing.T) {
	_, agent := setUp(t)
	for range 4 {
		agent.Complete(agent.Start("fix-issue"))
	}
	agent.Post(agent.Start("fix-issue")+"/finish", `{"status": "failed"}`).Want(http.StatusOK)
	agent.Post(agent.Start("fix-issue")+"/finish", `{"status": "cancelled"}`).Want(http.StatusOK)
	agent.Complete(agent.StartWith(`{"skill_id": "write-tests", "agent": "codex"}`))

	for by, keys := range map[string][]string{"skill": {"fix-issue", "write-tests"}, "agent": {"claude", "codex"}} {
		rows := apptest.As[api.Leaderboard](agent.Get("/leaderboard?by=" + by)).Rows
		expect.Equal(t, by, convert.Each(rows, func(s api.Standing) string { return s.Key }), keys)
		expect.Equal(t, "the leader", []any{*rows[0].Rank, *rows[0].Tier, rows[0].Score, rows[0].Successes, rows[0].Runs}, []any{1, "B", 78.0, 4, 5})
		if small := rows[1]; small.Rank != nil || small.Tier != nil || small.ScoreLow != nil || small.CostPerSuccessUSD != nil {
			t.Errorf("one run got a verdict: %+v", small)
		}
	}
}
