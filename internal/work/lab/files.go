package lab

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/runloft/runloft/internal/work/workspace"
)

// File is a whole file.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// FilesOf returns files in the order of their paths.
func FilesOf(contents map[string][]byte) (files []File) {
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		files = append(files, File{path, string(contents[path])})
	}
	return files
}

// Listing is the files of a tree, by path.
type Listing map[string]workspace.Change

// List returns a tree's files.
func (l *Lab) List(ctx context.Context, tree Tree) (Listing, error) {
	if l.entries[tree] == nil {
		files, err := l.repo.Changes(ctx, workspace.EmptyTree, string(tree))
		if err != nil {
			return nil, err
		}
		l.entries[tree] = Listing{}
		for _, file := range files {
			l.entries[tree][file.Path] = file
		}
	}
	return l.entries[tree], nil
}

// Has reports whether there is a file at a path.
func (l Listing) Has(path string) bool { return l[path].Path != "" }

// CheckPath returns why no file may be written at a path, if none may.
func (l Listing) CheckPath(name string) error {
	inGit := slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return strings.EqualFold(part, ".git") })
	if !fs.ValidPath(name) || name == "." || inGit || strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || !unicode.IsPrint(r) }) {
		return fmt.Errorf("%q is no plain path inside the checkout: write it from the top, with no ./ or ../ in it", name)
	}
	if l[name].IsLink() {
		return fmt.Errorf("%s is a link, which may lead out of the checkout", name)
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if l.Has(dir) {
			return fmt.Errorf("%s is below %s, which is a file or a link", name, dir)
		}
	}
	for other := range l {
		if strings.HasPrefix(other, name+"/") {
			return fmt.Errorf("%s is a folder", name)
		}
	}
	return nil
}

// Collide reports whether no tree can have files at both paths.
func Collide(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}

// Read returns a file that a listing has.
func (l *Lab) Read(ctx context.Context, in Listing, path string) (File, error) {
	content, err := l.repo.Content(ctx, in[path].Blob)
	return File{path, content}, err
}

// With returns a tree with some files put in. A file that was executable stays so, and a new script is.
func (l *Lab) With(ctx context.Context, tree Tree, files ...File) (Tree, error) {
	listing, err := l.List(ctx, tree)
	if err != nil {
		return "", err
	}
	changes := make([]workspace.Change, len(files))
	for i, file := range files {
		mode := "100644"
		if strings.HasPrefix(file.Content, "#!") {
			mode = "100755"
		}
		if old := listing[file.Path]; !old.IsLink() {
			mode = cmp.Or(old.Mode, mode)
		}
		changes[i] = workspace.Change{Path: file.Path, Mode: mode}
		if changes[i].Blob, err = l.repo.Store(ctx, file.Content); err != nil {
			return "", err
		}
	}
	return l.apply(ctx, tree, changes)
}

// Without returns a tree with some files taken out.
func (l *Lab) Without(ctx context.Context, tree Tree, paths ...string) (Tree, error) {
	changes := make([]workspace.Change, len(paths))
	for i, path := range paths {
		changes[i] = workspace.Change{Path: path, Mode: "0", Blob: strings.Repeat("0", len(tree))}
	}
	return l.apply(ctx, tree, changes)
}

func (l *Lab) apply(ctx context.Context, tree Tree, changes []workspace.Change) (Tree, error) {
	if len(changes) == 0 {
		return tree, nil
	}
	changed, err := l.repo.Apply(ctx, string(tree), changes)
	return Tree(changed), err
}

// Added returns the files that a tree has, and the start lacks.
func (l *Lab) Added(ctx context.Context, tree Tree) (files []File, err error) {
	before, err := l.List(ctx, l.Start)
	if err != nil {
		return nil, err
	}
	after, err := l.List(ctx, tree)
	for _, path := range slices.Sorted(maps.Keys(after)) {
		if !before.Has(path) {
			file, err := l.Read(ctx, after, path)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, err
}
