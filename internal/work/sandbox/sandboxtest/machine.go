package sandboxtest

import (
	"cmp"
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	defaultTimeout = 5 * time.Minute
	longestTimeout = 24 * time.Hour
)

// Sandbox is what was asked of the Fake, with Vercel's defaults filled in, and what has become of it.
type Sandbox struct {
	Image      string
	Timeout    time.Duration
	Persistent bool
	Policy     Policy
	Stopped    bool // by a request to stop it, or by its timeout
	Deleted    bool
}

// Policy is where a sandbox may connect: either a mode, or lists.
type Policy struct {
	Mode    string
	Allow   []string
	Subnets struct{ Allow, Deny []netip.Prefix }
}

func (p Policy) valid() bool {
	lists := len(p.Allow)+len(p.Subnets.Allow)+len(p.Subnets.Deny) > 0
	if p.Mode == "" {
		return lists
	}
	return !lists && (p.Mode == "allow-all" || p.Mode == "deny-all")
}

// machine is a sandbox, and its one session.
type machine struct {
	name, session string
	dir           string // all that the API may read and write
	created       int64  // in milliseconds, like all of the API's times

	mu       sync.Mutex
	sandbox  Sandbox
	commands map[string]*command
}

func (f *Fake) create(w http.ResponseWriter, r *http.Request) error {
	var order struct {
		ProjectID, Image string
		Timeout          int64
		Persistent       *bool
		NetworkPolicy    *Policy
	}
	if err := decode(r, &order); err != nil {
		return err
	}
	asked := Sandbox{
		Image: order.Image, Timeout: cmp.Or(time.Duration(order.Timeout)*time.Millisecond, defaultTimeout),
		Persistent: order.Persistent == nil || *order.Persistent, Policy: *cmp.Or(order.NetworkPolicy, &Policy{Mode: "allow-all"}),
	}
	switch {
	case order.ProjectID != f.Vercel.ProjectID:
		return errForbidden
	case asked.Timeout > longestTimeout:
		return refusal{http.StatusBadRequest, "bad_request", "The timeout is over 24 hours."}
	case asked.Timeout < 0:
		return errors.New("the timeout is negative")
	case !asked.Policy.valid():
		return errors.New("the network policy is neither a known mode nor lists")
	}
	m := &machine{name: rand.Text(), session: "sbx_" + rand.Text(), created: time.Now().UnixMilli(), sandbox: asked, commands: map[string]*command{}}
	m.dir = filepath.Join(f.dir, m.name)
	if err := errors.Join(os.MkdirAll(m.cwd(), 0o755), os.MkdirAll(m.home(), 0o755)); err != nil {
		return err
	}
	f.mu.Lock()
	f.machines = append(f.machines, m)
	f.mu.Unlock()
	time.AfterFunc(asked.Timeout, m.stop)
	return reply(w, object{"sandbox": m.describeSandbox(), "session": m.describeSession(), "routes": []object{}})
}

func (f *Fake) delete(w http.ResponseWriter, r *http.Request) error {
	if r.URL.Query().Get("projectId") != f.Vercel.ProjectID {
		return errForbidden
	}
	m, err := f.find(func(m *machine) bool { return m.name == r.PathValue("name") })
	if err != nil {
		return err
	}
	m.end(&m.sandbox.Deleted)
	_ = os.RemoveAll(m.dir) // what is left goes with the test's folder
	return reply(w, object{"sandbox": m.describeSandbox()})
}

func (m *machine) serveStop(w http.ResponseWriter, _ *http.Request) error {
	m.stop()
	return reply(w, object{"session": m.describeSession()})
}

func (m *machine) stop() { m.end(&m.sandbox.Stopped) }

// end sets the flag that says why the machine is down, and kills its commands.
func (m *machine) end(why *bool) {
	m.mu.Lock()
	*why = true
	commands := maps.Clone(m.commands)
	m.mu.Unlock()
	for _, c := range commands {
		c.abort()
	}
}

func (m *machine) cwd() string  { return filepath.Join(m.dir, "sandbox") }
func (m *machine) home() string { return filepath.Join(m.dir, "home") }

func (m *machine) state() Sandbox {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sandbox
}

func (s Sandbox) status() string {
	if s.Stopped || s.Deleted {
		return "stopped"
	}
	return "running"
}

func (m *machine) describeSandbox() object {
	s := m.state()
	return object{
		"name": m.name, "currentSessionId": m.session, "status": s.status(), "persistent": s.Persistent,
		"createdAt": m.created, "updatedAt": m.created,
	}
}

func (m *machine) describeSession() object {
	s := m.state()
	return object{
		"id": m.session, "status": s.status(), "cwd": m.cwd(), "timeout": s.Timeout.Milliseconds(), "memory": 4096, "vcpus": 2, "region": "iad1",
		"requestedAt": m.created, "createdAt": m.created, "updatedAt": m.created,
	}
}
