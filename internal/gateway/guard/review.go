package guard

import (
	"cmp"
	"context"
	"errors"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/moderator/review"
)

// The errors of a review that got no further reply.
var (
	ErrReviewTimeout = errors.New("no retry was written in time; raise timeout under review")
	ErrOtherModel    = errors.New("the review's model wrote no retry; the server's log has the cause")
)

// Writer is the model that wrote a reply. Only the adapter can ask it again
// with the request's tools, and the fields that we do not know.
type Writer struct {
	// Model is its name in the config file.
	Model string
	Retry func(context.Context, Retry) (*Reply, llm.Usage, error)
}

// Retry is what to add to a request, for another reply.
type Retry struct {
	// SystemPrompt, if set, takes the place of the request's.
	SystemPrompt string
	// Rejected is the assistant's turn, and Instruction the user's after it. The first may be blank.
	Rejected, Instruction string
}

// Reviews reports whether a rejected reply is written again. Nothing may then be sent before Finish.
func (e *Exchange) Reviews() bool {
	return e.checks.Rules().RuleSet().Review.Given && e.enforces()
}

// review returns the last reply with its text decided, or an outcome that replaces it.
func (e *Exchange) review(ctx context.Context, r *Reply, w Writer) (*Reply, Outcome, error) {
	if err := e.checkSize(r.Text.String()); err != nil || r.saysNothing() {
		return r, Outcome{}, err
	}
	settings := &e.checks.Rules().RuleSet().Review
	// Only the writer's own error is fit for the caller.
	failure := ErrOtherModel
	write := func(ctx context.Context, rejected review.Result) (llm.Reply, error) {
		instruction := rejected.Next.Messages[len(rejected.Next.Messages)-1].Text
		again, usage, err := w.Retry(ctx, Retry{settings.SystemPrompt, rejected.Decision.Rejected, instruction})
		if err == nil {
			err = e.checkSize(again.Text.String())
		}
		if err != nil {
			failure = err
			return llm.Reply{}, err
		}
		r = again
		if r.saysNothing() {
			return llm.Reply{}, review.ErrNoCandidate
		}
		return llm.Reply{Text: r.Text.String(), Usage: usage}, nil
	}
	result, err := e.checks.Review(ctx, e.restoring(decision.StageOutput, r.Text.String()), 0, review.Author{Model: w.Model, Write: write})
	if errors.Is(result.Err, context.DeadlineExceeded) {
		failure = ErrReviewTimeout
	}
	switch {
	case errors.Is(err, review.ErrNoCandidate):
		return r, Outcome{}, nil
	case err != nil:
		return nil, Outcome{}, err
	case result.Err != nil && settings.ErrorText == nil:
		return nil, Outcome{}, failure
	}
	// A text by another model keeps nothing of the reply that it replaces.
	byAnother := cmp.Or(result.Attempts[len(result.Attempts)-1].Model, w.Model) != w.Model
	if failed := result.Outcome != review.Pass; failed || byAnother {
		return r, Outcome{Replaced: true, Blocked: failed, Notice: result.Decision.Text}, nil
	}
	r.Text.accept(result.Decision)
	return r, Outcome{}, nil
}
