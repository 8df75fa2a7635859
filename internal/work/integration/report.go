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
	Unresolvable []failure           `json:"unresolvable_failures"` // that a repair loop gave up on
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
}

// Repair is a change that a repair loop made.
type Repair struct {
	Stage string   `json:"stage"`
	Seam  string   `json:"seam"`
	Files []string `json:"files"`
}

func (p *Procedure) conclude(ctx context.Context) (_ Report, err error) {
	var unproven []string
	for i, r := range p.proofs {
		f := r.finding(p.workflows[i].value.Title)
		if p.report.Workflows = append(p.report.Workflows, f); !f.Proven {
			unproven = append(unproven, f.ID+": "+f.Why)
		}
	}
	p.report.Unresolvable = slices.DeleteFunc(p.report.Unresolvable, func(f failure) bool { // green may have mended it after all
		return slices.ContainsFunc(p.report.Workflows, func(w Finding) bool { return w.ID == f.WorkflowID && w.Proven })
	})
	if p.Lab.Work, err = p.Lab.With(ctx, p.Lab.Work, solution{harness: p.harness, proofs: p.proofs}.files()...); err == nil && unproven != nil {
		err = journal.Failure{Mode: Unproven, Why: fmt.Sprintf("Workflows that are not proven: %d of %d.", len(unproven), len(p.proofs)), Detail: strings.Join(unproven, "\n")}
	}
	return p.report, err
}

func (r proof) finding(title string) Finding {
	if len(r.MissingSeams) > 0 {
		return Finding{ID: r.WorkflowID, Title: title, Why: "A seam is missing: " + strings.Join(r.MissingSeams, "; "), MissingSeams: r.MissingSeams}
	}
	f := Finding{ID: r.WorkflowID, Title: title, Proven: r.observed.isRed(), Command: r.Command, Files: pathsOf(r.Files)}
	if f.Why = "Its proof passes, and fails on " + r.observed.Control + "."; !f.Proven {
		f.Why = fmt.Sprintf("Its proof passes, but was not seen to fail: on %s, it %s.", r.observed.Control, r.observed.Without)
	}
	return f
}
