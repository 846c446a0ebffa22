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

// Run answers a Review request with one Step. If the rule set names a model for the
// retries, that model and then the fallback write others until one passes, and the
// outcome is never Retry. A model's error or the deadline is a Fail with an entry in the decision's errors.
func Run(ctx context.Context, e *engine.Engine, check Check, m decision.Message, attempt int) (Result, error) {
	settings := &e.RuleSet().Review
	writer := settings.Model.Text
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
		reply, err := Write(bounded, e.Model(writer), result.Next)
		if err != nil {
			cause := engine.Quote(err.Error(), decision.TextsOf(result.Next.Messages...)...)
			return giveUp(result, errorText(settings, m), writerFailed.With(writer, cause)), ctx.Err()
		}
		retry.Text = reply.Text
		step, err := Step(bounded, e, check, retry, result.Next.WrittenBy(writer, reply.Usage))
		if err != nil && bounded.Err() != nil {
			return giveUp(result, errorText(settings, m), outOfTime.With()), ctx.Err()
		} else if err != nil {
			return Result{}, err
		}
		step.Attempts = append(result.Attempts, step.Attempts...)
		result = step
	}
	return result, nil
}

// WrittenBy describes the candidate that a model wrote for a retry.
func (n *Next) WrittenBy(model string, usage llm.Usage) decision.Candidate {
	return decision.Candidate{Attempt: n.Attempt, Model: model, PromptTokens: usage.PromptTokens, CompletionTokens: usage.CompletionTokens}
}

// Write has a model, which is nil if it is not configured, write the next candidate.
func Write(ctx context.Context, model *llm.Client, next *Next) (llm.Reply, error) {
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

func giveUp(last Result, text string, cause i18n.Text) Result {
	d := last.Decision
	d.Text, d.Errors = text, append(slices.Clone(d.Errors), inRetry.With(last.Next.Attempt, cause))
	return Result{Outcome: Fail, Decision: d, Attempts: last.Attempts}
}
