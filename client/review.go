package client

import (
	"context"
	"slices"

	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

// Generate asks a model for the next turn of a conversation.
type Generate func(ctx context.Context, messages []Message) (Message, error)

// Review has generate answer chat.History, and try again with guidance until a
// reply passes or the rule set's retries are used up. The reply is then Replaced
// with the rule set's failure text.
//
// fallback writes the retries that the rule set gives to a fallback model. It may
// be nil. An error of either function is returned as it is.
func (c *Client) Review(ctx context.Context, generate, fallback Generate, chat Chat) (Reply, error) {
	r := c.request("", chat)
	write, messages, attempt := generate, slices.Clone(chat.History), int32(0)
	for {
		draft, err := write(ctx, messages)
		if err != nil {
			return Reply{}, err
		}
		if draft.onlyCalls() {
			return unspoken(draft), nil
		}
		response, err := call(ctx, c, c.opts.ReviewTimeout, c.api.Review, &pb.ReviewRequest{
			Text: repair(draft.Text), Attempt: new(attempt), RuleSet: r.RuleSet, UserId: r.UserId, ConversationId: r.ConversationId,
			SystemPrompt: r.SystemPrompt, History: r.History, Images: r.Images, Pseudonyms: r.Pseudonyms,
		})
		if err != nil {
			return Reply{}, err
		}
		switch retry := response.GetRetry(); response.GetOutcome() {
		case pb.Outcome_OUTCOME_PASS, pb.Outcome_OUTCOME_FAIL:
			// If the server's own model wrote what passed, the draft's calls went with the draft.
			if len(response.GetAttempts()) > 1 {
				draft = Message{}
			}
			return replyOf(draft, response)
		case pb.Outcome_OUTCOME_RETRY:
			write, messages, attempt = generate, convertAll(retry.GetMessages(), messageOf), retry.GetAttempt()
			restoreExtra(messages, chat.History)
			if retry.GetUseFallback() && fallback != nil {
				write = fallback
			}
		default:
			return Reply{}, unexpected("an unknown outcome")
		}
	}
}

// restoreExtra gives calls back the fields that the server never saw, since a
// provider may refuse calls without them. The server keeps all calls, in order.
func restoreExtra(messages, history []Message) {
	callers := slices.DeleteFunc(slices.Clone(history), func(m Message) bool { return len(m.ToolCalls) == 0 })
	for i, m := range messages {
		if len(callers) > 0 && len(m.ToolCalls) == len(callers[0].ToolCalls) {
			messages[i].Extra = callers[0].Extra
			for j := range m.ToolCalls {
				m.ToolCalls[j].Extra = callers[0].ToolCalls[j].Extra
			}
			callers = callers[1:]
		}
	}
}
