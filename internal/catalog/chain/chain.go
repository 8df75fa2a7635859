// Package chain makes a staged skill ready to run: it reads the prompts, compiles the schemas, and sees where each stage's context comes from.
package chain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/runloft/runloft/internal/base/spelling"
	"github.com/runloft/runloft/internal/catalog/skill"
)

// Values are what stages draw their context from, by name: the input's keys, the constants, and the properties of each answer so far.
type Values map[string]json.RawMessage

// Chain is a skill's stages.
type Chain struct {
	Stages    []Stage
	Input     Schema
	Constants Values
}

// Stage is a stage with its files read.
type Stage struct {
	skill.Stage
	Prompt
	Output  Schema
	Sources []Source // one for each name of Context
}

// Source is where a name in a stage's context comes from.
type Source struct {
	Name    string
	From    string          // one of the constants below, or a stage's id
	Example json.RawMessage // nil if its schema gives none
}

// The sources other than stages. No stage can have these names.
const (
	FromInput     = "the input"
	FromRegistry  = "the registry"
	FromProcedure = "the procedure"
)

// Fault is something wrong in a skill's stages.
type Fault struct {
	File            string // in the skill's folder of prompts; empty for its entry
	Line            int
	Stage           string // of a fault in the entry
	Problem, Remedy string
	Warning         bool // it can run all the same
}

// procedures has the stages that each asks for, what it adds to a repair's context, and the constants that it reads itself.
var procedures = map[skill.Procedure]struct{ stages, supplies, reads []string }{
	skill.Integration: {
		stages:   []string{"resolve", "write_workflows", "validate_enrich", "validate_repair", "red", "red_repair", "red_review", "green", "green_enrich"},
		supplies: []string{"failing_workflows", "failing_packages", "errors", "files"},
		reads:    []string{"engine_paths"},
	},
}

// Of returns a skill's chain.
func Of(d skill.Definition) (Chain, error) {
	c, faults := Inspect(d)
	if i := slices.IndexFunc(faults, func(f Fault) bool { return !f.Warning }); i >= 0 {
		return c, fmt.Errorf("read the stages of skill %s: %s: %s", d.ID, cmp.Or(faults[i].File, faults[i].Stage), faults[i].Problem)
	}
	return c, nil
}

// Inspect returns as much of a skill's chain as can be read, and all that is wrong with it.
func Inspect(d skill.Definition) (Chain, []Fault) {
	r := &reader{Definition: d, known: map[string]Source{}}
	r.readShared()
	c := Chain{Constants: d.Constants, Input: r.schema(skill.InputFile, anyObject)}
	r.offer(FromInput, c.Input)
	for name, value := range d.Constants {
		r.known[name] = Source{Name: name, From: FromRegistry, Example: value}
	}
	for _, declared := range d.Stages {
		s := Stage{Stage: declared, Prompt: r.prompt(path.Join(declared.ID, skill.PromptFile)), Sources: r.sources(declared)}
		if s.Output = r.schema(path.Join(declared.ID, skill.OutputFile), ""); s.Repairs == "" {
			r.offer(s.ID, s.Output)
		}
		c.Stages = append(c.Stages, s)
	}
	for name := range d.Constants {
		if !slices.Contains(procedures[d.Procedure].reads, name) && !slices.ContainsFunc(d.Stages, func(s skill.Stage) bool { return slices.Contains(s.Context, name) }) {
			r.fault(Fault{File: name + ".yaml", Warning: true}, "Name it in a stage's `context`, or rename the file", "no stage gets this constant")
		}
	}
	for _, id := range procedures[d.Procedure].stages {
		if _, ok := c.Stage(id); !ok {
			r.fault(Fault{}, "Declare it, or leave `stages` as it is built in", "procedure %s needs the stage %s", d.Procedure, id)
		}
	}
	return c, r.faults
}

// Stage finds a stage by its id.
func (c Chain) Stage(id string) (Stage, bool) {
	if i := slices.IndexFunc(c.Stages, func(s Stage) bool { return s.ID == id }); i >= 0 {
		return c.Stages[i], true
	}
	return Stage{}, false
}

// reader gathers a skill's faults.
type reader struct {
	skill.Definition
	shared Values            // the $defs of the shared schema
	known  map[string]Source // by the next stage
	faults []Fault
	unsure bool // a schema is missing or faulty, so not every name is known
}

func (r *reader) fault(at Fault, remedy, format string, args ...any) {
	at.Problem, at.Remedy = fmt.Sprintf(format, args...), remedy
	r.faults = append(r.faults, at)
}

func (r *reader) offer(from string, schema Schema) {
	for name, p := range schema.properties {
		source := Source{Name: name, From: from}
		if len(p.Examples) > 0 {
			source.Example = p.Examples[0]
		}
		r.known[name] = source
	}
}

func (r *reader) sources(s skill.Stage) (sources []Source) {
	_, typedInput := r.Prompts[skill.InputFile]
	for _, name := range s.Context {
		source, ok := r.known[name]
		switch {
		case s.Repairs != "" && slices.Contains(procedures[r.Procedure].supplies, name):
			source = Source{Name: name, From: FromProcedure}
		case !ok && !typedInput:
			source = Source{Name: name, From: FromInput}
		case !ok && !r.unsure:
			remedy := "Name a property of " + skill.InputFile + " or of an earlier stage's output, or a YAML file beside them"
			if meant, ok := spelling.Nearest(name, slices.Sorted(maps.Keys(r.known))); ok {
				remedy = fmt.Sprintf("Rename it to `%s`", meant)
			}
			r.fault(Fault{Stage: s.ID}, remedy, "stage %s gets `%s`, which nothing before it gives", s.ID, name)
		}
		sources = append(sources, source)
	}
	return sources
}
