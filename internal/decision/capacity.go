package decision

import "context"

// Capacity is one request's share of the server's memory. The server puts it in
// the request's context. Without one, as on the command line, nothing is limited.
//
// Its errors mean overload. Return them as they are: nothing has been decided,
// and the caller may try again.
type Capacity interface {
	Reserve(bytes int) error
	ReservePrompt(prompt string) error
	BeginSearch(ctx context.Context, textBytes int) (_ context.Context, end func(), _ error)
	BeginWait(ctx context.Context) error
}

type capacityKey struct{}

// WithCapacity returns a context whose work is counted against c.
func WithCapacity(ctx context.Context, c Capacity) context.Context {
	return context.WithValue(ctx, capacityKey{}, c)
}

// Reserve counts memory that the request is about to keep, until the request
// ends. A negative number gives some back, and cannot fail.
func Reserve(ctx context.Context, bytes int) error {
	if c, ok := ctx.Value(capacityKey{}).(Capacity); ok {
		return c.Reserve(bytes)
	}
	return nil
}

// ReservePrompt counts the index that checking a reply builds of a system prompt, until the request ends.
func ReservePrompt(ctx context.Context, prompt string) error {
	if c, ok := ctx.Value(capacityKey{}).(Capacity); ok && prompt != "" {
		return c.ReservePrompt(prompt)
	}
	return nil
}

// BeginSearch waits until there is memory to search a text, or ctx ends. The search
// lasts until end is called, or BeginWait is with the returned context. Searches must not nest.
func BeginSearch(ctx context.Context, textBytes int) (_ context.Context, end func(), _ error) {
	if c, ok := ctx.Value(capacityKey{}).(Capacity); ok {
		return c.BeginSearch(ctx, textBytes)
	}
	return ctx, func() {}, nil
}

// BeginWait comes before a call to a model. It ends the search, and fails if
// the wait would leave too little memory for checks that need no model.
func BeginWait(ctx context.Context) error {
	if c, ok := ctx.Value(capacityKey{}).(Capacity); ok {
		return c.BeginWait(ctx)
	}
	return nil
}
