package sandbox

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

var errClosed = errors.New("the sandbox is closed")

// survivors is the failure to end a command's processes, which is reported even if the command was cancelled.
type survivors struct{ error }

// lifecycle lets Close end a box's commands, and wait for them.
type lifecycle struct {
	closing chan struct{}
	once    sync.Once
	running sync.RWMutex // shared by commands
}

func newLifecycle() *lifecycle { return &lifecycle{closing: make(chan struct{})} }

// usable says why nothing more is to be done in the box.
func (l *lifecycle) usable(ctx context.Context) error {
	select {
	case <-l.closing:
		return errClosed
	default:
		return context.Cause(ctx)
	}
}

// supervise calls run with a context that Close ends too. Before run returns it must have killed the command's processes,
// and it must fail if the context cut the command short.
func (l *lifecycle) supervise(ctx context.Context, command Command, run func(context.Context) (int, error)) (int, error) {
	l.running.RLock()
	defer l.running.RUnlock()
	if err := l.usable(ctx); err != nil {
		return 0, err
	}
	if err := command.check(); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-l.closing:
			cancel(errClosed)
		case <-ctx.Done():
		}
	}()

	code, err := run(ctx)
	switch _, survived := errors.AsType[survivors](err); {
	case err == nil:
		return code, nil
	case survived:
		return 0, errors.Join(context.Cause(ctx), fmt.Errorf("%s may still be running in the sandbox: %w", command.Args[0], err))
	case ctx.Err() != nil:
		return 0, context.Cause(ctx)
	default:
		return 0, fmt.Errorf("run %s: %w", command.Args[0], err)
	}
}

// end calls remove once no command is running. Later calls do nothing.
func (l *lifecycle) end(remove func() error) (err error) {
	l.once.Do(func() {
		close(l.closing)
		l.running.Lock()
		defer l.running.Unlock()
		if err = remove(); err != nil {
			err = fmt.Errorf("delete the sandbox: %w", err)
		}
	})
	return err
}
