package risk

import (
	"maps"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/solution"
)

// OfPattern returns the risks of a change to a solution pattern.
func OfPattern(before, after solution.Pattern) []string {
	var f findings
	if after.Status == solution.Retired {
		return f
	}
	was, is := before.Hints[solution.Claude], after.Hints[solution.Claude]
	for _, hook := range is.Hooks {
		f.when(!slices.Contains(was.Hooks, hook), "Claude Code will run this at %s, on every machine that has the checkout: %s", hook.Event, hook.Command)
	}
	for _, rule := range is.Allow {
		f.when(!slices.Contains(was.Allow, rule), "Claude Code will do this without asking: %s", rule)
	}
	for _, name := range slices.Sorted(maps.Keys(is.Env)) {
		old, set := was.Env[name]
		f.when(!set || old != is.Env[name], "Claude Code, and all that it runs, will have %s=%s", name, is.Env[name])
	}
	f.when(len(after.Scope.Repos) == 0 && (before.ID == "" || len(before.Scope.Repos) > 0), "It goes to every repository.")
	f.when(after.Signal == "", "It names no signal, so its effect cannot be measured.")
	f.when(before.Status == solution.Active, "Its effect will be measured afresh.")
	f.when(before.Status == solution.Active && after.Version <= before.Version, "It changes, and its version does not go up.")
	f.readByAgents("Its text", wordsOf(before), wordsOf(after))
	return f
}

func wordsOf(p solution.Pattern) string {
	words := append([]string{p.Name, p.Problem}, p.Resolutions...)
	for _, agent := range solution.Agents {
		words = append(words, p.Hints[agent].Note)
	}
	return strings.Join(words, "\n")
}

// OfBudgets returns the risks of a change to budgets.yaml.
func OfBudgets(before, after registry.Budgets) []string {
	var f findings
	f.when(len(before.List) > 0 && !slices.Equal(before.List, after.List), "Past runs will be held to the new budgets too, which may change the verdict on a pattern about overruns.")
	return f
}
