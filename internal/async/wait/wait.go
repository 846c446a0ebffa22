// Package wait has the waits of background loops, each of which a context can end.
package wait

import (
	"context"
	"time"
)

// For reports whether ctx outlasted the pause.
func For(ctx context.Context, pause time.Duration) bool { return On(ctx, time.After(pause)) }

// On reports whether something arrived before ctx ended.
func On[T any](ctx context.Context, arrives <-chan T) bool {
	select {
	case <-arrives:
		return true
	case <-ctx.Done():
		return false
	}
}

// Signal wakes whoever waits on a channel with a buffer of one. It never blocks.
func Signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
