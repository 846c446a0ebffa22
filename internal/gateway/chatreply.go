package gateway

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// A chatReply sends only texts early. All else waits for the end of the stream, and
// not for a finish_reason, since some providers go on after that.
type chatReply struct {
	relay
	// choices are in the order of their indexes.
	choices []*choice
	// touched are those of the latest chunk.
	touched []*choice
}

func newChatReply(x *exchange) reply { return &chatReply{relay: newRelay(x)} }

func (r *chatReply) add(data *node, whole bool) error {
	r.touched = r.touched[:0]
	for position, from := range r.list(data, "choices") {
		index, key := r.count(from, "index"), "delta"
		if whole {
			index, key = position, "message"
		}
		if index < 0 || index >= maxChoices {
			return badReply("the model's reply has a choice numbered %d, outside 0 to %d", index, maxChoices-1)
		}
		at, found := slices.BinarySearchFunc(r.choices, index, func(c *choice, index int) int { return c.index - index })
		if !found {
			r.choices = slices.Insert(r.choices, at, newChoice(index))
		}
		r.choices[at].add(&r.gatherer, from, key)
		r.touched = append(r.touched, r.choices[at])
	}
	data.Delete("choices", "__verbose", "obfuscation") // llama.cpp repeats the reply in the second
	r.overlay(r.envelope, data)
	return r.err()
}

func (r *chatReply) ended(saidSo bool) bool {
	return saidSo || len(r.choices) > 0 && all(r.choices, func(c *choice) bool { return c.finishReason != "" || c.Text.Halted() })
}

func (r *chatReply) drafts() (drafts []*guard.Reply) {
	for _, c := range r.choices {
		drafts = append(drafts, &c.Reply)
	}
	return drafts
}

func (r *chatReply) adopt(i int, retry reply) {
	c := retry.(*chatReply).choices[0]
	c.index, r.choices[i] = r.choices[i].index, c
}

