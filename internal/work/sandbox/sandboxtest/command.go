package sandboxtest

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// strayGrace is how long a command's end waits for other processes to let go of its output.
const strayGrace = 10 * time.Second

type commandOrder struct {
	Command, Cwd string
	Args         []string
	Env          map[string]string
	Sudo         *bool
	Wait, Logs   bool
}

type command struct {
	id, session string
	started     int64
	process     *exec.Cmd
	output      *output
	ended       chan struct{} // closed once code is set and output is whole
	code        int
}

func (m *machine) serveRun(w http.ResponseWriter, r *http.Request) error {
	var order commandOrder
	switch err := decode(r, &order); {
	case err != nil:
		return err
	case order.Command == "" || order.Args == nil || order.Env == nil || order.Sudo == nil:
		return errors.New("command, args, env and sudo are all required")
	case *order.Sudo:
		return errors.New("the fake has no sudo")
	case order.Logs && !order.Wait:
		return errors.New("logs goes only with wait")
	}
	c, err := m.start(order)
	if err != nil {
		return err
	}
	if !order.Wait {
		return reply(w, c.describe(nil))
	}
	w.Header().Set("Content-Type", ndjson)
	send(w, c.describe(nil))
	if c.stream(r.Context(), w, order.Logs) {
		send(w, c.describe(&c.code))
	}
	return nil
}

func (m *machine) start(order commandOrder) (*command, error) {
	c := &command{id: "cmd_" + rand.Text(), session: m.session, started: time.Now().UnixMilli(), output: newOutput(), ended: make(chan struct{})}
	stdout, stderr := &textWriter{to: c.output, stream: "stdout"}, &textWriter{to: c.output, stream: "stderr"}
	c.process = exec.Command(order.Command, order.Args...) //nolint:noctx // it outlives its request, and ends with its machine
	c.process.Dir, c.process.Env = cmp.Or(order.Cwd, m.cwd()), []string{"HOME=" + m.home(), "PATH=" + os.Getenv("PATH")}
	for name, value := range order.Env {
		c.process.Env = append(c.process.Env, name+"="+value)
	}
	c.process.Stdout, c.process.Stderr, c.process.WaitDelay = stdout, stderr, strayGrace
	c.process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}

	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sandbox.status() != "running" {
		return nil, errStopped
	}
	if err := c.process.Start(); err != nil {
		return nil, refusal{http.StatusBadRequest, "bad_request", err.Error()}
	}
	m.commands[c.id] = c
	go func() {
		defer close(c.ended)
		_ = c.process.Wait() // the status says how it went
		stdout.flush()
		stderr.flush()
		status := c.process.ProcessState.Sys().(syscall.WaitStatus)
		if c.code = status.ExitStatus(); status.Signaled() {
			c.code = 128 + int(status.Signal())
		}
	}()
	return c, nil
}

// serveState gives an exit code only to a client that waits, since the SDK counts on one only then.
func (c *command) serveState(w http.ResponseWriter, r *http.Request) error {
	if r.URL.Query().Get("wait") != "true" {
		return reply(w, c.describe(nil))
	}
	select {
	case <-c.ended:
		return reply(w, c.describe(&c.code))
	case <-r.Context().Done():
		return nil
	}
}

// serveKill signals the one process, and none of its children.
func (c *command) serveKill(w http.ResponseWriter, r *http.Request) error {
	var order struct{ Signal syscall.Signal }
	if err := decode(r, &order); err != nil {
		return err
	}
	if order.Signal <= 0 {
		return errors.New("signal is required")
	}
	if c.process.Process.Signal(order.Signal) != nil {
		return errNotFound
	}
	return reply(w, c.describe(nil))
}

// abort kills a running command's process group, which is as near as the fake comes to switching a machine off.
func (c *command) abort() {
	select {
	case <-c.ended:
	default:
		c.output.cut()
		_ = syscall.Kill(-c.process.Process.Pid, syscall.SIGKILL) // fails only if none is left
		<-c.ended
	}
}

func (c *command) describe(exitCode *int) object {
	return object{"command": object{
		"id": c.id, "sessionId": c.session, "name": c.process.Args[0], "args": c.process.Args[1:], "cwd": c.process.Dir,
		"startedAt": c.started, "exitCode": exitCode,
	}}
}
