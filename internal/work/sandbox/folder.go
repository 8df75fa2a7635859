package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const boxPrefix = "box-"

// folder is all of a box on this machine but Run. It is locked while its worker lives.
type folder struct {
	files
	*lifecycle
	dir  string // holds work, tmp, and whatever the executor keeps out of a command's reach
	lock *flock.Flock
}

// newFolder makes a box in parent, and deletes those that dead workers left there.
func newFolder(parent string) (*folder, error) {
	if parent == "" {
		return nil, errors.New("no folder is set to keep sandboxes in")
	}
	lock, abandoned, err := claim(resolve(parent))
	for _, box := range abandoned {
		_ = discard(box) // the next sweep tries again
	}
	if err != nil {
		return nil, fmt.Errorf("make a sandbox in %s: %w", parent, err)
	}
	f := &folder{lifecycle: newLifecycle(), dir: lock.Path(), lock: lock}
	for _, dir := range []string{f.path("tmp"), f.path("work", Home), f.path("work", Repo)} {
		err = errors.Join(err, os.MkdirAll(dir, 0o755))
	}
	if err == nil {
		f.root, err = os.OpenRoot(f.path("work"))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("make a sandbox in %s: %w", parent, err), discard(lock))
	}
	return f, nil
}

// claim locks a new box, and every box that nobody holds. Workers take turns, or one could sweep another's box before it is locked.
func claim(parent string) (fresh *flock.Flock, abandoned []*flock.Flock, err error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, nil, err
	}
	turn := folderLock(parent)
	if err := turn.Lock(); err != nil {
		return nil, nil, err
	}
	defer func() { _ = turn.Unlock() }()

	entries, err := os.ReadDir(parent)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), boxPrefix) {
			lock := folderLock(filepath.Join(parent, entry.Name()))
			if free, _ := lock.TryLock(); free {
				abandoned = append(abandoned, lock)
			}
		}
	}
	dir, err := os.MkdirTemp(parent, boxPrefix)
	if err != nil {
		return nil, abandoned, err
	}
	fresh = folderLock(dir)
	return fresh, abandoned, fresh.Lock()
}

func folderLock(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// discard deletes a locked box, with any folders in it that are read-only, as Go's module cache is.
func discard(box *flock.Flock) error {
	err := os.RemoveAll(box.Path())
	if err != nil {
		_ = filepath.WalkDir(box.Path(), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700) // RemoveAll reports what is left
			}
			return nil
		})
		err = os.RemoveAll(box.Path())
	}
	return errors.Join(err, box.Unlock())
}

func (f *folder) path(names ...string) string { return filepath.Join(f.dir, filepath.Join(names...)) }

// Close ends the commands that are running, and deletes the box.
func (f *folder) Close() error {
	return f.end(func() error {
		f.root.Close()
		return discard(f.lock)
	})
}
