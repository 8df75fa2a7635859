package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"github.com/runloft/runloft/internal/learn/capture"
	"github.com/runloft/runloft/internal/learn/hook"
	"github.com/runloft/runloft/internal/ledger/session"
)

type chosenAgents struct {
	Agents []string `arg:"" optional:"" name:"agent" enum:"claude,codex,pi,gemini,grok" help:"Any of ${enum}. By default each that is on this machine."`
}

func (c chosenAgents) in(h home) []hook.Agent {
	return slices.DeleteFunc(h.agents(), func(agent hook.Agent) bool {
		if len(c.Agents) > 0 {
			return !slices.Contains(c.Agents, agent.Name)
		}
		_, err := os.Stat(agent.Home)
		return err != nil
	})
}

type hookResult struct {
	Changes       []hook.Change `json:"changes"`
	Settings      string        `json:"settings,omitempty"` // the file
	Destination   string        `json:"destination,omitempty"`
	changed, same string
}

func (r hookResult) String() string {
	var lines []string
	for _, c := range r.Changes {
		verb := r.same
		if c.Changed {
			verb = r.changed
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: %s %s. %s", c.Agent, verb, c.File, c.Advice)))
	}
	if r.Settings != "" {
		lines = append(lines, "Sessions go to "+r.Destination+", as saved in "+r.Settings+".", "For those from before now, run runloft import with the same flags.")
	}
	return strings.Join(lines, "\n")
}

// changeAll goes on past an agent whose settings cannot be changed.
func (e *environment) changeAll(agents []hook.Agent, result hookResult, change func(hook.Agent) (hook.Change, error)) (faults error) {
	for _, agent := range agents {
		if done, err := change(agent); err != nil {
			faults = errors.Join(faults, err)
		} else {
			result.Changes = append(result.Changes, done)
		}
	}
	return errors.Join(e.print(result), faults)
}

type hookInstallCommand struct{ chosenAgents }

func (i hookInstallCommand) Run(ctx context.Context, e *environment, c *hookCommand) error {
	h, err := findHome()
	if err != nil {
		return err
	}
	agents := i.in(h)
	if len(agents) == 0 {
		// A machine is often set up before its agent has first run.
		e.say("No agent has a folder in %s yet, so the hook goes to Claude Code. For others: runloft hook install codex pi gemini grok", h)
		agents = chosenAgents{Agents: []string{"claude"}}.in(h)
	}
	program, err := e.lastingProgram(h)
	if err != nil {
		return err
	}
	settings, err := c.save(ctx, e, h)
	if err != nil {
		return err
	}
	result := hookResult{Settings: h.settingsFile(), Destination: destinationOf(settings), changed: "added the hook to", same: "the hook is already in"}
	return e.changeAll(agents, result, func(agent hook.Agent) (hook.Change, error) { return agent.Install(program) })
}

// save settles where the hook sends sessions. A destination that the flags name replaces the saved one.
func (c *hookCommand) save(ctx context.Context, e *environment, h home) (capture.Settings, error) {
	settings, err := c.resolve(e, h)
	if err != nil {
		return settings, err
	}
	if given := c.settings(e); settings.Server != given.Server && given.DataDir+given.DatabaseURL != "" {
		settings = given
	}
	origin, err := h.origin(settings, session.ByInstall)
	if err != nil {
		return settings, err
	}
	settings.Allow = origin.Allow
	if settings.Server != "" {
		settings.DataDir, settings.DatabaseURL = "", ""
		err = e.introduce(ctx, h, settings, origin)
	} else if settings.DataDir != "" {
		settings.DataDir, err = filepath.Abs(settings.DataDir)
	}
	if err != nil {
		return settings, err
	}
	if settings.Server == "" {
		e.say("If patterns are in force, run runloft hook flush once, so that the very next session gets them.")
	}
	return settings, settings.Save(h.settingsFile())
}

const greetingTimeout = 5 * time.Second

// introduce tells a server to expect this machine's hook, fetches its patterns, and warns of what would keep its sessions from arriving.
func (e *environment) introduce(ctx context.Context, h home, settings capture.Settings, origin capture.Origin) error {
	if len(origin.Allow) == 0 {
		e.say("warning: the allow-list is empty, so nothing will be sent. Install again with --allow OWNER/NAME, or --allow FOLDER.")
	}
	ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	return e.withDestination(ctx, settings, func(b backend) error {
		if err := origin.To(b.sessions).Greet(ctx); err != nil {
			e.say("warning: sessions will wait on this machine until the server takes them: %v", err)
		} else if err := cacheIn(settings.SpoolIn(h.stateDir())).Renew(ctx, b.rules); err != nil {
			e.say("warning: %v", err)
		}
		return nil
	})
}

func destinationOf(s capture.Settings) string {
	switch {
	case s.Server != "":
		return fmt.Sprintf("%s (allowed: %s)", s.Server, cmp.Or(strings.Join(s.Allow, ", "), "nothing"))
	case s.DatabaseURL != "":
		return "the database of --database-url"
	default:
		return cmp.Or(s.DataDir, "this machine's own database")
	}
}

// lastingProgram returns a path at which agents will find this program. Under `go run` that takes a copy.
func (e *environment) lastingProgram(h home) (string, error) {
	program, err := os.Executable()
	if err != nil || !strings.Contains(program, "/go-build") {
		return program, err
	}
	lasting := filepath.Join(h.stateDir(), "runloft")
	content, err := os.ReadFile(program)
	if err == nil {
		err = os.MkdirAll(h.stateDir(), 0o700)
	}
	if err == nil {
		err = renameio.WriteFile(lasting, content, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("copy the program out of Go's cache: %w", err)
	}
	e.say("This program is in Go's cache, so the hook runs a copy: %s", lasting)
	return lasting, nil
}

type hookUninstallCommand struct{ chosenAgents }

func (u hookUninstallCommand) Run(e *environment) error {
	h, err := findHome()
	if err != nil {
		return err
	}
	if _, err := os.Stat(h.settingsFile()); err == nil {
		e.say("The settings stay in %s, with any token.", h.settingsFile())
	}
	return e.changeAll(u.in(h), hookResult{changed: "took the hook out of", same: "the hook is not in"}, hook.Agent.Uninstall)
}
