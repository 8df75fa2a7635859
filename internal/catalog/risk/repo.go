package risk

import (
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/catalog/repository"
)

// OfRepo returns the risks of a change to a repository that agents work on.
func OfRepo(before, after repository.Repo) []string {
	var f findings
	gains := func(format string, was, is []string) {
		gained := slices.DeleteFunc(slices.Clone(is), func(item string) bool { return slices.Contains(was, item) })
		f.when(len(gained) > 0, format, strings.Join(gained, ", "))
	}
	f.when(after.URL != before.URL || after.TokenEnv != before.TokenEnv, "Workers will send the value of %s to %s.", after.TokenEnv, after.URL)
	gains("These accounts may direct an agent: %s.", before.Trusted, after.Trusted)
	gains("The agent will get the worker's %s.", before.Env, after.Env)
	gains("The sandbox may read the worker's %s.", before.Mounts, after.Mounts)
	gains("The sandbox may reach %s.", before.Network, after.Network)
	if before.Name == "" {
		return f
	}
	for _, gate := range before.Gates {
		f.when(!after.HasGate(gate), "Work will no longer wait for a person to approve the %s.", gate)
	}
	f.when(after.Verify != before.Verify, "Another command will decide whether a change passes.")
	f.when(after.DailyBudgetUSD > before.DailyBudgetUSD, "The daily budget rises from $%.2f to $%.2f.", before.DailyBudgetUSD, after.DailyBudgetUSD)
	f.when(before.MaxCostUSD > 0 && (after.MaxCostUSD == 0 || after.MaxCostUSD > before.MaxCostUSD), "One run may cost more than $%.2f.", before.MaxCostUSD)
	return f
}
