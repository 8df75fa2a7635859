package worker_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/cli/clitest"
	"github.com/runloft/runloft/internal/work/board"
	"github.com/runloft/runloft/internal/work/forge/forgetest"
	"github.com/runloft/runloft/internal/work/phase"
	"github.com/runloft/runloft/web/api"
)

func (m *team) wantNoRunRunning() {
	m.t.Helper()
	if runs := m.runs(); slices.ContainsFunc(runs, func(r api.Run) bool { return r.Status == "running" }) {
		m.t.Errorf("a run is still running: %+v", runs)
	}
}

func TestADryRunChangesNothing(t *testing.T) {
	t.Parallel()
	m := newTeam(t, forgetest.Gitea(t))
	m.Stranger.OpenIssue("Mine", "", "agent-ready")
	before := m.Writes()
	expect.Text(t, m.shell.Run("run-once", "--dry-run"), "PLAN", "no agent-ready or auto label from a trusted person", "this would take "+m.Repo.Name+"#"+m.issue)
	b, err := m.app.Board.Get(t.Context(), auth.Console)
	expect.NoError(t, err)
	files, _ := os.ReadDir(filepath.Join(m.shell.DataDir, "work"))
	expect.Equal(t, "writes, runs, issues, workers and files", []int{m.Writes() - before, len(m.runs()), len(b.Issues), len(b.Workers), len(files)}, make([]int, 5))
}

func TestALookReadsTheOpenIssuesOnceForAllLabels(t *testing.T) {
	t.Parallel()
	m := newTeam(t, forgetest.Gitea(t))
	var lists atomic.Int64
	m.Intercept(func(_ http.ResponseWriter, r *http.Request, pass func()) {
		if pass(); strings.HasSuffix(r.URL.Path, "/issues") && !r.URL.Query().Has("page") {
			lists.Add(1)
		}
	})
	round, _ := m.round("--dry-run")
	expect.Equal(t, "issues, and lists", []int{len(round.Issues), int(lists.Load())}, []int{1, 1})
}

func TestFourRacingWorkersMakeOnePullRequest(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, site *forgetest.Site) {
		m := newTeam(t, site)
		// None may go on until all have seen the issue as ready.
		var arrivals atomic.Int32
		all := make(chan struct{})
		m.Intercept(func(_ http.ResponseWriter, r *http.Request, pass func()) {
			if pass(); strings.HasSuffix(r.URL.Path, "/timeline") {
				if arrivals.Add(1) == 4 {
					close(all)
				}
				<-all
			}
		})
		var workers sync.WaitGroup
		results := make([]clitest.Result, 4)
		for i := range results {
			workers.Go(func() { results[i] = m.shell.Try("run-once") })
		}
		workers.Wait()
		winners := 0
		for _, result := range results {
			expect.Equal(t, "the exit code of "+result.Stderr, result.Code, 0)
			winners += strings.Count(result.Stdout, "The pull request is verified")
		}
		expect.Equal(t, "winners, runs with the review's, and turns at the code", []int{winners, len(m.runs()), len(m.prompts("PATCH"))}, []int{1, 2, 1})
		m.wantDelivered()
	})
}

func TestAWorkerThatIsKilledInASandboxLeavesTheIssueToTheNext(t *testing.T) {
	t.Parallel()
	for _, state := range []string{"PLAN", "PATCH", "VERIFY"} {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t, forgetest.Gitea(t))
			m.declare(nil, "verify: curl -sS "+m.url+"/VERIFY && grep goodbye greeting.txt")
			begun, gone := m.hangs(state)
			process := m.shell.Launch("run-once")
			await(t, "the worker is in "+state, begun)
			expect.NoError(t, process.Signal(os.Kill))
			await(t, "the sandbox has died with its worker", gone)
			if state != "PATCH" { // once is enough to see a lease run out
				expect.Text(t, m.shell.Run("release", "--issue", "#"+m.issue), "Released")
			}
			m.takes(phase.Done, 0)
			m.wantDelivered()
			m.wantNoRunRunning()
		})
	}
}

// One worker after another is killed, each just after the host has taken a write that none before it got to make.
func TestWorkersThatAreKilledAfterEachWriteMakeOnePullRequest(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, site *forgetest.Site) {
		m := newTeam(t, site, "gates: [spec]")
		kills := m.killUntil(repository.SpecReview)
		m.Maintainer.Label(m.issue, "spec-approved")
		kills += m.killUntil(repository.Done)
		m.wantDelivered()
		expect.Equal(t, "the change", m.file("greeting.txt"), "goodbye\n")
		m.wantNoRunRunning()
		if kills < 12 {
			t.Errorf("only %d workers were killed", kills)
		}
	})
}

func (m *team) killUntil(label repository.Label) (kills int) {
	m.t.Helper()
	defer m.Intercept(nil)
	var made sync.Map
	for {
		process := make(chan *clitest.Process, 1)
		m.Intercept(func(_ http.ResponseWriter, r *http.Request, pass func()) {
			if pass(); !forgetest.IsWrite(r) || !m.Bot.Sent(r) {
				return
			}
			if _, again := made.LoadOrStore(r.Method+r.URL.Path+strings.Join(m.labels(), " "), true); !again {
				select {
				case p := <-process:
					p.Kill()
				default:
				}
			}
		})
		started := m.shell.Launch("run-once")
		process <- started
		if started.ExitCode() != -1 {
			m.wantLabels(label)
			return kills
		}
		kills++
		m.steer(board.Release)
	}
}

func TestAWorkerThatHasLostItsClaimWritesNoMore(t *testing.T) {
	t.Parallel()
	m := newTeam(t, forgetest.Gitea(t))
	var before int
	m.on("PATCH", func(this turn) string {
		if this.nth == 1 {
			m.steer(board.Release)
			before = m.Writes()
		}
		return honest(this)
	})
	round, result := m.round()
	expect.Text(t, round.Outcome.Why, "lost its claim")
	expect.Equal(t, "the exit code, and later writes", []int{result.Code, m.Writes() - before}, []int{1, 0})
	m.takes(phase.Done, 0)
}

func TestAWorkerThatIsToldToStopEndsItsAgentAndFreesTheIssue(t *testing.T) {
	t.Parallel()
	m := newTeam(t, forgetest.Gitea(t))
	begun, gone := m.hangs("PATCH")
	process := m.shell.Launch("work", "--poll", "1s")
	await(t, "the agent works", begun)
	expect.NoError(t, process.Signal(syscall.SIGTERM))
	await(t, "the agent has ended", gone)
	expect.Equal(t, "the exit code", process.ExitCode(), 0)
	m.wantNoRunRunning()
	_, result := m.round()
	expect.NoText(t, result.Stderr, "stopped answering")
	m.wantDelivered()
}
