package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/work/lab"
)

// Check returns why a task is unfit, unless its checks fail on its repository as it is, and both they and `verify` pass with its solution. It calls no model.
func Check(ctx context.Context, site lab.Site, task registry.Task) error {
	if len(task.Solution) == 0 {
		return errors.New("it has no files under solution/")
	}
	l, err := lab.OfFiles(ctx, site.WithSetup(task.Setup), lab.FilesOf(task.Repo))
	if err != nil {
		return err
	}
	defer l.Close()
	checks, solution := lab.FilesOf(task.Checks), lab.FilesOf(task.Solution)
	trees := make([]lab.Tree, 3)
	for i, files := range [][]lab.File{checks, solution, slices.Concat(solution, checks)} {
		if trees[i], err = l.With(ctx, l.Start, files...); err != nil {
			return err
		}
	}
	untouched, err := l.Try(ctx, lab.Experiment{Tree: trees[0], Command: task.Check})
	if err != nil {
		return err
	}
	if r := untouched[0]; r.Passed() || !r.Ran() {
		return fmt.Errorf("`check` must fail on the untouched repository, but it %s\n%s", r, r.Output)
	}
	solved, err := l.Try(ctx, lab.Experiment{Tree: trees[1], Command: task.Verify}, lab.Experiment{Tree: trees[2], Command: task.Check})
	for i, r := range solved {
		if !r.Passed() {
			return fmt.Errorf("`%s` must pass with the solution, but it %s\n%s", []string{"verify", "check"}[i], r, r.Output)
		}
	}
	return err
}
