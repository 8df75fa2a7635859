package registry

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// IgnoreFile lists the paths under the root where no skill is looked for.
const IgnoreFile = ".runloftignore"

const maxFileSize = 4 << 20

// litter is what editors, systems and tools leave beside people's files.
var litter = []string{".*", "*~", "Thumbs.db", "desktop.ini", "__pycache__", "node_modules"}

// Folder is a registry in a file system. For one on disk give it an os.Root's,
// which refuses links that lead outside.
type Folder struct {
	FS      fs.FS
	ignored []string
}

// OpenFolder returns fsys less what its IgnoreFile lists, and what patterns do.
func OpenFolder(fsys fs.FS, patterns ...string) (Folder, error) {
	f := Folder{FS: fsys}
	content, err := f.Read(IgnoreFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return f, fmt.Errorf("read %s: %w", IgnoreFile, err)
	}
	text, ok := Text(content)
	if !ok {
		return f, fmt.Errorf("%s is not UTF-8: save it as UTF-8", IgnoreFile)
	}
	for _, pattern := range append(strings.Split(text, "\n"), patterns...) {
		pattern = strings.TrimRight(strings.ReplaceAll(strings.TrimSpace(pattern), `\`, "/"), "/")
		switch {
		case pattern == "" || strings.HasPrefix(pattern, "#"):
			continue
		case strings.HasPrefix(pattern, "!") || !doublestar.ValidatePattern(pattern):
			return f, fmt.Errorf("cannot ignore %q: write a path, with * and ** if you like, and no ! before it", pattern)
		case !strings.Contains(pattern, "/"):
			pattern = "**/" + pattern
		}
		f.ignored = append(f.ignored, path.Clean(strings.TrimPrefix(pattern, "/"))+"{,/**}")
	}
	return f, nil
}

// Ignores reports whether a path, or a folder above it, is ignored.
func (f Folder) Ignores(path string) bool { return matchesAny(f.ignored, path) }

func matchesAny(patterns []string, path string) bool {
	for _, pattern := range patterns {
		if doublestar.MatchUnvalidated(pattern, path) {
			return true
		}
	}
	return false
}

// Read implements Source.
func (f Folder) Read(path string) ([]byte, error) {
	switch info, err := fs.Stat(f.FS, path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxFileSize>>20)
	}
	return fs.ReadFile(f.FS, path)
}

// List implements Source. It follows links, and leaves out litter and what is ignored.
func (f Folder) List(dir string) (files []string, err error) {
	entries, err := fs.ReadDir(f.FS, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		file := path.Join(dir, entry.Name())
		if matchesAny(litter, entry.Name()) || f.Ignores(file) {
			continue
		}
		isDir := entry.IsDir()
		if entry.Type() == fs.ModeSymlink {
			target, err := fs.Stat(f.FS, file)
			if err != nil {
				return nil, &fs.PathError{Op: "follow the link", Path: file, Err: errors.Unwrap(err)}
			}
			isDir = target.IsDir()
		}
		below := []string{file}
		if isDir {
			if below, err = f.List(file); err != nil {
				return nil, err
			}
		}
		files = append(files, below...)
	}
	return files, nil
}

// HasRegistry reports whether f holds a registry, sound or not.
func (f Folder) HasRegistry() bool {
	paths := []string{SkillsFolder, PromptsFolder, PatternsFolder, TasksFolder}
	for _, path := range Declarations {
		paths = append(paths, path, misnamed(path))
	}
	for _, path := range paths {
		if _, err := fs.Stat(f.FS, path); !errors.Is(err, fs.ErrNotExist) {
			return true
		}
	}
	return false
}

// misnamed is the name that a registry's file is often given by mistake.
func misnamed(path string) string { return strings.TrimSuffix(path, ".yaml") + ".yml" }
