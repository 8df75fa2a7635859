package registry

import (
	"cmp"
	"math"
	"strings"

	"github.com/runloft/runloft/internal/catalog/tagging"
)

// Budget is the most that one run should take. A limit of zero is none.
type Budget struct {
	ID           string  `json:"id"`
	Repo         string  `json:"repo"`
	MaxCostUSD   float64 `json:"max_cost_usd,omitempty"`
	MaxTokens    int     `json:"max_tokens,omitempty"`
	MaxDurationS int     `json:"max_duration_s,omitempty"`
}

// Budgets is what budgets.yaml declares.
type Budgets struct {
	List []Budget `json:"budgets,omitempty"`
}

// For returns the first budget that covers a repository.
func (b Budgets) For(repo string) (Budget, bool) {
	for _, budget := range b.List {
		if tagging.RepoMatches(budget.Repo, repo) {
			return budget, true
		}
	}
	return Budget{}, false
}

func (l *loader) budgets() (budgets Budgets) {
	for _, entry := range l.layer(BudgetsFile, listKind{key: "budgets", noun: "budget", idKey: "id"}) {
		e, faults := entry.merged, len(l.faults)
		e.only("id", "repo", "max_cost_usd", "max_tokens", "max_duration_s")
		b := Budget{
			ID: e.text("id"), Repo: cmp.Or(e.text("repo"), "*"), MaxCostUSD: e.number("max_cost_usd", 0.01, 1e6),
			MaxTokens: e.integer("max_tokens", 1, math.MaxInt32), MaxDurationS: e.integer("max_duration_s", 1, maxDurationS),
		}
		if b == (Budget{ID: b.ID, Repo: b.Repo}) && len(l.faults) == faults {
			l.fault(e.at, "Give it one of `max_cost_usd`, `max_tokens` and `max_duration_s`", "%s has no limit", e.name)
		}
		if v, ok := e.get("repo"); ok {
			e.checkRepo(v, "repo")
		}
		if wider, ok := budgets.For(b.Repo); ok && (wider.Repo == "*" || wider.Repo == b.Repo || strings.HasSuffix(wider.Repo, "/*")) {
			l.warn(e.at, "Put it first", "%s has no effect, since budget %s covers its repositories", e.name, wider.ID)
		}
		budgets.List = append(budgets.List, b)
	}
	return budgets
}
