package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// quiet keeps a repository's own hooks from running in a checkout that lacks what they need.
var quiet = []string{"-c", "core.hooksPath=" + os.DevNull}

// Aside lends work a checkout of a commit in a temporary folder, so that c's own files and index stay as they are.
func (c Checkout) Aside(ctx context.Context, ref string, work func(Checkout) error) (err error) {
	_, below, err := c.Top(ctx)
	if err != nil {
		return err
	}
	commit, err := c.Resolve(ctx, ref)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "runloft-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if _, err := c.run(ctx, slices.Concat(quiet, []string{"worktree", "add", "--quiet", "--detach", dir, commit})...); err != nil {
		return err
	}
	defer func() {
		_, removal := c.run(context.WithoutCancel(ctx), "worktree", "remove", "--force", dir)
		err = errors.Join(err, removal)
	}()
	aside := Checkout{Dir: filepath.Join(dir, below)}
	if err := os.MkdirAll(aside.Dir, 0o700); err != nil {
		return err
	}
	return work(aside)
}

// Resolve returns the commit that a branch, a tag or any other name stands for.
func (c Checkout) Resolve(ctx context.Context, ref string) (string, error) {
	commit, err := c.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	switch {
	case err == nil || errors.Is(err, ErrNoCheckout):
		return commit, err
	case ref == "HEAD":
		return "", errors.New("the repository has no commit yet")
	}
	return "", fmt.Errorf("the checkout has no commit %q: check the name, or fetch it", ref)
}

// Apply changes the files by a patch, whole or not at all.
func (c Checkout) Apply(ctx context.Context, patchFile string) error {
	_, err := c.run(ctx, "apply", "--whitespace=nowarn", patchFile)
	return err
}

// HasBranch reports whether the repository has a local branch.
func (c Checkout) HasBranch(ctx context.Context, name string) bool {
	_, err := c.run(ctx, "show-ref", "--verify", "--quiet", "refs/heads/"+name)
	return err == nil
}

// CommitTo commits some paths, and makes a new branch there. If git knows no author, the commit is by fallback.
func (c Checkout) CommitTo(ctx context.Context, branch, message string, fallback Person, paths ...string) error {
	options := slices.Clone(quiet)
	if _, err := c.run(ctx, "var", "GIT_AUTHOR_IDENT"); err != nil {
		options = append(options, "-c", "user.name="+fallback.Name, "-c", "user.email="+fallback.Email)
	}
	for _, args := range [][]string{
		append([]string{"add", "--all", "--"}, paths...),
		append(options, "commit", "--quiet", "--message", message),
		{"branch", branch, "HEAD"},
	} {
		if _, err := c.run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// Ignored returns those of some files that git ignores.
func (c Checkout) Ignored(ctx context.Context, files ...string) ([]string, error) {
	if len(files) == 0 {
		return nil, nil
	}
	return c.list(ctx, append([]string{"--others", "--ignored", "--exclude-standard", "--"}, files...)...)
}
