// Package lab holds the files that a skill works on, apart from any checkout, and tries commands on them in the sandbox.
package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/base/git"
	"github.com/runloft/runloft/internal/work/sandbox"
	"github.com/runloft/runloft/internal/work/workspace"
)

// Tree names one state of all the files. The same files have the same name.
type Tree string

// Site is where a lab's commands run.
type Site struct {
	Dir      string // for its scratch repository; absolute
	Executor sandbox.Executor
	Spec     sandbox.Spec
	Setup    string    // runs first in each box
	Log      io.Writer // gets all that commands print
}

// WithSetup returns s with more commands after its own setup.
func (s Site) WithSetup(more string) Site {
	s.Setup = strings.TrimSpace(s.Setup + "\n" + more)
	return s
}

// Lab is one run's. It is not safe for concurrent use.
type Lab struct {
	Start Tree
	Work  Tree // as the skill has it so far

	site    Site
	dir     string
	repo    *workspace.Workspace
	entries map[Tree]Listing
	commits map[Tree]string
	results map[Experiment]Result
}

// OfFiles opens a lab that starts with some files.
func OfFiles(ctx context.Context, site Site, files []File) (*Lab, error) {
	return open(ctx, site, func(l *Lab) (Tree, error) { return l.With(ctx, workspace.EmptyTree, files...) })
}

// OfCheckout opens a lab that starts with what git does not ignore in a working tree, committed or not.
func OfCheckout(ctx context.Context, site Site, top git.Checkout) (*Lab, error) {
	return open(ctx, site, func(l *Lab) (Tree, error) {
		tracked, err := top.Tracked(ctx)
		if err != nil {
			return "", err
		}
		untracked, err := top.Untracked(ctx)
		if err != nil {
			return "", err
		}
		tree, err := l.repo.Capture(ctx, top.Dir, slices.Concat(tracked, untracked))
		return Tree(tree), err
	})
}

func open(ctx context.Context, site Site, fill func(*Lab) (Tree, error)) (_ *Lab, err error) {
	l := &Lab{site: site, entries: map[Tree]Listing{}, commits: map[Tree]string{}, results: map[Experiment]Result{}}
	if err = os.MkdirAll(site.Dir, 0o700); err == nil {
		l.dir, err = os.MkdirTemp(site.Dir, "")
	}
	if err != nil {
		return nil, fmt.Errorf("make a scratch repository: %w", err)
	}
	if l.repo, err = workspace.Scratch(ctx, l.dir); err == nil {
		l.Start, err = fill(l)
	}
	if l.Work = l.Start; err == nil {
		err = l.repo.SetBase(ctx, string(l.Start))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("copy the files to work on: %w", err), l.Close())
	}
	return l, nil
}

// Log gets all that commands print.
func (l *Lab) Log() io.Writer { return l.site.Log }

// Close deletes all that the lab holds.
func (l *Lab) Close() error { return os.RemoveAll(l.dir) }

// Borrow returns the files of a commit of a checkout's repository.
func (l *Lab) Borrow(ctx context.Context, top git.Checkout, commit string) (Tree, error) {
	tree, err := l.repo.Borrow(ctx, top.Dir, commit)
	return Tree(tree), err
}

// Patch returns the work as a patch for the start.
func (l *Lab) Patch(ctx context.Context) (string, error) {
	return l.repo.Patch(ctx, string(l.Start), string(l.Work))
}

// Measure returns the size of the work, in the files that count.
func (l *Lab) Measure(ctx context.Context, counts func(path string) bool) (workspace.Size, error) {
	commit, err := l.commit(ctx, l.Work)
	if err != nil {
		return workspace.Size{}, err
	}
	return l.repo.Measure(ctx, commit, counts)
}

// commit makes every tree a child of the base, even the start, so that a clone can go from any to any other.
func (l *Lab) commit(ctx context.Context, tree Tree) (_ string, err error) {
	if l.commits[tree] == "" {
		l.commits[tree], err = l.repo.Commit(ctx, string(tree), "The work so far", l.repo.Base)
	}
	return l.commits[tree], err
}
