package distribute

import (
	"regexp"
	"strings"
	"sync"

	"github.com/runloft/runloft/internal/catalog/solution"
)

// The files that agents load from a checkout.
const (
	agentsFile   = "AGENTS.md"
	overrideFile = "AGENTS.override.md"
	claudeFile   = "CLAUDE.md"
	geminiFile   = "GEMINI.md"
	// claudeRules is imported by CLAUDE.md, and not written there, because Grok Build reads that as well as AGENTS.md.
	claudeRules = ".runloft/claude.md"

	claudeSkills = ".claude/skills"
	sharedSkills = ".agents/skills"
)

// adapter knows where one agent reads.
type adapter struct {
	agent  string
	skills string // the folder
	locate func(*tree) place
}

// place is where an agent gets its rules in a checkout.
type place struct {
	file     string // whose block has them, or claudeRules
	importer string // a file whose block must import that one, if the agent would not find it
	lead     string // what the block must say first
	limit    int    // on the whole file, in bytes, if the agent has one
}

var adapters = []adapter{
	{solution.Claude, claudeSkills, locateClaude},
	{solution.Codex, sharedSkills, locateCodex},
	{solution.Pi, sharedSkills, locatePi},
	{solution.Gemini, sharedSkills, locateGemini},
	{solution.Grok, sharedSkills, func(*tree) place { return place{file: agentsFile} }},
}

var importsAgents = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|\s)@(?:\./)?AGENTS\.md\b`) })

// readsAgents reports whether an agent's own file already brings in AGENTS.md.
func (t *tree) readsAgents(own string) bool {
	return t.real(own) == t.real(agentsFile) || importsAgents().MatchString(t.theirs(own))
}

func locateClaude(t *tree) place {
	switch {
	case t.readsAgents(claudeFile):
		return place{file: agentsFile}
	case t.real(claudeFile) == t.real(geminiFile):
		return place{file: claudeFile}
	case t.theirs(claudeFile)+t.theirs(".claude/"+claudeFile) == "" && t.theirs(agentsFile) != "":
		// Claude Code reads AGENTS.md only while there is no CLAUDE.md, so a new one must not take that away.
		return place{file: agentsFile, importer: claudeFile}
	}
	return place{file: claudeRules, importer: claudeFile}
}

func locateCodex(t *tree) place {
	const limit = 32 << 10 // past which it drops the end, and so the block
	if t.theirs(overrideFile) != "" {
		return place{file: overrideFile, limit: limit}
	}
	return place{file: agentsFile, limit: limit}
}

func locatePi(t *tree) place {
	if t.theirs(agentsFile) == "" && t.theirs(claudeFile) != "" {
		// Pi reads CLAUDE.md only while there is no AGENTS.md.
		return place{file: agentsFile, lead: "If you are Pi, read CLAUDE.md first. It has this repository's other instructions.\n\n"}
	}
	return place{file: agentsFile}
}

func locateGemini(t *tree) place {
	// That file's context.fileName may name it.
	if t.readsAgents(geminiFile) || strings.Contains(t.text(".gemini/settings.json"), `"`+agentsFile+`"`) {
		return place{file: agentsFile}
	}
	return place{file: geminiFile}
}
