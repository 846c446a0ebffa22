package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/text/pseudonym"
)

// Chat is what a check should know of the conversation. Every field is optional.
type Chat struct {
	// RuleSet overrides the client's.
	RuleSet string
	// UserID and ConversationID are recorded as given.
	UserID, ConversationID string
	// SystemPrompt is the confidential text that prompt_leak looks for in replies.
	SystemPrompt string
	// History is the messages that the model is given. They are context for a
	// judge, and are not themselves checked.
	History []Message
	// Images are URLs or data URLs that come with the checked text.
	Images []string
	// Pseudonyms has the conversation's placeholders, such as "[PHONE_1]", with their
	// values. Begin with an empty map, which checks add to, and keep it with the
	// history. If it is nil, what a rule pseudonymizes is never put back.
	Pseudonyms map[string]string
}

// Decision is the answer to a check.
type Decision struct {
	// ID names the audit record.
	ID      string
	Verdict pb.Verdict
	// Text is always what to use next: the original, the changed text or a notice.
	Text string
	// Replaced says that Text stands in for the whole message.
	Replaced bool
	// Findings has the deciding one first. Their offsets count runes.
	Findings          []*pb.Finding
	FindingsOmitted   int
	RuleSet, Revision string
	// Bases are the rule sets that it extends, nearest first.
	Bases []*pb.Base
	// Errors are the checks that could not run.
	Errors []string
	// Pseudonyms are the request's and any new ones. The values are private: do not log them.
	Pseudonyms map[string]string
}

// Blocked reports whether to stop and show Text as a notice. The zero Decision,
// which comes with an error, is blocked.
func (d Decision) Blocked() bool {
	return d.Verdict != pb.Verdict_VERDICT_ALLOW && d.Verdict != pb.Verdict_VERDICT_REWRITE
}

// Reply is a model's reply after its check.
type Reply struct {
	// Message is the turn to add to the history, where pseudonyms stay placeholders.
	// If it has ToolCalls, native or from DSML, give the reply to RunTools instead.
	Message
	// Text is for the user, and has the values of pseudonyms.
	Text string
	// Replaced says that Text is a notice or a substitute, with no ToolCalls. It
	// replaces whatever a stream has shown. If it is empty, stay silent.
	Replaced bool
	// Decision is nil if the model only made native calls, with no text to check.
	Decision *Decision

	// decided has the decisions that came with DSML calls, so that none is recorded twice.
	decided map[callKey]Decision
}

type callKey struct{ id, name, arguments string }

// CheckInput checks a user's message before the model sees it.
func (c *Client) CheckInput(ctx context.Context, text string, chat Chat) (Decision, error) {
	return c.learning(chat, func() (Decision, error) {
		r := c.request(text, chat)
		return decisionOf(call(ctx, c, c.opts.Timeout, c.api.CheckInput, &pb.CheckInputRequest{
			Text: r.Text, RuleSet: r.RuleSet, UserId: r.UserId, ConversationId: r.ConversationId,
			SystemPrompt: r.SystemPrompt, History: r.History, Images: r.Images, Pseudonyms: r.Pseudonyms,
		}))
	})
}

// CheckOutput checks the model's reply before the user sees it. For a bare text,
// pass Message{Text: text}.
func (c *Client) CheckOutput(ctx context.Context, draft Message, chat Chat) (Reply, error) {
	if draft.onlyCalls() {
		return unspoken(draft), nil
	}
	response, err := call(ctx, c, c.opts.Timeout, c.api.CheckOutput, c.request(draft.Text, chat))
	if err != nil {
		return Reply{}, err
	}
	return replyOf(draft, response)
}

// CheckToolCall checks a call before it is run. Unless the decision is blocked,
// its Text is the arguments to run it with.
func (c *Client) CheckToolCall(ctx context.Context, name, arguments string, chat Chat) (Decision, error) {
	r := c.request(arguments, chat)
	return decisionOf(call(ctx, c, c.opts.Timeout, c.api.CheckToolCall, &pb.CheckToolCallRequest{
		Name: repair(name), Arguments: r.Text, RuleSet: r.RuleSet, UserId: r.UserId, ConversationId: r.ConversationId,
		SystemPrompt: r.SystemPrompt, History: r.History, Images: r.Images, Pseudonyms: r.Pseudonyms,
	}))
}

