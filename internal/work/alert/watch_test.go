package alert_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/db/dbtest"
	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/rollout"
	"github.com/runloft/runloft/internal/cli/app/apptest"
	"github.com/runloft/runloft/internal/ledger/failure"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/internal/work/alert"
	"github.com/runloft/runloft/queries"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// team has an admin, ada, and a skill that olga owns.
type team struct {
	*apptest.App
	t     *testing.T
	agent apptest.Client
	seen  int
}

const declared = "skills: [{id: fix-issue, owner: olga}]"

func newTeam(t *testing.T, files registry.Files) *team {
	t.Helper()
	m := &team{App: apptest.New(t), t: t}
	m.Link("ada", queries.RoleAdmin)
	files[registry.SkillsFile] = []byte(declared)
	m.Sync(files)
	m.agent = m.Client(queries.RoleAgent, "")
	m.raises()
	return m
}

// watch has two servers look at once.
func (m *team) watch() {
	var servers sync.WaitGroup
	for range 2 {
		servers.Go(func() {
			if err := m.Alerts.Watch(m.t.Context()); err != nil {
				m.t.Error(err)
			}
		})
	}
	servers.Wait()
}

// raises looks, and checks the kind and the owner of each alert that is new.
func (m *team) raises(want ...string) []queries.Alert {
	m.t.Helper()
	m.watch()
	o, err := m.Alerts.Overview(m.t.Context(), auth.Console, alert.Filter{})
	expect.NoError(m.t, err)
	fresh := o.Alerts.Rows[:len(o.Alerts.Rows)-m.seen]
	var got []string
	for _, a := range slices.Backward(fresh) {
		got = append(got, a.Kind+" "+a.Owner)
	}
	m.seen += len(fresh)
	expect.Equal(m.t, "the new alerts", got, want)
	return fresh
}

func (m *team) fails(message string) (fingerprint string) {
	return m.agent.Report(m.agent.Start("fix-issue"), message).Fingerprint
}

func (m *team) triage(fingerprint string, d failure.Decision) {
	m.t.Helper()
	expect.NoError(m.t, m.Failures.Triage(m.t.Context(), auth.Console, fingerprint, d))
}

func TestAFailureIsRaisedWhenItIsNewRegressesOrSpikes(t *testing.T) {
	t.Parallel()
	m := newTeam(t, registry.Files{})
	const message = "bash: gotestsum: command not found"
	group := m.fails(message)
	m.raises("failure.new olga")
	m.Wait(2 * listing.Day)
	m.fails(message)
	m.raises()

	m.triage(group, failure.Decision{Action: failure.Assign, Assignee: "ada"})
	for range 2 {
		m.triage(group, failure.Decision{Action: failure.Resolve})
		m.Wait(time.Minute)
		m.fails(message)
		m.raises("failure.regressed ada")
	}
	for range 6 {
		m.fails(message)
	}
	m.raises()
	m.fails(message)
	expect.Text(t, m.raises("failure.spiking ada")[0].Detail, "10 runs")
	m.fails(message)
	m.raises()

	m.triage(m.fails("panic: nobody cares"), failure.Decision{Action: failure.Ignore})
	m.fails("fatal: this is history by the time anyone looks")
	m.Wait(25 * time.Hour)
	m.raises()
}

func TestAReviewIsRaisedForItsReviewersAndItsDecisionForItsProposer(t *testing.T) {
	t.Parallel()
	m := newTeam(t, registry.Files{})
	m.Link("rae", queries.RoleReviewer)
	change := m.Submit(rollout.Submission{Files: registry.Files{registry.SkillsFile: []byte("skills: [{id: fix-issue, owner: otto}]")}}).Changes[0]
	expect.Equal(t, "its page", m.raises("review.waiting ada, rae")[0].Link, fmt.Sprint("/reviews/", change.ReviewID))
	m.Approve(change)
	decided, err := m.DB.ReviewGet(t.Context(), change.ReviewID)
	expect.NoError(t, err)
	expect.Text(t, m.raises("review.decided " + decided.Proposer)[0].Title, "approved: skill fix-issue")
}

func TestASkillIsRaisedWhenItDropsATier(t *testing.T) {
	t.Parallel()
	m := newTeam(t, registry.Files{})
	for range 5 {
		m.agent.Complete(m.agent.Start("fix-issue"))
	}
	m.raises()
	m.agent.Post(m.agent.Start("fix-issue")+"/finish", `{"status": "failed"}`).Want(http.StatusOK)
	expect.Text(t, m.raises("skill.tier_dropped olga")[0].Title, "from tier A to B")
	for range 10 {
		m.agent.Complete(m.agent.Start("fix-issue"))
	}
	m.raises()
}

func TestABudgetAWorkerAndAnUploaderAreRaisedOnce(t *testing.T) {
	t.Parallel()
	m := newTeam(t, registry.Files{registry.ReposFile: []byte(
		"repos: [{name: acme/shop, host: forgejo, url: 'https://git.example.com', token_env: T, trusted: [bo], agent: claude, verify: make, daily_budget_usd: 1}]")})
	ctx := t.Context()
	started, _, err := m.Runs.Start(ctx, auth.Console, run.Start{SkillID: "fix-issue", Agent: "claude", Repo: "acme/shop", Supervised: true})
	expect.NoError(t, err)
	_, err = m.Runs.Finish(ctx, auth.Console, started.Run.RunID, run.Finish{Status: queries.RunCancelled, Usage: []run.Usage{{Model: "m", CostUSD: new(1.5)}}})
	expect.NoError(t, err)
	expect.Text(t, m.raises("budget.spent bo")[0].Detail, "$1.00")

	for _, via := range []string{"watch", "import"} {
		expect.NoError(t, m.DB.MachinePut(ctx, queries.MachinePutParams{MachineID: uuid.New(), Person: "pat", Name: via, Via: via, Now: m.Now()}))
	}
	expect.NoError(t, m.DB.WorkerPut(ctx, queries.WorkerPutParams{WorkerID: uuid.New(), Name: "build-01", Executor: queries.ExecutorLocal}))
	m.Wait(14 * time.Minute)
	m.raises()
	m.Wait(2 * time.Minute)
	m.raises("uploader.silent pat")

	// Workers are timed by the database's clock, which no test can move.
	_, err = m.DB.Pool.Exec(ctx, "UPDATE ops.workers SET heard_at = least(now(), $1) - interval '3 minutes'", m.Now())
	expect.NoError(t, err)
	m.raises("worker.silent ada")
	m.raises()
}

func TestAServerThatWasDownGivesUploadersTimeToCall(t *testing.T) {
	t.Parallel()
	m := newTeam(t, registry.Files{})
	expect.NoError(t, m.DB.MachinePut(t.Context(), queries.MachinePutParams{MachineID: uuid.New(), Person: "pat", Name: "laptop", Via: "watch", Now: m.Now()}))
	m.Wait(time.Hour)
	m.App = m.Twin()
	m.raises()
	m.Wait(6 * time.Minute)
	m.raises("uploader.silent pat")
}
