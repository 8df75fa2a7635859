package cli_test

import (
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/runloft/runloft/internal/base/db/dbtest"
	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/cli/app/apptest"
	"github.com/runloft/runloft/internal/cli/clitest"
	"github.com/runloft/runloft/internal/ledger/totals"
)

var benchRuns = flag.Int("runs", 1_000_000, "how many runs BenchmarkPages has")

// busyTeam is a server with a year of runs.
type busyTeam struct {
	server *clitest.Server
	admin  *apptest.Visitor
	pages  []benchPage
}

type benchPage struct{ name, path string }

// BenchmarkPages times every page beside the same page of a server with a tenth of the runs, by turns.
func BenchmarkPages(b *testing.B) {
	small, large := newBusyTeam(b, *benchRuns/10), newBusyTeam(b, *benchRuns)
	for i, page := range large.pages {
		b.Run(page.name, func(b *testing.B) {
			small.time(b, i)
			large.time(b, i)
			var few, many []time.Duration
			for b.Loop() {
				few, many = append(few, small.time(b, i)), append(many, large.time(b, i))
			}
			reportTimes(b, many)
			b.ReportMetric(float64(percentile(many, 95))/float64(percentile(few, 95)), "x-a-tenth")
			if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", large.server.PID())); err == nil { // Linux only
				b.ReportMetric(figureIn(b, status, `VmHWM:\s*(\d+)`)/1024, "peak-MB")
			}
		})
	}
}

// unsummedDay keeps yesterday from being summed. It stands for a busy team's today at its fullest, whatever the hour.
const unsummedDay = `
	UPDATE ops.spans SET summed_at = now() + interval '1 day' WHERE days = 1 AND day = ops.day_of(now() - interval '24 hours');
	INSERT INTO ops.stale_days (day) VALUES (ops.day_of(now() - interval '24 hours'))`

func (t busyTeam) time(b *testing.B, page int) time.Duration {
	b.Helper()
	return timeRequest(b, t.admin, t.server.URL+t.pages[page].path)
}

func newBusyTeam(b *testing.B, runs int) busyTeam {
	b.Helper()
	shell := clitest.NewShell(b)
	shell.Write(registry.PatternFile("error-0"), "{name: Mind the commonest mistake, problem: It recurs., resolutions: [Avoid it.], signal: error-0}")
	first := shell.Serve() // which puts the registry in force, and finds no run to price
	data, err := os.ReadFile("testdata/busy_team.sql")
	expect.NoError(b, err)
	load(b, shell, fmt.Sprintf("SET LOCAL bench.runs = %d;\n%s", runs, data))
	database := dbtest.Open(b, clitest.JoinPostgres(b, shell.DataDir))
	_, err = database.Pool.Exec(b.Context(), unsummedDay)
	expect.NoError(b, err)

	shell.Write("long.jsonl", clitest.Conversation("long", shop, 5000))
	shell.Run("import", "long.jsonl")
	expect.NoError(b, first.Stop())
	server := shell.Serve() // a start counts effects at once
	admin := signIn(b, server)
	expect.Eventually(b, "an effect is counted", func() bool { return admin.Visit("/patterns/error-0").Find("#effect").Length() > 0 })
	expect.Eventually(b, "the index is built", func() bool { return admin.Visit("/search?q=cart").Find(".notice").Length() == 0 })
	expect.Eventually(b, "a pattern waits for review", func() bool { return admin.Visit("/reviews").Find("a[href^='/reviews/']").Length() > 0 })
	expect.NoError(b, totals.Refresh(b.Context(), database, time.Now().Add(totals.Rest))) // or a chore would sum the import's days while pages are timed
	return busyTeam{server: server, admin: admin, pages: pagesOf(admin, runs)}
}

