package integration

import (
	"cmp"
	"context"
	"slices"

	"github.com/runloft/runloft/internal/catalog/chain"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/work/lab"
)

type greenPackage struct {
	WorkflowID     string     `json:"workflow_id"`
	Implementation []lab.File `json:"implementation_changes"`
	Harness        []lab.File `json:"harness_changes"`
	Artifacts      []lab.File `json:"proof_artifacts"` // in place of the proof's files, if there are any
	Command        string     `json:"command"`
	MissingSeams   []string   `json:"missing_seams"`
}

// solution is all that is to be delivered.
type solution struct {
	code    lab.Tree
	harness []lab.File
	proofs  []proof
}

func (p *Procedure) green(ctx context.Context) error {
	type output struct {
		Packages []greenPackage `json:"green_packages"`
	}
	idOf := func(g greenPackage) string { return g.WorkflowID }
	var s solution
	_, err := ask(ctx, p, "green", func(o output, x *exam) (err error) {
		if x.oneForOne("green_packages", each(o.Packages, idOf), idsOf(p.workflows)); len(x.List) > 0 {
			return nil
		}
		s = solution{proofs: slices.Clone(p.proofs)}
		var implementation []lab.File
		for i, g := range inOrder(p, o.Packages, idOf) {
			r := &s.proofs[i]
			if r.rejected && len(g.Artifacts)+len(g.MissingSeams) == 0 {
				x.Add("the review rejected the proof of %s: give new proof_artifacts, or missing_seams", r.WorkflowID)
			}
			r.replace(g.Artifacts, g.Command)
			r.MissingSeams, implementation, s.harness = g.MissingSeams, joined(implementation, g.Implementation), joined(s.harness, g.Harness)
		}
		x.examineProofs(s.proofs, slices.Concat(implementation, s.harness))
		if err := p.examineCode(ctx, x, slices.Concat(implementation, s.harness), nil); err != nil || len(x.List) > 0 {
			return err
		}
		if s.code, err = p.Lab.With(ctx, p.Lab.Work, implementation...); err != nil {
			return err
		}
		return p.prove(ctx, x, s)
	})
	if err == nil {
		p.Lab.Work, p.harness, p.proofs = s.code, s.harness, s.proofs
	}
	return err
}

func (r *proof) replace(files []lab.File, command string) {
	if r.Command = cmp.Or(command, r.Command); len(files) > 0 {
		r.Files = files
	}
}

// joined lets several packages bring the very same file.
func joined(files, more []lab.File) []lab.File {
	return append(files, slices.DeleteFunc(slices.Clone(more), func(f lab.File) bool { return slices.Contains(files, f) })...)
}

// prove finds a fault in each proof that does not pass, both alone and beside the others, and that is a failed VERIFY.
func (p *Procedure) prove(ctx context.Context, x *exam, s solution) error {
	if err := p.seeWith(ctx, s.proofs, s.code, s.harness); err != nil {
		return err
	}
	if err := p.try(ctx, s.proofs, s.code, s.files(), func(r proof) bool { return r.observed.isGreen() }, func(r *proof, result *lab.Result) {
		r.observed.With = result
	}); err != nil {
		return err
	}
	for _, r := range s.proofs {
		if result := r.observed.With; result != nil && !result.Passed() {
			x.Add("the proof of %s %s:\n%s", r.WorkflowID, result, result.Output)
		}
	}
	if len(x.List) > 0 {
		x.Mode = NotGreen
		return p.Track.Step(ctx, skill.Verify, skill.Failure, "Not every proof passes.", chain.Encode(struct {
			Failures []string `json:"failures"`
		}{x.List}))
	}
	if err := p.seeRed(ctx, s.proofs, s.code, s.harness); err != nil {
		return err
	}
	return p.noteProofs(ctx, s.proofs)
}

// files returns the harness, and each proof that can run.
func (s solution) files() []lab.File {
	files := slices.Clone(s.harness)
	for _, r := range s.proofs {
		if len(r.MissingSeams) == 0 {
			files = append(files, r.Files...)
		}
	}
	return files
}

type enrichment struct {
	WorkflowID string     `json:"workflow_id"`
	Artifacts  []lab.File `json:"proof_artifacts"`
	Changes    []struct {
		Evidence string `json:"evidence"`
	} `json:"changes"`
}

// enrich may sharpen a proof, but never to where it no longer passes, or no longer fails without the implementation.
func (p *Procedure) enrich(ctx context.Context) error {
	type output struct {
		Packages []enrichment `json:"enriched_packages"`
	}
	idOf := func(e enrichment) string { return e.WorkflowID }
	s := solution{code: p.Lab.Work, harness: p.harness}
	_, err := ask(ctx, p, "green_enrich", func(o output, x *exam) error {
		if x.oneForOne("enriched_packages", each(o.Packages, idOf), idsOf(p.workflows)); len(x.List) > 0 {
			return nil
		}
		s.proofs = slices.Clone(p.proofs)
		for i, e := range inOrder(p, o.Packages, idOf) {
			if (len(e.Artifacts) == 0) != (len(e.Changes) == 0) {
				x.Add("the package of %s needs both proof_artifacts and the changes that they make, or neither", e.WorkflowID)
			}
			for _, change := range e.Changes {
				x.cites("a change to "+e.WorkflowID, change.Evidence)
			}
			s.proofs[i].replace(e.Artifacts, "")
		}
		changed := slices.ContainsFunc(o.Packages, func(e enrichment) bool { return len(e.Artifacts) > 0 })
		if x.examineProofs(s.proofs, s.harness); len(x.List) > 0 || !changed {
			return nil
		}
		err := p.prove(ctx, x, s)
		for i, r := range s.proofs {
			if r.observed.Without != nil && !r.observed.isRed() && p.proofs[i].observed.isRed() {
				x.Add("the proof of %s no longer fails without the implementation", r.WorkflowID)
			}
		}
		return err
	})
	if err == nil {
		p.proofs = s.proofs
	}
	return err
}