// CheckToolResult checks what a tool returned before the model sees it.
func (c *Client) CheckToolResult(ctx context.Context, name, text string, chat Chat) (Decision, error) {
	d, err := c.learning(chat, func() (Decision, error) {
		r := c.request(text, chat)
		return decisionOf(call(ctx, c, c.opts.Timeout, c.api.CheckToolResult, &pb.CheckToolResultRequest{
			Name: repair(name), Text: r.Text, RuleSet: r.RuleSet, UserId: r.UserId, ConversationId: r.ConversationId,
			SystemPrompt: r.SystemPrompt, History: r.History, Images: r.Images, Pseudonyms: r.Pseudonyms,
		}))
	})
	// A tool may repeat a value that it was given, where no rule would find it.
	if hidden := pseudonym.Hide(d.Text, d.Pseudonyms); hidden != d.Text && !d.Blocked() {
		d.Verdict, d.Text = pb.Verdict_VERDICT_REWRITE, hidden
	}
	return d, err
}

// request returns the fields that every kind of request has.
func (c *Client) request(text string, chat Chat) *pb.CheckOutputRequest {
	return &pb.CheckOutputRequest{
		Text: repair(text), RuleSet: repair(cmp.Or(chat.RuleSet, c.opts.RuleSet)),
		UserId: repair(chat.UserID), ConversationId: repair(chat.ConversationID), SystemPrompt: repair(chat.SystemPrompt),
		History: convertAll(chat.History, Message.proto), Images: convertAll(chat.Images, repair), Pseudonyms: c.pseudonyms(chat),
	}
}

type decided interface{ GetDecision() *pb.Decision }

func decisionOf(response decided, err error) (Decision, error) {
	if err != nil {
		return Decision{}, err
	}
	from := response.GetDecision()
	d := Decision{
		ID: from.GetId(), Verdict: from.GetVerdict(), Text: from.GetText(), Replaced: from.GetReplaced(),
		Findings: from.GetFindings(), FindingsOmitted: int(from.GetFindingsOmitted()),
		RuleSet: from.GetRuleSet(), Revision: from.GetRevision(), Bases: from.GetBases(), Errors: from.GetErrors(),
		Pseudonyms: from.GetPseudonyms(),
	}
	if d.Blocked() && d.Verdict != pb.Verdict_VERDICT_BLOCK {
		return Decision{}, unexpected("an unknown verdict")
	}
	return d, nil
}

type checkedReply interface {
	decided
	GetToolCalls() []*pb.ToolCall
}

func replyOf(draft Message, response checkedReply) (Reply, error) {
	d, err := decisionOf(response, nil)
	if err != nil {
		return Reply{}, err
	}
	turn := Message{Role: "assistant", Text: pseudonym.Hide(d.Text, d.Pseudonyms)}
	reply := Reply{Message: turn, Text: d.Text, Replaced: d.Replaced || d.Blocked(), Decision: &d}
	if reply.Replaced {
		return reply, nil
	}
	reply.ToolCalls, reply.decided = slices.Clone(draft.ToolCalls), map[callKey]Decision{}
	for _, parsed := range response.GetToolCalls() {
		key := callKey{newCallID(), parsed.GetName(), pseudonym.Hide(parsed.GetArguments(), d.Pseudonyms)}
		reply.decided[key], err = decisionOf(parsed, nil)
		if err != nil {
			return Reply{}, err
		}
		reply.ToolCalls = append(reply.ToolCalls, ToolCall{ID: key.id, Name: key.name, Arguments: key.arguments})
	}
	// Providers want their own fields back with calls. Elsewhere they are only unchecked text.
	if len(reply.ToolCalls) > 0 {
		reply.Extra = draft.Extra
	}
	return reply, nil
}

// unspoken skips the output rules, since one that requires something of every
// reply would stop all native calls. RunTools checks the calls themselves.
func unspoken(draft Message) Reply {
	return Reply{Message: Message{Role: "assistant", ToolCalls: draft.ToolCalls, Extra: draft.Extra}}
}

func newCallID() string { return "call_" + rand.Text() }
