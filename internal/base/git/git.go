// Package git asks the git program about a checkout.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"strings"
	"time"
)

// ErrNoCheckout is for a folder outside any repository, or a machine without git.
var ErrNoCheckout = errors.New("not in a git checkout")

// Checkout is a folder in a repository's working tree. Paths are relative to it.
type Checkout struct{ Dir string }

// run returns what git prints, less the last newline.
func (c Checkout) run(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Env = c.Dir, append(os.Environ(), "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1")
	output, err := command.Output()
	failed, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(err, exec.ErrNotFound), ran && strings.Contains(string(failed.Stderr), "not a git repository"):
		return "", ErrNoCheckout
	case ran:
		return "", fmt.Errorf("git: %s", strings.TrimSpace(string(failed.Stderr)))
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

func (c Checkout) list(ctx context.Context, args ...string) ([]string, error) {
	output, err := c.run(ctx, append([]string{"ls-files", "-z"}, args...)...)
	return split(output), err
}

func split(paths string) []string {
	return strings.FieldsFunc(paths, func(r rune) bool { return r == 0 })
}

// Tracked returns the files that git tracks.
func (c Checkout) Tracked(ctx context.Context) ([]string, error) { return c.list(ctx, "--cached") }

// Untracked returns the files that git neither tracks nor ignores.
func (c Checkout) Untracked(ctx context.Context) ([]string, error) {
	return c.list(ctx, "--others", "--exclude-standard")
}

// Branch returns the branch that is checked out, or "" if none is.
func (c Checkout) Branch(ctx context.Context) (string, error) {
	return c.run(ctx, "branch", "--show-current")
}

// Person is an author.
type Person struct{ Name, Email string }

// Commit is a commit, as far as Runloft needs it.
type Commit struct {
	SHA     string
	Time    time.Time // when it was committed
	Author  Person
	Message string
	Paths   []string // with --name-only
}

// Log returns the commits that `git log` chooses by args, from HEAD back, with
// children before their parents. A new repository has none.
func (c Checkout) Log(ctx context.Context, args ...string) (commits []Commit, err error) {
	const fields = 5
	output, err := c.run(ctx, append([]string{
		"log", "-z", "--topo-order", "--relative", "--no-show-signature", "--format=%x1e%H%n%cI%n%an%n%ae%n%B", "--ignore-missing", "HEAD",
	}, args...)...)
	for record := range strings.SplitSeq(output, "\x1e") {
		head, paths, _ := strings.Cut(record, "\x00")
		if f := strings.SplitN(head, "\n", fields); len(f) == fields {
			at, _ := time.Parse(time.RFC3339, f[1]) // one that git could not write counts as oldest
			commits = append(commits, Commit{
				SHA: f[0], Time: at, Author: Person{f[2], f[3]}, Message: strings.TrimSpace(f[4]), Paths: split(strings.TrimPrefix(paths, "\n")),
			})
		}
	}
	return commits, err
}

// IsShallow reports whether the checkout lacks some of its history.
func (c Checkout) IsShallow(ctx context.Context) (bool, error) {
	output, err := c.run(ctx, "rev-parse", "--is-shallow-repository")
	return output != "false", err
}

// Top returns the top of the working tree, and the path from there to c's folder, which is "." at the top.
func (c Checkout) Top(ctx context.Context) (top, below string, err error) {
	output, err := c.run(ctx, "rev-parse", "--show-toplevel", "--show-prefix")
	top, below, _ = strings.Cut(output, "\n")
	return top, path.Clean(below), err
}

// Uncommitted returns the files among paths that differ from HEAD, or are new.
func (c Checkout) Uncommitted(ctx context.Context, paths ...string) ([]string, error) {
	changed, err := c.run(ctx, append([]string{"diff", "-z", "--name-only", "--relative", "HEAD", "--"}, paths...)...)
	if err != nil {
		return nil, err
	}
	added, err := c.list(ctx, append([]string{"--others", "--exclude-standard", "--"}, paths...)...)
	return append(split(changed), added...), err
}

// User returns whom git is set up for, as far as it is.
func (c Checkout) User(ctx context.Context) Person {
	name, _ := c.run(ctx, "config", "user.name")
	email, _ := c.run(ctx, "config", "user.email")
	return Person{Name: name, Email: email}
}

// Remote returns the URL of origin, else of the first other remote, or "" if git knows none.
func (c Checkout) Remote(ctx context.Context) (url string) {
	remotes, _ := c.run(ctx, "config", "--local", "--get-regexp", `^remote\..*\.url$`)
	for line := range strings.SplitSeq(remotes, "\n") {
		if key, value, _ := strings.Cut(line, " "); key == "remote.origin.url" || url == "" {
			url = value
		}
	}
	return url
}

// MainTree returns the folder that all of a repository's worktrees belong to, or "" if git cannot say.
func (c Checkout) MainTree(ctx context.Context) string {
	common, _ := c.run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	return strings.TrimSuffix(strings.TrimSuffix(common, "/.git"), "/.bare")
}
