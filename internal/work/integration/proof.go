package integration

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/work/lab"
	"github.com/runloft/runloft/queries"
)

// proof is a workflow's test.
type proof struct {
	WorkflowID   string     `json:"workflow_id"`
	Command      string     `json:"command"`
	Files        []lab.File `json:"files"`
	MissingSeams []string   `json:"missing_seams"` // if there are any, it is not run

	verdict   string // the review's
	rewritten bool   // since then
	observed  observation
}

// observation is what a proof did when it was last run.
type observation struct {
	With    *lab.Result `json:"with_the_implementation"`
	Without *lab.Result `json:"without_the_implementation"`
	Control string      `json:"control,omitempty"` // what "without" was
}

func (o observation) isGreen() bool { return o.With != nil && o.With.Passed() }
func (o observation) isRed() bool   { return o.Without != nil && o.Without.Ran() && !o.Without.Passed() }

var testFile = regexp.MustCompile(`(?i)(test|spec)[^/]*$`)

// examineProofs checks that each either can run or says why not, and only adds files: a proof that replaced code could prove anything.
func (p *Procedure) examineProofs(x *exam, proofs []proof, others []lab.File) {
	taken := pathsOf(others)
	for _, r := range proofs {
		if len(r.MissingSeams) == 0 && (r.Command == "" || len(r.Files) == 0) {
			x.Add("the package of %s needs files and a command, or else missing_seams", r.WorkflowID)
		}
		for _, path := range pathsOf(r.Files) {
			if err := x.files.CheckPath(path); err != nil {
				x.Add("in the package of %s, %v", r.WorkflowID, err)
			} else if p.isEngine(path) && (strings.HasPrefix(path, ".") || !testFile.MatchString(path)) {
				x.Add("the package of %s has %s, which would be engine or orchestration code", r.WorkflowID, path)
			} else if x.files.Has(path) || slices.ContainsFunc(taken, func(other string) bool { return lab.Collide(path, other) }) {
				x.Add("the package of %s has %s, which is taken: each proof needs new files of its own", r.WorkflowID, path)
			}
			taken = append(taken, path)
		}
	}
}

// experiment is a proof on some code, with other files and its own.
func (p *Procedure) experiment(ctx context.Context, r proof, code lab.Tree, others []lab.File) (lab.Experiment, error) {
	tree, err := p.Lab.With(ctx, code, slices.Concat(others, r.Files)...)
	return lab.Experiment{Tree: tree, Command: r.Command}, err
}

// seeWith runs those proofs that have not failed yet on some code, with other files beside each.
func (p *Procedure) seeWith(ctx context.Context, proofs []proof, code lab.Tree, others []lab.File) error {
	var tried []int
	var experiments []lab.Experiment
	for i, r := range proofs {
		if len(r.MissingSeams) > 0 || r.observed.With != nil && !r.observed.isGreen() {
			continue
		}
		e, err := p.experiment(ctx, r, code, others)
		if err != nil {
			return err
		}
		tried, experiments = append(tried, i), append(experiments, e)
	}
	results, err := p.Lab.Try(ctx, experiments...)
	for i := range results {
		proofs[tried[i]].observed.With = &results[i]
	}
	return err
}

func forget(proofs []proof) {
	for i := range proofs {
		proofs[i].observed = observation{}
	}
}

// seeRed runs each proof on each kind of code without the implementation, until it fails. Each has a box to itself, where no other's files or wreckage can fail it.
func (p *Procedure) seeRed(ctx context.Context, proofs []proof, code lab.Tree, harness []lab.File) error {
	controls, err := p.controls(ctx, code)
	if err != nil {
		return err
	}
	added, err := p.Lab.Added(ctx, code) // or a proof would fail for merely needing one of them
	if err != nil {
		return err
	}
	for i, r := range proofs {
		for _, c := range controls {
			if len(r.MissingSeams) > 0 || proofs[i].observed.isRed() {
				break
			}
			e, err := p.experiment(ctx, r, c.tree, slices.Concat(added, harness))
			if err != nil {
				return err
			}
			results, err := p.Lab.Try(ctx, e)
			if err != nil {
				return err
			}
			proofs[i].observed.Without, proofs[i].observed.Control = &results[0], c.name
		}
	}
	return nil
}

type control struct {
	name string
	tree lab.Tree
}

// controls returns what stands for the code without the implementation, the most telling first.
func (p *Procedure) controls(ctx context.Context, code lab.Tree) (controls []control, err error) {
	if code != p.Lab.Start {
		controls = append(controls, control{"the checkout before this run's changes", p.Lab.Start})
	}
	if p.Base != "" {
		return append(controls, control{"the base", p.Base}), nil
	}
	stripped, err := p.Lab.Without(ctx, p.Lab.Start, p.implementation()...)
	return append(controls, control{"the checkout with the evidence's files deleted", stripped}), err
}

// implementation returns the files that the input names, or else those that resolve has cited.
func (p *Procedure) implementation() []string {
	paths := p.evidencePaths()
	if len(paths) == 0 {
		for _, effect := range p.resolved.SideEffects {
			paths = append(paths, effect.Evidence...)
		}
	}
	return paths
}

// noteProofs puts what was observed on the timeline. A failure without the implementation is what is hoped for, so none is a failed VERIFY.
func (p *Procedure) noteProofs(ctx context.Context, proofs []proof) error {
	for _, r := range proofs {
		message := fmt.Sprintf("The proof of %s is not run, for a missing seam.", r.WorkflowID)
		if o := r.observed; o.Without != nil {
			message = fmt.Sprintf("The proof of %s %s. On %s, it %s.", r.WorkflowID, o.With, o.Control, o.Without)
		} else if o.With != nil {
			message = fmt.Sprintf("The proof of %s %s.", r.WorkflowID, o.With)
		}
		detail := struct {
			Command      string   `json:"command,omitempty"`
			MissingSeams []string `json:"missing_seams,omitempty"`
			observation
		}{r.Command, r.MissingSeams, r.observed}
		if err := p.Track.Note(ctx, queries.LevelInfo, message, jsonfile.Encode(detail)); err != nil {
			return err
		}
	}
	return nil
}
