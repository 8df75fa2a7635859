package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
)

// userName is whom commands run as, whoever runs the worker.
const userName = "runloft"

// check refuses what no program can be given. Its errors show no values, which may be secret.
func (c Command) check() error {
	if len(c.Args) == 0 {
		return errors.New("a command needs a program to run")
	}
	if strings.ContainsRune(strings.Join(c.Args, ""), 0) {
		return fmt.Errorf("run %q: an argument holds a zero byte", c.Args[0])
	}
	for i, variable := range c.Env {
		if strings.Index(variable, "=") < 1 || strings.ContainsRune(variable, 0) {
			return fmt.Errorf("run %s: variable %d of its environment is not NAME=value, or holds a zero byte", c.Args[0], i+1)
		}
	}
	return nil
}

// oneOutput reports whether Stdout and Stderr are the same writer.
func (c Command) oneOutput() bool {
	return reflect.ValueOf(c.Stdout).Comparable() && c.Stdout == c.Stderr
}

// boxEnv is what every command starts with, given the paths as it sees them.
func boxEnv(work, tmp string) []string {
	return []string{"HOME=" + work + "/" + Home, "TMPDIR=" + tmp, "LANG=C.UTF-8"}
}

// localEnv is boxEnv for a command on this machine, which has no image to give it the rest.
func localEnv(work, tmp string, programs []string) []string {
	return append(boxEnv(work, tmp), "PATH="+strings.Join(programs, ":"), "USER="+userName)
}

// programFolders returns the folders of mounts in which programs may be.
func programFolders(mounts []string) (folders []string) {
	for _, mount := range mounts {
		if !isFolder(mount) {
			folders = append(folders, filepath.Dir(mount))
			continue
		}
		for _, below := range []string{"bin", "node_modules/.bin", "."} {
			if folder := filepath.Join(mount, below); isFolder(folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// exitCode is what a shell would report.
func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
