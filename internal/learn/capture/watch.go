package capture

import (
	"context"
	"time"

	"github.com/runloft/runloft/internal/base/wait"
)

const (
	watchEvery = time.Second
	greetEvery = 5 * time.Minute
	maxBackOff = 30 * time.Second
)

// Watch imports what find gives, again and again until ctx ends, and reports
// each round. It polls, which also works in containers and on network folders.
func (im *Importer) Watch(ctx context.Context, find func() Found, report func(Summary, error)) {
	greeted, rest := time.Now(), watchEvery
	for wait.For(ctx, rest) == nil {
		begun := time.Now()
		summary, err := im.Import(ctx, find())
		if err == nil && time.Since(greeted) > greetEvery {
			greeted, err = time.Now(), im.Greet(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		report(summary, err)
		if err != nil {
			rest = min(2*rest, maxBackOff)
		} else {
			// However many files there are, it rests for most of the time.
			rest = min(max(watchEvery, 5*time.Since(begun)), maxBackOff)
		}
	}
}
