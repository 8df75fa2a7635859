package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/runloft/runloft/internal/ledger/trial"
	"github.com/runloft/runloft/internal/work/bench"
	"github.com/runloft/runloft/queries"
)

type trialResult struct {
	Skill       string            `json:"skill_id"`
	Revision    string            `json:"revision"`
	Live        bool              `json:"live"`
	Task        string            `json:"task"`
	Setup       string            `json:"setup"`
	Scripted    bool              `json:"scripted"`
	Status      queries.RunStatus `json:"status"`
	FailureMode string            `json:"failure_mode,omitempty"`
	Lines       int               `json:"changed_lines"`
	Seconds     float64           `json:"duration_s"`
	URL         string            `json:"run_url,omitempty"`
	bench.Score

	log string
}

func (r trialResult) subject() string {
	if r.Live {
		return r.Skill + " (live)"
	}
	return fmt.Sprintf("%s (%.8s)", r.Skill, r.Revision)
}

func (r trialResult) verdict() string {
	if r.Status == queries.RunCompleted {
		return "passed"
	}
	return r.FailureMode
}

type skillComparison struct {
	Skill string `json:"skill_id"`
	trial.Comparison
}

type benchResult struct {
	Trials      []trialResult     `json:"trials"`
	Comparisons []skillComparison `json:"comparisons"` // with the live revision, over all stored trials with the same setup
}

// add keeps the comparison that this round of trials has fed, and reports whether there is one.
func (r *benchResult) add(skillID string, comparisons []trial.Comparison) (found bool) {
	for _, c := range comparisons {
		if slices.ContainsFunc(r.Trials, func(t trialResult) bool { return t.Skill == skillID && t.Setup == c.Setup && t.Scripted == c.Scripted }) {
			r.Comparisons = append(r.Comparisons, skillComparison{skillID, c})
			found = true
		}
	}
	return found
}

func (r benchResult) String() string {
	if len(r.Trials) == 0 {
		return "There is nothing to run: no skill with tasks was chosen, or has changed."
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SKILL\tTASK\tRESULT\tLINES\tSCORE\tRUN")
	passes := 0
	for _, t := range r.Trials {
		score := "-"
		if t.Score.Score != nil {
			score = fmt.Sprintf("%.1f", *t.Score.Score)
		}
		if fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\t%s\n", t.subject(), t.Task, t.verdict(), t.Lines, score, t.URL); t.Status == queries.RunCompleted {
			passes++
		}
	}
	_ = table.Flush() // into memory
	fmt.Fprintf(&text, "\n%d of %d passed.", passes, len(r.Trials))
	if slices.ContainsFunc(r.Trials, func(t trialResult) bool { return t.Scripted }) {
		text.WriteString(" These results are scripted, and count toward no rank or promotion.")
	}
	for _, c := range r.Comparisons {
		fmt.Fprintf(&text, "\n%s, against its live revision. %s", c.Skill, c.Comparison)
	}
	return text.String()
}
