package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"

	"github.com/moderatord/moderatord/internal/text/pseudonym"
)

// Tool runs one call. Its arguments are a JSON object, after any redaction,
// and with the values of pseudonyms.
type Tool func(ctx context.Context, arguments string) (result string, err error)

// Tools are the bot's tools by name.
type Tools map[string]Tool

// RunTools runs a reply's allowed calls in order, and checks each result. It
// returns the messages to add to the history: the reply, then an answer to each call.
//
// A call that is blocked, unknown or malformed does not run, and the model is told.
// A tool's error is its result, and is checked like one. All calls are checked before
// any runs, but if a result cannot be checked, its tool and those before it have run.
func (c *Client) RunTools(ctx context.Context, reply Reply, tools Tools, chat Chat) ([]Message, error) {
	turn := reply.Message
	turn.ToolCalls = slices.Clone(turn.ToolCalls)
	if reply.Replaced {
		turn.ToolCalls = nil
	}
	answers := make([]Message, len(turn.ToolCalls))
	var allowed []int
	// The history gets placeholders, and the tools get these.
	restored, pseudonyms := make([]string, len(turn.ToolCalls)), c.pseudonyms(chat)
	for i := range turn.ToolCalls {
		call := &turn.ToolCalls[i]
		arguments, refusal, err := c.admit(ctx, reply, *call, tools, chat)
		if err != nil {
			return nil, err
		}
		// Some servers parse the markup and leave it in the text as well.
		if reply.fromMarkup(*call) && slices.ContainsFunc(allowed, func(at int) bool {
			native := reply.ToolCalls[at]
			return !reply.fromMarkup(native) && native.Name == call.Name && sameJSON(restored[at], arguments)
		}) {
			arguments, refusal = "", "The call was not run: it repeats one above."
		}
		if arguments != "" {
			call.Arguments, restored[i], allowed = pseudonym.Hide(arguments, pseudonyms), arguments, append(allowed, i)
		} else if !isObject(call.Arguments) {
			call.Arguments = "{}" // providers refuse a history with broken arguments
		}
		call.ID = cmp.Or(call.ID, newCallID())
		answers[i] = Message{Role: "tool", ToolCallID: call.ID, Text: refusal}
	}
	chat.History = append(slices.Clip(chat.History), turn)
	for _, i := range allowed {
		if err := ctx.Err(); err != nil {
			return nil, toError(err)
		}
		call := turn.ToolCalls[i]
		result, err := tools[call.Name](ctx, restored[i])
		if err != nil {
			result = "The tool failed: " + err.Error()
		}
		d, err := c.CheckToolResult(ctx, call.Name, result, chat)
		if pastLimit(err) {
			d.Text = "The tool ran, but its result is too large to check. Ask for less."
		} else if err != nil {
			return nil, err
		}
		answers[i].Text = d.Text
	}
	return append([]Message{turn}, answers...), nil
}

// admit returns the arguments to run a call with, or none and what to tell the model.
func (c *Client) admit(ctx context.Context, reply Reply, call ToolCall, tools Tools, chat Chat) (arguments, refusal string, err error) {
	d, decided := reply.decided[callKey{call.ID, call.Name, call.Arguments}]
	if !decided {
		// A call to an unknown tool is checked too, so that the attempt is recorded.
		d, err = c.CheckToolCall(ctx, call.Name, call.Arguments, chat)
	}
	arguments = cmp.Or(strings.TrimSpace(d.Text), "{}")
	switch unknown := tools[call.Name] == nil; {
	case pastLimit(err):
		return "", "The call was not run: its arguments are too large to check.", nil
	case unknown && (err == nil && !d.Blocked() || err != nil && toError(err).Code == codes.InvalidArgument):
		return "", "The call was not run: there is no such tool.", nil
	case err != nil || d.Blocked():
		return "", d.Text, err
	case !isObject(arguments):
		return "", "The call was not run: its arguments are not a JSON object.", nil
	}
	return arguments, "", nil
}

func (r Reply) fromMarkup(call ToolCall) bool {
	_, decided := r.decided[callKey{call.ID, call.Name, call.Arguments}]
	return decided
}

func sameJSON(a, b string) bool {
	var first, second any
	return json.Unmarshal([]byte(a), &first) == nil && json.Unmarshal([]byte(b), &second) == nil && reflect.DeepEqual(first, second)
}

func isObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
}

// pastLimit reports a fault of one call or result, which the model can work around.
func pastLimit(err error) bool {
	e, ok := errors.AsType[*Error](err)
	// A request that is too large is refused by the transport, which gives no reason.
	return ok && (e.Reason == "TEXT_TOO_LARGE" || e.Reason == "NESTING_TOO_DEEP" || e.Code == codes.ResourceExhausted && e.Reason == "")
}
