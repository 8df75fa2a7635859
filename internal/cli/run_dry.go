package cli

import (
	"context"
	"fmt"

	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/catalog/chain"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/work/job"
	"github.com/runloft/runloft/internal/work/provider"
	"github.com/runloft/runloft/internal/work/stage"
)

// rehearse prints the first envelope of the skill as it is on disk, so that its author sees an edit at once.
func (c runCommand) rehearse(ctx context.Context, e *environment) error {
	loaded, err := e.readRegistry()
	if err != nil {
		return err
	}
	d, err := skill.Find(loaded.Skills, c.Skill)
	if err != nil {
		return err
	}
	if len(d.Stages) == 0 {
		return fmt.Errorf("skill %s has no stages, and so no envelope to show", d.ID)
	}
	envelope, err := c.firstEnvelope(ctx, e, d)
	if err != nil {
		return err
	}
	text := string(jsonfile.Encode(envelope))
	if !e.JSON {
		text = indented(jsonfile.Encode(envelope))
	}
	_, err = fmt.Fprintln(e.stdout, text)
	return err
}

func (c runCommand) firstEnvelope(ctx context.Context, e *environment, d skill.Definition) (none stage.Envelope, _ error) {
	b, err := c.brief(ctx, d, venue{repos: e.reposOnDisk})
	if err != nil {
		return none, err
	}
	order, err := job.NewOrder(d, b.input)
	if err != nil && !b.given {
		e.say("There is no --input, so the context holds the schema's examples.")
		stages, err := chain.Of(d)
		return stage.Example(stages.Stages[0]), err
	}
	if err != nil {
		return none, err
	}
	settings, err := c.settings(b.repo)
	if err != nil {
		return none, err
	}
	q, err := order.FirstQuestion(stage.Bounds{Limit: c.EnvelopeKB << 10, ReadsFiles: settings.ProviderOf(d, d.Stages[0].Tier) != provider.API})
	return q.Envelope, err
}
