package integration

import (
	"context"
	"fmt"
	"slices"

	"github.com/runloft/runloft/internal/catalog/chain"
	"github.com/runloft/runloft/internal/work/lab"
	"github.com/runloft/runloft/queries"
)

// proof is a workflow's test.
type proof struct {
	WorkflowID   string     `json:"workflow_id"`
	Command      string     `json:"command"`
	Files        []lab.File `json:"files"`
	MissingSeams []string   `json:"missing_seams"` // if there are any, it is not run

	rejected bool
	observed observation
}

// observation is what a proof did when it was last run.
type observation struct {
	With    *lab.Result `json:"with_the_implementation"`
	Without *lab.Result `json:"without_the_implementation"`
	Control string      `json:"control,omitempty"` // what "without" was
}

func (o observation) isGreen() bool { return o.With != nil && o.With.Passed() }
func (o observation) isRed() bool   { return o.Without != nil && o.Without.Ran() && !o.Without.Passed() }

// examineProofs checks that each either can run or says why not, and only adds files: a proof that replaced code could prove anything.
func (x *exam) examineProofs(proofs []proof, others []lab.File) {
	taken := pathsOf(others)
	for _, r := range proofs {
		if len(r.MissingSeams) == 0 && (r.Command == "" || len(r.Files) == 0) {
			x.Add("the package of %s needs files and a command, or else missing_seams", r.WorkflowID)
		}
		for _, path := range pathsOf(r.Files) {
			if err := x.files.CheckPath(path); err != nil {
				x.Add("in the package of %s, %v", r.WorkflowID, err)
			} else if x.files.Has(path) || slices.ContainsFunc(taken, func(other string) bool { return lab.Collide(path, other) }) {
				x.Add("the package of %s has %s, which is taken: each proof needs new files of its own", r.WorkflowID, path)
			}
			taken = append(taken, path)
		}
	}
}

// try runs each proof that is wanted on some code, with the harness and its own files alone, so that no other's can make it fail.
func (p *Procedure) try(ctx context.Context, proofs []proof, code lab.Tree, harness []lab.File, wanted func(proof) bool, keep func(*proof, *lab.Result)) error {
	var tried []*proof
	var experiments []lab.Experiment
	for i, r := range proofs {
		if len(r.MissingSeams) > 0 || !wanted(r) {
			continue
		}
		tree, err := p.Lab.With(ctx, code, slices.Concat(harness, r.Files)...)
		if err != nil {
			return err
		}
		tried, experiments = append(tried, &proofs[i]), append(experiments, lab.Experiment{Tree: tree, Command: r.Command})
	}
	results, err := p.Lab.Try(ctx, experiments...)
	for i := range results {
		keep(tried[i], &results[i])
	}
	return err
}

// seeWith observes proofs anew, with the implementation.
func (p *Procedure) seeWith(ctx context.Context, proofs []proof, code lab.Tree, harness []lab.File) error {
	for i := range proofs {
		proofs[i].observed = observation{}
	}
	return p.try(ctx, proofs, code, harness, func(proof) bool { return true }, func(r *proof, result *lab.Result) { r.observed.With = result })
}

// seeRed runs proofs on each kind of code without the implementation, until they fail.
func (p *Procedure) seeRed(ctx context.Context, proofs []proof, code lab.Tree, harness []lab.File) error {
	controls, err := p.controls(ctx, code)
	for _, c := range controls {
		if err == nil {
			err = p.try(ctx, proofs, c.tree, harness, func(r proof) bool { return !r.observed.isRed() }, func(r *proof, result *lab.Result) {
				r.observed.Without, r.observed.Control = result, c.name
			})
		}
	}
	return err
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
	implementation := slices.Clone(p.evidence)
	if len(implementation) == 0 {
		for _, effect := range p.resolved.SideEffects {
			implementation = append(implementation, effect.Evidence...)
		}
	}
	stripped, err := p.Lab.Without(ctx, p.Lab.Start, implementation...)
	return append(controls, control{"the checkout less the files of the evidence", stripped}), err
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
		if err := p.Track.Note(ctx, queries.LevelInfo, message, chain.Encode(detail)); err != nil {
			return err
		}
	}
	return nil
}
