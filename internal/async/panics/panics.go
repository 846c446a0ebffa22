// Package panics carries a panic from a goroutine to the request that waits for
// it, so that it fails that request and not the process.
//
// It keeps a panic's stack and never its value, which may hold chat text.
package panics

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// Panic is what may be logged of a panic.
type Panic struct{ Cause, Stack string }

func (p *Panic) Error() string { return "panic: " + p.Cause + "\n\n" + p.Stack }

// Describe takes what recover returned, in the deferred function that called it.
func Describe(value any) *Panic {
	cause := fmt.Sprintf("%T", value)
	switch value := value.(type) {
	case *Panic:
		return value
	case runtime.Error:
		// Only the runtime's own messages are sure to hold no chat text.
		cause = value.Error()
	}
	return &Panic{cause, string(debug.Stack())}
}

// Catch runs work, and returns its panic or nil.
func Catch(work func()) (caught *Panic) {
	defer func() {
		if value := recover(); value != nil {
			caught = Describe(value)
		}
	}()
	work()
	return nil
}

// Group runs goroutines whose panics surface in Wait. The zero value works.
type Group struct{ group errgroup.Group }

// SetLimit makes Go wait while n goroutines run.
func (g *Group) SetLimit(n int) { g.group.SetLimit(n) }

// Go runs work in a goroutine.
func (g *Group) Go(work func()) {
	g.group.Go(func() error {
		if caught := Catch(work); caught != nil {
			return caught
		}
		return nil
	})
}

// Wait waits for all, and then panics if one did.
func (g *Group) Wait() {
	if caught, ok := errors.AsType[*Panic](g.group.Wait()); ok {
		panic(caught)
	}
}
