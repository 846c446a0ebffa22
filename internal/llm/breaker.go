package llm

import (
	"cmp"
	"fmt"
	"time"

	"github.com/sony/gobreaker/v2"
)

const (
	failuresToOpen = 5
	openFor        = 10 * time.Second
	longestMinWait = time.Second
)

var errBreakerOpen = &Error{
	Kind: Unavailable, Message: fmt.Sprintf("not called: it failed %d times in a row, and is tried again every %v", failuresToOpen, openFor),
}

// A breakerKey picks a call's circuit breaker. Optional calls and those with a
// short timeout have their own, so that their failures cannot stop the rest.
type breakerKey struct {
	optional bool
	// minWait is how long a call must have waited for its timeout to count as the
	// server's failure, so that one caller's short deadlines cannot open the breaker.
	minWait time.Duration
}

func (r Request) breakerKey() breakerKey {
	// Rounding bounds the number of breakers.
	wait := (cmp.Or(r.Timeout, time.Hour) / 2).Truncate(10 * time.Millisecond)
	return breakerKey{r.Optional, min(wait, longestMinWait)}
}

func (c *Client) breaker(key breakerKey) *gobreaker.CircuitBreaker[Reply] {
	breaker, _ := c.breakers.LoadOrStore(key, gobreaker.NewCircuitBreaker[Reply](gobreaker.Settings{
		Timeout:      openFor,
		ReadyToTrip:  func(c gobreaker.Counts) bool { return c.ConsecutiveFailures >= failuresToOpen },
		IsSuccessful: func(err error) bool { return !Is(err, Unavailable) },
		IsExcluded:   func(err error) bool { return Is(err, Abandoned) },
	}))
	return breaker.(*gobreaker.CircuitBreaker[Reply])
}