func pagesOf(admin *apptest.Visitor, runs int) []benchPage {
	session := admin.Visit("/runs?agent=claude").Href("[data-row]")
	return []benchPage{
		{"overview", "/"},
		{"overview-all-time", "/?days=all"},
		{"runs", "/runs"},
		{"runs-next-page", admin.Visit("/runs").Href("a[rel=next]")},
		{"runs-until-long-ago", "/runs?until=200d"},
		{"runs-of-agent", "/runs?agent=agent-1"},
		{"runs-of-retired-model", "/runs?model=model-retired"},
		{"runs-of-rare-model", "/runs?model=model-rare"},
		{"runs-that-used-model", "/runs?used=model-small"},
		{"runs-that-used-rare-model", "/runs?used=model-rare"},
		{"runs-that-used-retired-model", "/runs?used=model-retired"},
		{"runs-of-unused-skill", "/runs?skill=unused"},
		{"runs-of-invoked-skill", "/runs?skill=helper-3"},
		{"runs-three-filters", "/runs?status=failed&agent=agent-1&repo=acme/repo-7"},
		{"runs-scored", "/runs?skill=fix-issue&scored=reported"},
		{"runs-search-common", "/runs?q=checkout"},
		{"runs-search-rare", "/runs?q=number+7777"},
		{"runs-search-middling", "/runs?q=repo-7"},
		{"runs-search-common-words", "/runs?q=checkout+change"},
		{"runs-search-middling-words", "/runs?q=repo-7+task-55"},
		{"runs-search-rare-long-ago", "/runs?q=task-555"},
		{"runs-search-middling-long-ago", "/runs?q=task-12"},
		{"runs-search-common-long-ago", "/runs?q=task-5"},
		{"runs-search-common-phrase-no-match", "/runs?q=%22checkout+change%22"},
		{"runs-search-common-phrase-in-repository", "/runs?q=%22checkout+change%22&repo=acme/repo-7"},
		{"runs-search-middling-of-agent", "/runs?q=repo-7&agent=agent-1"},
		{"runs-search-no-match", "/runs?q=zebra"},
		{"runs-of-commonest-group", "/runs?fingerprint=v1-0"},
		{"runs-of-middling-group", "/runs?fingerprint=v1-10"},
		{"runs-of-rare-group", "/runs?fingerprint=v1-400"},
		{"runs-of-mode", "/runs?failure_mode=AGENT.TIMEOUT"},
		{"run", admin.Visit("/runs?kind=agent").Href("[data-row]")},
		{"session-of-10000-events", session},
		{"its-end", session + "?from=9801"},
		{"search-common", "/search?q=cart"},
		{"search-middling", "/search?q=v1-10"},
		{"search-rare", "/search?q=TASK-7777"},
		{"search-common-and-rare", "/search?q=cart+7777"},
		{"search-common-words-apart", "/search?q=cart+error"},
		{"search-common-phrase-no-match", "/search?q=%22cart+prices%22"},
		{"search-middling-phrase-no-match", "/search?q=%22error+12%22"},
		{"search-middling-long-ago", "/search?q=TASK-12"},
		{"search-no-match", "/search?q=zebra"},
		{"search-in-repository", "/search?q=cart&repo=acme/repo-7"},
		{"search-three-filters", "/search?q=v1-10&repo=acme/repo-7&agent=agent-1&project=project-1"},
		{"usage", "/usage"},
		{"usage-all-time", "/usage?by=repo&since=all"},
		{"usage-of-agent", "/usage?by=person&agent=agent-1&since=all"},
		{"usage-of-repository", "/usage?by=skill&repo=acme/repo-7&since=all"},
		{"usage-two-filters", "/usage?agent=agent-1&repo=acme/repo-7&since=all"},
		{"people", "/people"},
		{"failures", "/failures"},
		{"failures-all-time", "/failures?state=all&since=all"},
		{"failures-of-agent", "/failures?agent=agent-1&state=all&since=all&sort=last_seen"},
		{"failures-search", "/failures?q=cause+17&state=all&since=all"},
		{"failures-two-filters", "/failures?agent=agent-1&project=project-1&since=90d"},
		{"modes", "/failures/modes"},
		{"mode", "/failures/modes/AGENT.TIMEOUT"},
		{"commonest-group", "/failures/v1-0"},
		{"its-middle-occurrence", fmt.Sprint("/failures/v1-0?occurrence=", runs/16)},
		{"skills", "/skills"},
		{"busiest-skill", "/skills/fix-issue"},
		{"leaderboard", "/leaderboard"},
		{"leaderboard-all-time", "/leaderboard?by=model&since=all"},
		{"patterns", "/patterns"},
		{"commonest-pattern", "/patterns/error-0"},
		{"reviews", "/reviews"},
		{"work", "/work"},
		{"memory", "/memory"},
		{"alerts", "/alerts"},
		{"registry", "/registry"},
		{"audit", "/audit"},
		{"api", "/api"},
		{"access", "/access"},
	}
}
