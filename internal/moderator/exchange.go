package moderator

import (
	"cmp"
	"context"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// Exchange makes several decisions, such as those on a prompt and its reply,
// by one revision. It is safe for concurrent use.
type Exchange struct {
	moderator *Moderator
	rules     *engine.Engine
	// trial says that the rules are a draft, whose decisions leave no record.
	trial   bool
	keyName string
}

// Begin takes the request's rules as they are now.
func (m *Moderator) Begin(request Request) (e Exchange, err error) {
	e = Exchange{moderator: m, trial: request.Draft != nil, keyName: request.Caller.Name}
	if err := request.authorize(); err != nil {
		return e, err
	}
	if e.trial {
		e.rules, err = m.Catalog.CompileDraft(request.Caller.Sees, cmp.Or(ruleset.NameOf(*request.Draft), "draft"), *request.Draft)
	} else {
		e.rules, err = m.Catalog.Engine(request.RuleSet)
	}
	return e, err
}

// Rules returns the revision that decides.
func (e Exchange) Rules() *engine.Engine { return e.rules }

// Check decides a message and records it. With an error there is no decision and no record.
func (e Exchange) Check(ctx context.Context, message decision.Message) (decision.Decision, error) {
	refusal, err := e.Banned(ctx, message)
	if err != nil {
		return decision.Decision{}, err
	} else if refusal != nil {
		return *refusal, nil
	}
	p, err := e.Decide(ctx, message)
	if err != nil {
		return decision.Decision{}, err
	}
	p.Fresh = true
	return e.Record(ctx, p)
}

// Pending is a decision that has no record yet.
type Pending struct {
	decision.Decision
	Message decision.Message
	// Fresh says that the user has just sent the message, so a block earns a strike.
	Fresh   bool
	latency time.Duration
	// partialID, if set, names the stream's record that this one replaces.
	partialID string
}

// Decide is Check without the record, for a message that may have one already.
func (e Exchange) Decide(ctx context.Context, message decision.Message) (Pending, error) {
	ctx, endSearch, err := decision.BeginSearch(ctx, len(message.Text))
	if err != nil {
		return Pending{}, err
	}
	defer endSearch()
	start := time.Now()
	d, err := e.rules.Check(ctx, message)
	return Pending{Decision: d, Message: message, latency: time.Since(start)}, err
}
