// Package solution defines a solution pattern: a reviewed rule for agents, and where it applies.
package solution

import (
	"bytes"
	"encoding/json"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/runloft/runloft/internal/catalog/tagging"
)

// The agents that a pattern can be rendered for.
const (
	Claude = "claude"
	Codex  = "codex"
	Pi     = "pi"
	Gemini = "gemini"
	Grok   = "grok"
)

// Agents is all of them.
var Agents = []string{Claude, Codex, Pi, Gemini, Grok}

// AgentName returns an agent as its makers call it.
func AgentName(agent string) string {
	if i := slices.Index(Agents, agent); i >= 0 {
		return []string{"Claude Code", "Codex", "Pi", "Gemini CLI", "Grok Build"}[i]
	}
	return agent
}

// Status says whether agents are given a pattern.
type Status string

// The statuses.
const (
	Active  Status = "active"
	Retired Status = "retired"
)

// Pattern is a solution pattern as the registry declares it. Its hash is stored, so a new field needs `omitempty`.
type Pattern struct {
	ID             string   `json:"id" yaml:"id"`
	Name           string   `json:"name" yaml:"name"`
	Version        int      `json:"version" yaml:"version"`
	Status         Status   `json:"status" yaml:"status"`
	RetiredBecause string   `json:"retired_because,omitempty" yaml:"retired_because,omitempty"`
	Problem        string   `json:"problem" yaml:"problem"`
	Resolutions    []string `json:"resolutions" yaml:"resolutions"`
	Scope          Scope    `json:"scope,omitzero" yaml:"scope,omitempty"`
	// Signal is the id of the detected pattern by which its effect is measured.
	Signal string `json:"signal,omitempty" yaml:"signal,omitempty"`
	// Holdout is the percentage of sessions that are drawn not to get it.
	Holdout int             `json:"holdout,omitempty" yaml:"holdout,omitempty"`
	Hints   map[string]Hint `json:"hints,omitempty" yaml:"hints,omitempty"` // by agent
	Extra   json.RawMessage `json:"extra,omitempty" yaml:"-"`               // an object of the keys that Runloft does not know
}

// Scope is where a pattern applies. An empty list leaves nothing out.
type Scope struct {
	Repos   []string `json:"repos,omitempty" yaml:"repos,omitempty,flow"`
	Domains []string `json:"domains,omitempty" yaml:"domains,omitempty,flow"`
	Agents  []string `json:"agents,omitempty" yaml:"agents,omitempty,flow"`
}

// HasRepo reports whether a repository is in s.
func (s Scope) HasRepo(repo string) bool {
	return len(s.Repos) == 0 || slices.ContainsFunc(s.Repos, func(pattern string) bool { return tagging.RepoMatches(pattern, repo) })
}

// HasAgent reports whether an agent is in s.
func (s Scope) HasAgent(agent string) bool {
	return len(s.Agents) == 0 || slices.Contains(s.Agents, agent)
}

// Form is how an agent is given a pattern's text.
type Form string

// The forms.
const (
	Instruction Form = "instruction" // read at the start of every session
	Skill       Form = "skill"       // listed at the start, and read when the agent thinks it fits
)

// Hint says how to render a pattern for one agent. Only Claude Code has Settings.
type Hint struct {
	As       Form   `json:"as,omitempty" yaml:"as,omitempty"`
	Note     string `json:"note,omitempty" yaml:"note,omitempty"` // more text, for this agent alone
	Settings `yaml:",inline"`
}

// Settings are entries for .claude/settings.json. Nothing that is mined from a transcript is ever put here.
type Settings struct {
	Allow []string          `json:"allow,omitempty" yaml:"allow,omitempty"`
	Ask   []string          `json:"ask,omitempty" yaml:"ask,omitempty"`
	Deny  []string          `json:"deny,omitempty" yaml:"deny,omitempty"`
	Env   map[string]string `json:"env,omitempty" yaml:"env,omitempty"`
	Hooks []Hook            `json:"hooks,omitempty" yaml:"hooks,omitempty"`
}

// Any reports whether s has an entry.
func (s Settings) Any() bool { return len(s.Allow)+len(s.Ask)+len(s.Deny)+len(s.Env)+len(s.Hooks) > 0 }

// Hook is a command that Claude Code runs at one of HookEvents.
type Hook struct {
	Event   string `json:"event" yaml:"event"`
	Matcher string `json:"matcher,omitempty" yaml:"matcher,omitempty"`
	Command string `json:"command" yaml:"command"`
}

// HookEvents are the events that a pattern may hook.
var HookEvents = []string{"PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "SessionStart", "Stop", "SubagentStop"}

// SkillName is the name of the skill that a pattern may be rendered as.
func SkillName(id string) string { return "runloft-" + id }

// Unknown returns the fields of Extra.
func (p Pattern) Unknown() (fields map[string]yaml.Node) {
	_ = yaml.Unmarshal(p.Extra, &fields) // it is a JSON object, or nothing
	return fields
}

// YAML returns p's file, which the registry reads back as p.
func (p Pattern) YAML() ([]byte, error) {
	file := struct {
		Pattern `yaml:",inline"`
		Unknown map[string]yaml.Node `yaml:",inline"`
	}{p, p.Unknown()}
	text := bytes.NewBufferString("# yaml-language-server: $schema=../schemas/pattern.schema.json\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err := encoder.Encode(file)
	return text.Bytes(), err
}
