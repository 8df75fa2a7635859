package lab

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/runloft/runloft/internal/work/journal"
	"github.com/runloft/runloft/internal/work/sandbox"
	"github.com/runloft/runloft/internal/work/workspace"
)

const (
	commandLimit = 10 * time.Minute
	timeoutCode  = 124 // as timeout(1) gives
)

// Folder begins the absolute path of each file, as a command in bubblewrap prints it.
const Folder = "/work/" + sandbox.Repo + "/"

// Seat is a box with a clone in it, and the setup done.
type Seat struct {
	*workspace.Clone
	lab *Lab
}

// Seat opens a fresh box on a tree.
func (l *Lab) Seat(ctx context.Context, tree Tree) (_ Seat, err error) {
	commit, err := l.commit(ctx, tree)
	if err != nil {
		return Seat{}, err
	}
	box, err := l.site.Executor.Open(ctx, l.site.Spec)
	if err != nil {
		return Seat{}, err
	}
	s := Seat{lab: l}
	if s.Clone, err = l.repo.CloneInto(ctx, box, commit); err == nil {
		err = s.setUp(ctx)
	}
	if err != nil {
		return Seat{}, errors.Join(err, box.Close())
	}
	return s, nil
}

func (s Seat) setUp(ctx context.Context) error {
	if setup := s.lab.site.Setup; setup != "" {
		result, err := s.Shell(ctx, setup, s.lab.site.Log)
		if err != nil {
			return err
		}
		if result.Code != 0 {
			return journal.Failure{Mode: journal.SetupFailed, Why: fmt.Sprintf("`setup` failed, with exit code %d.", result.Code), Detail: result.Output}
		}
	}
	return s.IgnoreLeftovers(ctx)
}

// Show puts a tree's files in the clone, in place of all that git does not ignore.
func (s Seat) Show(ctx context.Context, tree Tree) error {
	commit, err := s.lab.commit(ctx, tree)
	if err != nil {
		return err
	}
	return s.CheckOut(ctx, commit)
}

// Keep adds to the work those changes in the clone, which must have been shown the work, that are wanted.
func (s Seat) Keep(ctx context.Context, wanted func(path string) bool) error {
	changes, err := s.Snapshot(ctx)
	if err != nil {
		return err
	}
	work, err := s.lab.apply(ctx, s.lab.Work, slices.DeleteFunc(changes, func(c workspace.Change) bool { return !wanted(c.Path) }))
	if err == nil {
		s.lab.Work = work
	}
	return err
}

// Experiment is a shell command, and the files to run it on.
type Experiment struct {
	Tree    Tree
	Command string
}

// Result is how an experiment ended.
type Result struct {
	Code     int    `json:"exit_code"`
	Output   string `json:"output"` // its end
	TimedOut bool   `json:"timed_out,omitempty"`
	InSetup  bool   `json:"in_setup,omitempty"` // it is the setup that failed, and only on these files
}

// Passed reports whether the command succeeded.
func (r Result) Passed() bool { return r.Ran() && r.Code == 0 }

// Ran reports whether the command came to a verdict of its own: its programs were there, and nothing cut it short.
func (r Result) Ran() bool { return !r.TimedOut && !r.InSetup && r.Code < 126 }

func (r Result) String() string {
	switch {
	case r.TimedOut:
		return fmt.Sprintf("was stopped after %s", commandLimit)
	case r.InSetup:
		return "could not run, since `setup` fails there"
	case !r.Ran():
		return fmt.Sprintf("could not run to its end, with exit code %d", r.Code)
	case r.Code != 0:
		return fmt.Sprintf("failed, with exit code %d", r.Code)
	}
	return "passed"
}

// Try runs experiments one after another in one fresh box, so they should differ only in their tests. One that has been run before is not run again.
func (l *Lab) Try(ctx context.Context, experiments ...Experiment) (results []Result, err error) {
	var seat Seat
	for _, e := range experiments {
		result, known := l.results[e]
		if !known && seat.Clone == nil {
			if seat, err = l.Seat(ctx, e.Tree); err == nil {
				defer seat.Close() // only one is opened
			} else if result, known = l.blame(ctx, err); !known {
				return nil, err
			}
		}
		if !known {
			if result, err = seat.try(ctx, e); err != nil {
				return nil, err
			}
		}
		l.results[e], results = result, append(results, result)
	}
	return results, nil
}

// blame makes a failed setup the result of an experiment, if the setup works on the files at the start.
func (l *Lab) blame(ctx context.Context, err error) (_ Result, ok bool) {
	failure := journal.FailureOf(err)
	if failure.Mode != journal.SetupFailed {
		return Result{}, false
	}
	untouched, err := l.Seat(ctx, l.Start)
	if err != nil {
		return Result{}, false
	}
	untouched.Close()
	return Result{Code: 1, Output: failure.Error(), InSetup: true}, true
}

func (s Seat) try(ctx context.Context, e Experiment) (Result, error) {
	if err := s.Show(ctx, e.Tree); err != nil {
		return Result{}, err
	}
	limited, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	result, err := s.Shell(limited, e.Command, s.lab.site.Log)
	if limited.Err() != nil && ctx.Err() == nil {
		return Result{Code: timeoutCode, Output: result.Output, TimedOut: true}, nil
	}
	return Result{Code: result.Code, Output: result.Output}, err
}
