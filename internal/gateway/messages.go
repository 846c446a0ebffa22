package gateway

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// messages is Anthropic's Messages.
var messages = protocol{
	api: llm.Anthropic, path: "messages", textType: "text", read: readMessages, retry: retryMessages, newReply: newMessagesReply,
	lastEvents: []string{"message_stop"}, errorBody: (*failure).forAnthropic,
}

var countTokens = protocol{
	api: llm.Anthropic, path: "messages/count_tokens", kind: guard.Preview, textType: "text", read: readMessages,
	errorBody: (*failure).forAnthropic,
}

// Messages serves POST /v1/messages.
func (g *Gateway) Messages(w http.ResponseWriter, r *http.Request) { g.serve(&messages, w, r) }

// CountTokens serves POST /v1/messages/count_tokens. It counts what the model would get.
func (g *Gateway) CountTokens(w http.ResponseWriter, r *http.Request) { g.serve(&countTokens, w, r) }

func readMessages(r *request) {
	if id := r.str(r.child(r.body, "metadata"), "user_id"); id != nil {
		r.user = id.Text
		r.claim(id)
	}
	if !r.get(r.body, "mcp_servers").Empty() {
		r.complain("mcp_servers", remoteServers)
	}
	r.addTools(r.body, "tools")
	if r.get(r.body, "system") != nil {
		r.addTurn(&guard.Turn{Role: guard.System, Name: "system"}, r.body, "system")
	}
	r.eachMessage("messages", r.readMessage)
	r.afterCheck(func() { mendThinking(r.body) })
}

func isThinking(block *node) bool {
	return slices.Contains([]string{"thinking", "redacted_thinking"}, block.Get("type").Str())
}

func hasBlock(message *node, kind string) bool {
	return slices.ContainsFunc(message.Get("content").All(), func(block *node) bool { return block.Get("type").Str() == kind })
}

// readMessage makes a turn of each tool result in a message, and then one of the rest.
func (r *request) readMessage(message *node, name string) {
	t, content, results := &guard.Turn{Role: r.role(message), Name: name}, r.get(message, "content"), 0
	var thoughts []*node
	for _, block := range content.All() {
		switch kind := r.text(block, "type"); {
		case kind == "tool_result":
			result := &guard.Turn{Role: guard.ToolResult, Name: name, CallID: r.text(block, "tool_use_id")}
			r.addTurn(result, block, "content")
			r.addFields(result, block)
			results++
		case t.Role != guard.Assistant:
		case kind == "tool_use":
			r.addCall(t, r.text(block, "id"), block, "input")
			r.addFields(t, block)
		case isThinking(block):
			thoughts = append(thoughts, block)
		}
	}
	// The provider checks a message's thinking as one.
	r.addSigned(t, thoughts, func() { removeParts(content, isThinking) })
	if results == 0 || results < len(content.Items) {
		r.addTurn(t, message, "content")
	}
	r.addFields(r.Turns[len(r.Turns)-1], message)
}

// mendThinking keeps a conversation valid that has lost thinking blocks, here or in an earlier reply. A message
// must not be empty, and with thinking enabled, the reply that began a round of tool calls must begin with some.
func mendThinking(body *node) {
	conversation := body.Get("messages")
	removeParts(conversation, func(message *node) bool {
		return message.Get("role").Str() == "assistant" && message.Get("content").Is(jsontree.List) && message.Get("content").Empty()
	})
	var opening *node
	for _, message := range conversation.All() {
		if message.Get("role").Str() == "assistant" {
			opening = cmp.Or(opening, message)
		} else if !hasBlock(message, "tool_result") {
			opening = nil
		}
	}
	if hasBlock(opening, "tool_use") && !isThinking(opening.Get("content").Items[0]) && body.Get("thinking", "type").Str() == "enabled" {
		body.Set("thinking", object{"type": "disabled"})
	}
}

func retryMessages(body *node, retry guard.Retry) {
	if retry.SystemPrompt != "" {
		body.Set("system", retry.SystemPrompt)
	}
	body.Set("messages", addRetry(body.Get("messages").All(), retry))
}
