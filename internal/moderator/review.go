package moderator

import (
	"context"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator/review"
)

// Review checks a candidate reply and, where the rule set names a model for
// it, has that model write others. Each candidate is recorded.
func (e Exchange) Review(ctx context.Context, message decision.Message, attempt int) (review.Result, error) {
	result, err := review.Run(ctx, e.rules, e.Check, message, attempt)
	if err != nil {
		return review.Result{}, err
	}
	result.Decision = e.finalDecision(result)
	return result, nil
}

// finalDecision returns a review's final decision. If the loop could not get or
// check a retry, no candidate's record says why, so that is a decision of its
// own. It has no findings, which would be counted and alerted twice.
func (e Exchange) finalDecision(result review.Result) decision.Decision {
	last, final := result.Attempts[len(result.Attempts)-1], result.Decision
	causes := final.Errors[len(last.Decision.Errors):]
	if len(causes) == 0 {
		return final
	}
	e.moderator.Logger.Warn("a review gave up", "rule_set", final.RuleSet, "decision", final.ID, "error", causes[0].English)
	last.Message.Candidate = &decision.Candidate{Attempt: last.Number + 1}
	d, err := e.Record(context.Background(), Pending{Message: last.Message, Decision: decision.Decision{
		Verdict: decision.VerdictBlock, Text: final.Text, Replaced: true,
		RuleSet: final.RuleSet, Revision: final.Revision, Bases: final.Bases, Errors: causes,
	}})
	if err != nil {
		return final // the last candidate's, which has its record
	}
	return d
}
