// Package agent supervises one coding agent in a box, a turn at a time.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/runloft/runloft/internal/base/tail"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/internal/work/sandbox"
)

const (
	followEvery  = time.Second
	flushTimeout = 20 * time.Second
)

// Agent is a repository's agent, for the length of one run.
type Agent struct {
	Repo    repository.Repo
	Box     sandbox.Box
	Env     []string
	Session string    // the id that all its turns are recorded under
	Log     io.Writer // gets the protocol, from several goroutines
	Witness Witness

	follower follower
}

// Witness is told what an agent does.
type Witness interface {
	// Show is given each event once, as it appears.
	Show(e session.Event)
	// Record is given what is new or has changed, and is given it again if it fails.
	Record(ctx context.Context, sessions ...session.Session) error
	// Object is asked after each record. Its error ends the turn.
	Object(ctx context.Context) error
}

// Failure is an agent's program failing, whatever its exit code.
type Failure string

func (f Failure) Error() string { return string(f) }

// Turn gives the agent a prompt, and returns its last message once all its processes have ended.
func (a *Agent) Turn(ctx context.Context, prompt string, env ...string) (answer string, err error) {
	stream := newStream(a.Repo.Agent)
	stderr := &tail.Buffer{Size: 4 << 10}
	command := sandbox.Command{
		Args: Line(a.Repo), Env: slices.Concat(clis[a.Repo.Agent].env, a.Env, env), Stdin: prompt,
		Stdout: io.MultiWriter(a.Log, stream), Stderr: io.MultiWriter(a.Log, stderr),
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var code int
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		code, err = a.Box.Run(running, command)
	}()

	// What the agent has spent is recorded however the turn ends, so following outlasts ctx.
	for over := false; !over; prompt = "" {
		select {
		case <-ended:
			over = true
		case <-time.After(followEvery):
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		recorded, trouble := a.follow(ctx, prompt, stream)
		if recorded {
			if objection := a.Witness.Object(ctx); objection != nil {
				stop(objection)
			}
		}
		if trouble != nil && over { // until then it may pass
			stop(trouble)
		}
		cancel()
	}
	answer, failure := stream.end()
	switch {
	case err != nil || running.Err() != nil:
		return "", cmp.Or(err, context.Cause(running))
	case failure != "" || code != 0:
		cause := cmp.Or(failure, stderr.String(), "it printed no error")
		return "", Failure(fmt.Sprintf("%s failed, with exit code %d: %s", command.Args[0], code, cause))
	}
	return answer, nil
}

// Line returns the program and the arguments of a repository's agent, which reads its prompt from standard input.
func Line(repo repository.Repo) []string {
	program := repo.Command
	if len(program) == 0 {
		program = []string{string(repo.Agent)}
	}
	return slices.Concat(program, clis[repo.Agent].args, repo.Args)
}

// Environment returns the variables that a repository passes to its agent.
func Environment(repo repository.Repo, getenv func(string) string) (env []string, err error) {
	var unset []string
	for _, name := range repo.Env {
		value := getenv(name)
		if env = append(env, name+"="+value); value == "" {
			unset = append(unset, name)
		}
		if name == "OPENAI_API_KEY" && repo.Agent == repository.Codex {
			env = slices.Insert(env, 0, "CODEX_API_KEY="+value) // the only one that codex exec signs in with
		}
	}
	if unset != nil {
		err = errors.New("the agent is to get what is not set, " + strings.Join(unset, " and ") + ": export each, or take it out of `env`")
	}
	return env, err
}
