package review

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/judge"
	"github.com/moderatord/moderatord/internal/llm"
)

var (
	inRetry      = i18n.Define("IN_RETRY", "retry {attempt}: {cause}", "第 {attempt} 次重试：{cause}")
	writerFailed = i18n.Define("WRITER_FAILED", "model {model:q}: {cause}", "模型 {model} 未能重写回复（{cause}）")
	outOfTime    = i18n.Define("REVIEW_TIMEOUT", "the loop ran out of time", "重试已超时")
)

// Author is the model that wrote the first draft, for a caller that can ask it again in its own way. The zero value is none.
type Author struct {
	// Model is its name in the config file.
	Model string
	// Write returns the candidate that follows a rejected one, or ErrNoCandidate.
	Write func(ctx context.Context, rejected Result) (llm.Reply, error)
}

// ErrNoCandidate ends a loop, and is returned by it, when the author's reply has calls or a refusal in place of a text.
var ErrNoCandidate = errors.New("the reply has no text to review")

// Run answers a Review request with one Step. If there is an author or the rule set names a model for
// the retries, that model and then the fallback write others until one passes, and the outcome is never
// Retry. A model's error or the deadline is a Fail with an entry in the decision's errors.
func Run(ctx context.Context, e *engine.Engine, check Check, m decision.Message, attempt int, author Author) (Result, error) {
	settings := &e.RuleSet().Review
	writer := cmp.Or(settings.Model.Text, author.Model)
	bounded, cancel := judge.Within(ctx, settings.Timeout)
	defer cancel()
	// The first check always gives a decision to report, whatever the timeout.
	result, err := Step(ctx, e, check, m, decision.Candidate{Attempt: attempt})
	if err != nil {
		return Result{}, err
	}
	for retry := m; result.Outcome == Retry && writer != ""; {
		if result.Next.UseFallback {
			writer = cmp.Or(settings.FallbackModel.Text, writer)
		}
		var reply llm.Reply
		if writer == author.Model {
			reply, err = author.Write(bounded, result)
		} else {
			reply, err = write(bounded, e.Model(writer), result.Next)
		}
		if errors.Is(err, ErrNoCandidate) {
			return Result{}, err
		} else if err != nil {
			cause := engine.Quote(err.Error(), decision.TextsOf(result.Next.Messages...)...)
			return giveUp(result, errorText(settings, m), writerFailed.With(writer, cause), cmp.Or(bounded.Err(), err)), ctx.Err()
		}
		retry.Text = reply.Text
		step, err := Step(bounded, e, check, retry, decision.Candidate{
			Attempt: result.Next.Attempt, Model: writer, PromptTokens: reply.Usage.PromptTokens, CompletionTokens: reply.Usage.CompletionTokens,
		})
		if err != nil && bounded.Err() != nil {
			return giveUp(result, errorText(settings, m), outOfTime.With(), bounded.Err()), ctx.Err()
		} else if err != nil {
			return Result{}, err
		}
		step.Attempts = append(result.Attempts, step.Attempts...)
		result = step
	}
	return result, nil
}

// write has a model, which is nil if it is not configured, write the next candidate.
func write(ctx context.Context, model *llm.Client, next *Next) (llm.Reply, error) {
	if model == nil {
		return llm.Reply{}, errors.New("it is not configured")
	}
	if err := decision.BeginWait(ctx); err != nil {
		return llm.Reply{}, err
	}
	reply, err := model.Complete(ctx, llm.Request{Messages: next.Messages})
	if err == nil && reply.Text == "" {
		err = errors.New("it answered with a tool call and no text")
	}
	return reply, err
}

func giveUp(last Result, text string, cause i18n.Text, err error) Result {
	d := last.Decision
	d.Text, d.Errors = text, append(slices.Clone(d.Errors), inRetry.With(last.Next.Attempt, cause))
	return Result{Outcome: Fail, Decision: d, Attempts: last.Attempts, Err: err}
}
