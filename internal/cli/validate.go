package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/runloft/runloft/internal/base/client"
	"github.com/runloft/runloft/internal/base/git"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/undeclared"
	"github.com/runloft/runloft/internal/learn/distribute"
)

type validateCommand struct {
	remote
	Ignore []string `placeholder:"PATH" sep:"none" help:"Look for no skill under this path, as if .runloftignore listed it."`
}

type validateResult struct {
	tally
	findings
	against string // the server, if there is one
}

func (r validateResult) String() string {
	if r.against != "" {
		return "Every skill here is valid, and is declared at " + r.against + "."
	}
	return "The registry is valid: " + r.tally.String() + "."
}

func (c validateCommand) Run(ctx context.Context, e *environment) error {
	root, err := e.openRoot(c.Ignore...)
	if err != nil {
		return err
	}
	defer root.Close()

	var result validateResult
	search := undeclared.Search{Root: root.Folder}
	if c.Server == "" || root.HasRegistry() {
		if err := e.requireRegistry(root); err != nil {
			return fmt.Errorf("%w. To check a repository against the live registry, add --server", err)
		}
		loaded, faults := registry.Inspect(e.builtIn, root.Folder)
		_, ofTasks := registry.LoadTasks(e.builtIn, root.Folder)
		result.tally, search.Faults, search.Warnings = tallyOf(loaded), slices.Concat(faults, ofTasks), loaded.Warnings
		for _, s := range loaded.Skills {
			search.Declared = append(search.Declared, s.ID)
		}
		for _, p := range loaded.Patterns {
			search.Patterns = append(search.Patterns, p.ID)
		}
	}
	if c.Server != "" {
		live, patterns, err := c.live(ctx)
		if err != nil {
			return err
		}
		search.Patterns = append(search.Patterns, patterns...)
		if search.Declared = append(search.Declared, live...); !root.HasRegistry() {
			result.Skills, result.against = len(live), c.Server
		}
	}

	tracked, untracked, err := filesOf(ctx, root)
	if err != nil {
		return err
	}
	search.InSkillFolders(slices.Concat(tracked, untracked))
	search.InCode(tracked)
	if result.findings, err = e.report(findings{Faults: search.Faults, Warnings: search.Warnings}); err != nil {
		return err
	}
	return e.print(result)
}

// live returns the ids of a server's skills and patterns.
func (c validateCommand) live(ctx context.Context) (skills, patterns []string, err error) {
	server, err := client.Connect(c.Server, c.Token)
	if err != nil {
		return nil, nil, err
	}
	if skills, err = liveSkills(ctx, server); err != nil {
		return nil, nil, err
	}
	catalog, err := distribute.Remote{Client: server}.Catalog(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("list the live patterns: %w", err)
	}
	for _, r := range catalog.Rules {
		patterns = append(patterns, r.ID)
	}
	return skills, append(patterns, catalog.Retired...), nil
}

func liveSkills(ctx context.Context, server *client.Client) (ids []string, err error) {
	for params := (client.ListSkillsParams{Limit: new(listing.MaxLimit)}); ; {
		page, err := client.Read[client.SkillList](server.ListSkills(ctx, &params))
		if err != nil {
			return nil, fmt.Errorf("list the live skills: %w", err)
		}
		for _, s := range page.Skills {
			ids = append(ids, s.ID)
		}
		if params.Cursor = page.NextCursor; params.Cursor == nil {
			return ids, nil
		}
	}
}

// notOurs are folders of other people's code, which a repository would ignore.
var notOurs = []string{".git", ".venv", "node_modules", "vendor"}

// filesOf lists a root's files. Outside a repository, every one counts as tracked.
func filesOf(ctx context.Context, r root) (tracked, untracked []string, err error) {
	if tracked, err = r.Tracked(ctx); err == nil {
		untracked, err = r.Untracked(ctx)
	}
	if !errors.Is(err, git.ErrNoCheckout) {
		return tracked, untracked, err
	}
	err = fs.WalkDir(r.FS, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			tracked = append(tracked, path)
		case slices.Contains(notOurs, entry.Name()) || r.Ignores(path):
			return fs.SkipDir
		}
		return nil
	})
	return tracked, nil, err
}
