package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

// files acts from outside on a folder that commands may change at any moment.
// It follows no link out of it, and opens nothing in a way that a FIFO could block.
type files struct{ root *os.Root }

func (f files) Write(ctx context.Context, name string, content io.Reader) error {
	if err := errors.Join(context.Cause(ctx), checkPaths(name)); err != nil {
		return err
	}
	if err := f.replace(name, content); err != nil {
		return fmt.Errorf("write %s in the sandbox: %w", name, err)
	}
	return nil
}

func (f files) replace(name string, content io.Reader) error {
	if err := f.root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if err := f.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := f.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func (f files) Read(ctx context.Context, name string) (io.ReadCloser, error) {
	if err := errors.Join(context.Cause(ctx), checkPaths(name)); err != nil {
		return nil, err
	}
	file, err := f.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file, nil
		}
		file.Close()
	}
	if err == nil || outOfReach(err) {
		err = fs.ErrNotExist
	}
	return nil, fmt.Errorf("read %s in the sandbox: %w", name, err)
}

func (f files) List(ctx context.Context, folders ...string) ([]File, error) {
	if err := checkPaths(folders...); err != nil {
		return nil, err
	}
	var found []File
	for queue := slices.Clone(folders); len(queue) > 0; queue = queue[1:] {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		entries, err := f.entries(queue[0])
		if err != nil && !outOfReach(err) {
			return nil, fmt.Errorf("list %s in the sandbox: %w", queue[0], err)
		}
		for _, entry := range entries {
			switch name := path.Join(queue[0], entry.Name()); {
			case entry.IsDir():
				queue = append(queue, name)
			case entry.Mode().IsRegular():
				found = append(found, File{Path: name, Size: entry.Size()})
			}
		}
	}
	return byPath(found), nil
}

func (f files) entries(name string) ([]fs.FileInfo, error) {
	dir, err := f.root.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdir(0)
}

// outOfReach tells what a command may have made of a path from a failure of this machine.
func outOfReach(err error) bool {
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return !errors.Is(err, fs.ErrClosed) // os.Root has no name for its error about a link that leads out
	}
	return slices.Contains([]syscall.Errno{
		syscall.ENOENT, syscall.ENOTDIR, syscall.ELOOP, syscall.ENAMETOOLONG, syscall.EACCES, syscall.ENXIO, syscall.EOPNOTSUPP,
	}, errno)
}

func checkPaths(names ...string) error {
	for _, name := range names {
		if !fs.ValidPath(name) {
			return fmt.Errorf("%q is not a clean, relative path in the sandbox", name)
		}
	}
	return nil
}

// byPath sorts files, and drops those that overlapping folders gave twice.
func byPath(found []File) []File {
	slices.SortFunc(found, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(found, func(a, b File) bool { return a.Path == b.Path })
}
