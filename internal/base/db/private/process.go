package private

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/runloft/runloft/internal/base/wait"
)

const pidFile = "postmaster.pid"

// ensureUp starts the server unless it is alive, and waits until it accepts
// connections. One that is on its way down is waited out and started again.
func (s server) ensureUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()

	for started := false; !s.socket.ready(ctx); {
		alive, err := s.alive(ctx)
		switch {
		case err != nil:
			return err
		case !alive && started:
			return fmt.Errorf("it exited at once; %s ends:\n%s", s.dir.log(), logTail(s.dir.log()))
		case !alive:
			if err := s.start(ctx); err != nil {
				return err
			}
			started = true
		}
		if err := wait.For(ctx, pollInterval); err != nil {
			return fmt.Errorf("wait for it to accept connections (see %s): %w", s.dir.log(), err)
		}
	}
	return nil
}

// alive reports whether any process of the server exists.
//
// They all inherit a lock on the cluster's folder, which, unlike a process id,
// is not fooled by a zombie or by reuse after a reboot. A server started by
// hand lacks the lock, but answers on the socket.
func (s server) alive(ctx context.Context) (bool, error) {
	cluster, err := lockFolder(s.dir.cluster())
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	// Closing alone would leave the lock with any child that is being forked.
	if err := errors.Join(syscall.Flock(int(cluster.Fd()), syscall.LOCK_UN), cluster.Close()); err != nil {
		return false, fmt.Errorf("unlock %s: %w", cluster.Name(), err)
	}
	return s.socket.listening(ctx), ctx.Err()
}

// start launches a server that is not alive, and does not wait for it.
func (s server) start(ctx context.Context) error {
	cluster, err := lockFolder(s.dir.cluster())
	if err != nil {
		return err
	}
	defer cluster.Close()

	// Postgres would refuse to start if the process id in these has been reused.
	for _, stale := range []string{pidFile, socketFile + ".lock"} {
		if err := os.Remove(filepath.Join(cluster.Name(), stale)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}

	log, err := openLog(s.dir.log())
	if err != nil {
		return err
	}
	defer log.Close()
	cmd, err := s.command(context.WithoutCancel(ctx), "postgres", cluster)
	if err != nil {
		return err
	}
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // only to reap it; the log says how it ended
	return nil
}

// stop asks for a fast shutdown, which ends sessions and writes a checkpoint,
// and waits until every process is gone.
func (s server) stop(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()

	for asked := false; ; {
		if alive, err := s.alive(ctx); !alive || err != nil {
			return err
		}
		// Only while the server listens is the recorded process id surely its own.
		if !asked && s.socket.listening(ctx) {
			if err := s.interrupt(); err != nil {
				return fmt.Errorf("stop it: %w", err)
			}
			asked = true
		}
		if err := wait.For(ctx, pollInterval); err != nil {
			return fmt.Errorf("wait for it to stop (see %s): %w", s.dir.log(), err)
		}
	}
}

func (s server) interrupt() error {
	pid, err := readPID(s.dir.cluster())
	if err == nil {
		err = syscall.Kill(pid, syscall.SIGINT)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESRCH) {
		return nil // it has just stopped
	}
	return err
}

func readPID(cluster string) (int, error) {
	path := filepath.Join(cluster, pidFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	line, _, _ := strings.Cut(string(text), "\n")
	pid, err := strconv.Atoi(line)
	if err != nil || pid <= 1 {
		return 0, fmt.Errorf("%s does not start with a process id", path)
	}
	return pid, nil
}

// lockFolder opens and locks a folder, or fails with [syscall.EWOULDBLOCK]. The
// lock lasts until every process that inherited the file has closed it.
func lockFolder(path string) (*os.File, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s: %w", path, err), dir.Close())
	}
	return dir, nil
}
