package demo

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/queries"
)

// laptop is a machine that sends its person's transcripts, until some days ago.
type laptop struct {
	person    auth.Actor
	machine   session.Machine
	silentFor int
}

var laptops = []laptop{
	{alice, session.Machine{Name: "alice-mbp", OS: "darwin", Via: session.ByHook}, 0},
	{bob, session.Machine{Name: "bob-thinkpad", OS: "linux", Via: session.ByHook}, 0},
	{carol, session.Machine{Name: "carol-air", OS: "darwin", Via: session.ByHook}, 9},
	{admin, session.Machine{Name: "build-01", OS: "linux", Via: session.ByHand}, 3},
}

// converse imports the sessions that people had with their agents.
func (w *world) converse(ctx context.Context) error {
	for daysAgo := historyDays - 1; daysAgo > 0; daysAgo-- {
		for _, l := range laptops {
			if daysAgo < l.silentFor || daysAgo > 1 && w.IntN(int(2*lastRate)) > w.runsOn(daysAgo) {
				continue
			}
			t := w.cast(slot{at: w.within(moment{daysAgo, 9 + w.IntN(8)}), job: fixIssue, person: l.person.Name})
			batch := session.Batch{Format: session.Format, Project: t.repo.project, Machine: l.machine, Sessions: []session.Session{t.conversation(t.hash(), nil)}}
			if _, err := w.Sessions.Import(ctx, t.actor, batch); err != nil {
				return err
			}
		}
	}
	return nil
}

// dialogue is a session as it is made up.
type dialogue struct {
	*task
	session.Session
}

// conversation makes some mistakes before its edit.
func (t *task) conversation(id string, mistakes []session.Event) session.Session {
	t.clock = t.at
	d := dialogue{task: t, Session: session.Session{
		Agent: t.agent.name, ID: id, Repo: t.repo.name, Branch: t.words("fix/" + t.ticket() + "-{slug}"), Title: t.topic.bug,
	}}
	d.add(session.Event{Kind: queries.EventPrompt, Message: "{bug}. Can you find out why, and fix it?"})
	if t.IntN(3) == 0 {
		skill := []string{"write-tests", "systematic-debugging", "fix-issue"}[t.IntN(3)]
		d.add(session.Event{Kind: queries.EventDecision, Message: "Loaded the skill " + skill + ".", Skill: skill})
	}
	d.add(session.Event{Kind: queries.EventToolCall, Tool: "Read", Command: "{file}", Message: "{line} lines"})
	d.add(session.Event{Kind: queries.EventMessage, Message: "I see it in `{file}`: {cause}."})
	for _, e := range mistakes {
		e.Tool = cmp.Or(e.Tool, t.agent.shell)
		d.add(e)
	}
	d.add(session.Event{Kind: queries.EventEdit, Tool: "Edit", Command: "{file}", Diff: "@@\n-// TODO: {cause}\n+// {fix}.\n"})
	d.Outcome, d.Basis = d.conclude()
	d.bill()
	return d.Session
}

// bill adds the usage of the time since the task's start.
func (d *dialogue) bill() {
	d.AsOf = d.clock
	for _, u := range d.usage() {
		d.Responses = append(d.Responses, session.Response{
			ID: fmt.Sprint(d.ID, len(d.Responses)), At: d.clock, Model: u.Model, Summed: true,
			Input: u.InputTokens, Output: u.OutputTokens, CacheRead: u.CacheReadTokens, CacheWrite: u.CacheWriteTokens,
		})
	}
}

func (d *dialogue) conclude() (session.Outcome, string) {
	verify := session.Event{Kind: queries.EventTestRun, Tool: d.agent.shell, Command: d.repo.verify, Message: fmt.Sprint(d.repo.tests, " passed")}
	if d.Float64() < 0.4*d.agent.mistakes {
		broken, failed := d.repo.breaks[d.IntN(len(d.repo.breaks))], verify
		failed.Result, failed.Message = session.Failed, broken.message
		if d.add(failed); d.IntN(4) == 0 {
			d.add(session.Event{Kind: queries.EventHumanIntervention, Message: "Stop, I will look at this one myself."})
			return session.Abandoned, "A person stepped in, and nothing followed."
		}
		d.add(session.Event{Kind: queries.EventMessage, Message: broken.reaction})
	}
	d.add(verify)
	d.add(session.Event{Kind: queries.EventMessage, Message: "**{fix}.** The checks pass.\n\n- Changed `{file}`\n- Before, {cause}"})
	return session.Success, "Its last test run passed, and it edited nothing after."
}

func (d *dialogue) add(e session.Event) {
	e.ID, e.At, e.Message, e.Command, e.Diff = fmt.Sprint(len(d.Events)), d.clock, d.words(e.Message), d.words(e.Command), d.words(e.Diff)
	spent := d.about(40 * time.Second)
	if e.Tool != "" {
		e.Model, e.Result = d.agent.model, cmp.Or(e.Result, session.Succeeded)
	}
	if e.Kind == queries.EventTestRun {
		e.DurationMS = int(spent.Milliseconds())
	}
	d.Events, d.clock = append(d.Events, e), d.clock.Add(spent)
}
