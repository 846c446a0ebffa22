package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

type messagesReply struct {
	sequence
	// streamed has the model's blocks by their indexes, and inputs the JSON of their calls.
	streamed map[int]*block
	inputs   map[*block]*node
	// content has the blocks that the caller gets. Clients look one up by its place, so they are numbered anew.
	content []*node
	started bool
}

func newMessagesReply(x *exchange) reply {
	r := &messagesReply{streamed: map[int]*block{}, inputs: map[*block]*node{}}
	r.relay, r.writer = newRelay(x), r
	return r
}

func (r *messagesReply) standIn(decisionID string) {
	r.envelope = jsontree.New(object{
		"id": "msg_" + decisionID, "type": "message", "role": "assistant", "model": r.model,
		"usage": object{"input_tokens": 0, "output_tokens": 0},
	})
}

func (r *messagesReply) add(data *node, whole bool) error {
	index := r.count(data, "index")
	switch kind, b := data.Get("type").Str(), r.streamed[index]; {
	case whole && data.Get("content") == nil:
		return errNoAnswer
	case whole:
		r.addMessage(data)
	case kind == "message_start":
		r.addMessage(r.child(data, "message"))
	case kind == "content_block_start" && r.child(data, "content_block") != nil:
		r.streamed[index] = r.startBlock(data.Get("content_block"))
	case kind == "content_block_delta" && (b == nil || b.complete):
		r.complain("a delta", "belongs to no open block")
	case kind == "content_block_delta":
		r.addDelta(b, r.child(data, "delta"))
	case kind == "content_block_stop":
		r.completeBlock(b)
	case kind == "message_delta":
		if usage := r.child(r.envelope, "usage"); usage != nil {
			r.overlay(usage, data.Get("usage"))
			data.Delete("usage")
		}
		r.overlay(r.envelope, data.Get("delta"))
		data.Delete("type", "delta")
		r.overlay(r.envelope, data)
	}
	r.Refused = r.envelope.Get("stop_reason").Str() == "refusal"
	return r.err()
}

func (r *messagesReply) ended(saidSo bool) bool {
	for _, b := range r.blocks {
		r.completeBlock(b)
	}
	return saidSo || !r.envelope.Get("stop_reason").Empty()
}

func (r *messagesReply) addMessage(message *node) {
	for _, content := range r.list(message, "content") {
		r.completeBlock(r.startBlock(content))
	}
	message.Delete("content")
	r.overlay(r.envelope, message)
}

func (r *messagesReply) startBlock(content *node) *block {
	b := &block{node: content, isText: r.text(content, "type") == "text"}
	if isThinking(content) {
		b.run = &signedRun{}
		if len(r.blocks) > 0 {
			b.run = cmp.Or(r.blocks[len(r.blocks)-1].run, b.run)
		}
	}
	r.addBlock(b)
	if b.isText {
		r.addText(r.text(content, "text"))
	}
	return b
}

func (r *messagesReply) addDelta(b *block, delta *node) {
	switch r.text(delta, "type") {
	case "text_delta":
		if b != r.lastText {
			r.complain("a delta", "belongs to no open text")
			return
		}
		r.addText(r.text(delta, "text"))
	case "input_json_delta":
		r.inputs[b] = cmp.Or(r.inputs[b], jsontree.New(""))
		r.extend(r.inputs[b], r.text(delta, "partial_json"))
	case "thinking_delta":
		if r.str(b.node, "thinking") == nil {
			b.node.Set("thinking", "")
		}
		r.extend(b.node.Get("thinking"), r.text(delta, "thinking"))
	case "citations_delta":
		r.join(b.node, jsontree.New(object{"citations": []*node{jsontree.New(delta.Get("citation"))}}))
	default:
		delta.Delete("type")
		r.join(b.node, delta)
	}
}

func (r *messagesReply) completeBlock(b *block) {
	if b == nil || b.complete {
		return
	}
	b.complete = true
	streamed := r.inputs[b].Str()
	switch b.node.Get("type").Str() {
	case "thinking":
		b.signed = !b.node.Get("signature").Empty()
		r.addSideText(b, r.str(b.node, "thinking"))
	case "tool_use":
		arguments := cmp.Or(streamed, r.arguments(b.node, "input"), "{}")
		r.addCall(b, &guard.Call{Name: r.text(b.node, "name"), Arguments: arguments}, b.node.Set("input", object{}))
	default:
		if streamed != "" {
			setJSON(b.node.Set("input", object{}), streamed)
		}
	}
}

