// Package sandboxtest stands in for Vercel Sandbox in tests.
//
// The fake follows what version 5.0.0 of Vercel's SDK sends and accepts, and has never been compared with the service.
// It confines nothing: commands run on this machine, in a temporary folder, with a scratch HOME and only the test's PATH.
// The network policy is recorded, and not enforced.
package sandboxtest

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/runloft/runloft/internal/base/testenv"
	"github.com/runloft/runloft/internal/work/sandbox"
)

// Vercel returns an executor for a new Fake. A worker in another process can be given its URL, Token, TeamID and ProjectID.
func Vercel(t testing.TB) sandbox.Vercel {
	t.Helper()
	return NewFake(t).Vercel
}

// Fake serves Vercel's sandbox API on loopback until its test ends. A malformed request fails the test.
type Fake struct {
	Vercel sandbox.Vercel // an executor that it accepts

	t   testing.TB
	dir string

	mu       sync.Mutex
	machines []*machine
}

// NewFake starts a Fake. Each request passes through the wrappers first, so that they can play a faulty service.
func NewFake(t testing.TB, wrappers ...func(http.Handler) http.Handler) *Fake {
	t.Helper()
	if runtime.GOOS != "linux" {
		testenv.Missing(t, "Linux, to run commands as Vercel does")
	}
	f := &Fake{t: t, dir: t.TempDir()}
	handler := f.routes()
	for _, wrap := range slices.Backward(wrappers) {
		handler = wrap(handler)
	}
	server := httptest.NewUnstartedServer(handler)
	f.Vercel = sandbox.Vercel{Token: rand.Text(), TeamID: "team_fake", ProjectID: "prj_fake", URL: "http://" + server.Listener.Addr().String()}
	server.Start()
	t.Cleanup(func() {
		f.Expire() // or Close would wait on their streams
		server.Close()
	})
	return f
}

// Sandboxes returns every sandbox that has been made, oldest first.
func (f *Fake) Sandboxes() (all []Sandbox) {
	for _, m := range f.all() {
		all = append(all, m.state())
	}
	return all
}

// Expire stops every sandbox, as the end of its timeout does.
func (f *Fake) Expire() {
	for _, m := range f.all() {
		m.stop()
	}
}

func (f *Fake) all() []*machine {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.machines)
}
