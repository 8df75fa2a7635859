package drill_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/runloft/runloft/internal/base/db/dbtest"
	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/cli/app/apptest"
	"github.com/runloft/runloft/internal/cli/clitest"
	"github.com/runloft/runloft/internal/work/alert"
	"github.com/runloft/runloft/web/api"
)

const (
	memoryWrites = 6 // a minute
	poolSize     = 2 // the least that Runloft can do with
)

// pair is two servers on one database, and a client of each with the same token.
type pair struct {
	t       *testing.T
	shell   *clitest.Shell
	clients [2]apptest.Client
}

func TestTwoServersAndTwoWorkersShareAPostgresBehindPgBouncer(t *testing.T) {
	t.Parallel()
	m, pooled := newTeam(t), dbtest.Pooled(t, dbtest.EmptyURL(t), poolSize)
	for range 3 {
		m.openIssue()
	}

	// All four find the database empty. A migration that was applied twice would fail one of them.
	shell, limit := m.machine(pooled), fmt.Sprint("--memory-writes-per-minute=", memoryWrites)
	first, second := shell.BeginServing(limit), m.machine(pooled).BeginServing(limit)
	workers := []*clitest.Process{m.work(m.machine(pooled)), m.work(m.machine(pooled))}
	servers := []*clitest.Server{first(), second()}
	client := newClient(t, shell, servers[0].URL)
	p := pair{t: t, shell: shell, clients: [2]apptest.Client{client, {T: t, URL: servers[1].URL, Token: client.Token}}}

	alerts := p.signInAndAddWebhook()
	p.reportARun()
	p.shareALimit()
	p.reviewASkill()
	laptop := newLaptop(t, p.clients[0])
	expect.NoError(t, laptop.importSession(t.Context()))
	laptop.wantAllStoredOnce(p.clients[1])
	m.wantEachIssueDeliveredOnce()
	expect.Equal(t, "the workers' runs", len(runsAt(client, "agent=command&skill=fix-issue")), len(m.issues))

	expect.Eventually(t, "the sweep times a run out", func() bool { return len(runsAt(client, "agent=gone&status=failed")) == 1 })
	expect.Eventually(t, "the webhook hears of the new failure", func() bool { return alerts("gotestsum") > 0 })
	expect.NoError(t, errors.Join(workers[0].Stop(), workers[1].Stop()))
	backup, runs := filepath.Join(t.TempDir(), "backup"), len(runsAt(client, ""))
	shell.Run("backup", backup)
	for _, server := range servers {
		expect.NoError(t, server.Stop())
		expect.NoText(t, server.Log(), "level=ERROR")
	}
	expect.NoText(t, workers[0].Log()+workers[1].Log(), "warning:")
	expect.Equal(t, "alerts of the new failure", alerts("gotestsum"), 1)

	shell = m.machine(dbtest.Pooled(t, dbtest.EmptyURL(t), poolSize))
	shell.Run("restore", backup)
	client.URL = shell.Serve().URL
	expect.Equal(t, "runs and time-outs after a restore", []int{len(runsAt(client, "")), occurrencesAt(client, "agent=gone")}, []int{runs, 1})
}

// signInAndAddWebhook does the one on each server. It returns what counts the alerts with some text that have arrived.
func (p pair) signInAndAddWebhook() (alerts func(text string) int) {
	var mutex sync.Mutex
	var titles strings.Builder
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message struct{ Alerts []struct{ Title string } }
		if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
			p.t.Error(err)
		}
		mutex.Lock()
		defer mutex.Unlock()
		fmt.Fprintln(&titles, message.Alerts)
	}))
	p.t.Cleanup(hook.Close)

	link, err := url.Parse(p.shell.Run("user", "add", "ada", "--role", "admin"))
	expect.NoError(p.t, err)
	here, there := apptest.NewVisitor(p.t, p.clients[0].URL), apptest.NewVisitor(p.t, p.clients[1].URL)
	there.Jar = here.Jar // which takes no heed of ports
	here.Submit(link.RequestURI(), nil).Want(http.StatusOK)
	form := url.Values{"name": {"pager"}, "url": {hook.URL}, "format": {"json"}, "kinds": {string(alert.NewFailure)}}
	there.Submit("/alerts/webhooks", form).Want(http.StatusOK).WantText("main", "pager")
	return func(text string) int {
		mutex.Lock()
		defer mutex.Unlock()
		return strings.Count(titles.String(), text)
	}
}

// reportARun goes from one server to the other, so that what each remembers of the run is stale. It also abandons one.
func (p pair) reportARun() {
	run := p.clients[0].StartWith(`{"skill_id": "fix-issue", "agent": "roamer"}`)
	p.clients[1].Report(run, "bash: gotestsum: command not found")
	for i, step := range []string{"PLAN", "PATCH", "VERIFY", "PR"} {
		event := fmt.Sprintf(`{"event_id": "%d", "step": %q, "outcome": "success"}`, i, step)
		p.clients[i%2].Post(run+"/events", event).Want(http.StatusCreated)
		p.clients[1-i%2].Post(run+"/events", event).Want(http.StatusOK)
	}
	ended := apptest.As[api.Run](p.clients[0].Post(run+"/finish", `{"status": "completed"}`).Want(http.StatusOK))
	expect.Equal(p.t, "its events", ended.EventCount, 6)
	p.clients[1].Post(run+"/events", `{}`).Problem(http.StatusConflict, "AGENT.RUN_ENDED")
	p.clients[1].StartWith(`{"skill_id": "` + briefSkill + `", "agent": "gone"}`)
}

func (p pair) shareALimit() {
	var taken atomic.Int32
	var writes sync.WaitGroup
	for i := range 2 * memoryWrites { // no more for each server than the limit
		writes.Go(func() {
			switch answer := p.clients[i%2].Put("/memory", fmt.Sprintf(`{"scope": "project", "key": "k%d", "value": 1}`, i)); answer.Status {
			case http.StatusOK:
				taken.Add(1)
			case http.StatusTooManyRequests:
			default:
				p.t.Errorf("a write of memory got %d: %s", answer.Status, answer.Body)
			}
		})
	}
	writes.Wait()
	expect.Equal(p.t, "writes of memory that were taken", taken.Load(), memoryWrites)
}

// reviewASkill syncs to one server and approves on the other, and the first must then know the skill.
func (p pair) reviewASkill() {
	p.shell.Edit(registry.SkillsFile, "[", "[{id: tidy, name: Tidy, description: Tidies., executor: local, max_duration_s: 600, tags: []}, ")
	p.shell.Run("sync", "--server", p.clients[0].URL, "--token", p.shell.Run("token", "create", "pipeline", "--role", "ci"))
	p.clients[0].Post("/runs", `{"skill_id": "tidy", "agent": "a"}`).Problem(http.StatusUnprocessableEntity, "AGENT.SKILL_NOT_FOUND")
	reviewer := p.clients[1]
	reviewer.Token = p.shell.Run("token", "create", "ada", "--role", "reviewer")
	for _, review := range apptest.As[api.ReviewList](reviewer.Get("/reviews?state=pending")).Reviews {
		decision := fmt.Sprintf(`{"decision": "approve", "hash": %q, "rationale": "Fine."}`, review.Hash)
		reviewer.Post(fmt.Sprintf("/reviews/%d/decision", review.ID), decision).Want(http.StatusOK)
	}
	p.clients[0].Complete(p.clients[0].Start("tidy"))
}
