package cli

import (
	"context"
	"fmt"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/work/board"
	"github.com/runloft/runloft/internal/work/worker"
	"github.com/runloft/runloft/web/api"
)

type releaseCommand struct {
	oneRepo
	Issue issueID `required:"" placeholder:"N" help:"The issue."`
}

type releaseResult struct {
	Repo  string  `json:"repo"`
	Issue issueID `json:"issue"`
}

func (r releaseResult) String() string {
	return fmt.Sprintf("Released %s#%s. Its worker writes no more to it, and the next one takes it up.", r.Repo, r.Issue)
}

func (c releaseCommand) Run(ctx context.Context, e *environment) error {
	return e.withWorker(ctx, workerFlags{oneRepo: c.oneRepo}, func(w *worker.Worker, services api.Services) error {
		repo, err := w.Repo(ctx)
		if err != nil {
			return err
		}
		if err := services.Board.Steer(ctx, auth.Console, board.Release, repo.Name, string(c.Issue)); err != nil {
			return err
		}
		return e.print(releaseResult{Repo: repo.Name, Issue: c.Issue})
	})
}
