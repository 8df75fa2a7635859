package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Change is a file that differs between two commits. A deleted one has a mode and a blob of zeros.
type Change struct{ Path, Mode, Blob string }

// IsLink reports whether the file is a symbolic link, or a submodule.
func (c Change) IsLink() bool { return c.Mode == "120000" || c.Mode == "160000" }

// Changes returns the files in which one commit or tree differs from another.
func (w *Workspace) Changes(ctx context.Context, from, to string) (changes []Change, err error) {
	output, err := w.git(ctx, "diff-tree", "-r", "-z", "--no-renames", from, to)
	if err != nil {
		return nil, err
	}
	for record := range slices.Chunk(split(output), 2) {
		fields := strings.Fields(record[0]) // both modes, both blobs, and a letter
		changes = append(changes, Change{Path: record[1], Mode: fields[1], Blob: fields[3]})
	}
	return changes, nil
}

// Same reports whether two commits have the same files.
func (w *Workspace) Same(ctx context.Context, a, b string) bool {
	return w.resolve(ctx, a+"^{tree}") == w.resolve(ctx, b+"^{tree}")
}

func split(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Apply returns the tree of a commit with some changes made.
func (w *Workspace) Apply(ctx context.Context, commit string, changes []Change) (tree string, err error) {
	dir, err := os.MkdirTemp(w.dir, scratchPrefix)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	var entries strings.Builder
	for _, c := range changes {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", c.Mode, c.Blob, c.Path)
	}
	c := call{index: filepath.Join(dir, "index"), stdin: entries.String()}
	for _, args := range [][]string{{"read-tree", commit}, {"update-index", "-z", "--index-info"}, {"write-tree"}} {
		if tree, err = w.run(ctx, c, args...); err != nil {
			return "", err
		}
	}
	return tree, nil
}

// Commit makes a commit of a tree.
func (w *Workspace) Commit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return w.run(ctx, call{stdin: message}, args...)
}

func (w *Workspace) message(ctx context.Context, commit string) string {
	message, _ := w.git(ctx, "log", "--max-count=1", "--format=%B", commit) // of a commit that is there
	return message
}

// Merge returns the tree of a commit merged with the base, and the files in it that have conflicts.
func (w *Workspace) Merge(ctx context.Context, commit string) (tree string, conflicts []string, err error) {
	output, err := w.git(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", commit, w.Base)
	exit, exited := errors.AsType[*exec.ExitError](err)
	if names := split(output); len(names) > 0 && (err == nil || exited && exit.ExitCode() == 1) {
		return names[0], names[1:], nil
	}
	return "", nil, err
}

// Unresolved returns those of some files that still hold the markers of a conflict with the base.
func (w *Workspace) Unresolved(ctx context.Context, commit string, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		text, _ := w.Read(ctx, commit+":"+path) // one that was deleted is resolved
		return !strings.Contains(text, ">>>>>>> "+w.Base)
	})
}

// Read returns a blob, by its id or as commit:path.
func (w *Workspace) Read(ctx context.Context, blob string) (string, error) {
	return w.git(ctx, "cat-file", "blob", blob)
}

// Files returns the files that a commit has directly in some folders.
func (w *Workspace) Files(ctx context.Context, commit string, folders ...string) (files []Change, err error) {
	args := []string{"ls-tree", "-z", commit, "--"}
	for _, folder := range folders {
		args = append(args, folder+"/")
	}
	output, err := w.git(ctx, args...)
	if err != nil {
		return nil, err
	}
	for _, entry := range split(output) {
		about, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); fields[1] == "blob" {
			files = append(files, Change{Path: path, Mode: fields[0], Blob: fields[2]})
		}
	}
	return files, nil
}

// Size is how much a commit changes.
type Size struct {
	Files int `json:"changed_files"`
	Lines int `json:"changed_lines"` // added and removed
}

// Measure returns what a commit changes since it left the base, in the files that count.
func (w *Workspace) Measure(ctx context.Context, commit string, counts func(path string) bool) (size Size, err error) {
	output, err := w.git(ctx, "diff", "-z", "--numstat", "--no-renames", w.Base+"..."+commit)
	if err != nil {
		return size, err
	}
	for _, record := range split(output) {
		if fields := strings.SplitN(record, "\t", 3); counts(fields[2]) {
			added, _ := strconv.Atoi(fields[0]) // a binary file has no lines
			removed, _ := strconv.Atoi(fields[1])
			size = Size{Files: size.Files + 1, Lines: size.Lines + added + removed}
		}
	}
	return size, nil
}
