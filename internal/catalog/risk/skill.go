package risk

import (
	"bytes"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/queries"
)

// OfSkill returns the risks of a change to a skill.
func OfSkill(before, after skill.Definition) []string {
	var f findings
	drops := func(state skill.State) bool { return before.Machine.Has(state) && !after.Machine.Has(state) }
	gains := func(state skill.State) bool { return !before.Machine.Has(state) && after.Machine.Has(state) }

	f.when(drops(skill.Verify), "It drops VERIFY, so a run can complete with no check passing.")
	f.when(gains(skill.Patch) && !after.Machine.Has(skill.Verify) && !drops(skill.Verify), "It changes code, and has no VERIFY.")
	if before.ID == "" {
		f.when(after.Status == queries.SkillActive, "It is new, and begins as active, with no trial as experimental.")
		f.when(after.Executor != queries.ExecutorLocal, "It runs on the executor %s.", after.Executor)
	} else {
		f.when(drops(skill.Plan), "It drops PLAN, so a run no longer says what it will do.")
		f.when(gains(skill.Patch), "It gains PATCH, so it may now change code.")
		f.when(gains(skill.PR), "It gains PR, so it may now open pull requests.")
		f.when(after.Executor != before.Executor, "It has a new executor: %s, not %s.", after.Executor, before.Executor)
		f.when(after.MaxDurationS > before.MaxDurationS, "Its time limit is longer: %s, not %s.", limit(after), limit(before))
		f.when(after.Owner == "" && before.Owner != "", "It loses its owner, %s.", before.Owner)
		f.when(after.Status == queries.SkillActive && before.Status != after.Status, "It becomes active, from %s.", before.Status)
		f.when(after.Instructions == "" && before.Instructions != "", "It loses its instructions.")
	}

	tools := allowedTools.FindString(after.Instructions)
	f.when(tools != "" && tools != allowedTools.FindString(before.Instructions), "It changes which tools an agent may use without asking.")
	f.readByAgents("SKILL.md", before.Instructions, after.Instructions)
	for _, path := range slices.Sorted(maps.Keys(after.Files)) {
		text := after.Files[path]
		f.when(text != before.Files[path] && (strings.HasPrefix(path, "scripts/") || strings.HasPrefix(text, "#!")), "It brings a new or changed script, %s.", path)
		f.readByAgents(path, before.Files[path], text)
	}
	f.ofStages(before, after)
	for _, path := range slices.Sorted(maps.Keys(after.Assets)) {
		f.when(!bytes.Equal(before.Assets[path], after.Assets[path]), "It brings %s, which is not text and cannot be shown here.", path)
	}
	return f
}

func (f *findings) ofStages(before, after skill.Definition) {
	for _, old := range before.Stages {
		f.when(!slices.ContainsFunc(after.Stages, func(s skill.Stage) bool { return s.ID == old.ID }), "It drops the stage %s.", old.ID)
	}
	f.when(before.Procedure != "" && after.Procedure != before.Procedure, "It drops the procedure %s, and with it all that code checks of the answers.", before.Procedure)
	f.when(before.HasTasks() && !reflect.DeepEqual(before.Benchmarks, after.Benchmarks), "It changes which benchmark tasks it is judged on.")
	for _, name := range slices.Sorted(maps.Keys(before.Constants)) {
		f.when(!bytes.Equal(before.Constants[name], after.Constants[name]), "It changes %s, which answers may be checked against.", name)
	}
	for _, path := range slices.Sorted(maps.Keys(after.ForModels().Prompts)) {
		f.readByAgents(path, before.Prompts[path], after.Prompts[path])
	}
}

func limit(s skill.Definition) string {
	return strings.Replace(strings.Replace((time.Duration(s.MaxDurationS)*time.Second).String(), "m0s", "m", 1), "h0m", "h", 1)
}

var (
	allowedTools = regexp.MustCompile(`(?m)^["']?allowed-tools["']? *:.*(\n[ -].*)*`)
	shellAtLoad  = regexp.MustCompile("!`[^`\n]+`|```!\n[^`]*")
	hosts        = regexp.MustCompile(`https?://[\pL\pN.-]*[\pL\pN]`)
	unseen       = regexp.MustCompile(`[\x{200b}\x{2060}\x{feff}\x{202a}-\x{202e}\x{2066}-\x{2069}\x{e0000}-\x{e007f}]+`)
)

// readByAgents looks for what a text gains that an agent would act on, and a reader may skim past.
func (f *findings) readByAgents(name, before, after string) {
	gained := func(pattern *regexp.Regexp) []string {
		old, found := pattern.FindAllString(before, -1), pattern.FindAllString(after, -1)
		slices.Sort(found)
		return slices.DeleteFunc(slices.Compact(found), func(match string) bool { return slices.Contains(old, match) })
	}
	if before == after {
		return
	}
	f.when(len(gained(shellAtLoad)) > 0, "%s gains a command after a !, which Claude Code runs as it loads a skill.", name)
	f.when(len(gained(unseen)) > 0, "%s gains invisible characters, which agents read and editors do not show.", name)
	named := gained(hosts)
	f.when(len(named) > 0, "%s points to somewhere new: %s.", name, strings.Join(named[:min(len(named), 5)], ", "))
}
