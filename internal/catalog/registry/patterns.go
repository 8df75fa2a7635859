package registry

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/catalog/solution"
	"github.com/runloft/runloft/internal/catalog/tagging"
)

// Limits on a pattern. Its id has to leave room in the name of a skill.
const (
	maxPatternID   = 56
	MaxPatternName = 200
	MaxPatternText = 2000
	maxResolutions = 20
	maxHoldout     = 90
)

var (
	patternKeys = []string{"id", "name", "version", "status", "retired_because", "problem", "resolutions", "scope", "signal", "holdout", "hints"}
	envName     = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// PatternFile returns the path of a pattern's file.
func PatternFile(id string) string { return PatternsFolder + "/" + id + ".yaml" }

// ReadPattern reads one pattern's file by itself.
func ReadPattern(from Source, id string) (solution.Pattern, Faults) {
	l := &loader{unparsed: map[string]bool{}}
	return l.pattern(from, PatternFile(id)), Sorted(l.faults)
}

// Settle returns a pattern as it would come back from its file, so that its
// approval is of the hash that a sync will bring. It refuses what a sync would.
func Settle(p solution.Pattern) (solution.Pattern, error) {
	for key := range p.Unknown() {
		if slices.Contains(patternKeys, key) {
			return p, fault.Invalid.New("extra holds `%s`, which is a field of its own.", key).In("extra")
		}
	}
	content, err := p.YAML()
	if err != nil {
		return p, fault.Invalid.New("The pattern cannot be written as YAML: %v.", err)
	}
	settled, faults := ReadPattern(Files{PatternFile(p.ID): content}, p.ID)
	if len(faults) > 0 {
		return p, fault.Invalid.New("%s%s. %s.", strings.ToUpper(faults[0].Problem[:1]), faults[0].Problem[1:], faults[0].Remedy)
	}
	return settled, nil
}

func (l *loader) patterns() (patterns []solution.Pattern) {
	files, err := l.team.List(PatternsFolder)
	if err != nil {
		l.unreadable(PatternsFolder, err)
	}
	for _, file := range files {
		name := strings.TrimSuffix(path.Base(file), ".txt") // which Notepad adds
		extension := path.Ext(name)
		switch wanted := PatternFile(strings.TrimSuffix(name, extension)); {
		case file == wanted:
			patterns = append(patterns, l.pattern(l.team, file))
		case strings.EqualFold(extension, ".yaml") || strings.EqualFold(extension, ".yml"):
			l.fault(place{file: file}, "Rename it to "+wanted, "the file would not be read")
		}
	}
	return patterns
}

func (l *loader) pattern(from Source, file string) solution.Pattern {
	e := l.open(from, file)
	if e == nil {
		return solution.Pattern{}
	}
	e.name = "the pattern"
	e.require("name", "problem", "resolutions")
	p := solution.Pattern{
		ID: strings.TrimSuffix(path.Base(file), ".yaml"), Name: e.sentence("name", MaxPatternName), Version: cmp.Or(e.integer("version", 0, 1_000_000), 1),
		Status: cmp.Or(choice(e, "status", solution.Active, solution.Retired), solution.Active), RetiredBecause: e.sentence("retired_because", MaxPatternText),
		Problem: e.sentence("problem", MaxPatternText), Resolutions: readResolutions(e), Scope: readScope(e),
		Signal: e.text("signal"), Holdout: e.integer("holdout", 0, maxHoldout), Hints: readHints(e),
	}
	if extra := e.extra(patternKeys...); string(extra) != "{}" {
		p.Extra = extra
	}

	checkPattern(e, p)
	return p
}

// nestedKeys belong under another. At the top they would have no effect, and so widen a scope or drop a setting.
var nestedKeys = slices.Concat([]string{"repos", "domains", "agents", "as", "allow", "ask", "deny", "env", "hooks"}, solution.Agents)

func checkPattern(e *entry, p solution.Pattern) {
	for _, key := range nestedKeys {
		if v, ok := e.fields[key]; ok {
			e.fault(v.at, "Indent it under `scope` or `hints`", "`%s` has no effect here", key)
		}
	}
	for _, agent := range solution.Agents {
		if _, hinted := p.Hints[agent]; hinted && !p.Scope.HasAgent(agent) {
			e.fault(e.fields["hints"].at, "Add it to the scope, or drop them", "%s has hints, but is not among the pattern's agents", agent)
		}
	}
	if !agentSkillName.MatchString(p.ID) || len(p.ID) > maxPatternID {
		e.fault(e.at, fmt.Sprintf("Name the file with up to %d small letters, digits and single hyphens", maxPatternID), "%q cannot be a pattern's id", p.ID)
	} else if id := e.text("id"); id != "" && id != p.ID {
		e.fault(e.fields["id"].at, "Make the two the same", "`id` is %q, but the file is %s", id, path.Base(e.at.file))
	}
	if p.Holdout > 0 && p.Hints[solution.Claude].Any() {
		e.fault(e.fields["holdout"].at, "Drop one of the two", "settings and hooks reach every session, so the pattern cannot also have a holdout")
	}
}

func (e *entry) sentence(key string, limit int) string {
	v, ok := e.get(key)
	if !ok {
		return ""
	}
	return e.oneLine(v, key, limit)
}

// oneLine reads text that agents are given on a line of its own, however the file wraps it.
func (e *entry) oneLine(v value, key string, limit int) string {
	text := strings.Join(strings.Fields(e.scalar(v, key)), " ")
	if length := utf8.RuneCountInString(text); length > limit {
		e.fault(v.at, "Shorten it", "`%s` has %d characters, and the limit is %d", key, length, limit)
	} else if comment := v.LineComment; len(comment) > 1 && comment[1] != ' ' {
		e.fault(v.at, "Put the text in quotes", "`%s` ends before %s, which YAML takes for a comment", key, strings.Fields(comment)[0])
	} else if strings.Contains(text, "```") {
		e.fault(v.at, "Put each command between single backticks", "`%s` has a code fence, but is given to agents on one line", key)
	}
	return text
}

func readResolutions(e *entry) (resolutions []string) {
	faults := len(e.faults)
	for _, item := range e.items("resolutions") {
		if text := e.oneLine(item, "resolutions", MaxPatternText); text != "" {
			resolutions = append(resolutions, text)
		}
	}
	if v, ok := e.get("resolutions"); ok && len(e.faults) == faults && (len(resolutions) == 0 || len(resolutions) > maxResolutions) {
		e.fault(v.at, fmt.Sprintf("Give from 1 to %d", maxResolutions), "%s has %d resolutions", e.name, len(resolutions))
	}
	return resolutions
}

func readScope(pattern *entry) solution.Scope {
	e := pattern.part("scope")
	e.only("repos", "domains", "agents")
	for _, item := range e.items("agents") {
		if !slices.Contains(solution.Agents, strings.TrimSpace(item.Value)) {
			e.reject(item, "agents", "one of "+joined(solution.Agents))
		}
	}
	for _, item := range e.items("repos") {
		e.checkRepo(item, "repos")
	}
	return solution.Scope{Repos: e.words("repos"), Domains: e.words("domains"), Agents: e.words("agents")}
}

// IsRepo reports whether a text can be the name of a repository, or a pattern for some.
func IsRepo(text string) bool {
	return text != "" && !strings.ContainsAny(text, ":@,") && !strings.HasPrefix(text, "/") && !strings.HasSuffix(text, ".git")
}

func (e *entry) checkRepo(v value, key string) {
	if v.Kind == yaml.ScalarNode && !IsRepo(v.Value) {
		e.reject(v, key, "one name such as acme/shop or acme/*, and no URL")
	}
}

// checkDomains warns of a domain that no run can have.
func (l *loader) checkDomains(patterns []solution.Pattern, rules tagging.Rules) {
	for _, p := range patterns {
		for _, domain := range p.Scope.Domains {
			if !slices.ContainsFunc(rules.Domains, func(r tagging.Rule) bool { return r.ID == domain }) {
				l.warn(place{file: PatternFile(p.ID)}, "Correct it, or declare it in "+TaggingFile, "no run can have the domain %s, so none will measure the pattern", domain)
			}
		}
	}
}

func readHints(pattern *entry) map[string]solution.Hint {
	all, hints := pattern.part("hints"), map[string]solution.Hint{}
	all.only(solution.Agents...)
	for _, agent := range solution.Agents {
		e := all.part(agent)
		hint := solution.Hint{Note: e.sentence("note", MaxPatternText)}
		if choice(e, "as", solution.Instruction, solution.Skill) == solution.Skill {
			hint.As = solution.Skill
		}
		if agent == solution.Claude {
			e.only("as", "note", "allow", "ask", "deny", "env", "hooks")
			hint.Settings = readSettings(e)
		} else {
			e.only("as", "note")
		}
		if hint.As != "" || hint.Note != "" || hint.Any() {
			hints[agent] = hint
		}
	}
	return hints
}

func readSettings(e *entry) solution.Settings {
	s := solution.Settings{Allow: e.words("allow"), Ask: e.words("ask"), Deny: e.words("deny")}
	env := e.part("env")
	for _, name := range slices.Sorted(maps.Keys(env.fields)) {
		if !envName.MatchString(name) {
			e.fault(env.fields[name].at, "Use letters, digits and underscores", "%q cannot be the name of a variable", name)
		}
		if s.Env == nil {
			s.Env = map[string]string{}
		}
		s.Env[name] = env.text(name)
	}
	for _, item := range e.items("hooks") {
		if hook := e.entryOf(item, "a hook"); hook != nil && hook.require("event", "command") {
			hook.only("event", "matcher", "command")
			s.Hooks = append(s.Hooks, solution.Hook{Event: choice(hook, "event", solution.HookEvents...), Matcher: hook.text("matcher"), Command: hook.text("command")})
		}
	}
	return s
}