func (r *messagesReply) newText() *block {
	return &block{node: jsontree.New(object{"type": "text"}), isText: true}
}

func (r *messagesReply) newCall(call *guard.Call) *block {
	return &block{
		node: jsontree.New(object{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": call.Name, "input": object{}}), call: call,
	}
}

// send sends an event about the block that comes next in the content.
func (r *messagesReply) send(kind, key string, value any) {
	event := object{"type": kind, "index": len(r.content)}
	if key != "" {
		event[key] = value
	}
	r.emit(event)
}

func (r *messagesReply) start(ctx context.Context) {
	if r.started || !r.stream {
		return
	}
	r.started = true
	r.checkFields(ctx, r.envelope)
	message := r.envelope.Copy()
	message.Set("content", []*node{})
	message.Set("stop_reason", nil)
	message.Set("stop_sequence", nil)
	r.emit(object{"type": "message_start", "message": message})
}

func (r *messagesReply) openText(ctx context.Context, _ *block) {
	r.start(ctx)
	r.send("content_block_start", "content_block", object{"type": "text", "text": ""})
}

func (r *messagesReply) writeText(piece string) {
	r.send("content_block_delta", "delta", object{"type": "text_delta", "text": piece})
}

func (r *messagesReply) closeText(b *block) {
	for _, citation := range b.node.Get("citations").All() {
		r.send("content_block_delta", "delta", object{"type": "citations_delta", "citation": citation})
	}
	r.send("content_block_stop", "", nil)
	r.content = append(r.content, b.node)
}

func (r *messagesReply) writeBlock(ctx context.Context, b *block, withheld bool) {
	r.start(ctx)
	if withheld {
		return
	}
	opening, deltas := b.node.Copy(), []object{}
	switch kind := b.node.Get("type").Str(); {
	case b.call != nil:
		setJSON(b.node.Set("input", object{}), b.call.Arguments)
		deltas = append(deltas, object{"type": "input_json_delta", "partial_json": b.call.Arguments})
	case strings.HasSuffix(kind, "_tool_use") && b.node.Get("input") != nil:
		opening.Set("input", object{})
		deltas = append(deltas, object{"type": "input_json_delta", "partial_json": string(b.node.Get("input").Encode())})
	case kind == "thinking":
		for _, key := range []string{"thinking", "signature"} {
			opening.Set(key, "")
			deltas = append(deltas, object{"type": key + "_delta", key: b.node.Get(key).Str()})
		}
	}
	r.send("content_block_start", "content_block", opening)
	for _, delta := range deltas {
		r.send("content_block_delta", "delta", delta)
	}
	r.send("content_block_stop", "", nil)
	r.content = append(r.content, b.node)
}

func (r *messagesReply) end(ctx context.Context, o guard.Outcome) {
	r.start(ctx)
	r.checkFields(ctx, r.envelope)
	reason := cmp.Or(r.envelope.Get("stop_reason").Str(), "end_turn")
	// A caller must still learn that the model was cut short.
	if o.Replaced || reason == "end_turn" || reason == "tool_use" {
		reason = "end_turn"
		if slices.ContainsFunc(r.content, func(b *node) bool { return b.Get("type").Str() == "tool_use" }) {
			reason = "tool_use"
		} else if o.Blocked && r.blockReason != "stop" {
			reason = "refusal"
		}
		r.envelope.Set("stop_sequence", nil)
	}
	r.envelope.Set("stop_reason", reason)
	if !r.stream {
		r.envelope.Set("content", r.content)
		r.respond(r.envelope)
		return
	}
	event := object{"type": "message_delta", "usage": cmp.Or(r.usage(), jsontree.New(object{"output_tokens": 0}))}
	if edits := r.envelope.Get("context_management"); edits != nil {
		event["context_management"] = edits
	}
	r.envelope.Delete("id", "type", "role", "model", "usage", "context_management")
	event["delta"] = r.envelope
	r.emit(event)
	r.emit(object{"type": "message_stop"})
}
