package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

// offLimits is what of this machine no mount may show. Each path is there both as written and with its links resolved.
type offLimits struct {
	whole   []string // a mount may lie inside these
	private []string // or not even that
}

func newOffLimits(private []string) offLimits {
	return offLimits{
		whole:   withResolved(append(homes(), "/home", "/root", "/run", "/var/run", "/tmp", "/sys", "/dev", "/etc")),
		private: withResolved(slices.Concat(private, []string{"/proc", "/etc/ssl/private"})),
	}
}

// homes returns the worker's home folder, on which its environment and its account may differ.
func homes() []string {
	found := []string{os.Getenv("HOME")}
	if account, err := user.Current(); err == nil {
		found = append(found, account.HomeDir)
	}
	return found
}

// check says why a box may not have a mount.
func (o offLimits) check(mount string) error {
	if !filepath.IsAbs(mount) {
		return errors.New("it is not an absolute path")
	}
	info, err := os.Stat(mount)
	if err != nil {
		return err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return errors.New("it is neither a folder nor a regular file")
	}
	for _, path := range withResolved([]string{mount}) {
		for _, closed := range slices.Concat(o.private, o.whole) {
			if within(closed, path) {
				return fmt.Errorf("it would show all of %s", closed)
			}
		}
		switch {
		case withinAny(path, o.private):
			return errors.New("it lies in a folder that is private to the worker")
		case filepath.Dir(path) == "/home":
			return errors.New("it is a home folder")
		case path == workPath, withinAny(path, []string{workPath + "/" + Home, workPath + "/" + Repo, relayFolder}):
			return errors.New("the sandbox has a folder of its own there")
		}
	}
	return checkNoSocket(mount)
}

// checkNoSocket refuses a server's folder, since a socket can be used even where it is read-only.
// It looks no deeper than the top, as a mount may hold millions of files.
func checkNoSocket(mount string) error {
	entries, _ := os.ReadDir(mount) // a file has none
	for _, entry := range entries {
		if entry.Type() == fs.ModeSocket {
			return fmt.Errorf("it holds the socket %s", entry.Name())
		}
	}
	return nil
}

// resolve returns an absolute path without links, as far as it exists.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// withResolved returns paths and what they resolve to, with each folder before what it holds.
func withResolved(paths []string) (all []string) {
	for _, path := range paths {
		if path != "" {
			all = append(all, filepath.Clean(path), resolve(path))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// within reports whether path is folder, or lies below it.
func within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

func withinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(path, folder) })
}
