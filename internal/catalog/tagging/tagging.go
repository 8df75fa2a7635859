// Package tagging gives a session its repository's name, its domain and its task, by the registry's rules.
package tagging

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// Rules is what tagging.yaml declares. Each list is tried in order.
type Rules struct {
	Repos   []Rule `json:"repos,omitempty"`
	Domains []Rule `json:"domains,omitempty"`
	Tasks   []Rule `json:"tasks,omitempty"`
}

// Rule matches where each of the expressions that it gives does.
type Rule struct {
	ID     string `json:"id"`
	Repo   string `json:"repo,omitempty"`
	Branch string `json:"branch,omitempty"`
	Prompt string `json:"prompt,omitempty"` // the first
	Path   string `json:"path,omitempty"`   // of an edited file
}

// Clues are what is known of a session.
type Clues struct {
	Repo, Branch, Prompt string
	Paths                []string
}

// Tags are empty where no rule matches, except that Repo is then the clue.
type Tags struct{ Repo, Domain, Task string }

// Tagger is Rules that are ready to apply. Its zero value has none.
type Tagger struct{ repos, domains, tasks []matcher }

type matcher struct {
	id         string
	conditions []condition
	needsPath  bool
}

// condition is an expression, and the clue that it has to match.
type condition struct {
	*regexp.Regexp
	clue func(c Clues, path string) string
}

// Compile readies rules.
func Compile(rules Rules) (t Tagger, err error) {
	var faults [3]error
	t.repos, faults[0] = compile(rules.Repos)
	t.domains, faults[1] = compile(rules.Domains)
	t.tasks, faults[2] = compile(rules.Tasks)
	if err := errors.Join(faults[:]...); err != nil {
		return Tagger{}, fmt.Errorf("read the tagging rules: %w", err)
	}
	return t, nil
}

func compile(rules []Rule) (matchers []matcher, err error) {
	for _, rule := range rules {
		m := matcher{id: rule.ID, needsPath: rule.Path != ""}
		for _, part := range []struct {
			text string
			clue func(Clues, string) string
		}{
			{rule.Repo, func(c Clues, _ string) string { return c.Repo }},
			{rule.Branch, func(c Clues, _ string) string { return c.Branch }},
			{rule.Prompt, func(c Clues, _ string) string { return c.Prompt }},
			{rule.Path, func(_ Clues, path string) string { return path }},
		} {
			expression, err := regexp.Compile(part.text) // an empty one matches anything
			if err != nil {
				return nil, err
			}
			m.conditions = append(m.conditions, condition{expression, part.clue})
		}
		matchers = append(matchers, m)
	}
	return matchers, nil
}

// match also returns the first group that an expression captured.
func (m matcher) match(c Clues, path string) (captured string, ok bool) {
	for _, condition := range m.conditions {
		groups := condition.FindStringSubmatch(condition.clue(c, path))
		if groups == nil {
			return "", false
		}
		if j := slices.IndexFunc(groups[1:], func(group string) bool { return group != "" }); j >= 0 && captured == "" {
			captured = groups[1+j]
		}
	}
	return captured, true
}

// planning matches a spec or a plan, which work of any domain may begin with.
var planning = regexp.MustCompile(`(^|/)docs/(specs|plans)/`)

// Tag applies the rules. Each edited file votes for the first domain that it
// fits, and the earlier rule wins a tie. The task is what the first rule that
// matches has captured.
func (t Tagger) Tag(c Clues) (tags Tags) {
	if len(c.Paths) == 0 {
		c.Paths = []string{""}
	}
	first := func(matchers []matcher, path string) int {
		return slices.IndexFunc(matchers, func(m matcher) bool { _, ok := m.match(c, path); return ok })
	}
	if i := first(t.repos, c.Paths[0]); i >= 0 {
		c.Repo = t.repos[i].id
	}
	tags.Repo = c.Repo

	votes := make([]int, len(t.domains))
	for _, path := range c.Paths {
		if i := first(t.domains, path); i >= 0 && !planning.MatchString(path) {
			votes[i]++
		}
	}
	if len(votes) > 0 && slices.Max(votes) > 0 {
		tags.Domain = t.domains[slices.Index(votes, slices.Max(votes))].id
	}
	tags.Task = t.task(c)
	return tags
}

func (t Tagger) task(c Clues) string {
	for _, m := range t.tasks {
		for _, path := range c.Paths {
			if task, _ := m.match(c, path); task != "" {
				return task
			}
			if !m.needsPath {
				break // no other path would do better
			}
		}
	}
	return ""
}
