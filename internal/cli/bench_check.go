package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/work/bench"
	"github.com/runloft/runloft/internal/work/journal"
	"github.com/runloft/runloft/queries"
)

type taskCheck struct {
	Task    string `json:"task"`
	Problem string `json:"problem,omitempty"`
}

type taskChecks struct {
	Tasks []taskCheck `json:"tasks"`
}

func (r taskChecks) String() string {
	var lines []string
	for _, t := range r.Tasks {
		if t.Problem == "" {
			lines = append(lines, "ok     "+t.Task)
		} else {
			lines = append(lines, "unfit  "+t.Task+strings.ReplaceAll("\n"+strings.TrimSpace(t.Problem), "\n", "\n         "))
		}
	}
	return journal.Printable(strings.Join(lines, "\n"))
}

func (c benchCommand) check(ctx context.Context, e *environment, tasks []registry.Task) error {
	rig, _, err := c.rig(e, repository.Repo{})
	if err != nil {
		return err
	}
	site, result := rig.Site(ctx, queries.ExecutorLocal, time.Hour), taskChecks{make([]taskCheck, len(tasks))}
	var group errgroup.Group
	group.SetLimit(max(c.Jobs, 1))
	for i, task := range tasks {
		group.Go(func() error {
			result.Tasks[i].Task = task.Name
			if err := bench.Check(ctx, site, task); err != nil {
				result.Tasks[i].Problem = err.Error()
				return errors.New("not every task is fit")
			}
			return nil
		})
	}
	unfit := group.Wait()
	if err := e.print(result); err != nil {
		return err
	}
	return unfit
}
