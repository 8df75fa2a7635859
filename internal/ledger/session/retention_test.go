package session_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/cli/app/apptest"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/web/api"
)

// long is a session over two days, with one failed call, and more events than one step of retention drops.
func long() session.Session {
	s := talk("long", session.Own, "a")
	s.Title = ""
	add := func(e session.Event) {
		e.ID, e.At = fmt.Sprint("e", len(s.Events)), start.Add(time.Duration(len(s.Events))*time.Second)
		s.Events = append(s.Events, e)
	}
	add(session.Event{Kind: queries.EventPrompt, Message: "Polish the marzipan, for SHOP-12"})
	add(session.Event{Kind: queries.EventEdit, Tool: "Edit", Command: "web/cart.tsx", Result: session.Succeeded, Skill: "fix-issue"})
	add(session.Event{Kind: queries.EventHumanIntervention, Message: "No, don't edit that file"})
	add(session.Event{Kind: queries.EventRetry})
	add(session.Event{Kind: queries.EventDecision, Message: "The plan was approved"})
	for i := range 2100 {
		add(session.Event{Kind: queries.EventToolCall, Tool: "Read", Command: fmt.Sprint("file", i), Model: "claude-haiku-4-5", Result: session.Succeeded, DurationMS: 5})
	}
	return s
}

// chores does all that a server would, and then returns the kinds of a run's events.
func (l ledger) chores(run string) (kinds []string) {
	l.t.Helper()
	for _, do := range []func() error{
		func() error { return l.Search.Index(l.t.Context()) }, func() error { return l.Sessions.CatchUp(l.t.Context()) },
		func() error { return l.Patterns.Follow(l.t.Context()) }, func() error { return l.Retention.Drop(l.t.Context()) },
	} {
		expect.NoError(l.t, do())
	}
	for _, e := range apptest.As[api.EventList](l.admin.Get(run + "/events?limit=20")).Events {
		kinds = append(kinds, e.Kind)
	}
	return kinds
}

func (l ledger) signals() (all string) {
	l.t.Helper()
	expect.NoError(l.t, l.DB.Pool.QueryRow(l.t.Context(), "SELECT string_agg(s::text, ' ' ORDER BY kind) FROM ops.signals s").Scan(&all))
	return all
}

func TestRetentionChangesNoTotalAndNoImportUndoesIt(t *testing.T) {
	l := newLedger(t)
	l.importAs("ada", long())
	path := "/runs/" + l.run("long").RunID.String()
	l.Wait(400 * listing.Day)
	expect.Equal(t, "events, with retention off", len(l.chores(path)), 20)
	run, days, signals := l.run("long"), l.spent("day"), l.signals()
	expect.Equal(t, "hits", l.hits("marzipan"), 1)

	_, err := l.Retention.Set(t.Context(), auth.Console, 30)
	expect.NoError(t, err)
	kept := []string{"tool_call", "edit", "human_intervention", "decision"} // a failure, a pattern's evidence, and a decision
	unchanged := func(when string) {
		t.Helper()
		expect.Equal(t, "the events "+when, l.chores(path), kept)
		expect.Equal(t, "the run "+when, l.run("long"), run)
		expect.Equal(t, "the days "+when, l.spent("day"), days)
		expect.Equal(t, "the signals and hits "+when, []any{l.signals(), l.hits("marzipan")}, []any{signals, 0})
	}
	unchanged("once they have expired")
	l.SignIn("vic", queries.RoleViewer).Visit(path).WantText("#dropped", "Retention has dropped").WantCount("#timeline a[rel=next]", 0)
	expect.Equal(t, "events that an import adds", l.importAs("ada", long()).Events, 0)
	unchanged("after another import")
	l.Sync(registry.Files{registry.PricesFile: []byte("models: [{id: other, input: 1, output: 1}]")})
	_, err = l.DB.Pool.Exec(t.Context(), "UPDATE ops.scans SET due_at = now()") // as if queued just before the events went
	expect.NoError(t, err)
	unchanged("after all has been priced, tagged and scanned again")

	resumed := long()
	resumed.AsOf = l.Now()
	resumed.Events = append(resumed.Events, session.Event{ID: "later", At: l.Now(), Kind: queries.EventToolCall, Tool: "Read", Result: session.Succeeded})
	l.importAs("ada", resumed)
	expect.Equal(t, "the events once it has gone on", l.chores(path), append(kept, "tool_call"))
	l.Wait(31 * listing.Day)
	expect.Equal(t, "the events a month later", l.chores(path), kept)
	expect.Equal(t, "its calls and events", []int{l.run("long").ToolCalls, l.run("long").EventCount}, []int{run.ToolCalls + 1, run.EventCount + 1})

	claimant := l.admin.StartWith(`{"skill_id": "fix-issue", "agent": "claude", "session_id": "long"}`)
	expect.Equal(t, "events that an import adds to a run that has claimed it", l.importAs("ada", resumed).Events, 0)
	expect.Equal(t, "that run's calls", apptest.As[api.Run](l.admin.Get(claimant)).ToolCalls, run.ToolCalls+1)
}

func TestRetentionKeepsAScoreAndAllOfARecentRun(t *testing.T) {
	l := newLedger(t)
	_, err := l.Retention.Set(t.Context(), auth.Console, 30)
	expect.NoError(t, err)
	old := l.admin.Start("fix-issue")
	before := l.admin.Complete(old)
	l.Wait(2 * listing.Day)
	recent := l.admin.Start("fix-issue")
	l.admin.Complete(recent)
	l.Wait(29 * listing.Day)
	expect.Equal(t, "their events", []int{len(l.chores(old)), len(l.chores(recent))}, []int{0, 5})
	expect.Equal(t, "the old run", apptest.As[api.Run](l.admin.Get(old)), before)
	l.SignIn("vic", queries.RoleViewer).Visit(old).Want(http.StatusOK).WantText("#run-side", "Passed at the first attempt")
}
