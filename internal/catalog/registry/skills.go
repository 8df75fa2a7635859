package registry

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/queries"
)

const maxDurationS = 30 * 24 * 60 * 60

// An id or a code stands in URLs and file names.
var identifier = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)

func (e *entry) identifier(key string) string {
	id := e.text(key)
	if !identifier.MatchString(id) {
		e.reject(e.fields[key], key, "up to 128 letters, digits, dots, dashes and underscores, beginning with a letter or digit")
	}
	return id
}

func (l *loader) skills() []skill.Definition {
	entries := l.layer(SkillsFile, listKind{key: "skills", noun: "skill", idKey: "id"})
	own, folders := l.skillFolders(l.team, SkillsFolder), l.skillFolders(l.builtIn, SkillsFolder)
	maps.Copy(folders, own) // a team's folder replaces ours whole
	prompts := promptFolders{builtIn: l.skillFolders(l.builtIn, PromptsFolder), team: l.skillFolders(l.team, PromptsFolder)}

	var skills []skill.Definition
	var staged []string
	for _, entry := range entries {
		definition := readSkill(entry.merged)
		name := skill.FolderName(definition.ID)
		if folder, ok := folders[name]; ok {
			l.attach(folder, &definition)
		}
		delete(own, name)
		if l.attachPrompts(prompts, entry.merged, &definition); len(definition.Stages) > 0 {
			staged = append(staged, name)
		}
		skills = append(skills, definition)
	}
	if !l.unparsed[SkillsFile] {
		l.unusedPrompts(prompts.team, staged)
		for _, folder := range own {
			l.faults = append(l.faults, Undeclared(path.Join(folder.dir, InstructionsFile), 1, path.Base(folder.dir)))
			l.attach(folder, new(skill.Definition)) // for its other faults
		}
	}
	slices.SortFunc(skills, func(a, b skill.Definition) int { return cmp.Compare(a.ID, b.ID) })
	return skills
}

// Undeclared is the fault of a skill that is used at a place, but not declared.
func Undeclared(file string, line int, name string) Notice {
	return place{file, line}.notice("Declare it in "+SkillsFile+", or list the path in "+IgnoreFile, "skill %s is not declared in the registry", []any{name})
}

func readSkill(e *entry) skill.Definition {
	e.require("name", "description", "executor", "max_duration_s", "tags")
	status := choice(e, "status", queries.SkillExperimental, queries.SkillActive, queries.SkillDeprecated)
	return skill.Definition{
		ID:           e.identifier("id"),
		Name:         e.text("name"),
		Description:  e.text("description"),
		Executor:     choice(e, "executor", queries.ExecutorLocal, queries.ExecutorDoRunner, queries.ExecutorVercelSandbox),
		MaxDurationS: e.integer("max_duration_s", 1, maxDurationS),
		Tags:         e.texts("tags"),
		Machine:      readMachine(e),
		Owner:        e.text("owner"),
		Status:       cmp.Or(status, queries.SkillActive),
		Benchmarks:   readBenchmarks(e),
		Extra: e.extra("id", "name", "description", "executor", "max_duration_s", "tags", "state_machine", "owner", "status",
			"stages", "procedure", "benchmarks"),
	}
}

func readMachine(e *entry) skill.Machine {
	declared, ok := e.get("state_machine")
	if !ok {
		return skill.All
	}
	faults := len(e.faults)
	machine := skill.MachineOf(e.texts("state_machine"))
	inOrder := slices.DeleteFunc(slices.Clone(skill.All), func(state skill.State) bool { return !machine.Has(state) })
	if len(e.faults) == faults && (len(machine) == 0 || !slices.Equal(machine, inOrder)) {
		e.fault(declared.at, "List one or more of "+joined(skill.All)+", each once and in that order",
			"`state_machine` of %s is [%s]", e.name, joined(machine))
	}
	return machine
}
