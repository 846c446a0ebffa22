package gateway

import (
	"net/http"
	"slices"

	"github.com/moderatord/moderatord/internal/gateway/guard"
)

// maxChoices is OpenAI's own limit on n.
const maxChoices = 128

// legacyCall is the member for a call in the format from before tools. It has no id, so this serves as one.
const legacyCall = "function_call"

// signedMembers repeat a message's reasoning under a signature.
var signedMembers = []string{"reasoning_details", "thinking_blocks"}

// chat is OpenAI's Chat Completions.
var chat = protocol{
	path: "chat/completions", textType: "text", read: readChat, retry: retryChat, newReply: newChatReply,
	errorBody: (*failure).forOpenAI,
}

// ChatCompletions serves POST /v1/chat/completions.
func (g *Gateway) ChatCompletions(w http.ResponseWriter, r *http.Request) { g.serve(&chat, w, r) }

func readChat(r *request) {
	if n := r.count(r.body, "n"); n < 0 || n > maxChoices {
		r.complain("n", "is %d, outside 1 to %d", n, maxChoices)
	}
	if slices.ContainsFunc(r.get(r.body, "modalities").All(), func(kind *node) bool { return kind.Str() == "audio" }) {
		r.complain("modalities", "asks for a spoken reply, which cannot be checked; ask for text")
	}
	r.addTools(r.body, "tools")
	r.addTools(r.body, "functions")
	r.eachMessage("messages", r.readChatMessage)
}

func (r *request) readChatMessage(message *node, name string) {
	t := &guard.Turn{Role: r.role(message), Name: name}
	r.addTurn(t, message, "content")
	switch t.Role {
	case guard.ToolResult:
		t.CallID, t.ToolName = r.text(message, "tool_call_id"), r.text(message, "name")
		if message.Get("role").Str() == "function" {
			t.CallID = legacyCall
		}
	case guard.Assistant:
		for _, call := range r.list(message, "tool_calls") {
			if function := r.child(call, "function"); function != nil {
				r.addCall(t, r.text(call, "id"), function, "arguments")
			} else if custom := r.child(call, "custom"); custom != nil {
				r.addCall(t, r.text(call, "id"), custom, "input")
			}
			r.addFields(t, call)
		}
		if function := r.child(message, legacyCall); function != nil {
			r.addCall(t, legacyCall, function, "arguments")
		}
		for _, key := range signedMembers {
			r.addSigned(t, message.Get(key).All(), func() { withdrawReasoning(message) })
		}
	}
	r.addFields(t, message)
}

// withdrawReasoning removes a message's signed reasoning. What is only encrypted stays: Gemini needs it back with its calls.
func withdrawReasoning(message *node) {
	removeParts(message.Get("reasoning_details"), func(entry *node) bool { return entry.Get("type").Str() != "reasoning.encrypted" })
	if message.Get("reasoning_details").Empty() {
		message.Delete("reasoning_details")
	}
	message.Delete("thinking_blocks")
}

func retryChat(body *node, retry guard.Retry) {
	body.Delete("n")
	messages := addRetry(body.Get("messages").All(), retry)
	if retry.SystemPrompt != "" {
		messages = slices.Insert(messages, 0, newMessage("system", retry.SystemPrompt))
	}
	body.Set("messages", messages)
}
