package pattern

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/solution"
	"github.com/runloft/runloft/internal/learn/signal"
	"github.com/runloft/runloft/queries"
)

const (
	prefilledResolutions = 3
	// A pattern that this many repositories show is taken to be about none of them.
	everywhere = 4
)

// advice is the resolution of a pattern that no run found a way out of, and no runbook has one for.
var advice = map[signal.Kind]string{
	signal.RecurringError: "Read the whole error before you try again, and say so if you cannot mend its cause.",
	signal.TestFailure:    "Read that test file before you change the code that it covers, and run it alone until it passes.",
	signal.RetryStorm:     "If a call fails twice in the same way, stop. Read the error, and change the call or ask.",
	signal.BudgetOverrun:  "Plan first. If the task is large, propose a smaller first step and stop there.",
	signal.Correction:     "Say what you mean to do and why, and wait for a yes.",
	signal.EditChurn:      "Read the whole file, decide on all of the change, and make it in one go.",
}

// prefill drafts a solution from a candidate's evidence. It never has hints, so no mined text can become a setting or a hook.
func (s *Service) prefill(ctx context.Context, q *queries.Queries, p Summary) (solution.Pattern, error) {
	draft := solution.Pattern{ID: p.ID, Name: fit(p.Title, registry.MaxPatternName), Version: 1, Status: solution.Active, Signal: cmp.Or(p.Answers, p.ID)}
	evidence, err := readEvidence(ctx, q, p.ID, 0, 1)
	if err != nil {
		return draft, err
	}
	live, err := s.registry.Live(ctx, q)
	if err != nil {
		return draft, err
	}

	kind, latest := signal.Kind(p.Kind), queries.Signal{Example: p.Title}
	if len(evidence.Runs) > 0 {
		latest = evidence.Runs[0].Signal
	}
	draft.Problem = fit(latest.Example, registry.MaxPatternText)
	for _, r := range evidence.Remedies[:min(len(evidence.Remedies), prefilledResolutions)] {
		draft.Resolutions = append(draft.Resolutions, fit(r.Remedy, registry.MaxPatternText))
	}
	if len(draft.Resolutions) == 0 {
		general := cmp.Or(advice[kind], advice[signal.RecurringError])
		if mode, _ := live.Mode(latest.Mode); kind == signal.RecurringError && mode.Code != registry.Unclassified {
			general = cmp.Or(firstFix(mode.RunbookText), general)
		}
		draft.Resolutions = []string{fit(general, registry.MaxPatternText)}
	}
	if len(p.Repos) < everywhere && !slices.Contains(p.Repos, "") {
		draft.Scope.Repos = p.Repos
	}
	return registry.Settle(draft)
}

// fit keeps mined text within what a pattern may hold.
func fit(text string, limit int) string {
	return fmt.Sprintf("%.*s", limit, cmp.Or(strings.TrimSpace(strings.ReplaceAll(text, "```", "'''")), "Unnamed"))
}

var fixSection = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^#+ Fix\s+(?:[-*] |\d+\. )?(\S.*(?:\n *[^-*\d\s].*)*)`)
})

// firstFix returns the first item under a runbook's heading Fix, unless that leads on to an example.
func firstFix(runbook string) string {
	if match := fixSection().FindStringSubmatch(runbook); match != nil && strings.HasSuffix(match[1], ".") {
		return match[1]
	}
	return ""
}
