package demo

import (
	"context"
	"embed"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/review"
	"github.com/runloft/runloft/internal/catalog/solution"
	"github.com/runloft/runloft/internal/learn/distribute"
	"github.com/runloft/runloft/internal/learn/pattern"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/queries"
)

// lesson is a mistake in the storefront's sessions, and the rule that the team makes of it.
type lesson struct {
	id            string // how its pattern's begins
	events        []session.Event
	without, with float64 // how often a session makes it
	rule          solution.Pattern
	rationale     string
}

var lessons = []*lesson{
	{
		id: "error-npm-error", without: 0.45, with: 0.08,
		events: []session.Event{
			{Kind: queries.EventToolCall, Command: "npm install", Result: session.Failed, Message: "npm error code EUNSUPPORTEDPROTOCOL\nnpm error Unsupported URL Type \"workspace:\": workspace:*"},
			{Kind: queries.EventToolCall, Command: "cat package.json", Message: `"packageManager": "pnpm@10.14.0"`},
			{Kind: queries.EventToolCall, Command: "pnpm install", Message: "Already up to date"},
		},
		rule: solution.Pattern{
			Name: "Use pnpm, never npm", Problem: "This is a pnpm workspace, and `npm install` fails on its `workspace:` dependencies.",
			Resolutions: []string{"Install with `pnpm install`, and run scripts with `pnpm`.", "If a `package-lock.json` appears, delete it."},
			Hints:       map[string]solution.Hint{solution.Claude: {Settings: solution.Settings{Allow: []string{"Bash(pnpm install)"}}}},
		},
		rationale: "Every agent trips on this, and the fix is one line.",
	},
	{
		id: "error-edit-text-not-found", without: 0.55, with: 0.55,
		events: []session.Event{
			{Kind: queries.EventEdit, Tool: "Edit", Command: "{file}", Result: session.Failed, Message: "String to replace not found in file."},
			{Kind: queries.EventToolCall, Tool: "Read", Command: "{file}", Message: "{line} lines"},
		},
		rule: solution.Pattern{
			Name: "Take care with edits", Problem: "Edits often fail because the text to replace is not in the file.",
			Resolutions: []string{"Be careful to quote the old text exactly."}, Holdout: 50,
		},
		rationale: "I doubt that asking nicely will do it. The holdout will tell.",
	},
}

const (
	sessionsADay = 14
	detectedOn   = 28 // days ago, as the next is
	adoptedOn    = 21
)

// school is the story of the lessons. It has dice of its own, so that it leaves the rest of the month as it is.
type school struct {
	dice
	catalog distribute.Catalog
	// owed is how many mistakes each side of each lesson is behind its rate. It keeps chance from changing the verdicts.
	owed map[side]float64
}

type side struct {
	*lesson
	with bool
}

func lessonHistory() []episode {
	s := &school{dice: dice{rand.New(rand.NewPCG(2, 0))}, owed: map[side]float64{}}
	episodes := []episode{{moment{detectedOn, 19}, detect}, {moment{adoptedOn, 8}, s.adopt}}
	for daysAgo := historyDays - 1; daysAgo > 0; daysAgo-- {
		episodes = append(episodes, episode{moment{daysAgo, 18}, func(ctx context.Context, w *world) error { return s.day(ctx, w, daysAgo) }})
	}
	return episodes
}

func detect(ctx context.Context, w *world) error {
	if _, err := w.Patterns.DetectNew(ctx); err != nil {
		return err
	}
	return w.Effects.Judge(ctx)
}

// day imports a day of alice's sessions, each briefed as the hook would.
func (s *school) day(ctx context.Context, w *world, daysAgo int) error {
	own := *w
	own.dice, own.turns = s.dice, map[string]int{}
	batch := session.Batch{Format: session.Format, Project: "commerce", Machine: laptops[0].machine}
	for range sessionsADay {
		t := own.cast(slot{at: own.within(moment{daysAgo, 9 + s.IntN(8)}), job: fixIssue, meets: &mishap{repo: storefront}})
		id := t.hash()
		var inFiles []session.Mark
		for _, r := range s.catalog.Rules {
			if r.Holdout == 0 {
				inFiles = append(inFiles, session.MarkOf(r.Revision))
			}
		}
		briefing := distribute.Brief(s.catalog.Rules, t.agent.name, id, inFiles)
		batch.Starts = append(batch.Starts, session.Start{Session: id, Exposures: briefing.Exposures})
		batch.Sessions = append(batch.Sessions, t.conversation(id, s.mistakes(briefing)))
	}
	_, err := w.Sessions.Import(ctx, auth.Actor{Role: queries.RoleAgent, Person: laptops[0].person.Name}, batch)
	return err
}

func (s *school) mistakes(b distribute.Briefing) (events []session.Event) {
	for i, l := range lessons {
		at, rate := side{lesson: l}, l.without
		if len(s.catalog.Rules) > 0 && !slices.Contains(b.Exposures, session.Exposure{Mark: session.MarkOf(s.ruleOf(i).Revision), Channel: session.HeldOut}) {
			at.with, rate = true, l.with
		}
		if s.owed[at] += rate; s.owed[at] > 3*s.Float64()-1 {
			s.owed[at]--
			events = append(events, l.events...)
		}
	}
	return events
}

func (s *school) ruleOf(lesson int) distribute.Rule {
	return s.catalog.Rules[slices.IndexFunc(s.catalog.Rules, func(r distribute.Rule) bool { return strings.HasPrefix(r.ID, lessons[lesson].id) })]
}

// adopt has bob write and approve each rule, merges their files, and distributes them.
func (s *school) adopt(ctx context.Context, w *world) error {
	detected, err := w.Patterns.List(ctx, bob, pattern.Filter{})
	if err != nil {
		return err
	}
	files := maps.Clone(w.main)
	for _, l := range lessons {
		i := slices.IndexFunc(detected.Rows, func(p pattern.Summary) bool { return strings.HasPrefix(p.ID, l.id) })
		if i < 0 {
			return fmt.Errorf("no pattern %s was detected", l.id)
		}
		if err := l.approve(ctx, w, detected.Rows[i].ID, files); err != nil {
			return err
		}
	}
	w.clock = w.clock.Add(10 * time.Minute)
	if err := w.merge(ctx, files); err != nil {
		return err
	}
	if s.catalog, err = w.Rules.Catalog(ctx, bob); err != nil {
		return err
	}
	plan, err := distribute.PlanFor(embed.FS{}, s.catalog.Rules)
	if err != nil {
		return err
	}
	return w.Rules.Record(ctx, bob, distribute.Application{Repo: storefront, Placed: plan.Placed})
}

func (l *lesson) approve(ctx context.Context, w *world, id string, files registry.Files) error {
	rule := l.rule
	rule.Scope.Repos = []string{storefront}
	saved, err := w.Patterns.Save(ctx, bob, id, pattern.Edit{Solution: rule})
	if err != nil {
		return err
	}
	decided, err := w.Reviews.Decide(ctx, bob, saved.ReviewID, review.Decision{Choice: review.Approve, Hash: saved.Hash, Rationale: l.rationale})
	if err != nil {
		return err
	}
	if rule, err = registry.Decode[solution.Pattern](decided.After); err == nil {
		files[registry.PatternFile(id)], err = rule.YAML()
	}
	return err
}
