package cli

import (
	"context"
	"errors"
	"time"

	"github.com/runloft/runloft/internal/work/outcome"
	"github.com/runloft/runloft/internal/work/worker"
	"github.com/runloft/runloft/web/api"
)

type workCommand struct {
	workerFlags
	Poll time.Duration `env:"RUNLOFT_POLL" default:"1m" help:"How often to ask the host for issues."`
}

func (c workCommand) Run(ctx context.Context, e *environment) error {
	if c.Poll < time.Second {
		return errors.New("--poll must be 1s or more")
	}
	return e.withWorker(ctx, c.workerFlags, func(w *worker.Worker, _ api.Services) error {
		return w.Work(ctx, c.Poll, func(o outcome.Outcome) {
			_ = e.print(outcomeResult{o}) // the ledger has it too
		})
	})
}
