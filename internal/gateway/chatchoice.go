package gateway

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// A choice is one answer in a chat completion, gathered from a whole message or from deltas.
type choice struct {
	guard.Reply
	index              int
	reasoning, refusal guard.Text
	// reasoningKeys are the names that the provider gives the reasoning.
	reasoningKeys []string
	calls         []*chatCall
	finishReason  string
	// others and message have the members that the guard does not read as they come.
	others, message *node
	// begun says that the caller has had a chunk of it, and answering that its text has started.
	begun, answering bool
}

type chatCall struct {
	guard.Call
	index     int
	legacy    bool
	arguments *node
	// others has the members that we do not know, such as a signature.
	others *node
}

func newChoice(index int) *choice {
	c := &choice{index: index, others: newObject(), message: newObject()}
	c.reasoning.Side, c.refusal.Side = true, true
	c.SideTexts = []*guard.Text{&c.reasoning, &c.refusal}
	return c
}

// add takes in a choice whose message is under key.
func (c *choice) add(g *gatherer, from *node, key string) {
	message := cmp.Or(g.child(from, key), newObject())
	reasoning := ""
	for _, name := range []string{"reasoning_content", "reasoning"} {
		// Where both are sent, they are the same.
		if text := g.text(message, name); text != "" {
			reasoning = cmp.Or(reasoning, text)
			c.nameReasoning(name)
			message.Delete(name) // an empty one stays: DeepSeek wants it back with the message's calls
		}
	}
	g.write(&c.reasoning, reasoning)
	c.addContent(g, message)
	g.write(&c.refusal, g.text(message, "refusal"))
	c.addCalls(g, message, key == "delta")
	c.finishReason = cmp.Or(g.text(from, "finish_reason"), c.finishReason)
	if c.finishReason == "error" {
		g.complain("it", "ends with an error, and so in the middle of its text")
	}
	c.Refused = c.refusal.String() != "" || strings.HasPrefix(c.finishReason, "content_filter")

	message.Delete("role", "content", "refusal", "tool_calls", legacyCall)
	g.join(c.message, message)
	// Some providers send the text so far beside each delta.
	from.Delete("index", "message", "delta", "text", "finish_reason")
	tokens := from.Copy()
	tokens.Items = slices.DeleteFunc(tokens.Items, func(member *node) bool { return !slices.Contains(tokenMembers, member.Key) })
	from.Delete(tokenMembers...)
	g.join(c.others, tokens)
	g.overlay(c.others, from)
}

// tokenMembers spell a choice out in another form. They cannot be masked, so they are sent only if nothing changes.
var tokenMembers = []string{"logprobs", "token_ids", "provider_specific_fields", "audio"}

func (c *choice) nameReasoning(key string) {
	if !slices.Contains(c.reasoningKeys, key) {
		c.reasoningKeys = append(c.reasoningKeys, key)
	}
}

// addContent turns a list of parts into the string that OpenAI's clients expect.
func (c *choice) addContent(g *gatherer, message *node) {
	if !g.get(message, "content").Is(jsontree.List) {
		g.write(&c.Text, g.text(message, "content"))
		return
	}
	for _, part := range g.list(message, "content") {
		if kind := g.text(part, "type"); kind == "reasoning" || kind == "thinking" {
			g.write(&c.reasoning, textOf(part.Get("thinking"), "text")+g.text(part, "text"))
			c.nameReasoning("reasoning_content")
		} else {
			g.write(&c.Text, g.text(part, "text"))
			g.write(&c.refusal, g.text(part, "refusal"))
		}
	}
}

// textOf returns a string, or the strings under these keys in a list of blocks.
func textOf(value *node, keys ...string) string {
	var text strings.Builder
	for _, block := range value.All() {
		text.WriteString(block.Str())
		for _, key := range keys {
			text.WriteString(block.Get(key).Str())
		}
	}
	return value.Str() + text.String()
}

