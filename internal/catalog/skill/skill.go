// Package skill says what a skill is, and finds skills in the catalog.
package skill

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/base/spelling"
	"github.com/runloft/runloft/queries"
)

// State is a part of a run's work.
type State string

// The states, in the only order that a skill may pass through them.
const (
	Plan   State = "PLAN"
	Patch  State = "PATCH"
	Verify State = "VERIFY"
	PR     State = "PR"
)

// Outcome is how a step turned out. It is empty if the agent did not say.
type Outcome string

// The outcomes.
const (
	Success Outcome = "success"
	Failure Outcome = "failure"
)

// Machine is the states that a skill passes through: an ordered subset of All.
type Machine []State

// All is the machine of a skill that declares none.
var All = Machine{Plan, Patch, Verify, PR}

// MachineOf returns the machine that the database stores as names.
func MachineOf(names []string) Machine {
	machine := make(Machine, len(names))
	for i, name := range names {
		machine[i] = State(name)
	}
	return machine
}

// Names returns m as the database stores it.
func (m Machine) Names() []string {
	names := make([]string, len(m))
	for i, state := range m {
		names[i] = string(state)
	}
	return names
}

// Has reports whether m passes through state.
func (m Machine) Has(state State) bool { return slices.Contains(m, state) }

// Definition is a skill as the registry declares it.
type Definition struct {
	ID           string              `json:"id"`
	Name         string              `json:"name"`
	Description  string              `json:"description"`
	Executor     queries.Executor    `json:"executor"`
	MaxDurationS int                 `json:"max_duration_s"`
	Tags         []string            `json:"tags"`
	Machine      Machine             `json:"state_machine"`
	Owner        string              `json:"owner"`
	Status       queries.SkillStatus `json:"status"`
	Extra        json.RawMessage     `json:"extra"` // an object of the keys that Runloft does not know

	// What the skill's folder holds, if it has one: SKILL.md, and by path the other text and the rest.
	Instructions string            `json:"instructions,omitempty"`
	Files        map[string]string `json:"files,omitempty"`
	Assets       map[string][]byte `json:"assets,omitempty"`

	// What a staged skill has. Package chain makes them ready to run.
	Stages    []Stage                    `json:"stages,omitempty"`
	Procedure Procedure                  `json:"procedure,omitempty"`
	Prompts   map[string]string          `json:"prompts,omitempty"`   // its text files, by path in its folder of ssot/prompts
	Constants map[string]json.RawMessage `json:"constants,omitempty"` // the YAML files there, by name

	Benchmarks []string `json:"benchmarks,omitzero"` // patterns of tasks' names; nil leaves the choice to Takes
}

// IsRunnable reports whether there is anything to tell a model.
func (d Definition) IsRunnable() bool { return len(d.Stages) > 0 || d.Instructions != "" }

// HasTasks reports whether the skill can be benchmarked. One that names no tasks can if it has an agent change code, and verifies that.
func (d Definition) HasTasks() bool {
	if d.Benchmarks != nil {
		return d.IsRunnable() && len(d.Benchmarks) > 0
	}
	return d.Instructions != "" && len(d.Stages) == 0 && d.Machine.Has(Patch) && d.Machine.Has(Verify)
}

// Takes reports whether a benchmark task is for the skill. One that names none takes those that are open to all.
func (d Definition) Takes(task string, open bool) bool {
	if d.Benchmarks == nil || !d.HasTasks() {
		return open && d.HasTasks()
	}
	return slices.ContainsFunc(d.Benchmarks, func(pattern string) bool {
		matches, _ := path.Match(pattern, task) // the registry refuses a bad pattern
		return matches
	})
}

var notInFolderNames = strings.NewReplacer("_", "-", ".", "-", " ", "-")

// FolderName returns a skill's id as the Agent Skills rules spell it.
func FolderName(id string) string { return notInFolderNames.Replace(strings.ToLower(id)) }

// Find returns one of some skills, or an error that says which was perhaps meant.
func Find(skills []Definition, id string) (Definition, error) {
	ids := make([]string, len(skills))
	for i, s := range skills {
		if ids[i] = s.ID; s.ID == id {
			return s, nil
		}
	}
	if meant, ok := spelling.Nearest(id, ids); ok {
		return Definition{}, fmt.Errorf("there is no skill %q: did you mean %s?", id, meant)
	}
	return Definition{}, fmt.Errorf("there is no skill %q", id)
}
