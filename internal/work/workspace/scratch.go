package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// EmptyTree is the tree with no files.
const EmptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// Scratch makes a workspace that has no host, in an empty folder. It has no base until SetBase.
func Scratch(ctx context.Context, dir string) (*Workspace, error) {
	w := &Workspace{dir: dir, base: "main", branch: "work", refs: claimRefs + "scratch/"}
	if err := w.create(ctx); err != nil {
		return nil, fmt.Errorf("make the workspace: %w", err)
	}
	return w, nil
}

// SetBase begins a scratch workspace's history with a tree.
func (w *Workspace) SetBase(ctx context.Context, tree string) (err error) {
	if w.Base, err = w.Commit(ctx, tree, "The files at the start"); err != nil {
		return err
	}
	return w.setRef(ctx, w.refs+"base", w.Base)
}

// Store returns the blob of some content.
func (w *Workspace) Store(ctx context.Context, content string) (string, error) {
	return w.run(ctx, call{stdin: content}, "hash-object", "-w", "--stdin")
}

// Capture returns the tree of some files in a folder, less those that are gone or are folders. It reads nothing of the folder's own repository.
func (w *Workspace) Capture(ctx context.Context, dir string, paths []string) (string, error) {
	var list strings.Builder
	for _, path := range paths {
		if info, err := os.Lstat(filepath.Join(dir, path)); err == nil && !info.IsDir() {
			list.WriteString(path + "\x00")
		}
	}
	if _, err := w.run(ctx, call{stdin: list.String()}, "-C", dir, "--work-tree=.", "update-index", "--add", "-z", "--stdin"); err != nil {
		return "", err
	}
	return w.git(ctx, "write-tree")
}

// Borrow returns the tree of a commit of another repository on this machine.
func (w *Workspace) Borrow(ctx context.Context, repository, commit string) (string, error) {
	if _, err := w.git(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--depth=1", repository, commit); err != nil {
		return "", err
	}
	return w.resolve(ctx, commit+"^{tree}"), nil
}

// Content is Read to the last byte.
func (w *Workspace) Content(ctx context.Context, blob string) (string, error) {
	return w.run(ctx, call{whole: true}, "cat-file", "blob", blob)
}

// Patch returns what `git apply` takes to turn one tree into another.
func (w *Workspace) Patch(ctx context.Context, from, to string) (string, error) {
	return w.run(ctx, call{whole: true}, "diff-tree", "-r", "--patch", "--binary", "--no-renames", from, to)
}
