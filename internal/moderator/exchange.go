package moderator

import (
	"context"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/moderator/review"
)

// Exchange makes several decisions, such as those on a prompt and its reply,
// by one revision. It is safe for concurrent use.
type Exchange struct{ session session }

// Begin takes the request's rules as they are now. Its message is ignored.
func (m *Moderator) Begin(request Request) (*Exchange, error) {
	s, err := m.begin(request)
	if err != nil {
		return nil, err
	}
	return &Exchange{s}, nil
}

// Rules returns the revision that decides.
func (e *Exchange) Rules() *engine.Engine { return e.session.rules }

// Check is like Moderator.Check.
func (e *Exchange) Check(ctx context.Context, message decision.Message) (decision.Decision, error) {
	return e.session.check(ctx, message)
}

// Pending is a decision that has no record yet.
type Pending struct {
	decision.Decision
	Message decision.Message
	// Fresh says that the user has just sent the message, so a block earns a strike.
	Fresh   bool
	latency time.Duration
}

// Decide is Check without the record, for a message that may have one already.
func (e *Exchange) Decide(ctx context.Context, message decision.Message) (Pending, error) {
	ctx, endSearch, err := decision.BeginSearch(ctx, len(message.Text))
	if err != nil {
		return Pending{}, err
	}
	defer endSearch()
	start := time.Now()
	d, err := e.session.rules.Check(ctx, message)
	return Pending{Decision: d, Message: message, latency: time.Since(start)}, err
}

// Record writes a decision to the audit log, and returns it with its id.
func (e *Exchange) Record(ctx context.Context, p Pending) (decision.Decision, error) {
	d, err := e.session.record(ctx, p.Message, p.Decision, p.latency)
	if p.Fresh {
		e.session.strike(ctx, p.Message, d)
	}
	return d, err
}

// Banned returns the recorded decision that blocks a banned user's input, or nil.
// Check asks by itself, and Decide does not.
func (e *Exchange) Banned(ctx context.Context, input decision.Message) (*decision.Decision, error) {
	return e.session.banned(ctx, input)
}

// Stream is like Moderator.Stream.
func (e *Exchange) Stream(message decision.Message) *Stream { return e.session.stream(message) }

// Review is like Moderator.Review, for a first draft.
func (e *Exchange) Review(ctx context.Context, message decision.Message) (review.Result, error) {
	return e.session.review(ctx, message, 0)
}
