package worker_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/runloft/runloft/internal/work/forge/forgetest"
	"github.com/runloft/runloft/internal/work/phase"
)

// BenchmarkOverhead times run-once from an issue to its pull request, with an agent and a check that take no time to speak of.
// It sets that beside the time in which the host was answering.
func BenchmarkOverhead(b *testing.B) {
	m := newTeam(b, forgetest.Gitea(b), "max_open_prs: 1000")
	files := forgetest.Files{}
	for i := range 200 {
		files[fmt.Sprintf("src/file%d.txt", i)] = fmt.Sprintf("%4000d\n", i)
	}
	m.Maintainer.Commit("main", "Fill the repository", files)
	var atHost, requests atomic.Int64
	m.Intercept(func(_ http.ResponseWriter, r *http.Request, pass func()) {
		began := time.Now()
		if pass(); m.Bot.Sent(r) {
			atHost.Add(int64(time.Since(began)))
			requests.Add(1)
		}
	})
	var whole time.Duration
	for b.Loop() {
		began := time.Now()
		m.takes(phase.Done, 0, "--issue", m.issue)
		whole += time.Since(began)
		m.issue = m.Maintainer.OpenIssue("Say goodbye", "", "agent-ready").ID
	}
	host := time.Duration(atHost.Load())
	b.ReportMetric(whole.Seconds()/float64(b.N), "s/issue")
	b.ReportMetric(host.Seconds()/float64(b.N), "host-s/issue")
	b.ReportMetric(float64(whole-host)/float64(host), "own/host")
	b.ReportMetric(float64(requests.Load())/float64(b.N), "requests/issue")
}
