// Package guard applies a rule set to one exchange with a model: the turns on
// the way in, and the texts and tool calls on the way out.
//
// It knows no wire format. An adapter points a Request at the strings of its
// protocol and calls Admit, which edits them in place. It then adds what the model
// writes to a Reply, calls Finish, and sends only what the guard hands back.
package guard

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/moderatord/moderatord/internal/async/panics"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// Guard is safe for concurrent use.
type Guard struct {
	moderator    *moderator.Moderator
	maxTextBytes int
	cache        *cache
}

// New returns a guard that checks texts of up to maxTextBytes.
func New(m *moderator.Moderator, maxTextBytes int) *Guard {
	return &Guard{m, maxTextBytes, newCache()}
}

// Session says who is talking, and under which rules.
type Session struct {
	Caller access.Caller
	// RuleSet is empty for the default.
	RuleSet, UserID, ConversationID string
}

// Exchange guards one request and its reply, by one revision of the rules.
type Exchange struct {
	*Guard
	Session
	checks moderator.Exchange
	// systemPrompt, history, callable and pseudonyms are what Admit has learned.
	systemPrompt string
	history      []decision.Turn
	callable     map[string]bool
	pseudonyms   decision.Pseudonyms

	// streamed has every text that may have been shown in part.
	streamed []*Text
}

// Begin takes the session's rules as they are now.
func (g *Guard) Begin(s Session) (*Exchange, error) {
	checks, err := g.moderator.Begin(moderator.Request{Caller: s.Caller, RuleSet: s.RuleSet})
	return &Exchange{Guard: g, Session: s, checks: checks, callable: map[string]bool{}}, err
}

func (e *Exchange) message(stage decision.Stage, text string) decision.Message {
	return decision.Message{
		Stage: stage, Text: text, UserID: e.UserID, ConversationID: e.ConversationID, SystemPrompt: e.systemPrompt, History: e.history,
	}
}

// restoring is message for the model's words, which get their values back.
func (e *Exchange) restoring(stage decision.Stage, text string) decision.Message {
	m := e.message(stage, text)
	m.Pseudonyms = e.pseudonyms
	return m
}

func (e *Exchange) enforces() bool { return e.checks.Rules().RuleSet().Mode == ruleset.ModeEnforce }

// Offers reports whether the request offered a tool, whose name has therefore been checked.
func (e *Exchange) Offers(tool string) bool { return e.callable[tool] }

// TooLargeError is a user's turn or a system prompt that is too long to check.
type TooLargeError struct {
	Name        string
	Size, Limit int
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%s is %d bytes, the limit is %d", e.Name, e.Size, e.Limit)
}

// ReplyError says why a model's reply cannot be checked.
type ReplyError string

func (e ReplyError) Error() string { return string(e) }

// Each does the work for every item, and returns the first error. Several run at
// once, so that they share the waits for a judge and the store.
func Each[T any](ctx context.Context, items []T, work func(context.Context, int, T) error) error {
	const atOnce = 8
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, item := range items {
		group.Go(func() (err error) {
			// The server survives a panic only in a handler's own goroutine.
			if caught := panics.Catch(func() { err = work(ctx, i, item) }); caught != nil {
				return caught
			}
			return err
		})
	}
	return group.Wait()
}
