package job

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/catalog/chain"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/work/integration"
	"github.com/runloft/runloft/internal/work/journal"
	"github.com/runloft/runloft/internal/work/lab"
	"github.com/runloft/runloft/internal/work/stage"
	"github.com/runloft/runloft/queries"
)

func (j *Job) askStages(ctx context.Context) error {
	origin := jsontext.Value(jsonfile.Encode(j.values))
	_ = origin.Canonicalize() // the ledger reorders an input's keys; if it fails, less is resumed
	asker := &stage.Asker{
		Chain: j.chain, Values: maps.Clone(j.values), Providers: j.Providers, Limit: j.Limit, Track: j.Track,
		Memory: stage.Recall(fmt.Sprint(j.Lab.Start, " ", j.Base, " ", origin), j.Earlier),
	}
	if j.Earlier != nil && !asker.Memory.Offers(j.chain.Stages[0]) {
		const why = "This starts over. Either the earlier run has no good stage, or the input, the first prompt, or a file that git does not ignore has changed since."
		if err := j.Track.Note(ctx, queries.LevelWarn, why, nil); err != nil {
			return err
		}
	}
	if j.Skill.Procedure == skill.Integration {
		report, err := (&integration.Procedure{Asker: asker, Lab: j.Lab, Base: j.Base, Verify: j.Verify}).Run(ctx)
		j.output = jsonfile.Encode(report)
		return err
	}
	for i, s := range j.chain.Stages {
		if s.State == skill.PR {
			if err := j.conclude(ctx); err != nil {
				return err
			}
		}
		lastPatch := s.State == skill.Patch && (i+1 == len(j.chain.Stages) || j.chain.Stages[i+1].State != skill.Patch)
		if _, err := asker.Ask(ctx, s.ID, func(a stage.Answer) error { return j.take(ctx, s, a, lastPatch) }); err != nil {
			return err
		}
	}
	return nil
}

// take makes an answer the output, and puts a PATCH stage's `changed_files` in the work. After the last such stage, `verify` must pass.
func (j *Job) take(ctx context.Context, s chain.Stage, a stage.Answer, lastPatch bool) error {
	var change struct {
		Files []lab.File `json:"changed_files"`
	}
	j.output = a.JSON
	if s.State != skill.Patch {
		return nil
	}
	if err := json.Unmarshal(a.JSON, &change); err != nil {
		return stage.Faults{List: []string{"changed_files must be a list of objects, each with a path and its content"}}
	}
	var faults stage.Faults
	if err := a.CheckFiles(ctx, j.Lab, change.Files, &faults); err != nil {
		return err
	} else if len(faults.List) > 0 {
		return faults
	}
	tree, err := j.Lab.With(ctx, j.Lab.Work, change.Files...)
	if err == nil && lastPatch {
		err = j.verify(ctx, tree)
	}
	if setback, ok := errors.AsType[journal.Setback](err); ok {
		return stage.Faults{List: []string{setback.Error()}, Mode: journal.Unverified}
	}
	if err == nil {
		j.Lab.Work = tree
	}
	return err
}
