package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/runloft/runloft/internal/learn/capture"
	"github.com/runloft/runloft/internal/learn/distribute"
	"github.com/runloft/runloft/internal/learn/hook"
	"github.com/runloft/runloft/internal/ledger/session"
)

type hookStartCommand struct {
	Agent string `arg:"" enum:"claude,codex,pi,gemini,grok"`
}

// Run briefs a session from the cache, and leaves it to a process of its own to report what the session has, and to renew the cache.
func (s hookStartCommand) Run(ctx context.Context, e *environment, c *hookCommand) error {
	start, ok := hook.StartOf(s.Agent, readPayload(os.Stdin), os.Getenv)
	if !ok {
		return nil
	}
	h, err := findHome()
	if err != nil {
		return err
	}
	settings, err := c.resolve(e, h)
	if err != nil {
		return err
	}
	origin, err := h.origin(settings, session.ByHook)
	if err != nil {
		return err
	}
	if start.Dir, err = filepath.Abs(start.Dir); err != nil {
		return err
	}
	repo := capture.RepoOf(ctx, start.Dir)
	if !origin.Allow.Has(start.Dir, repo) {
		return nil // it is not the team's work
	}

	spool := settings.SpoolIn(h.stateDir())
	var rules []distribute.Rule
	if start.Listens() {
		_, rules = cacheIn(spool).Load().For(repo)
	}
	briefing := distribute.Brief(rules, start.Agent, start.Session, distribute.InPlace(start.Dir, start.Agent))
	if briefing.Text != "" {
		if _, err := e.stdout.Write(start.Answer(briefing.Text)); err != nil {
			return err
		}
	}
	if !start.Fresh {
		return nil
	}
	return errors.Join(spool.NoteStart(session.Start{Session: start.Session, Exposures: briefing.Exposures}), startCourier(h, settings))
}

// cacheIn returns the cache of the rules of a spool's destination.
func cacheIn(spool capture.Spool) distribute.Cache {
	return distribute.Cache(filepath.Join(string(spool), "rules"))
}
