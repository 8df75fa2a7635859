package distribute

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/runloft/runloft/internal/catalog/solution"
	"github.com/runloft/runloft/internal/ledger/session"
)

// Plan is what it takes to bring a checkout's files into line with some rules.
type Plan struct {
	Changes  []Change    `json:"changes"`
	Placed   []Placement `json:"placed"`   // once they are made
	Warnings []string    `json:"warnings"` // whole sentences
	// Edited is what a person has changed of Runloft's own text. Carrying out the plan would undo that.
	Edited []string `json:"edited"`
}

// PlanFor reads a checkout, and changes nothing.
func PlanFor(checkout fs.FS, rules []Rule) (Plan, error) {
	t := newTree(checkout)
	l := layOut(t, rules)
	p := Plan{Changes: []Change{}, Placed: append([]Placement{}, l.placed...), Warnings: append([]string{}, l.warnings...), Edited: []string{}}

	// What is there, and no longer wanted, is wanted empty.
	for _, name := range []string{agentsFile, overrideFile, claudeFile, geminiFile} {
		l.blocks[t.real(name)] += ""
	}
	for _, name := range append(t.skillsIn(claudeSkills), append(t.skillsIn(sharedSkills), claudeRules)...) {
		l.files[t.real(name)] += ""
	}
	for _, name := range slices.Sorted(maps.Keys(l.blocks)) {
		if was := t.block(name); p.differs(name, was, l.blocks[name]) {
			p.change(t, name, was.with(l.blocks[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.files)) {
		p.planFile(t, name, l.files[name])
	}
	p.planSettings(t, l.settings)
	return p, t.err
}

// Removed returns the marks of the rules that p takes out of a checkout.
func (p *Plan) Removed() []session.Mark {
	var before []byte
	for _, c := range p.Changes {
		before = append(before, c.Before...)
	}
	return slices.DeleteFunc(session.MarksIn(before), func(mark session.Mark) bool {
		return slices.ContainsFunc(p.Placed, func(placed Placement) bool { return session.MarkOf(placed.Revision) == mark })
	})
}

// skillsIn returns the skills in a folder that are named as Runloft's are.
func (t *tree) skillsIn(folder string) []string {
	found, _ := fs.Glob(t.FS, path.Join(folder, solution.SkillName("*"), skillFile)) // the pattern is sound
	return found
}

// differs notes an edit by hand, and reports whether Runloft's text in a file has to be written.
func (p *Plan) differs(name string, was parted, wanted string) bool {
	if was.found && !was.intact {
		p.Edited = append(p.Edited, name)
		return true
	}
	return checksum(was.ours) != checksum(wanted)
}

func (p *Plan) planFile(t *tree, name, wanted string) {
	switch was := unseal(t.text(name)); {
	case was.theirs() != "" && wanted != "":
		t.fail(name, errors.New("it is not Runloft's, which needs its name: rename it"))
	case !p.differs(name, was, wanted):
	case wanted == "":
		p.change(t, name, "")
	default:
		p.change(t, name, seal(wanted))
	}
}

func (p *Plan) change(t *tree, name, after string) {
	if before := t.text(name); before != after {
		c := changeOf(name, before, after)
		c.keep = t.linked[name]
		p.Changes = append(p.Changes, c)
	}
}
