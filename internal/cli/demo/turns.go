package demo

import (
	"context"
	"fmt"
	"strings"

	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/internal/work/gate"
	"github.com/runloft/runloft/internal/work/workspace"
	"github.com/runloft/runloft/queries"
)

// write is the agent's turn at a spec or a plan.
func (a *assignment) write(ctx context.Context, kind string, document gate.File) error {
	return a.turn(ctx, fmt.Sprintf("PLAN: issue %s of %s\n\n{bug}. Write the %s to %s.", a.out.Issue, a.out.Repo, kind, document.Path),
		session.Event{Kind: queries.EventToolCall, Tool: "Read", Command: "{file}", Message: "{line} lines"},
		session.Event{Kind: queries.EventEdit, Tool: "Write", Command: document.Path, Diff: "@@\n+" + strings.ReplaceAll(strings.TrimSpace(document.Text), "\n", "\n+") + "\n"},
		session.Event{Kind: queries.EventMessage, Message: "The " + kind + " is written. The fault is in `{file}`: {cause}."},
	)
}

// change is the agent's turn at the code, after which the worker tries the commit. A setback is what the last try printed.
func (a *assignment) change(ctx context.Context, setback string) (size workspace.Size, err error) {
	asked, diff, said := "{bug}. Follow the plan.", "@@\n-// TODO: {cause}\n+// {fix}.\n", fixIssue.patch
	if setback != "" {
		said = a.repo.breaks[0].reaction
		if earlier := len(a.talk.Responses) - 3; earlier >= 0 { // the plan, the change and the first repair are behind it
			said = guesses[earlier%len(guesses)]
		}
		asked, diff = "Your last change failed on a clean checkout:\n\n"+setback, "@@\n+// "+said+"\n"
	}
	if err := a.journal.Patching(ctx); err != nil {
		return size, err
	}
	if err := a.turn(ctx, fmt.Sprintf("PATCH: issue %s of %s\n\n%s", a.out.Issue, a.out.Repo, asked),
		session.Event{Kind: queries.EventEdit, Tool: "Edit", Command: "{file}", Diff: diff},
		session.Event{Kind: queries.EventMessage, Message: said},
	); err != nil {
		return size, err
	}
	a.lines += 8 + a.IntN(20)
	size = workspace.Size{Files: len(fixIssue.files), Lines: a.lines}
	err = a.journal.Verifying(ctx, a.commit, size)
	a.work(0.6)
	return size, err
}

// guesses are what an agent tries once its first repair has not helped.
var guesses = []string{"The fixture may be out of order. Sorted it before the comparison.", "It passes here by itself. Reset the shared state before the test."}

// turn records a prompt, and what the agent did about it.
func (a *assignment) turn(ctx context.Context, prompt string, events ...session.Event) error {
	a.at, a.commit = a.clock, a.hash()
	a.talk.add(session.Event{Kind: queries.EventPrompt, Message: prompt})
	for _, e := range events {
		a.talk.add(e)
	}
	a.talk.bill()
	return a.journal.Record(ctx, a.talk.Session)
}
