// Package review repairs a rejected reply: it tells a model what was wrong, and
// checks what the model writes next.
//
// It keeps nothing between calls. A caller that runs the loop itself counts the
// attempts.
package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// Outcome says what to do with a candidate. The zero value permits nothing.
type Outcome string

// The outcomes.
const (
	Pass  Outcome = "pass"
	Retry Outcome = "retry"
	Fail  Outcome = "fail"
)

// Check decides one candidate with the review's own engine, and records that.
type Check func(context.Context, decision.Message) (decision.Decision, error)

// Result is the answer to a review.
type Result struct {
	Outcome Outcome
	// Decision is the last candidate's. Its text is the reply to send after a
	// Pass, and the text for the user after a Fail, where empty means silence.
	Decision decision.Decision
	// Next is set if the outcome is Retry.
	Next *Next
	// Attempts has each candidate that this call checked, as it was recorded.
	Attempts []Attempt
	// Err is why a loop could not get or check a retry. Unlike its entry in the decision's errors, it is not masked.
	Err error
}

// Attempt is one checked candidate.
type Attempt struct {
	// Number is 0 for the first draft.
	Number int
	// Model wrote the candidate. It is empty for the caller's own.
	Model    string
	Message  decision.Message
	Decision decision.Decision
}

// Next says how to get another candidate.
type Next struct {
	// Messages are redacted and ready for a model.
	Messages []decision.Turn
	Guidance string
	// Attempt is the number to send with the new candidate.
	Attempt     int
	UseFallback bool
}

// Step checks one candidate and never calls a model to write another. It returns an error only if check does.
func Step(ctx context.Context, e *engine.Engine, check Check, m decision.Message, candidate decision.Candidate) (Result, error) {
	m, attempt := withImagesInPrompt(m), candidate.Attempt
	m.Stage, m.Candidate = decision.StageOutput, &candidate
	d, err := check(ctx, m)
	if err != nil {
		return Result{}, err
	}
	settings := &e.RuleSet().Review
	result := Result{Outcome: Fail, Decision: d, Attempts: []Attempt{{Number: attempt, Model: candidate.Model, Message: m, Decision: d}}}
	switch {
	case !d.Replaced && (d.Verdict == decision.VerdictAllow || d.Verdict == decision.VerdictRewrite):
		result.Outcome = Pass
	case unchecked(d):
		result.Decision.Text = errorText(settings, m)
	case attempt >= settings.MaxRetries:
		result.Decision.Text = *cmp.Or(settings.FailureText, &wordingFor(m).failure)
	default:
		result.Outcome, result.Next = Retry, next(ctx, e, m, d, attempt+1)
	}
	return result, nil
}

func rejects(f decision.Finding) bool { return !f.Shadow && f.Action.Replaces() }

// unchecked reports whether a candidate was replaced for a check that did not run.
func unchecked(d decision.Decision) bool {
	return !slices.ContainsFunc(d.Findings, rejects) ||
		slices.ContainsFunc(d.Findings, func(f decision.Finding) bool { return f.Category == engine.CategoryJudgeError })
}

func errorText(settings *ruleset.Review, m decision.Message) string {
	return *cmp.Or(settings.ErrorText, &wordingFor(m).internalError)
}
