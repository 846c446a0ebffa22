package llm

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/sony/gobreaker/v2"
)

const (
	failuresToOpen  = 5
	openFor         = 10 * time.Second
	longestFairWait = time.Second
)

var errBreakerOpen = &Error{
	Kind: Unavailable, Message: fmt.Sprintf("not called: it failed %d times in a row, and is tried again every %v", failuresToOpen, openFor),
}

// A class is the calls that share a circuit breaker. Optional calls and those
// with a short timeout have their own, so that they cannot shut out the rest.
type class struct {
	optional bool
	// fairWait is how long the server must have had before a deadline counts
	// against it, so that one hurried caller cannot open the breaker.
	fairWait time.Duration
}

func (r Request) class() class {
	// Rounding bounds the number of classes.
	wait := (cmp.Or(r.Timeout, time.Hour) / 2).Truncate(10 * time.Millisecond)
	return class{r.Optional, min(wait, longestFairWait)}
}

type breakers struct {
	mu      sync.Mutex
	byClass map[class]*gobreaker.CircuitBreaker[Reply]
}

func (b *breakers) of(c class) *gobreaker.CircuitBreaker[Reply] {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byClass[c] == nil {
		b.byClass[c] = gobreaker.NewCircuitBreaker[Reply](gobreaker.Settings{
			Timeout:      openFor,
			ReadyToTrip:  func(c gobreaker.Counts) bool { return c.ConsecutiveFailures >= failuresToOpen },
			IsSuccessful: func(err error) bool { return !Is(err, Unavailable) },
			IsExcluded:   func(err error) bool { return Is(err, Abandoned) },
		})
	}
	return b.byClass[c]
}