func (r *chatReply) standIn(decisionID string) {
	r.envelope = jsontree.New(object{
		"id": "chatcmpl-" + decisionID, "object": "chat.completion", "created": int(time.Now().Unix()), "model": r.model,
		"usage": object{"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
	})
	for index := range max(r.body.Get("n").Int(), 1) {
		r.choices = append(r.choices, newChoice(index))
	}
}

func (r *chatReply) release(ctx context.Context) (halted bool, err error) {
	for _, c := range r.touched {
		r.failed = cmp.Or(r.failed, r.Advance(&c.reasoning), r.Advance(&c.refusal), r.Advance(&c.Text))
		// What was held of the reasoning goes first. Clients would show it after the text, as a second thought.
		if !c.answering && !c.Text.Blank() {
			c.answering = true
			r.checkSideText(ctx, &c.reasoning)
			r.sendDelta(c, c.takeSideTexts(newObject()))
		}
		delta := c.takeSideTexts(newObject())
		setText(delta, "content", c.Text.Take())
		r.sendDelta(c, delta)
	}
	return len(r.choices) >= max(r.body.Get("n").Int(), 1) && all(r.choices, func(c *choice) bool { return c.Text.Halted() }), r.failed
}

func (c *choice) takeSideTexts(message *node) *node {
	reasoning := c.reasoning.Take()
	for _, key := range c.reasoningKeys {
		setText(message, key, reasoning)
	}
	setText(message, "refusal", c.refusal.Take())
	return message
}

func setText(message *node, key, text string) {
	if text != "" {
		message.Set(key, text)
	}
}

func (r *chatReply) sendDelta(c *choice, delta *node) {
	// Clients join the roles of all deltas, and need one.
	if !c.begun {
		c.begun = true
		delta.Set("role", "assistant")
	}
	if len(delta.Items) > 0 {
		r.sendChunk(r.heading(), jsontree.New(object{"index": c.index, "delta": delta, "finish_reason": nil}))
	}
}

// heading returns the members that every chunk repeats, as long as they need no check.
func (r *chatReply) heading() *node {
	heading := r.envelope.Copy()
	heading.Items = slices.DeleteFunc(heading.Items, func(member *node) bool {
		return !slices.Contains([]string{"id", "created", "model", "system_fingerprint"}, member.Key) || member.Kind > jsontree.String ||
			!isID(member.Text)
	})
	return heading
}

func (r *chatReply) sendChunk(envelope *node, choices ...*node) {
	envelope.Set("object", "chat.completion.chunk")
	envelope.Set("choices", choices)
	r.emit(envelope)
}

func (r *chatReply) finish(ctx context.Context, outcomes []guard.Outcome) error {
	var ended []*node
	for i, c := range r.choices {
		r.finishChoice(ctx, c, outcomes[i])
		ended = append(ended, c.others)
	}
	if r.failed == nil && r.stream && r.body.Get("stream_options", "include_usage").True() {
		r.sendChunk(r.heading(), ended...)
		ended = nil
		r.awaitUsage()
	}
	r.addRetries(r.usage())
	r.checkFields(ctx, r.envelope)
	if !r.stream {
		r.envelope.Set("choices", ended)
		r.respond(r.envelope)
	} else if r.failed == nil {
		r.sendChunk(r.envelope, ended...)
		r.out.write("data: [DONE]\n\n")
	}
	return r.failed
}

// awaitUsage reads nothing else of the rest of a halted stream.
func (r *chatReply) awaitUsage() {
	for chunk := range r.rest.events() {
		if usage := chunk.Get("usage"); usage.Is(jsontree.Object) {
			r.envelope.Set("usage", usage)
		}
	}
}

// finishChoice sends a stream the rest of a choice's message, and makes c.others the choice as it ends.
func (r *chatReply) finishChoice(ctx context.Context, c *choice, o guard.Outcome) {
	if o.Replaced {
		c.message, c.others, c.calls, c.finishReason = jsontree.New(object{"content": o.Notice}), newObject(), nil, ""
	} else {
		r.finishMessage(ctx, c, o)
	}
	finishReason := cmp.Or(putCalls(c.message, c.calls, r.stream), "stop")
	if o.Blocked {
		finishReason = cmp.Or(r.blockReason, "content_filter")
	}
	// A caller must still learn that the model was cut short.
	if slices.Contains([]string{"", "stop", "tool_calls", legacyCall}, c.finishReason) {
		c.others.Set("finish_reason", finishReason)
	}
	c.others.Set("index", c.index)
	if r.stream {
		c.message.Items = slices.DeleteFunc(c.message.Items, func(member *node) bool {
			return member.Null() || member.Empty() && (member.Key == "content" || slices.Contains(c.reasoningKeys, member.Key))
		})
		r.sendDelta(c, c.message)
		c.others.Set("delta", object{})
	} else {
		c.message.Set("role", "assistant")
		c.others.Set("message", c.message)
	}
}

// finishMessage checks all that the guard has not read of a choice, and then puts in the rest of its texts.
func (r *chatReply) finishMessage(ctx context.Context, c *choice, o guard.Outcome) {
	withheld := r.checkSigned(ctx, c)
	if withheld || !o.Unchanged {
		c.message.Delete(tokenMembers...)
		c.others.Delete(tokenMembers...)
	}
	c.others.Set("finish_reason", c.finishReason)
	unread := slices.Concat(c.message.Get("reasoning_details").All(), []*node{c.message, c.others})
	// Gemini signs only the first of its calls, and needs that signature back.
	if first := slices.IndexFunc(c.calls, func(call *chatCall) bool { return !call.Dropped }); first > 0 {
		r.overlay(c.calls[first].others, c.calls[0].others)
	}
	for _, call := range c.calls {
		if !call.Dropped {
			unread = append(unread, call.others)
			setText(call.others, "id", call.ID)
			if !r.Offers(call.Name) {
				call.others.Set("name", call.Name)
			}
		}
	}
	if details := c.message.Get("reasoning_details"); details.Is(jsontree.List) {
		r.claim(details) // its entries stand for it, so that their ids are known as such
	}
	r.checkTokens(ctx, c.others)
	r.checkFields(ctx, unread...)
	for _, call := range c.calls {
		call.ID, call.Name = call.others.Get("id").Str(), cmp.Or(call.others.Get("name").Str(), call.Name)
		call.others.Delete("name")
	}
	for _, call := range o.Recovered {
		c.calls = append(c.calls, &chatCall{Call: *call, legacy: r.body.Get("tools").Empty(), others: newObject()})
	}
	c.takeSideTexts(c.message).Set("content", nil)
	if text := c.Text.Take() + o.Notice; text != "" || len(c.calls) == 0 && c.refusal.Blank() {
		c.message.Set("content", text)
	}
}

// checkSigned passes the signed copies of a choice's reasoning whole, or withdraws them.
func (r *chatReply) checkSigned(ctx context.Context, c *choice) (withheld bool) {
	for _, key := range signedMembers {
		signed := guard.Text{Signed: true}
		for _, entry := range c.message.Get(key).All() {
			for _, name := range []string{"text", "summary", "thinking"} {
				if text := entry.Get(name); text.Is(jsontree.String) {
					signed.Add(text.Text)
					r.claim(text)
				}
			}
		}
		if signed.String() == c.reasoning.String() && !r.Pseudonymizes() {
			withheld = withheld || c.reasoning.Changed()
		} else {
			r.checkSideText(ctx, &signed)
			withheld = withheld || signed.Changed()
		}
	}
	if withheld {
		withdrawReasoning(c.message)
	}
	return withheld
}
