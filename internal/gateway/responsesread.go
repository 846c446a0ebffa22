package gateway

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// A responsesReply reads the deltas of the answer's text, and all else from the finished items. It sends
// none of the model's events on, but writes its own, so that the five copies of a text cannot differ.
type responsesReply struct {
	sequence
	// streamed finds the items that events have begun, and byType has them in order.
	streamed map[itemKey]*outputItem
	byType   map[string][]*outputItem
	complete bool
	responsesOutput
}

// An itemKey is how an event addresses an item. Neither id nor index can be relied on: llama.cpp
// sends no index, LiteLLM gives several items the same one, and others change an id with each event.
type itemKey struct{ kind, id, index string }

// keysOf returns an item's keys, the surest first.
func keysOf(item, index *node) []itemKey {
	kind, id, at := item.Get("type").Str(), cmp.Or(item.Get("call_id").Str(), item.Get("id").Str()), "#"+strconv.Itoa(index.Int())
	if id == "" {
		return []itemKey{{kind, "", at}}
	}
	return []itemKey{{kind, id, at}, {kind, id, ""}, {kind, "", at}}
}

type outputItem struct {
	node *node
	// blocks has a message's text blocks by their content_index, or any other item's one block.
	blocks map[int]*block
	done   bool
}

func newResponsesReply(x *exchange) reply {
	r := &responsesReply{streamed: map[itemKey]*outputItem{}, byType: map[string][]*outputItem{}}
	r.relay, r.writer = newRelay(x), r
	return r
}

func (r *responsesReply) standIn(decisionID string) {
	r.envelope = jsontree.New(object{
		"id": ownResponse + decisionID + "." + r.body.Get("previous_response_id").Str(), "object": "response",
		"created_at": int(time.Now().Unix()), "model": r.model, "error": nil, "incomplete_details": nil,
		"tools": []*node{}, "tool_choice": "auto", "parallel_tool_calls": true,
		"usage": object{
			"input_tokens": 0, "output_tokens": 0, "total_tokens": 0,
			"input_tokens_details": object{"cached_tokens": 0, "cache_write_tokens": 0}, "output_tokens_details": object{"reasoning_tokens": 0},
		},
	})
	r.claim(r.envelope.Get("id"))
}

func (r *responsesReply) add(data *node, whole bool) error {
	index, item := data.Get("output_index"), data.Get("item")
	switch kind := strings.TrimPrefix(data.Get("type").Str(), "response."); {
	case whole && data.Get("output") == nil:
		return errNoAnswer
	case whole && slices.Contains([]string{"failed", "cancelled", "queued", "in_progress"}, data.Get("status").Str()):
		return errCutShort
	case whole:
		r.addResponse(data)
	case kind == "completed", kind == "incomplete":
		r.addResponse(r.child(data, "response"))
	case kind == "created", kind == "queued", kind == "in_progress":
		data.Get("response").Delete("output")
		r.overlay(r.envelope, data.Get("response"))
	case kind == "output_item.added" && r.child(data, "item") != nil:
		if keys := keysOf(item, index); r.streamed[keys[0]] == nil || r.streamed[keys[0]].done {
			r.beginItem(item, keys)
		}
	case kind == "output_item.done" && r.child(data, "item") != nil:
		r.finishItem(r.findItem(item, index), item)
	case kind == "output_text.delta":
		message := r.findItem(jsontree.New(object{"type": "message", "id": data.Get("item_id")}), index)
		if !message.done && r.textBlock(message, r.count(data, "content_index")) == r.lastText {
			r.addText(r.text(data, "delta"))
		} else {
			r.complain("a delta", "belongs to no open text")
		}
	}
	return r.err()
}

func (r *responsesReply) ended(bool) bool { return r.complete }

// addResponse takes in the finished response. Its output adds the items that no event has finished.
func (r *responsesReply) addResponse(response *node) {
	for _, final := range r.list(response, "output") {
		key := keysOf(final, nil)[0]
		item := r.streamed[itemKey{key.kind, key.id, ""}]
		if waiting := r.byType[key.kind]; len(waiting) > 0 {
			item, r.byType[key.kind] = cmp.Or(item, waiting[0]), waiting[1:]
		}
		if item == nil {
			item = r.beginItem(final, nil)
		}
		r.finishItem(item, final)
	}
	r.blocks = slices.DeleteFunc(r.blocks, func(b *block) bool { return !b.isText && !b.complete })
	response.Delete("output", "output_text", "input")
	r.overlay(r.envelope, response)
	r.complete, r.Refused = true, r.Refused || r.envelope.Get("incomplete_details", "reason").Str() == "content_filter"
}

// findItem returns the item that an event is about, and begins it if it is new.
func (r *responsesReply) findItem(item, index *node) *outputItem {
	keys := keysOf(item, index)
	for _, key := range keys {
		if found := r.streamed[key]; found != nil {
			return found
		}
	}
	return r.beginItem(item, keys)
}

// beginItem adds an item. It has keys only if it comes in events.
func (r *responsesReply) beginItem(opening *node, keys []itemKey) *outputItem {
	item, kind := &outputItem{node: opening, blocks: map[int]*block{}}, r.text(opening, "type")
	r.kept += opening.Size()
	if kind != "message" {
		item.blocks[0] = r.addBlock(&block{node: opening})
	}
	for _, key := range keys {
		r.streamed[key] = item
	}
	if keys != nil {
		r.byType[kind] = append(r.byType[kind], item)
	}
	return item
}

func (r *responsesReply) textBlock(message *outputItem, index int) *block {
	if message.blocks[index] == nil {
		message.blocks[index] = r.addBlock(&block{node: r.newText().node, item: message.node, isText: true})
	}
	return message.blocks[index]
}

func (r *responsesReply) finishItem(item *outputItem, final *node) {
	if item.done {
		return
	}
	if item.node != final {
		r.kept += final.Size()
	}
	item.done, item.node.Items = true, final.Items
	if item.node.Get("type").Str() == "message" {
		r.finishMessage(item)
	} else {
		r.finishOther(item.blocks[0])
	}
}

func (r *responsesReply) finishMessage(message *outputItem) {
	for index, part := range r.list(message.node, "content") {
		if part.Get("text") == nil && message.blocks[index] == nil {
			refusal := r.str(part, "refusal")
			r.addSideText(r.addBlock(&block{node: part, item: message.node, complete: true}), refusal)
			r.Refused = r.Refused || refusal != nil
			continue
		}
		b := r.textBlock(message, index)
		// The deltas count, but some servers leave the end of the text, or all of it, to this event.
		if more, extends := strings.CutPrefix(r.text(part, "text"), r.Text.String()[b.start:b.end]); extends && b == r.lastText {
			r.addText(more)
		}
		b.node = part
	}
	for _, b := range message.blocks {
		b.complete = true
	}
}

func (r *responsesReply) finishOther(b *block) {
	b.complete, b.signed = true, !b.node.Get("encrypted_content").Empty()
	if b.node.Get("type").Str() == "reasoning" {
		for _, part := range slices.Concat(r.list(b.node, "summary"), r.list(b.node, "content")) {
			r.addSideText(b, r.str(part, "text"))
		}
	} else if key := argumentsKey(b.node); key != "" {
		if r.get(b.node, key) == nil {
			b.node.Set(key, "")
		}
		value := b.node.Get(key)
		call := &guard.Call{Name: callName(b.node), Arguments: value.Text, FreeText: key != "arguments" && value.Is(jsontree.String)}
		if !value.Is(jsontree.String) {
			call.Arguments = string(value.Encode())
		}
		r.addCall(b, call, value)
	}
}