// addCalls takes in a message's calls, or a delta's fragments of them.
func (c *choice) addCalls(g *gatherer, message *node, fragments bool) {
	items := g.list(message, "tool_calls")
	if function := g.child(message, legacyCall); function != nil {
		items = append(items, jsontree.New(object{"index": -1, "function": function}))
	}
	for _, item := range items {
		index, id, custom := g.count(item, "index"), g.text(item, "id"), g.child(item, "custom")
		function := cmp.Or(custom, g.child(item, "function"))
		name, piece := g.text(function, "name"), g.arguments(function, "arguments")+g.text(custom, "input")
		call := c.continued(index, id, name, piece)
		// Some servers send an empty call with every chunk.
		if call == nil && name+piece == "" && (id == "" || !fragments) && cmp.Or(g.text(item, "type"), "function") == "function" {
			continue
		}
		if call == nil || !fragments {
			call = &chatCall{index: index, legacy: index < 0, arguments: jsontree.New(""), others: newObject()}
			c.calls, c.Calls = append(c.calls, call), append(c.Calls, &call.Call)
		}
		if len(c.calls) > decision.MaxToolCalls {
			g.complain("tool_calls", "holds more than the limit of %d calls", decision.MaxToolCalls)
			return
		}
		// Some providers repeat the name in every fragment.
		if name != call.Name && len(call.Name) <= decision.MaxIDBytes {
			call.Name += name
		}
		g.extend(call.arguments, piece)
		call.ID, call.Arguments, call.FreeText = cmp.Or(call.ID, id), call.arguments.Text, call.FreeText || custom != nil
		item.Delete("index", "id", "type", "function", "custom", "name")
		g.overlay(call.others, item)
	}
}

// continued returns the call that a fragment belongs to, or nil if it begins one. Neither index nor id can be
// relied on: some providers give parallel calls the same index, or the same id, and others each fragment a new id.
func (c *choice) continued(index int, id, name, piece string) *chatCall {
	var last *chatCall
	for _, call := range slices.Backward(c.calls) {
		if call.index == index && (last == nil || id != "" && call.ID == id && last.ID != id) {
			last = call
		}
	}
	if last == nil || name == "" || last.Name == "" {
		return last
	}
	anotherID := id != "" && last.ID != "" && id != last.ID
	if last.Arguments == "" {
		if anotherID && (name != last.Name || piece == "") {
			return nil
		}
		return last
	}
	// A repeated name begins a call only after arguments that are whole.
	another := anotherID || name != last.Name || strings.HasPrefix(strings.TrimSpace(piece), "{")
	whole := strings.HasSuffix(strings.TrimSpace(last.Arguments), "}") && json.Valid([]byte(last.Arguments))
	if another && (whole || anotherID && (name != last.Name || last.FreeText)) {
		return nil
	}
	return last
}

// putCalls writes the calls that may be run into a message or a delta, and returns the finish reason for them.
func putCalls(message *node, calls []*chatCall, indexed bool) (finishReason string) {
	var items []*node
	taken := map[string]bool{"": true}
	for _, call := range calls {
		kind, function := "function", object{"name": call.Name, "arguments": call.Arguments}
		if call.FreeText {
			kind, function = "custom", object{"name": call.Name, "input": call.Arguments}
		}
		switch {
		case call.Dropped || call.legacy && message.Get(legacyCall) != nil:
		case call.legacy:
			message.Set(legacyCall, function)
			finishReason = legacyCall
		default:
			if taken[call.ID] {
				call.ID = "call_" + rand.Text()
			}
			taken[call.ID] = true
			call.others.Set("id", call.ID)
			call.others.Set("type", kind)
			call.others.Set(kind, function)
			if indexed {
				call.others.Set("index", len(items))
			}
			items = append(items, call.others)
		}
	}
	if items != nil {
		message.Set("tool_calls", items)
		return "tool_calls"
	}
	return finishReason
}
