package gateway

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/panics"
)

// checksAtOnce lets one request's texts share the waits for a judge and the store.
const checksAtOnce = 8

// checker makes the checks of one request, all by one revision.
type checker struct {
	*moderator.Exchange
	// context has what all the request's messages share.
	context      decision.Message
	keyName      string
	maxTextBytes int
}

func (p *Proxy) newChecker(r *http.Request, user string) (*checker, error) {
	caller, ruleSet := access.From(r.Context()), r.Header.Get("X-Rule-Set")
	if len(r.Header.Values("X-Rule-Set")) > 1 {
		return nil, invalid("", "the request has several X-Rule-Set headers; send one")
	}
	if ruleSet == "" && caller.Limited() {
		ruleSet = caller.RuleSets[0]
	}
	conversation := r.Header.Get("X-Conversation-Id")
	if err := cmp.Or(checkID("X-Rule-Set", ruleSet), checkID("X-Conversation-Id", conversation), checkID("user", user)); err != nil {
		return nil, err
	}
	exchange, err := p.opts.Moderator.Begin(moderator.Request{Caller: caller, RuleSet: ruleSet})
	if err != nil {
		return nil, err
	}
	return &checker{exchange, decision.Message{UserID: user, ConversationID: conversation}, caller.Name, p.opts.MaxTextBytes}, nil
}

func (c *checker) message(stage decision.Stage, text string) decision.Message {
	m := c.context
	m.Stage, m.Text = stage, text
	return m
}

// join makes one text of a message's parts. Servers put a line break between
// parts or nothing, so it is the second if only that is caught.
func (c *checker) join(ctx context.Context, m decision.Message, parts []string) string {
	if len(parts) < 2 {
		return m.Text
	}
	closed := m
	closed.Text = strings.Join(parts, "")
	if c.Rules().Catches(ctx, closed) && !c.Rules().Catches(ctx, m) {
		return closed.Text
	}
	return m.Text
}

// each does the work for 0 to count-1, several at once, and returns the first error.
func each(ctx context.Context, count int, work func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(checksAtOnce)
	for i := range count {
		group.Go(func() (err error) {
			// The server survives a panic only in a handler's own goroutine.
			if caught := panics.Catch(func() { err = work(ctx, i) }); caught != nil {
				return caught
			}
			return err
		})
	}
	return group.Wait()
}
