package distribute

import (
	"cmp"
	"embed"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/solution"
)

// Preview is what one agent would get of a pattern, in a checkout that has nothing else.
type Preview struct {
	Agent string
	Files []File // none if it is out of scope
}

// File is a text, and where it goes. A briefing has no path.
type File struct{ Path, Text string }

// Previews renders a pattern for each agent.
func Previews(p solution.Pattern) []Preview {
	r := Rule{Revision: registry.PatternRevision(p).Hash, Pattern: p}
	previews := make([]Preview, len(adapters))
	plan, _ := PlanFor(embed.FS{}, []Rule{r}) // there is nothing to misread
	for i, a := range adapters {
		previews[i].Agent = a.agent
		if r.Holdout > 0 && r.Scope.HasAgent(a.agent) {
			previews[i].Files = []File{{Text: preamble + "\n" + r.text([]string{a.agent}, []string{a.agent})}}
		}
		for _, c := range plan.Changes {
			placed := slices.ContainsFunc(plan.Placed, func(p Placement) bool { return p.Agent == a.agent && p.File == c.Path })
			if placed || a.agent == solution.Claude && c.Path == settingsFile {
				block, _ := part(c.After)
				previews[i].Files = append(previews[i].Files, File{c.Path, strings.TrimSpace(cmp.Or(block.ours, unseal(c.After).ours, c.After))})
			}
		}
	}
	return previews
}
