// Package distribute gives agents the patterns that are in force: in the files
// of a checkout, or in a briefing at the start of a session.
package distribute

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/catalog/solution"
	"github.com/runloft/runloft/internal/catalog/tagging"
	"github.com/runloft/runloft/internal/ledger/session"
)

// Rule is a revision of a pattern that a reviewer has approved.
type Rule struct {
	Revision         string `json:"revision"`
	solution.Pattern `json:"solution"`
	// Replaces are the hashes that its file has had. They are given only of a rule that awaits its sync.
	Replaces []string `json:"replaces,omitempty"`
}

// Mark stands for r in what agents are given.
func (r Rule) Mark() session.Mark { return session.MarkOf(r.Revision) }

// Catalog is all that a machine needs to hand out rules.
type Catalog struct {
	Rules    []Rule         `json:"rules"`    // in force, the oldest first
	Awaiting []Rule         `json:"awaiting"` // approved in the inbox, and not yet synced
	Retired  []string       `json:"retired"`  // ids
	Marks    []session.Mark `json:"marks"`    // of every revision that has been in force
	Renames  []tagging.Rule `json:"renames"`  // of repositories, by which scopes name them
}

// For returns the name that the ledger has for a checkout's repository, and the rules whose scope has it.
func (c Catalog) For(repo string) (name string, rules []Rule) {
	tagger, _ := tagging.Compile(tagging.Rules{Repos: c.Renames}) // the registry has checked them
	name = tagger.Tag(tagging.Clues{Repo: repo}).Repo
	return name, slices.DeleteFunc(slices.Clone(c.Rules), func(r Rule) bool { return !r.Scope.HasRepo(name) })
}

// Limits on the rules in one file or briefing. Claude Code cuts a hook's text at
// 10,000 characters, and advises under 200 lines of instructions.
const (
	maxBytes = 8000
	maxLines = 150
)

const preamble = "## Team rules\n\nReviewers drew these from what went wrong, or right, in earlier sessions. Follow them.\n"

// sheet is the text of some rules, within the limits.
type sheet struct {
	room  int // in bytes
	rules string
}

func (s *sheet) fits(text string) bool {
	whole := preamble + s.rules + "\n" + text
	return len(whole) <= s.room && strings.Count(whole, "\n") <= maxLines
}

func (s *sheet) add(text string) { s.rules += "\n" + text }

func (s *sheet) String() string {
	if s.rules == "" {
		return ""
	}
	return preamble + s.rules
}

// text renders r for some of the agents that will read it.
func (r Rule) text(takers, readers []string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "### %s %s\n\n", inert(r.Name), r.Mark().Tag())
	if len(takers) < len(readers) {
		fmt.Fprintf(&text, "Only for %s. ", names(takers))
	}
	if len(r.Scope.Domains) > 0 {
		fmt.Fprintf(&text, "Only for work on %s. ", inert(strings.Join(r.Scope.Domains, " or ")))
	}
	fmt.Fprintf(&text, "Why: %s\n\n", inert(r.Problem))
	for _, resolution := range r.Resolutions {
		fmt.Fprintf(&text, "- %s\n", item(resolution))
	}
	for _, agent := range takers {
		if note := r.Hints[agent].Note; note != "" && len(readers) > 1 {
			fmt.Fprintf(&text, "- For %s: %s\n", solution.AgentName(agent), inert(note))
		} else if note != "" {
			fmt.Fprintf(&text, "- %s\n", item(note))
		}
	}
	return text.String()
}

func names(agents []string) string {
	all := make([]string, len(agents))
	for i, agent := range agents {
		all[i] = solution.AgentName(agent)
	}
	if last := len(all) - 1; last > 0 {
		return strings.Join(all[:last], ", ") + " and " + all[last]
	}
	return strings.Join(all, "")
}
