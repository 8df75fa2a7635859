package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// Where a box has the relay, and its sockets. Each socket is named for the address on the box's loopback that leads to it.
const (
	relayFolder = "/run/runloft"
	relayPath   = relayFolder + "/relay"
	socketsPath = relayFolder + "/sockets"
)

// relayFlag also makes a program that forgot to call Relay fail, rather than do its usual work in the box.
const relayFlag = "--sandbox-relay"

// Relay returns at once, unless this process was started in a box to connect it to the worker's proxy: then it does that, and exits.
// Call it first in main, and in the TestMain of tests that give a Bubblewrap box a network.
func Relay() {
	if len(os.Args) < 3 || os.Args[0] != relayPath || os.Args[1] != relayFlag {
		return
	}
	code, err := relay(context.Background(), os.Args[2:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "relay:", err)
		code = 1
	}
	os.Exit(code)
}

func relay(ctx context.Context, args []string) (int, error) {
	sockets, err := os.ReadDir(socketsPath)
	if err != nil {
		return 0, err
	}
	for _, socket := range sockets {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", socket.Name())
		if err != nil {
			return 0, err
		}
		go forward(ctx, listener, func() (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", filepath.Join(socketsPath, socket.Name()))
		})
	}

	// A command that signals every process it can find is not to cut itself off.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	child, err := syscall.ForkExec(args[0], args, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2, 3}})
	if err != nil {
		return 0, err
	}
	for { // as the box's first process, it reaps orphans too
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == child {
			return exitCode(status), nil
		}
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return 0, err
		}
	}
}

// relayProgram returns a path of the running program. If an upgrade has replaced that on disk, it makes a copy in dir.
func relayProgram(dir string) (string, error) {
	const self = "/proc/self/exe"
	running, err := os.Stat(self)
	if err != nil {
		return "", err
	}
	if path, err := os.Executable(); err == nil {
		if onDisk, err := os.Stat(path); err == nil && os.SameFile(running, onDisk) {
			return path, nil
		}
	}
	path := filepath.Join(dir, "relay")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return "", err
	}
	return path, renameio.WriteFile(path, program, 0o700, renameio.WithTempDir(dir))
}
