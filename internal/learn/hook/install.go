package hook

import (
	"fmt"
	"path/filepath"
	"regexp"
)

// Change is what Install or Uninstall did.
type Change struct {
	Agent   string `json:"agent"`
	File    string `json:"file"`
	Changed bool   `json:"changed"`
	Advice  string `json:"advice,omitempty"` // what the person must still do
}

// Install makes the agent run "program hook" when a turn, a subagent or a
// session ends, and "program hook start" when one begins, in place of any program that it installed before. It makes the
// agent's folder if there is none. After an error the file is as it was.
func (a Agent) Install(program string) (Change, error) {
	if !filepath.IsAbs(program) {
		return Change{Agent: a.Name}, fmt.Errorf("install the hook of %s: %q is not an absolute path", a.Name, program)
	}
	s, err := a.setup()
	if err != nil {
		return Change{Agent: a.Name}, err
	}
	var disabled bool
	change, err := a.edit(s.file, func(text string) (string, error) {
		disabled = disablesHooks.MatchString(text)
		return s.format.add(text, program)
	})
	if disabled {
		change.Advice = "It will not run while disableAllHooks is true there."
	} else if change.Changed {
		change.Advice = s.advice
	}
	return change, err
}

var disablesHooks = regexp.MustCompile(`"disableAllHooks"\s*:\s*true`)

// Uninstall takes out what Install put in, and nothing else. A settings file
// that held only the hook is left holding {}, since it may be the person's own.
func (a Agent) Uninstall() (Change, error) {
	s, err := a.setup()
	if err != nil {
		return Change{Agent: a.Name}, err
	}
	return a.edit(s.file, s.format.remove)
}

func (a Agent) edit(file string, edit func(string) (string, error)) (Change, error) {
	path := filepath.Join(a.Home, file)
	changed, err := rewrite(path, edit)
	if err != nil {
		err = fmt.Errorf("%s was left alone: %w", path, err)
	}
	return Change{Agent: a.Name, File: path, Changed: changed}, err
}

// A format puts the hook into a file's text, or takes it out. No text stands
// for no file.
type format interface {
	add(text, program string) (string, error)
	remove(text string) (string, error)
}

// setup is how one agent takes a hook.
type setup struct {
	file   string // within the agent's Home
	format format
	advice string
}

// timeoutSeconds is the most that Codex allows a hook at the end of a session.
const timeoutSeconds = 3

func (a Agent) setup() (setup, error) {
	switch a.Name {
	case claude:
		return setup{
			file:   "settings.json",
			format: settings{agent: a.Name, events: []string{"Stop", "StopFailure", "SubagentStop", "SessionEnd"}, timeout: timeoutSeconds},
		}, nil
	case codex:
		return setup{
			file:   "hooks.json",
			format: settings{agent: a.Name, events: []string{"Stop", "Interrupt", "SubagentStop", "SessionEnd"}, timeout: timeoutSeconds},
			advice: "Codex runs only hooks that you trust: start it, type /hooks, and trust Runloft's.",
		}, nil
	case pi:
		return setup{
			file:   "extensions/runloft.js",
			format: extension{},
			advice: "Type /reload in any Pi that is running.",
		}, nil
	case gemini:
		return setup{
			file:   "settings.json",
			format: settings{agent: a.Name, events: []string{"AfterAgent", "SessionEnd"}, timeout: timeoutSeconds * 1000},
			advice: "Restart any Gemini CLI that is running. It runs hooks only in folders that you trust.",
		}, nil
	case grok:
		return setup{
			file: "hooks/runloft.json",
			format: settings{
				agent:   a.Name,
				events:  []string{"Stop", "StopFailure", "StopCancelled", "SubagentStop", "SessionEnd"},
				timeout: timeoutSeconds,
				ownFile: true,
			},
			advice: "Restart any Grok Build that is running.",
		}, nil
	default:
		return setup{}, fmt.Errorf("%q has no hooks that Runloft knows: use runloft import --watch", a.Name)
	}
}
