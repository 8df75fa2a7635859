package skill

import (
	"maps"
	"path"
)

// Stage is one question to a model, with a typed answer.
type Stage struct {
	ID      string   `json:"id"`
	State   State    `json:"state"`
	Tier    Tier     `json:"tier"`
	Context []string `json:"context"`           // the inputs, constants and earlier outputs that it gets
	Repairs string   `json:"repairs,omitempty"` // it is asked only when that stage's work fails
}

// Tier is how able a model a stage needs. Which model that is, is chosen at each run.
type Tier string

// The tiers.
const (
	Fast     Tier = "fast"
	Standard Tier = "standard"
	Deep     Tier = "deep"
)

// Tiers is every tier.
var Tiers = []Tier{Fast, Standard, Deep}

// Procedure is code of Runloft's that asks a skill's stages, and checks their answers.
// A skill that names none has its stages asked in order.
type Procedure string

// Integration proves an implemented idea end to end.
const Integration Procedure = "integration"

// The files in a skill's folder of prompts. The first three are in a folder for each stage.
const (
	ContractFile = "contract.md"
	PromptFile   = "prompt.md"
	OutputFile   = "output.schema.json"
	InputFile    = "input.schema.json"
	SharedFile   = "shared.schema.json"
)

// ForModels returns d less its contracts, which are for people alone.
func (d Definition) ForModels() Definition {
	d.Prompts = maps.Clone(d.Prompts)
	maps.DeleteFunc(d.Prompts, func(file, _ string) bool { return path.Base(file) == ContractFile })
	return d
}
