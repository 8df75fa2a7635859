// Package wait sleeps for as long as a context lets it.
package wait

import (
	"context"
	"time"
)

// For returns the cause of ctx, if that ends first.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
