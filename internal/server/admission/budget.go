// Package admission bounds the memory of the calls in flight.
//
// All calls draw on one budget, and one that does not fit is refused at once.
// Large and slow calls may fill only part of it, so small, fast ones go on.
package admission

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// ErrOverloaded says that the budget is used up. Nothing was decided, so the call may be repeated.
var ErrOverloaded = errors.New("the server is overloaded; call again after a pause, or add replicas or memory")

// Class says how long a call keeps its memory.
type Class int

// The classes.
const (
	// Fast calls are checks and management calls.
	Fast Class = iota
	// Slow calls are streams, watches, and checks that wait for a judge.
	Slow
	// Chat calls go through the gateway to a model.
	Chat
)

const (
	// SmallBytes is the most that a small call reserves. It is part of CallBytes.
	SmallBytes = 32 << 10
	// Copies is how many times a request is counted: as it arrived, and as it is parsed or rewritten.
	Copies = 2
	// CallBytes is what admission itself takes, for a small request and the call's stacks and buffers.
	CallBytes = 64 << 10
)

// How much of the budget may be in use, in sixteenths, once a call is admitted or has grown.
var (
	smallCeiling = [...]int64{Fast: 16, Slow: 15, Chat: 14}
	largeCeiling = [...]int64{Fast: 13, Slow: 13, Chat: 11}
)

// Budget is a weighted semaphore of bytes, for which nobody waits.
type Budget struct {
	size int64
	used atomic.Int64
	// A search takes many times its text's size, but only for milliseconds. So long
	// texts queue for it, and do not reserve that much for their whole call.
	searches    *semaphore.Weighted
	searchBytes int64

	// mu guards prompts, which counts the calls that hold each system prompt.
	mu      sync.Mutex
	prompts map[string]int
}

// NewBudget gives calls half of a memory limit. The rest is for rule sets, searches and garbage.
func NewBudget(memoryLimit int64) *Budget {
	searchBytes := memoryLimit / 128
	return &Budget{size: memoryLimit / 2, searches: semaphore.NewWeighted(searchBytes), searchBytes: searchBytes, prompts: map[string]int{}}
}

// acquire never overshoots, so a refused call cannot cause another's refusal. Negative bytes are released.
func (b *Budget) acquire(bytes, sixteenths int64) error {
	for bytes != 0 {
		used := b.used.Load()
		if bytes > 0 && used+bytes > b.size/16*sixteenths {
			return ErrOverloaded
		}
		if b.used.CompareAndSwap(used, used+bytes) {
			break
		}
	}
	return nil
}

// Call is one request's part of a budget. It implements decision.Capacity, and is safe for concurrent use.
type Call struct {
	budget *Budget
	class  Class

	mu       sync.Mutex
	reserved int64
	prompts  []string
	released bool
}

// Admit returns a call that must be released once, or ErrOverloaded.
func (b *Budget) Admit(class Class) (*Call, error) {
	if err := b.acquire(CallBytes, smallCeiling[class]); err != nil {
		return nil, err
	}
	return &Call{budget: b, class: class}, nil
}

func weight(reserved int64) int64 { return CallBytes + max(0, reserved-SmallBytes) }

// Release gives back all that the call holds.
func (c *Call) Release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.budget.used.Add(-weight(c.reserved))
	for _, prompt := range c.prompts {
		c.budget.releasePrompt(prompt)
	}
	c.released = true
}

// Reserve implements decision.Capacity.
func (c *Call) Reserve(bytes int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.released {
		return nil
	}
	reserved := max(0, c.reserved+int64(bytes))
	if err := c.budget.acquire(weight(reserved)-weight(c.reserved), largeCeiling[c.class]); err != nil {
		return err
	}
	c.reserved = reserved
	return nil
}

type endSearchKey struct{}

// BeginSearch implements decision.Capacity. Small texts never wait.
func (c *Call) BeginSearch(ctx context.Context, textBytes int) (_ context.Context, end func(), _ error) {
	if textBytes <= SmallBytes {
		return ctx, func() {}, nil
	}
	bytes := min(int64(textBytes), c.budget.searchBytes)
	if err := c.budget.searches.Acquire(ctx, bytes); err != nil {
		return ctx, nil, err
	}
	end = sync.OnceFunc(func() { c.budget.searches.Release(bytes) })
	return context.WithValue(ctx, endSearchKey{}, end), end, nil
}

// BeginWait implements decision.Capacity. Slow calls and chats were admitted as ones that wait.
func (c *Call) BeginWait(ctx context.Context) error {
	if end, ok := ctx.Value(endSearchKey{}).(func()); ok {
		end()
	}
	if c.class == Fast && c.budget.used.Load() > c.budget.size/16*smallCeiling[Slow] {
		return ErrOverloaded
	}
	return nil
}
