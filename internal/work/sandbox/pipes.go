package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// strayGrace is how long to wait for a process that escaped being killed to let go of a pipe.
	strayGrace = time.Second
	// pipeCapacity is the most that a pipe holds.
	pipeCapacity = 1 << 20
)

// pipes are a command's standard files. Unlike those of os/exec, they let us wait for a process apart from its output,
// and never hand it a file or terminal of the worker's.
type pipes struct {
	stdin, stdout, stderr *os.File   // the command's ends
	ours                  []*os.File // the other ends
	copies                errgroup.Group
}

// runPiped supervises a command on this machine.
func (f *folder) runPiped(ctx context.Context, command Command, run func(context.Context, *pipes) (int, error)) (int, error) {
	return f.supervise(ctx, command, func(ctx context.Context) (int, error) {
		stdio, err := newPipes(command)
		if err != nil {
			return 0, err
		}
		code, err := run(ctx, stdio)
		return code, errors.Join(context.Cause(ctx), err, stdio.close())
	})
}

func newPipes(command Command) (*pipes, error) {
	p := new(pipes)
	var inErr, outErr, errErr error
	p.stdin, inErr = p.feed(command.Stdin)
	p.stdout, outErr = p.drain(command.Stdout)
	if command.oneOutput() {
		p.stderr = p.stdout // one pipe keeps the order
	} else {
		p.stderr, errErr = p.drain(command.Stderr)
	}
	if err := cmp.Or(inErr, outErr, errErr); err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

// feed returns a pipe from which text can be read.
func (p *pipes) feed(text string) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.ours = append(p.ours, w)
	p.copies.Go(func() error {
		_, _ = w.WriteString(text) // a command need not read it all
		return w.Close()
	})
	return r, nil
}

// drain returns a pipe that leads to a writer.
func (p *pipes) drain(to io.Writer) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if to == nil {
		to = io.Discard
	}
	p.ours = append(p.ours, r)
	p.copies.Go(func() error {
		defer r.Close()
		_, err := io.Copy(to, r)
		if errors.Is(err, os.ErrDeadlineExceeded) { // the writer may only have been slow, so take what is waiting
			_ = r.SetDeadline(time.Now().Add(strayGrace))
			rest := make([]byte, pipeCapacity)
			n, _ := r.Read(rest)
			_, err = to.Write(rest[:n])
		}
		return err
	})
	return w, nil
}

// close returns once the output has been written.
func (p *pipes) close() error {
	p.stdin.Close()
	p.stdout.Close()
	p.stderr.Close()
	for _, end := range p.ours {
		_ = end.SetDeadline(time.Now().Add(strayGrace)) // it may be closed already
	}
	return p.copies.Wait()
}
