package demo

import (
	"context"
	_ "embed" // for the answers
	"encoding/json"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/catalog/chain"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/internal/work/integration"
	"github.com/runloft/runloft/internal/work/job"
	"github.com/runloft/runloft/internal/work/stage"
	"github.com/runloft/runloft/internal/work/track"
	"github.com/runloft/runloft/queries"
)

// Answers are a good one for each stage of the skill integration, by stage, on the benchmark task Refunds.
//
//go:embed answers.json
var Answers []byte

// Refunds names that task.
const Refunds = "integration-python-refunds"

// cannedModel gives its answers in turn, and takes its time over each.
type cannedModel struct {
	*world
	answers []string
}

func (*cannedModel) ReadsFiles() bool { return false }

func (m *cannedModel) Ask(context.Context, stage.Question) (answer string, _ error) {
	m.clock = m.clock.Add(m.about(25 * time.Second))
	answer, m.answers = m.answers[0], m.answers[1:]
	return answer, nil
}

// proofNotes follow a stage. They are made up, since the demo has no sandbox.
var proofNotes = map[string][]string{
	"red":        {"The proof of restock failed, with exit code 1.", "The proof of once passed."},
	"red_repair": {"Repaired refunds.py."},
	"green":      {"The proof of restock passed. On the base, it failed, with exit code 1.", "The proof of once passed. On the base, it failed, with exit code 1."},
}

// integrate writes a run of a staged skill, through the real assembler and schemas.
func (w *world) integrate(ctx context.Context) error {
	w.clock = w.now.Add(-3 * time.Hour)
	actor := auth.Console
	actor.Person = carol.Name
	book := track.Local{Registry: w.Registry, Runs: w.Runs, Sessions: w.Sessions, Actor: actor, RunID: uuid.Must(uuid.NewV7())}
	d, err := book.Skill(ctx, "integration")
	if err != nil {
		return err
	}
	stages, err := chain.Of(d)
	if err != nil {
		return err
	}
	tasks, _ := registry.LoadTasks(w.builtIn, registry.Files{})
	input := tasks[slices.IndexFunc(tasks, func(t registry.Task) bool { return t.Name == Refunds })].Input
	if err := book.Start(ctx, run.Start{
		RunID: &book.RunID, SessionID: book.RunID.String(), SkillID: d.ID, Agent: "anthropic", Title: "Refunds work end to end", Repo: "acme/shop", Input: input,
	}); err != nil {
		return err
	}
	t := &track.Track{Ledger: book, Machine: d.Machine, Console: io.Discard}
	if err := w.askStages(ctx, t, stages, input); err != nil {
		return err
	}
	if err := t.Step(ctx, skill.Patch, "", "Files changed: 3. Lines: 40.", json.RawMessage(`{"changed_files": 3, "changed_lines": 40}`)); err != nil {
		return err
	}
	if err := t.Step(ctx, skill.Verify, skill.Success, "The work has passed every check.", json.RawMessage(`{"command": "make test"}`)); err != nil {
		return err
	}
	const why = "Its proof passes, and fails on the base."
	result := job.Result{Status: queries.RunCompleted, Output: jsonfile.Encode(integration.Report{
		IdeaID: "refunds",
		Workflows: []integration.Finding{
			{ID: "restock", Title: "A refund returns every item to stock", Proven: true, Why: why}, {ID: "once", Title: "A second refund is refused", Proven: true, Why: why},
		},
		Repairs: []integration.Repair{{Stage: "red_repair", Seam: "refund adds one to the stock for each kind of item, whatever its count.", Files: []string{"refunds.py"}}},
	})}
	result.Files, result.Lines = 3, 40
	finish := result.Finish()
	finish.Usage = []run.Usage{{Model: "claude-sonnet-5-6", InputTokens: 21_400, OutputTokens: 3_900}, {Model: "claude-opus-5-6", InputTokens: 14_800, OutputTokens: 2_700}}
	return book.Finish(ctx, finish)
}

func (w *world) askStages(ctx context.Context, t *track.Track, stages chain.Chain, input json.RawMessage) error {
	var answers chain.Values
	values := chain.Values{"allowed_actor_combinations": stages.Constants["allowed_actor_combinations"]}
	for document, into := range map[string]*chain.Values{string(Answers): &answers, string(input): &values} {
		if err := json.Unmarshal([]byte(document), into); err != nil {
			return err
		}
	}
	model := &cannedModel{world: w, answers: []string{strings.Replace(string(answers["resolve"]), `"id": "support"`, `"id": "Support staff"`, 1)}}
	asker := &stage.Asker{
		Chain: stages, Values: values, Providers: map[skill.Tier]stage.Provider{skill.Standard: model, skill.Deep: model},
		Limit: stage.DefaultLimit, Track: t, Memory: stage.Recall("", nil),
	}
	for _, s := range stages.Stages {
		if answers[s.ID] == nil {
			continue
		}
		model.answers = append(model.answers, string(answers[s.ID]))
		if _, err := asker.Ask(ctx, s.ID, func(stage.Answer) error { return nil }); err != nil {
			return err
		}
		for _, note := range proofNotes[s.ID] {
			if err := t.Note(ctx, queries.LevelInfo, note, nil); err != nil {
				return err
			}
		}
	}
	return nil
}
