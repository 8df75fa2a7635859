package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/runloft/runloft/internal/base/git"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/rollout"
)

// errNoRegistry is for a command that needs a registry, and was given none.
var errNoRegistry = errors.New("the current folder has no registry in ssot/: name the folder that does with --root, or begin one with runloft init")

// root is the folder that --root names, else the current one.
type root struct {
	registry.Folder
	git.Checkout
	io.Closer
}

func (e *environment) openRoot(ignored ...string) (r root, err error) {
	r.Dir = cmp.Or(e.Root, ".")
	opened, err := os.OpenRoot(r.Dir)
	if err != nil && e.Root == "" {
		return r, errNoRegistry // a service may well start in a folder that it cannot read
	}
	if err != nil {
		return r, fmt.Errorf("read --root: %w", err)
	}
	r.Closer = opened
	if r.Folder, err = registry.OpenFolder(opened.FS(), ignored...); err != nil {
		_ = r.Close()
	}
	return r, err
}

// requireRegistry returns errNoRegistry only where no --root was named.
func (e *environment) requireRegistry(r root) error {
	switch {
	case r.HasRegistry():
		return nil
	case e.Root == "":
		return errNoRegistry
	}
	return fmt.Errorf("%s has none of %s: --root names the folder that holds ssot/", e.Root, strings.Join(registry.Declarations, ", "))
}

// withTeamFiles calls use with the root, or with no files and no root if there is no registry to be found.
func (e *environment) withTeamFiles(use func(registry.Source, *root) error) error {
	root, err := e.openRoot()
	if err == nil {
		defer root.Close()
		err = e.requireRegistry(root)
	}
	if errors.Is(err, errNoRegistry) {
		return use(registry.Files{}, nil)
	}
	if err != nil {
		return err
	}
	return use(root.Folder, &root)
}

// readRegistry returns the registry on disk, which may be the built-in one alone.
func (e *environment) readRegistry() (loaded *registry.Registry, err error) {
	err = e.withTeamFiles(func(team registry.Source, _ *root) error {
		if loaded, err = registry.Load(e.builtIn, team); err == nil {
			_, err = e.report(findings{Warnings: loaded.Warnings})
		}
		return err
	})
	return loaded, err
}

const maxAncestors = 1000

// commitOf returns where a root stands in git's history, or nil outside it.
func (e *environment) commitOf(ctx context.Context, r root) *rollout.Commit {
	history, err := r.Log(ctx, fmt.Sprint("--max-count=", maxAncestors))
	if err != nil && !errors.Is(err, git.ErrNoCheckout) {
		e.say("warning: cannot tell whether this checkout is stale: %v", err)
	}
	if len(history) == 0 {
		return nil
	}
	shallow, _ := r.IsShallow(ctx)
	commit := &rollout.Commit{SHA: history[0].SHA, Time: history[0].Time, Whole: !shallow && len(history) < maxAncestors}
	for _, ancestor := range history[1:] {
		commit.Ancestors = append(commit.Ancestors, ancestor.SHA)
	}
	return commit
}
