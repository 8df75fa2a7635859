package signal

import "regexp"

// Lesson is a rule for a mistake that is known beforehand.
type Lesson struct{ Name, Resolution string }

// kin is a mistake that each agent or program words in its own way, and that one rule would prevent.
type kin struct {
	mode        string
	basis       func() *regexp.Regexp // nil takes the whole mode
	name, title string
	Lesson
}

func (k kin) subject() subject { return shared(k.name, k.name, k.title) }

const readFirst = "Read the file just before you edit it, and copy the text to replace from that reading."

const searchFirst = "List the folder, or search for a file, before you read it. Do not guess its path."

var kindred = []kin{
	{
		"EDIT.TEXT_NOT_FOUND", nil, "edit text not found", "Edits fail because the text to replace is not in the file",
		Lesson{"Copy the text to replace from a fresh reading", readFirst},
	},
	{
		"EDIT.AMBIGUOUS", nil, "edit ambiguous", "Edits fail because the text to replace is in the file more than once",
		Lesson{"Make the text to replace unique", "Quote enough of the lines around it to match one place, or ask to replace all."},
	},
	{
		"EDIT.STALE_READ", nil, "edit before read", "Edits are refused because the file has not been read as it is now",
		Lesson{"Read a file before you edit it", readFirst},
	},
	{
		"EDIT.NO_CHANGE", nil, "edit changes nothing", "Edits are refused because they change nothing",
		Lesson{"Check that an edit is still needed", "Look at the file as it is now. It may have the change already."},
	},
	{
		notFound, nil, "guessed path", "Agents guess a file's path, and it does not exist",
		Lesson{"Find a file before you read it", searchFirst},
	},
	{
		"GIT.CONFLICT", nil, "git conflict", "A merge or rebase stops at a conflict",
		Lesson{"Begin from the latest base branch", "Fetch, and bring your branch up to date with its base, before you change anything."},
	},
	{
		"GIT.WRONG_STATE", lazily(`no upstream`), "no upstream branch", "git fails because the branch has no upstream",
		Lesson{"Set a new branch's upstream", "Push a new branch with `git push --set-upstream origin HEAD`."},
	},
	{
		"BUILD.COMPILE_ERROR", lazily(`^undefined: [a-z]+$|imported and not used`), "go imports", "Go edits leave an import missing or unused",
		Lesson{"Keep Go imports in step with an edit", "Add or remove the import in the same edit, or run `goimports -w` on the file before you build."},
	},
	{
		"NET.UNREACHABLE", lazily(`no such host|(?i:could not resolve host)|ENOTFOUND|name resolution`), "no dns", "Commands need the network, and no host can be resolved",
		Lesson{"Expect to have no network", "If a host cannot be resolved, do not try other ways to reach it. Ask for network access, or say what you could not run."},
	},
	{
		"SHELL.SYNTAX", lazily(`^no matches found`), "zsh glob", "zsh refuses a command whose glob matches no file",
		Lesson{"Quote globs in zsh", "Quote a pattern that is meant for the program, and use `find` for files that may not exist."},
	},
}

// LessonOf returns the rule for the signal that has an ID, if that is a known mistake's.
func LessonOf(id string) (Lesson, bool) {
	for _, k := range kindred {
		if k.subject().id(errorPrefix) == id {
			return k.Lesson, true
		}
	}
	return Lesson{}, false
}
