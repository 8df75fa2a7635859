package job

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/catalog/chain"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/work/stage"
)

// Order is a skill, and an input that suits it.
type Order struct {
	Skill skill.Definition
	Input json.RawMessage

	chain  chain.Chain
	values chain.Values
}

// Request is the input of a skill that has no stages.
type Request struct {
	Title   string `json:"title"`
	Request string `json:"request"`
}

// NewOrder checks an input against a skill.
func NewOrder(d skill.Definition, input json.RawMessage) (o Order, err error) {
	o = Order{Skill: d, Input: input}
	if !d.IsRunnable() {
		return o, fmt.Errorf("skill %s has neither stages nor a SKILL.md, so there is nothing to tell a model", d.ID)
	}
	if len(d.Stages) == 0 {
		if r := o.request(); strings.TrimSpace(r.Request) == "" {
			return o, fmt.Errorf(`the input of skill %s is {"title": "…", "request": "…"}`, d.ID)
		}
		return o, nil
	}
	if o.chain, err = chain.Of(d); err != nil {
		return o, err
	}
	if faults := o.chain.Input.Check(input); faults != nil {
		return o, fmt.Errorf("the input does not suit skill %s:\n  %s", d.ID, strings.Join(faults, "\n  "))
	}
	o.values = o.chain.Input.Defaults()
	if err := json.Unmarshal(input, &o.values); err != nil {
		return o, err
	}
	maps.Copy(o.values, o.chain.Constants)
	if _, typed := d.Prompts[skill.InputFile]; !typed { // a schema says itself what is required
		err = o.checkNames()
	}
	return o, err
}

func (o Order) checkNames() error {
	for _, s := range o.chain.Stages {
		for _, source := range s.Sources {
			if source.From == chain.FromInput && o.values[source.Name] == nil {
				return fmt.Errorf("stage %s gets `%s`, which no earlier stage gives and the input lacks: there is only %q", s.ID, source.Name, slices.Sorted(maps.Keys(o.values)))
			}
		}
	}
	return nil
}

func (o Order) request() (r Request) {
	_ = json.Unmarshal(o.Input, &r) // one of another shape is empty
	return r
}

// Title is what the run is called.
func (o Order) Title() string {
	var named struct {
		IdeaID string `json:"idea_id"`
		Title  string `json:"title"`
	}
	_ = json.Unmarshal(o.Input, &named) // then it is called by its skill
	return fmt.Sprintf("%.200s", strings.TrimSpace(named.IdeaID+" "+named.Title))
}

// FirstQuestion returns what the first stage would be asked. The skill must have stages.
func (o Order) FirstQuestion(bounds stage.Bounds) (stage.Question, error) {
	return stage.Assemble(o.chain.Stages[0], o.values, nil, bounds)
}
