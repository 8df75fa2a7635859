package integration

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/work/journal"
)

// Report is the skill's output.
type Report struct {
	IdeaID       string              `json:"idea_id"`
	Workflows    []Finding           `json:"workflows"`
	Repairs      []Repair            `json:"repairs"`
	Unresolvable []failure           `json:"unresolvable_failures"` // that a repair loop gave up on, even if green then got past them
	Denied       []kept[combination] `json:"denied_combinations,omitempty"`
}

// Finding is whether one workflow is proven.
type Finding struct {
	ID           string   `json:"id"`
	Title        string   `json:"title"`
	Proven       bool     `json:"proven"`
	Why          string   `json:"why"`
	Command      string   `json:"command,omitempty"`
	Files        []string `json:"files,omitempty"`
	MissingSeams []string `json:"missing_seams,omitempty"`
	Review       string   `json:"review,omitempty"` // its verdict on the proof
	Rewritten    bool     `json:"rewritten_since_review,omitempty"`
}

// Repair is a change that a repair loop or green made to the code or the harness.
type Repair struct {
	Stage string   `json:"stage"`
	Seam  string   `json:"seam"`
	Files []string `json:"files"`
}

// conclude fills in the report, puts the proofs in the work, and fails unless all is proven.
func (p *Procedure) conclude(ctx context.Context) error {
	doubts, err := p.standingDoubts(ctx)
	if err != nil {
		return err
	}
	var unproven []string
	for i, r := range p.proofs {
		f := r.finding(p.workflows[i].value.Title)
		if at := slices.Index(failingIDs(doubts), f.ID); at >= 0 {
			f.Proven, f.Why = false, "Validation found a fault that nothing has mended: "+doubts[at].Error
		}
		if !f.Proven {
			unproven = append(unproven, f.ID+": "+f.Why)
		}
		p.report.Workflows = append(p.report.Workflows, f)
	}
	delivered, err := p.Lab.With(ctx, p.Lab.Work, solution{harness: p.harness, proofs: p.proofs}.files()...)
	if err != nil {
		return err
	}
	p.Lab.Work = delivered
	if unproven == nil {
		return nil
	}
	return journal.Failure{Mode: Unproven, Why: fmt.Sprintf("Workflows that are not proven: %d of %d.", len(unproven), len(p.proofs)), Detail: strings.Join(unproven, "\n")}
}

// standingDoubts returns the last validation's failures that start in code, and none of whose files has changed since.
func (p *Procedure) standingDoubts(ctx context.Context) ([]failure, error) {
	then, err := p.Lab.List(ctx, p.doubted)
	if err != nil {
		return nil, err
	}
	now, err := p.Lab.List(ctx, p.Lab.Work)
	return slices.DeleteFunc(slices.Clone(p.doubts), func(f failure) bool {
		return !f.Origin.isCode() || slices.ContainsFunc(f.Files, func(path string) bool { return then[path] != now[path] })
	}), err
}

func (r proof) finding(title string) Finding {
	f := Finding{ID: r.WorkflowID, Title: title, MissingSeams: r.MissingSeams}
	if len(r.MissingSeams) > 0 {
		f.Why = "A seam is missing: " + strings.Join(r.MissingSeams, "; ")
		return f
	}
	f.Proven, f.Command, f.Files, f.Review, f.Rewritten = r.observed.isRed(), r.Command, pathsOf(r.Files), r.verdict, r.rewritten
	f.Why = "Its proof passes, and fails on " + r.observed.Control + "."
	if !f.Proven {
		f.Why = fmt.Sprintf("Its proof passes, but was not seen to fail: on %s, it %s.", r.observed.Control, r.observed.Without)
	}
	return f
}
