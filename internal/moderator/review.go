package moderator

import (
	"context"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator/review"
)

// Review checks a candidate reply and, where there is an author or the rule set names
// a model for it, has that model write others. Each candidate is recorded.
func (e Exchange) Review(ctx context.Context, message decision.Message, attempt int, author review.Author) (review.Result, error) {
	result, err := review.Run(ctx, e.rules, e.Check, message, attempt, author)
	if err == nil && result.Err != nil {
		result.Decision = e.recordGivingUp(result)
	}
	return result, err
}

// recordGivingUp makes a decision of a loop's error, since no candidate's record
// has it. It has no findings, which would be counted and alerted twice.
func (e Exchange) recordGivingUp(result review.Result) decision.Decision {
	last, final := result.Attempts[len(result.Attempts)-1], result.Decision
	causes := final.Errors[len(last.Decision.Errors):]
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
