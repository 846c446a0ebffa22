package guard

import (
	"cmp"
	"context"
	"errors"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/moderator/review"
)

// The errors of a review that got no further reply.
var (
	ErrReviewTimeout = errors.New("no retry was written in time; raise timeout under review")
	ErrFallback      = errors.New("the fallback model wrote no text; the server's log has the cause")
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
	settings := &e.checks.Rules().RuleSet().Review
	bounded, cancel := context.WithTimeoutCause(ctx, settings.Timeout, ErrReviewTimeout)
	defer cancel()
	candidate := decision.Candidate{}
	for !r.saysNothing() {
		m := e.restoring(decision.StageOutput, r.Text.String())
		if err := e.checkSize(m.Text); err != nil {
			return nil, Outcome{}, err
		}
		if cmp.Or(settings.Model.Text, w.Model) != w.Model {
			result, err := e.checks.Review(ctx, m, 0)
			return r, r.conclude(result, len(result.Attempts) > 1), err
		}
		result, err := review.Step(ctx, e.checks.Rules(), e.checks.Check, m, candidate)
		if err != nil || result.Outcome != review.Retry {
			return r, r.conclude(result, cmp.Or(candidate.Model, w.Model) != w.Model), err
		}
		next, writer := result.Next, w.Model
		if next.UseFallback {
			writer = cmp.Or(settings.FallbackModel.Text, w.Model)
		}
		var usage llm.Usage
		if writer == w.Model {
			r, usage, err = w.Retry(bounded, Retry{settings.SystemPrompt, result.Decision.Rejected, next.Messages[len(next.Messages)-1].Text})
		} else {
			r, usage, err = e.askFallback(bounded, writer, next)
		}
		if err != nil {
			o, err := e.giveUp(ctx, result.Decision, cmp.Or(context.Cause(bounded), err))
			return nil, o, err
		}
		candidate = next.WrittenBy(writer, usage)
	}
	return r, Outcome{}, nil
}

// conclude takes in a review's result. A text by another model keeps nothing of the reply that it replaces.
func (r *Reply) conclude(result review.Result, byAnother bool) Outcome {
	if failed := result.Outcome != review.Pass; failed || byAnother {
		return Outcome{Replaced: true, Blocked: failed, Notice: result.Decision.Text}
	}
	r.Text.accept(result.Decision)
	return Outcome{}
}

// giveUp passes a retry's error on like a first reply's, unless the rule set says what to tell the user.
func (e *Exchange) giveUp(ctx context.Context, rejected decision.Decision, err error) (Outcome, error) {
	text := e.checks.Rules().RuleSet().Review.ErrorText
	if text == nil || ctx.Err() != nil {
		return Outcome{}, err
	}
	e.moderator.Logger.Warn("a review gave up", "rule_set", rejected.RuleSet, "decision", rejected.ID, "error", engine.Quote(err.Error()))
	return Outcome{Replaced: true, Blocked: true, Notice: *text}, nil
}

// askFallback sends none of the request's fields, which another model may refuse.
func (e *Exchange) askFallback(ctx context.Context, name string, next *review.Next) (*Reply, llm.Usage, error) {
	answer, err := review.Write(ctx, e.checks.Rules().Model(name), next)
	if err != nil {
		e.moderator.Logger.Warn("a fallback model wrote no text", "model", name, "error", engine.Quote(err.Error()))
		return nil, llm.Usage{}, ErrFallback
	}
	r := &Reply{}
	r.Text.Add(answer.Text)
	return r, answer.Usage, nil
}
