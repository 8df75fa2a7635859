package cli

import (
	"context"
	"strings"

	"github.com/runloft/runloft/internal/work/worker"
	"github.com/runloft/runloft/web/api"
)

type labelsCommand struct {
	Setup labelsSetupCommand `cmd:"" help:"Make the labels that each repository lacks."`
}

type labelsSetupCommand struct{ oneRepo }

type labelsResult struct {
	Repo string   `json:"repo"`
	Made []string `json:"made"`
}

func (r labelsResult) String() string {
	if len(r.Made) == 0 {
		return r.Repo + " has all its labels."
	}
	return r.Repo + " now has " + strings.Join(r.Made, ", ") + "."
}

func (c labelsSetupCommand) Run(ctx context.Context, e *environment) error {
	return e.withWorker(ctx, workerFlags{oneRepo: c.oneRepo, rehearsal: true}, func(w *worker.Worker, _ api.Services) error {
		repos, err := w.Repos(ctx)
		if err != nil {
			return err
		}
		for _, repo := range repos {
			made, err := w.SetUpLabels(ctx, repo)
			if err != nil {
				return err
			}
			if err := e.print(labelsResult{Repo: repo.Name, Made: made}); err != nil {
				return err
			}
		}
		return nil
	})
}
