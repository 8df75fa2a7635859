package distribute

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/catalog/solution"
)

// maxSkills keeps the list of them, which Codex cuts at 8,000 characters, short enough to leave room for the team's own.
const (
	maxSkills      = 15
	maxDescription = 250
)

// Placement is a rule that an agent will find in a checkout.
type Placement struct {
	Pattern  string `json:"pattern"`
	Version  int    `json:"version"`
	Revision string `json:"revision"`
	Agent    string `json:"agent"`
	File     string `json:"file"`
}

// page is a file of instructions, which several agents may read.
type page struct {
	sheet
	place
	readers []string
}

// layout is what a checkout should hold.
type layout struct {
	pages    []*page
	blocks   map[string]string // by real path, as the next is
	files    map[string]string
	settings []jsonfile.Entry
	placed   []Placement
	warnings []string
	skills   int
}

// layOut places rules as instructions while there is room, and then as skills.
func layOut(t *tree, rules []Rule) *layout {
	l := &layout{blocks: map[string]string{}, files: map[string]string{}}
	for _, a := range adapters {
		l.addReader(t, a.agent, a.locate(t))
	}
	for _, r := range rules {
		if r.Holdout > 0 {
			l.warnings = append(l.warnings, fmt.Sprintf("%s has a holdout, so only the session-start hook and MCP hand it out.", r.ID))
			continue
		}
		var asSkill []string
		for _, p := range l.pages {
			asSkill = append(asSkill, l.instruct(p, r)...)
		}
		l.addSkill(t, r, asSkill)
		if r.Scope.HasAgent(solution.Claude) {
			l.settings = append(l.settings, entriesOf(r.Hints[solution.Claude].Settings)...)
		}
	}
	for _, p := range l.pages {
		l.finish(t, p)
	}
	return l
}

func (l *layout) addReader(t *tree, agent string, at place) {
	file := t.real(at.file)
	i := slices.IndexFunc(l.pages, func(p *page) bool { return t.real(p.file) == file })
	if i < 0 {
		i, l.pages = len(l.pages), append(l.pages, &page{sheet: sheet{room: maxBytes}, place: place{file: at.file}})
	}
	p := l.pages[i]
	p.readers, p.importer, p.lead = append(p.readers, agent), cmp.Or(p.importer, at.importer), p.lead+at.lead
	if at.limit > 0 {
		const markers = 400
		p.room = min(p.room, at.limit-len(t.theirs(file))-markers)
	}
}

// instruct puts a rule on a page, and returns the page's readers that are to have it as a skill instead.
func (l *layout) instruct(p *page, r Rule) (asSkill []string) {
	var takers []string
	for _, agent := range p.readers {
		switch {
		case !r.Scope.HasAgent(agent):
		case r.Hints[agent].As == solution.Skill:
			asSkill = append(asSkill, agent)
		default:
			takers = append(takers, agent)
		}
	}
	if len(takers) == 0 {
		return asSkill
	}
	text := r.text(takers, p.readers)
	if !p.fits(text) {
		l.warnings = append(l.warnings, fmt.Sprintf("%s has no room for %s, which %s can have only as a skill.", p.file, r.ID, names(takers)))
		return append(asSkill, takers...)
	}
	p.add(text)
	for _, agent := range takers {
		l.placed = append(l.placed, Placement{r.ID, r.Version, r.Revision, agent, p.file})
	}
	return asSkill
}

func (l *layout) addSkill(t *tree, r Rule, takers []string) {
	if len(takers) == 0 {
		return
	}
	if l.skills++; l.skills > maxSkills {
		l.warnings = append(l.warnings, fmt.Sprintf("%s is left out for %s, since %d patterns are skills already. Retire some, or narrow their scopes.", r.ID, names(takers), maxSkills))
		return
	}
	for _, a := range adapters {
		if file := path.Join(a.skills, solution.SkillName(r.ID), skillFile); slices.Contains(takers, a.agent) {
			l.files[t.real(file)] = r.skill()
			l.placed = append(l.placed, Placement{r.ID, r.Version, r.Revision, a.agent, file})
		}
	}
}

func (l *layout) finish(t *tree, p *page) {
	switch {
	case p.rules == "":
		return
	case p.file == claudeRules:
		l.files[t.real(p.file)] = p.String()
	default:
		l.blocks[t.real(p.file)] = p.lead + p.String()
	}
	if p.importer != "" {
		l.blocks[t.real(p.importer)] = "@" + p.file + "\n"
	}
}

const skillFile = "SKILL.md"

// skill is r's SKILL.md. It is the same for every agent, since teams link one agent's folder to another's.
func (r Rule) skill() string {
	takers := slices.DeleteFunc(slices.Clone(solution.Agents), func(agent string) bool { return !r.Scope.HasAgent(agent) })
	description := inert(fmt.Sprintf("%.*s", maxDescription, r.Name+". Read this team rule before work where this could happen: "+r.Problem))
	return fmt.Sprintf("---\nname: %s\ndescription: %s\nmetadata:\n  version: \"%d\"\n---\n\n%s",
		solution.SkillName(r.ID), jsonfile.Encode(description+" "+r.Mark().Tag()), r.Version, r.text(takers, solution.Agents))
}
