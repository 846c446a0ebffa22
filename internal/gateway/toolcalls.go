package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

// callKind is the member that holds a call's name.
type callKind string

const (
	functionCall callKind = "function"
	// A customCall takes free text in place of JSON.
	customCall callKind = "custom"
	// A legacyCall stands alone in its message, and has no id.
	legacyCall callKind = "function_call"
)

type toolCall struct {
	kind      callKind
	index     int
	id, name  string
	arguments []byte
	// others has the members that we do not know, such as a signature.
	others object
}

// toolCalls puts calls together from their fragments.
type toolCalls struct {
	list           []*toolCall
	bytes, longest int
}

// add moves the calls out of a message, or their fragments out of a delta.
func (t *toolCalls) add(r *reader, message object, fragments bool) {
	for _, item := range r.list(message, "tool_calls") {
		for key := range item {
			t.bytes += len(key) + len(item.peek(key).Raw)
		}
		index, id := r.count(item, "index"), r.text(item, "id")
		kind, body := functionCall, r.child(item, "function")
		if custom := r.child(item, "custom"); custom != nil {
			kind, body = customCall, custom
		}
		call := t.continued(index, id)
		if call == nil || !fragments {
			call = &toolCall{kind: kind, index: index, others: object{}}
			t.list = append(t.list, call)
		}
		if len(t.list) > decision.MaxToolCalls {
			r.complain("tool_calls", "holds more than the limit of %d calls", decision.MaxToolCalls)
			return
		}
		item.take("index", "id", "type", "function", "custom")
		maps.Copy(call.others, item)
		call.id = cmp.Or(call.id, id)
		t.extend(r, call, kind, body)
	}
	t.bytes += len(message.peek("function_call").Raw)
	if body := r.child(message, "function_call"); body != nil {
		call := t.continued(-1, "")
		if call == nil {
			call = &toolCall{kind: legacyCall, index: -1}
			t.list = append(t.list, call)
		}
		t.extend(r, call, legacyCall, body)
	}
	message.take("tool_calls", "function_call")
}

// continued returns the call that a fragment belongs to. Some providers give
// every call the same index or none, and tell them apart by id.
func (t *toolCalls) continued(index int, id string) *toolCall {
	for _, call := range slices.Backward(t.list) {
		if call.index == index && (id == "" || call.id == "" || id == call.id) {
			return call
		}
	}
	return nil
}

func (t *toolCalls) extend(r *reader, call *toolCall, kind callKind, body object) {
	// Some providers repeat the name in every fragment.
	if name := r.text(body, "name"); name != call.name {
		call.name += name
	}
	if len(call.name) > decision.MaxIDBytes {
		r.complain("a tool's name", "is over the limit of %d bytes", decision.MaxIDBytes)
	}
	if kind == customCall {
		call.kind, call.arguments = kind, append(call.arguments, r.text(body, "input")...)
	} else {
		call.arguments = append(call.arguments, r.arguments(body)...)
	}
	t.longest = max(t.longest, len(call.arguments))
}

// checkCall decides a call, and redacts its arguments.
func (c *chat) checkCall(ctx context.Context, call *toolCall) (decision.Decision, error) {
	if call.name == "" {
		return decision.Decision{}, badReply("the model's reply cannot be checked: a tool call has no name")
	}
	arguments := call.arguments
	if call.kind == customCall {
		// As a list, so that the rules see no key of ours.
		arguments = encode([]string{string(arguments)})
	}
	m := c.message(decision.StageToolCall, string(arguments))
	m.ToolName = call.name
	d, err := c.Check(ctx, m)
	if errors.Is(err, jsondoc.ErrTooDeep) {
		return d, badReply("the model's tool call cannot be checked: %s", err)
	}
	call.arguments = []byte(d.Text)
	if call.kind == customCall {
		call.arguments = []byte(gjson.Get(d.Text, "0").Str)
	}
	return d, err
}

// fromMarkup returns the call that DSML stood for, or nil if the request did
// not offer that tool.
func (c *chat) fromMarkup(found decision.ToolCall) *toolCall {
	call := &toolCall{kind: functionCall, id: "call_" + rand.Text(), name: found.Name, arguments: []byte(found.Arguments)}
	if _, bare, namespaced := strings.Cut(found.Name, "::"); namespaced && !c.tools[call.name] {
		call.name = bare
	}
	if c.legacy {
		call.kind = legacyCall
	}
	if !c.tools[call.name] {
		return nil
	}
	return call
}

// putCalls writes calls into a message or a delta, and returns the finish reason for them.
func putCalls(message object, calls []*toolCall, indexed bool) string {
	var items []object
	for _, call := range calls {
		body := object{"name": call.name, "arguments": string(call.arguments)}
		if call.kind == customCall {
			body = object{"name": call.name, "input": string(call.arguments)}
		}
		if call.kind == legacyCall {
			if message["function_call"] == nil {
				message["function_call"] = body
			}
			continue
		}
		item := object{"id": cmp.Or(call.id, "call_"+rand.Text()), "type": call.kind, string(call.kind): body}
		maps.Copy(item, call.others)
		if indexed {
			item["index"] = len(items)
		}
		items = append(items, item)
	}
	if items == nil {
		return "function_call"
	}
	message["tool_calls"] = items
	return "tool_calls"
}

func (call *toolCall) sameAs(other *toolCall) bool {
	return call.name == other.name && gjson.GetBytes(call.arguments, "@ugly").Raw == gjson.GetBytes(other.arguments, "@ugly").Raw
}
