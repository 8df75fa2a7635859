package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/runloft/runloft/internal/learn/capture"
	"github.com/runloft/runloft/internal/learn/distribute"
)

type patternsCommand struct {
	Pull patternsPullCommand `cmd:"" help:"Write the patterns that were approved in the inbox to ssot/patterns/, to commit and sync."`
}

type patternsPullCommand struct {
	remote
	Force bool `help:"Overwrite a file that has changes which no reviewer has seen."`
}

type pullResult struct {
	Written  []string `json:"written"`
	Awaiting int      `json:"awaiting"` // their sync
}

func (r pullResult) String() string {
	switch {
	case r.Awaiting == 0:
		return "No pattern is approved and waiting for its file."
	case len(r.Written) == 0:
		return "Every approved pattern has its file already. Commit them, and run runloft sync."
	}
	return "Wrote " + strings.Join(r.Written, "\nWrote ") + "\nCommit that, and run runloft sync for it to take effect."
}

func (c patternsPullCommand) Run(ctx context.Context, e *environment) error {
	root, err := e.openRoot()
	if err != nil {
		return err
	}
	defer root.Close()
	// A sync from any other folder would retire the rest of the registry.
	if err := e.requireRegistry(root); err != nil {
		return err
	}
	return e.withRules(ctx, c.remote, func(_ distribute.Source, catalog distribute.Catalog) error {
		plan, err := distribute.Pull(os.DirFS(root.Dir), catalog.Awaiting)
		if err != nil {
			return err
		}
		if err := refuseEdits(plan, "Copy what you want to keep"); err != nil && !c.Force {
			return err
		}
		if err := distribute.Write(root.Dir, plan.Changes); err != nil {
			return err
		}
		return e.print(pullResult{Written: plan.Paths(), Awaiting: len(catalog.Awaiting)})
	})
}

// withRules calls use with the approved patterns of the server that flags name, or else of the database.
func (e *environment) withRules(ctx context.Context, flags remote, use func(distribute.Source, distribute.Catalog) error) error {
	settings := capture.Settings{Server: flags.Server, Token: flags.Token, DataDir: e.DataDir, DatabaseURL: e.DatabaseURL}
	if h, err := findHome(); err == nil {
		saved, err := capture.LoadSettings(h.settingsFile())
		if err != nil {
			return err
		}
		settings = settings.Over(saved)
	}
	return e.withBackend(ctx, settings, func(b backend) error {
		catalog, err := b.rules.Catalog(ctx)
		if err != nil {
			return fmt.Errorf("read the patterns: %w", err)
		}
		return use(b.rules, catalog)
	})
}
