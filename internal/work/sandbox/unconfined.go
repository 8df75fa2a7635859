package sandbox

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

// Unconfined makes boxes that confine nothing: a command can read, change and reach whatever the worker can.
// It gets a box's folders and a clean environment, and its process group is killed after it.
type Unconfined struct {
	Dir string // where boxes are kept
}

// Open implements Executor. Mounts only add to PATH, and Network is ignored.
func (u Unconfined) Open(_ context.Context, spec Spec) (Box, error) {
	f, err := newFolder(u.Dir)
	if err != nil {
		return nil, err
	}
	programs := slices.Concat(filepath.SplitList(os.Getenv("PATH")), programFolders(spec.Mounts))
	return &unconfinedBox{folder: f, env: localEnv(f.path("work"), f.path("tmp"), programs)}, nil
}

type unconfinedBox struct {
	*folder
	env []string
}

// watchedScript becomes the command, leaving a watcher that kills the process group once file 3 ends, as it does if the worker dies.
const watchedScript = `( { read -r _ <&3; kill -s KILL 0; } & ); exec "$@" 3<&-`

func (b *unconfinedBox) Run(ctx context.Context, command Command) (int, error) {
	return b.runPiped(ctx, command, func(ctx context.Context, stdio *pipes) (int, error) {
		watched, alive, err := os.Pipe()
		if err != nil {
			return 0, err
		}
		defer watched.Close()
		defer alive.Close()

		shell := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", watchedScript, "sh"}, command.Args...)...)
		shell.Dir, shell.Env = b.path("work", Repo), slices.Concat(b.env, command.Env)
		shell.Stdin, shell.Stdout, shell.Stderr, shell.ExtraFiles = stdio.stdin, stdio.stdout, stdio.stderr, []*os.File{watched}
		shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if err := shell.Run(); shell.ProcessState == nil {
			return 0, err
		}
		_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) // fails only if none is left
		return exitCode(shell.ProcessState.Sys().(syscall.WaitStatus)), nil
	})
}
