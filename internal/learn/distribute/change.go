package distribute

import (
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/renameio/v2"
)

// Change is a file that is to be written. No text stands for no file.
type Change struct {
	Path   string `json:"path"`
	Before string `json:"-"`
	After  string `json:"-"`
	Diff   string `json:"diff"`
	keep   bool   // the file stays although it is empty, since a link leads to it
}

func changeOf(name, before, after string) Change {
	from, to := "a/"+name, "b/"+name
	if before == "" {
		from = os.DevNull
	} else if after == "" {
		to = os.DevNull
	}
	return Change{Path: name, Before: before, After: after, Diff: udiff.Unified(from, to, before, after)}
}

// Write makes changes under a folder. Each file is replaced in one step.
func Write(dir string, changes []Change) error {
	for _, c := range changes {
		if err := c.write(dir); err != nil {
			return fmt.Errorf("write %s: %w", c.Path, err)
		}
	}
	return nil
}

func (c Change) write(dir string) error {
	file := filepath.Join(dir, c.Path)
	if c.After == "" && !c.keep {
		err := os.Remove(file)
		for folder := path.Dir(c.Path); folder != "." && os.Remove(filepath.Join(dir, folder)) == nil; { // only an empty one goes
			folder = path.Dir(folder)
		}
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(file, []byte(c.After), 0o666, renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(file)))
}
