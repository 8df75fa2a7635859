package signal

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/runloft/runloft/internal/ledger/failure/cause"
	"github.com/runloft/runloft/queries"
)

var (
	shells = []string{"bash", "shell", "exec", "exec_command", "local_shell", "powershell", "run_shell_command", "run_terminal_command", "run_terminal_cmd"}
	// lookups are the programs that only show what is there.
	lookups = []string{
		"cat", "sed", "head", "tail", "nl", "ls", "find", "fd", "tree", "grep", "rg", "wc", "pwd", "which", "stat", "echo", "cd", "sleep",
		"git status", "git diff", "git log", "git show", "git branch", "git grep", "git remote", "git rev-parse", "git ls-files", "go doc",
	}
	searchers = []string{"glob", "grep", "ls", "find", "fd", "rg", "tree", "list_directory", "list_dir", "git ls-files"}
)

func (e Event) isShell() bool { return slices.Contains(shells, strings.ToLower(e.Tool)) }

// principal is the one command of a line that matters most: the one that runs tests, else the last that does more than look.
type principal struct {
	text    string
	program string
	gist    string // as a person would quote it
}

// ready returns e with its command to be parsed once, if a signal asks.
func (e Event) ready() Event {
	e.principal = sync.OnceValue(func() (p principal) {
		line, _, _ := strings.Cut(e.Command, "\n")
		for _, part := range sequence().Split(line, -1) {
			name := cause.Program(substitution().ReplaceAllString(part, "x"))
			if p.program == "" || p.program == "cd" || name != "" && !slices.Contains(lookups, name) {
				p.text, p.program = part, name
			}
			if e.Kind == queries.EventTestRun && strings.Contains(name, "test") {
				break
			}
		}
		if slices.Contains(lookups, p.program) {
			p.text = line // no part of it matters most
		}
		p.gist = clip(scenery().ReplaceAllString(p.text, ""), 160)
		return p
	})
	return e
}

func (e Event) gist() string { return e.principal().gist }

// program names what a call runs, such as "go test", or else its tool.
func (e Event) program() string {
	if !e.isShell() {
		return e.Tool
	}
	return cmp.Or(e.principal().program, e.Tool)
}

// works reports whether e is a command that does more than look.
func (e Event) works() bool {
	return e.Kind == queries.EventTestRun || e.Kind != queries.EventEdit && e.isShell() && !slices.Contains(lookups, e.program())
}

func (e Event) searches() bool { return slices.Contains(searchers, strings.ToLower(e.program())) }

// lazily spares every start of the program, a hook's too, the compiling.
func lazily(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	// scenery is the part of a command that only says how much of its output to show.
	scenery      = lazily(` *2>&1| *\| *(?:head|tail)\b[^|;&]*$`)
	sequence     = lazily(` *(?:&&|\|\||; ) *`)
	substitution = lazily(`\$\([^)]*\)`)
	testFile     = lazily(`[\w.-]+(?:_test\.(?:go|py|exs|rs|cc|dart)|\.(?:test|spec)\.[cm]?[jt]sx?|_spec\.rb|Tests?\.(?:java|kt|cs|php|swift))\b|\btest_[\w-]+\.py\b`)
)

// clip returns a text on one line, of about limit characters at most.
func clip(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return string(runes)
}

// code quotes a text as Markdown does.
func code(text string) string { return "`" + strings.ReplaceAll(text, "`", "'") + "`" }

// file returns the first file that a call names, by its folder and name. What is above those differs between machines.
func (e Event) file() string {
	first, _, _ := strings.Cut(strings.ReplaceAll(e.Command, `\`, "/"), ", ")
	return path.Join(path.Base(path.Dir(first)), path.Base(first))
}

// quoted names a call in a sentence.
func (e Event) quoted() string {
	switch {
	case e.Tool == "" && e.Command == "":
		return "A step"
	case e.Command != "" && (e.Tool == "" || e.isShell()):
		return code(e.gist())
	case e.Kind == queries.EventEdit || path.Ext(e.Command) != "" && !strings.Contains(e.Command, " "):
		return code(e.Tool) + " of " + code(e.file())
	}
	return code(e.Tool)
}

// mishap says what became of a call that failed.
func (e Event) mishap() string { return e.quoted() + " failed with " + code(e.Failure.Title) + "." }
