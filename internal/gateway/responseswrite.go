package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"

	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// echoedMembers repeat the request. They are taken from it, since as output they would be a leak of the prompt.
var echoedMembers = []string{"instructions", "tools", "tool_choice", "prompt", "metadata", "text"}

// responsesOutput is what the caller has been sent.
type responsesOutput struct {
	started bool
	id      string
	output  []*node
	// message is the model's item that is open, with the id that the caller knows it by and the parts that are done.
	message   *node
	messageID string
	parts     []*node
}

func (r *responsesReply) newText() *block {
	return &block{
		node: jsontree.New(object{"type": "output_text"}), isText: true,
		item: jsontree.New(object{"type": "message", "id": ownMessage + rand.Text()}),
	}
}

func (r *responsesReply) newCall(call *guard.Call) *block {
	item := object{"type": "function_call", "call_id": "call_" + rand.Text(), "name": call.Name, "arguments": "", "status": "completed"}
	item["id"] = ownMessage + rand.Text()
	return &block{node: jsontree.New(item), call: call}
}

func (r *responsesReply) send(kind string, members ...object) {
	event := object{"type": "response." + kind, "sequence_number": r.out.count}
	for _, more := range members {
		maps.Copy(event, more)
	}
	r.emit(event)
}

// place addresses the next part of the open message.
func (r *responsesReply) place() object {
	return object{"item_id": r.messageID, "output_index": len(r.output), "content_index": len(r.parts)}
}

// response returns the checked envelope, with the output so far.
func (r *responsesReply) response(ctx context.Context) *node {
	for _, key := range echoedMembers {
		if sent := r.body.Get(key); sent != nil {
			r.claim(r.envelope.Set(key, sent))
		}
	}
	r.checkFields(ctx, r.envelope)
	response := r.envelope.Copy()
	response.Set("output", r.output)
	return response
}

func (r *responsesReply) start(ctx context.Context) {
	if r.started || !r.stream {
		return
	}
	response := r.response(ctx)
	// Clients raise if the id changes.
	r.started, r.id = true, response.Get("id").Str()
	response.Set("status", "in_progress")
	response.Set("usage", nil)
	r.send("created", object{"response": response})
	r.send("in_progress", object{"response": response})
}

// enter closes the open message unless the next block is in it too, and opens that block's message if it has one.
func (r *responsesReply) enter(ctx context.Context, message *node) {
	r.start(ctx)
	if message == r.message {
		return
	}
	if r.message != nil {
		item := r.messageItem(ctx)
		if item.Get("status").Str() != "incomplete" {
			item.Set("status", "completed")
		}
		r.addItem(item)
	}
	r.message, r.messageID, r.parts = message, "", nil
	if message != nil {
		item := r.messageItem(ctx)
		item.Set("status", "in_progress")
		r.send("output_item.added", object{"output_index": len(r.output), "item": item})
	}
}

func (r *responsesReply) messageItem(ctx context.Context) *node {
	item := r.message.Copy()
	item.Delete("content")
	r.checkFields(ctx, item)
	r.messageID = cmp.Or(r.messageID, item.Get("id").Str(), ownMessage+rand.Text())
	item.Set("id", r.messageID)
	item.Set("role", "assistant")
	item.Set("content", r.parts)
	return item
}

func (r *responsesReply) addItem(item *node) {
	r.send("output_item.done", object{"output_index": len(r.output), "item": item})
	r.output = append(r.output, item)
}

func (r *responsesReply) openText(ctx context.Context, b *block) {
	r.enter(ctx, b.item)
	r.send("content_part.added", r.place(), object{"part": object{"type": "output_text", "text": "", "annotations": []*node{}}})
}

func (r *responsesReply) writeText(piece string) {
	r.send("output_text.delta", r.place(), object{"delta": piece, "logprobs": []*node{}})
}

func (r *responsesReply) closeText(b *block) {
	b.node.Set("type", "output_text")
	for i, annotation := range b.node.Set("annotations", b.node.Get("annotations").All()).Items {
		r.send("output_text.annotation.added", r.place(), object{"annotation_index": i, "annotation": annotation})
	}
	r.send("output_text.done", r.place(), object{"text": b.node.Get("text"), "logprobs": b.node.Get("logprobs").All()})
	r.addPart(b.node)
}

func (r *responsesReply) addPart(part *node) {
	r.send("content_part.done", r.place(), object{"part": part})
	r.parts = append(r.parts, part)
}

func (r *responsesReply) writeBlock(ctx context.Context, b *block, withheld bool) {
	r.enter(ctx, b.item)
	if b.item != nil {
		r.writePart(b.node)
		return
	}
	if withheld {
		withdrawSummary(b.node)
	}
	item, opening, key := b.node, b.node.Copy(), argumentsKey(b.node)
	kind, place := item.Get("type").Str(), object{"item_id": item.Get("id"), "output_index": len(r.output)}
	if b.call != nil {
		setJSON(item.Get(key), b.call.Arguments)
	}
	added := func() { r.send("output_item.added", object{"output_index": len(r.output), "item": opening}) }
	switch kind {
	case "function_call", "custom_tool_call":
		opening.Set(key, "")
		opening.Set("status", "in_progress")
		added()
		r.send(kind+"_"+key+".delta", place, object{"delta": b.call.Arguments})
		r.send(kind+"_"+key+".done", place, object{key: b.call.Arguments, "name": item.Get("name")})
	case "reasoning":
		withdrawSummary(opening)
		added()
		r.writeReasoning(item, place)
	default:
		added()
	}
	r.addItem(item)
}

// writePart sends a message's part that is not its answer, such as a refusal.
func (r *responsesReply) writePart(part *node) {
	opening, refusal := part.Copy(), part.Get("refusal")
	if refusal != nil {
		opening.Set("refusal", "")
	}
	r.send("content_part.added", r.place(), object{"part": opening})
	if refusal != nil {
		r.send("refusal.delta", r.place(), object{"delta": refusal})
		r.send("refusal.done", r.place(), object{"refusal": refusal})
	}
	r.addPart(part)
}

func (r *responsesReply) writeReasoning(item *node, place object) {
	for _, list := range []struct{ key, index, part, text string }{
		{"summary", "summary_index", "reasoning_summary_part", "reasoning_summary_text"},
		{"content", "content_index", "content_part", "reasoning_text"},
	} {
		for i, part := range item.Get(list.key).All() {
			index, text := object{list.index: i}, part.Get("text").Str()
			r.send(list.part+".added", place, index, object{"part": object{"type": part.Get("type"), "text": ""}})
			r.send(list.text+".delta", place, index, object{"delta": text})
			r.send(list.text+".done", place, index, object{"text": text})
			r.send(list.part+".done", place, index, object{"part": part})
		}
	}
}

// end gives a blocked reply the status completed unless the caller asks otherwise, since the SDKs raise for any other.
func (r *responsesReply) end(ctx context.Context, o guard.Outcome) {
	r.enter(ctx, nil)
	response, status := r.response(ctx), "completed"
	if o.Blocked && r.blockReason == "content_filter" {
		status = "incomplete"
		response.Set("incomplete_details", object{"reason": "content_filter"})
	} else if !o.Replaced && response.Get("status").Str() == "incomplete" {
		status = "incomplete"
	} else if response.Get("incomplete_details") != nil {
		response.Set("incomplete_details", nil)
	}
	response.Set("status", status)
	setText(response, "id", r.id)
	r.send(status, object{"response": response})
	r.respond(response)
}
