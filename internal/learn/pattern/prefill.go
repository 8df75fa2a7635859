package pattern

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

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

// advice is the resolution of a pattern that no run found a way out of: by its failure mode, or else by its kind of signal.
var advice = map[string]string{
	"SANDBOX.DENIED":        "The sandbox does not allow this. Do not work around it: ask for the permission, or say what you could not run.",
	"ENV.COMMAND_NOT_FOUND": "Do not count on this program. Look in the repository's own scripts and docs for what it uses instead.",
	"LINT.VIOLATION":        "Write code that meets this rule of the linter from the start. Do not switch the rule off.",
	"BUILD.COMPILE_ERROR":   "Check the declarations that you rely on before you use them, and build after each group of edits.",

	string(signal.RecurringError): "If you meet this error, find its cause before you try again, and say so if you cannot mend it.",
	string(signal.TestFailure):    "Read that test file before you change the code that it covers, and run it alone until it passes.",
	string(signal.RetryStorm):     "If a call fails twice in the same way, stop. Read the error, and change the call or ask.",
	string(signal.BudgetOverrun):  "Plan first. If the task is large, propose a smaller first step and stop there.",
	string(signal.Correction):     "At such a step, first say what you mean to do and why, and wait for a yes.",
	string(signal.EditChurn):      "Read the whole file, decide on all of the change, and make it in one go.",
}

// prefill drafts a solution from a candidate's evidence. It never has hints, so no mined text can become a setting or a hook.
func prefill(ctx context.Context, q *queries.Queries, p Summary) (solution.Pattern, error) {
	evidence, err := readEvidence(ctx, q, p.ID, 0, 1)
	if err != nil {
		return solution.Pattern{}, err
	}
	kind, latest := signal.Kind(p.Kind), queries.Signal{Example: p.Title}
	if len(evidence.Runs) > 0 {
		latest = evidence.Runs[0].Signal
	}
	name, problem, resolutions := "Known problem: "+p.Title, latest.Example, []string{}
	lesson, known := signal.LessonOf(p.ID)
	if known {
		name, problem, resolutions = lesson.Name, p.Title+".", []string{lesson.Resolution}
	} else if kind.IsSuccess() {
		name = p.Title
	}
	for _, r := range evidence.Remedies {
		// What one person said, or one run did about a common mistake, is too particular.
		if len(resolutions) < prefilledResolutions && (r.Runs > 1 || !known && kind != signal.Correction) && !slices.Contains(resolutions, r.Remedy) {
			resolutions = append(resolutions, fit(r.Remedy, registry.MaxPatternText))
		}
	}
	if kind != signal.RecurringError {
		latest.Mode = ""
	}
	if len(resolutions) == 0 {
		resolutions = append(resolutions, cmp.Or(advice[latest.Mode], advice[p.Kind], advice[string(signal.RecurringError)]))
	}

	draft := solution.Pattern{
		ID: p.ID, Name: fit(name, registry.MaxPatternName), Problem: fit(problem, registry.MaxPatternText), Resolutions: resolutions, Signal: cmp.Or(p.Answers, p.ID),
	}
	if len(p.Repos) < everywhere && !slices.ContainsFunc(p.Repos, func(repo string) bool { return !registry.IsRepo(repo) }) {
		draft.Scope.Repos = p.Repos
	}
	return registry.Settle(draft)
}

// fit keeps mined text within what a pattern may hold.
func fit(text string, limit int) string {
	return fmt.Sprintf("%.*s", limit, cmp.Or(strings.TrimSpace(strings.ReplaceAll(text, "```", "'''")), "Unnamed"))
}
