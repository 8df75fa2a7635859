package provider

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/internal/work/agent"
	"github.com/runloft/runloft/internal/work/journal"
	"github.com/runloft/runloft/internal/work/lab"
	"github.com/runloft/runloft/internal/work/sandbox"
	"github.com/runloft/runloft/internal/work/stage"
	"github.com/runloft/runloft/internal/work/track"
)

// CLI is an agent's program in the sandbox, with a lab's work in front of it. Its box is opened when it is first needed.
type CLI struct {
	repo  repository.Repo
	env   []string
	lab   *lab.Lab
	track *track.Track
	log   io.Writer

	seat   lab.Seat
	agent  *agent.Agent
	staged bool // the timeline has its prompts and answers already
}

// Seat returns the agent's box, with the work checked out anew.
func (c *CLI) Seat(ctx context.Context) (_ lab.Seat, err error) {
	if c.agent != nil {
		return c.seat, c.seat.Show(ctx, c.lab.Work)
	}
	if c.seat, err = c.lab.Seat(ctx, c.lab.Work); err == nil {
		c.agent = &agent.Agent{Repo: c.repo, Box: c.seat.Box, Env: c.env, Session: c.track.Session, Log: c.log, Witness: c}
	}
	return c.seat, err
}

// Turn is agent.Agent's, after Seat.
func (c *CLI) Turn(ctx context.Context, prompt string, env ...string) (string, error) {
	return c.agent.Turn(ctx, prompt, env...)
}

// ReadsFiles implements stage.Provider.
func (*CLI) ReadsFiles() bool { return true }

// Ask implements stage.Provider. Only the answer counts: what the agent does to the files is dropped.
func (c *CLI) Ask(ctx context.Context, q stage.Question) (string, error) {
	seat, err := c.Seat(ctx)
	if err == nil && q.Artifact != nil {
		err = seat.Write(ctx, sandbox.Repo+"/"+stage.ArtifactPath, bytes.NewReader(q.Artifact))
	}
	if err != nil {
		return "", err
	}
	text := q.Text()
	if c.repo.Agent == repository.Gemini { // it would put a file in place of @path; to JSON, this is the same text
		text = strings.ReplaceAll(text, "@", `\u0040`)
	}
	c.staged = true
	return c.Turn(ctx, text)
}

// Show implements agent.Witness.
func (c *CLI) Show(e session.Event) {
	if !c.repeats(e) {
		journal.Show(c.track.Console, e)
	}
}

// Record implements agent.Witness.
func (c *CLI) Record(ctx context.Context, sessions ...session.Session) error {
	for i := range sessions {
		sessions[i].Events = slices.DeleteFunc(slices.Clone(sessions[i].Events), c.repeats)
	}
	return c.track.Feed(ctx, sessions...)
}

func (c *CLI) repeats(e session.Event) bool { return c.staged && e.Tool == "" && !e.IsFailure() }

// Object implements agent.Witness. Only its time limit ends such a run.
func (*CLI) Object(context.Context) error { return nil }
