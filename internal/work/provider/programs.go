package provider

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/catalog/repository"
)

// toolchains are asked where they are, since what is on PATH may be a version manager's shim.
var toolchains = [][]string{
	{"go", "env", "GOROOT"},
	{"node", "-p", "process.execPath"},
	{"python3", "-I", "-c", "import sys; print(sys.base_prefix)"},
}

// Toolchains returns the mounts that give a box this machine's Go, Node.js and Python, as far as it has them.
func Toolchains(ctx context.Context) (mounts []string) {
	for _, ask := range toolchains {
		command := exec.CommandContext(ctx, ask[0], ask[1:]...)
		command.Dir = "/" // so that no checkout has a say
		said, err := command.Output()
		if path := strings.TrimSpace(string(said)); err == nil && filepath.IsAbs(path) && path != "/usr" {
			mounts = append(mounts, path)
		}
	}
	return mounts
}

// Programs finds the plan's agents on PATH, and returns their paths by name, and the mounts that they need.
func (p Plan) Programs() (programs map[string]string, mounts []string, err error) {
	programs = map[string]string{}
	for _, name := range p.Providers() {
		if repo := p.settings.Repo; name == API || name == string(repository.Command) || name == string(repo.Agent) && len(repo.Command) > 0 {
			continue
		}
		path, err := exec.LookPath(name)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("provider %s is not installed: put its program on PATH", name)
		}
		mount := path
		if before, _, inPackage := strings.Cut(path, "/node_modules/"); inPackage {
			mount = before + "/node_modules"
		}
		programs[name], mounts = path, append(mounts, mount)
	}
	return programs, slices.Compact(mounts), nil
}
