package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/runloft/runloft/internal/catalog/registry"
)

// findings are what is wrong, or probably wrong, in a root.
type findings struct {
	Faults   []registry.Notice `json:"faults"`
	Warnings []registry.Notice `json:"warnings"`
}

// report tells the findings. If there are faults, it also returns an error, and
// prints them as the command's result under --json.
func (e *environment) report(f findings) (findings, error) {
	f = findings{Faults: registry.Sorted(f.Faults), Warnings: registry.Sorted(f.Warnings)}
	for _, warning := range f.Warnings {
		e.say("warning: %s", warning)
		e.annotate("warning", warning)
	}
	if len(f.Faults) == 0 {
		return f, nil
	}
	for _, fault := range f.Faults {
		e.annotate("error", fault)
	}
	if e.JSON {
		return f, errors.Join(registry.Faults(f.Faults), json.NewEncoder(e.stdout).Encode(f))
	}
	return f, registry.Faults(f.Faults)
}

var (
	annotationText     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotate puts a notice on its line of a pull request, under GitHub's or Forgejo's Actions.
func (e *environment) annotate(level string, n registry.Notice) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	// An annotation's path begins at the repository, which the root may lie below.
	root, _ := filepath.Abs(e.Root)
	if below, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), root); err == nil && filepath.IsLocal(below) {
		n.File = path.Join(filepath.ToSlash(below), n.File)
	}
	to := e.stdout
	if e.JSON {
		to = e.stderr // the runner reads both
	}
	fmt.Fprintf(to, "::%s file=%s,line=%d::%s\n", level, annotationProperty.Replace(n.File), n.Line, annotationText.Replace(n.Problem+". "+n.Remedy+"."))
}

// tally is how large a registry is.
type tally struct {
	Skills       int `json:"skills"`
	FailureModes int `json:"failure_modes"`
}

func tallyOf(r *registry.Registry) tally {
	return tally{Skills: len(r.Skills), FailureModes: len(r.Modes)}
}

func (t tally) String() string {
	return fmt.Sprintf("%d skills and %d failure modes, with the built-in ones", t.Skills, t.FailureModes)
}

// oneLine keeps an agent's text from moving the cursor of a terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
