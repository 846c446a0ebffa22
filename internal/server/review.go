package server

import (
	"context"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator/review"
)

func (s moderationService) Review(ctx context.Context, request *moderatorv1.ReviewRequest) (*moderatorv1.ReviewResponse, error) {
	// A caller that forgot to count would otherwise be told to retry for ever.
	if request.Attempt == nil || request.GetAttempt() < 0 {
		return nil, invalidArgument("attempt is required: send 0 with the first draft, and retry.attempt with each later one")
	}
	candidate := decision.Message{Stage: decision.StageOutput, Text: request.GetText()}
	exchange, err := s.begin(ctx, request, &candidate)
	if err != nil {
		return nil, err
	}
	result, err := exchange.Review(ctx, candidate, int(request.GetAttempt()), review.Author{})
	if err != nil {
		return nil, err
	}
	response := &moderatorv1.ReviewResponse{
		Decision:  DecisionToProto(result.Decision),
		ToolCalls: ToolCallsToProto(result.Decision.ToolCalls),
		Outcome:   outcomes[result.Outcome],
		Attempts: convertAll(result.Attempts, func(a review.Attempt) *moderatorv1.Attempt {
			return &moderatorv1.Attempt{Attempt: int32(a.Number), Model: a.Model, Decision: DecisionToProto(a.Decision)}
		}),
	}
	if next := result.Next; next != nil {
		response.Retry = &moderatorv1.Retry{
			Messages: convertAll(next.Messages, turnToProto), Guidance: next.Guidance, Attempt: int32(next.Attempt), UseFallback: next.UseFallback,
		}
	}
	return response, nil
}
