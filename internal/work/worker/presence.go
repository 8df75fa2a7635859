package worker

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/redact"
	"github.com/runloft/runloft/queries"
)

const beatEvery = 10 * time.Second

// presence keeps a worker on the Work page. Its errors are dropped: the page then shows the worker as silent, which is so.
type presence struct {
	trouble atomic.Pointer[string]
	leave   func()
}

func (w *Worker) attend(ctx context.Context) *presence {
	id := uuid.New()
	beating, stop := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan struct{})
	p := &presence{leave: func() {
		stop()
		<-stopped
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), beatEvery)
		defer cancel()
		_ = w.DB.WorkerDelete(ctx, id)
	}}
	p.complain("")
	go func() {
		defer close(stopped)
		for beating.Err() == nil {
			_ = w.DB.WorkerPut(beating, queries.WorkerPutParams{WorkerID: id, Name: w.Name, Executor: w.Kind, Sandboxed: w.Sandboxed, Trouble: *p.trouble.Load()})
			select {
			case <-beating.Done():
			case <-time.After(beatEvery):
			}
		}
	}()
	return p
}

func (p *presence) complain(trouble string) { p.trouble.Store(new(redact.Text(trouble))) }
