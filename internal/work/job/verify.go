package job

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/work/journal"
	"github.com/runloft/runloft/internal/work/lab"
	"github.com/runloft/runloft/internal/work/workspace"
)

// ChecksFailed is the failure mode of work that passes `verify`, and fails a benchmark's hidden checks.
const ChecksFailed = "BENCH.CHECKS_FAILED"

// outputFile is where hidden checks find the skill's output.
const outputFile = "runloft-output.json"

type evidence struct {
	Tree    lab.Tree `json:"tree,omitempty"`
	Command string   `json:"command,omitempty"`
	Output  string   `json:"output,omitempty"`
	Summary string   `json:"summary,omitempty"`
	*workspace.Size
}

func (j *Job) measure(ctx context.Context) (workspace.Size, error) {
	return j.Lab.Measure(ctx, func(path string) bool { return !isDocument(path) })
}

// try runs `verify` and the hidden checks on a tree, in one box, so that a compiler's cache serves both. One that is not there passes.
func (j *Job) try(ctx context.Context, tree lab.Tree) (verify, hidden lab.Result, err error) {
	var experiments []lab.Experiment
	if j.Verify != "" {
		experiments = append(experiments, lab.Experiment{Tree: tree, Command: j.Verify})
	}
	if j.Hidden.Command != "" {
		files := slices.Clone(j.Hidden.Files)
		if len(j.Skill.Stages) > 0 {
			files = append(files, lab.File{Path: outputFile, Content: string(j.output)})
		}
		checked, err := j.Lab.With(ctx, tree, files...)
		if err != nil {
			return verify, hidden, err
		}
		experiments = append(experiments, lab.Experiment{Tree: checked, Command: j.Hidden.Command})
	}
	results, err := j.Lab.Try(ctx, experiments...)
	if err == nil && j.Verify != "" {
		verify = results[0]
	}
	if err == nil && j.Hidden.Command != "" {
		hidden = results[len(results)-1]
	}
	return verify, hidden, err
}

// verify returns a setback if the command fails on a tree.
func (j *Job) verify(ctx context.Context, tree lab.Tree) error {
	result, _, err := j.try(ctx, tree)
	if err != nil || result.Passed() {
		return err
	}
	return j.sendBack(ctx, journal.Setback{Why: fmt.Sprintf("`verify` failed on a clean checkout, with exit code %d.", result.Code), Command: j.Verify, Output: result.Output})
}

// sendBack records a setback as a failed VERIFY, and returns it.
func (j *Job) sendBack(ctx context.Context, s journal.Setback) error {
	if err := j.Track.Report(ctx, s.Report()); err != nil {
		return err
	}
	if err := j.Track.Step(ctx, skill.Verify, skill.Failure, s.Why, jsonfile.Encode(evidence{Tree: j.Lab.Work, Command: s.Command})); err != nil {
		return err
	}
	return s
}

// conclude measures the work, and passes it or fails it for good. It does that once.
func (j *Job) conclude(ctx context.Context) error {
	if j.verified {
		return nil
	}
	size, err := j.measure(ctx)
	if err == nil && j.Skill.Machine.Has(skill.Patch) {
		err = j.Track.Step(ctx, skill.Patch, "", fmt.Sprintf("Files changed: %d. Lines: %d.", size.Files, size.Lines), jsonfile.Encode(evidence{Tree: j.Lab.Work, Size: &size}))
	}
	if err == nil {
		err = j.verify(ctx, j.Lab.Work)
	}
	if s, ok := errors.AsType[journal.Setback](err); ok {
		return journal.Failure{Mode: journal.Unverified, Why: s.Why, Detail: s.Output}
	}
	if err != nil {
		return err
	}
	_, hidden, err := j.try(ctx, j.Lab.Work)
	if err != nil {
		return err
	}
	if !hidden.Passed() {
		failure := journal.Failure{Mode: ChecksFailed, Why: "The work does not pass the task's hidden checks."}
		if err := j.Track.Step(ctx, skill.Verify, skill.Failure, failure.Why, jsonfile.Encode(evidence{Command: j.Hidden.Command, Output: hidden.Output})); err != nil {
			return err
		}
		return failure
	}
	j.verified = true
	if !j.Skill.Machine.Has(skill.Verify) {
		return nil
	}
	return j.Track.Step(ctx, skill.Verify, skill.Success, "The work has passed every check.", jsonfile.Encode(evidence{Tree: j.Lab.Work, Command: j.Verify}))
}
