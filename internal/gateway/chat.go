package gateway

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/gateway/jsontree"
)

// maxChoices is OpenAI's own limit on n.
const maxChoices = 128

// legacyCall is the member for a call in the format from before tools. It has no id, so this serves as one.
const legacyCall = "function_call"

var chatRoles = map[string]guard.Role{
	"system": guard.System, "developer": guard.System, "user": guard.User,
	"assistant": guard.Assistant, "tool": guard.ToolResult, "function": guard.ToolResult,
}

// chat is OpenAI's Chat Completions.
var chat = protocol{path: "chat/completions", read: readChat, retry: retryChat, newReply: newChatReply}

// ChatCompletions serves POST /v1/chat/completions.
func (g *Gateway) ChatCompletions(w http.ResponseWriter, r *http.Request) { g.serve(&chat, w, r) }

func readChat(r *request) {
	r.user = r.reader.user(r.body)
	if n := r.count(r.body, "n"); n < 0 || n > maxChoices {
		r.complain("n", "is %d, outside 1 to %d", n, maxChoices)
	}
	if slices.ContainsFunc(r.get(r.body, "modalities").All(), func(kind *node) bool { return kind.Str() == "audio" }) {
		r.complain("modalities", "asks for a spoken reply, which cannot be checked; ask for text")
	}
	choice := cmp.Or(r.get(r.body, "tool_choice"), r.get(r.body, legacyCall))
	forced := cmp.Or(choice.Get("function", "name"), choice.Get("name")).Str()
	for _, tool := range slices.Concat(r.list(r.body, "tools"), r.list(r.body, "functions")) {
		name := cmp.Or(tool.Get("function"), tool).Get("name").Str()
		r.Tools = append(r.Tools, &guard.Tool{Name: name, Callable: choice.Str() != "none" && cmp.Or(forced, name) == name})
	}
	r.eachMessage("messages", r.readChatMessage)
}

// eachMessage reads a list of at least one message, and says which one has a problem.
func (r *request) eachMessage(key string, read func(message *node, name string)) {
	messages := r.list(r.body, key)
	if len(messages) == 0 {
		r.complain(key, "must hold at least one message")
	}
	for i := 0; i < len(messages) && r.problem == ""; i++ {
		name := itemName(key, i)
		read(messages[i], name)
		if r.problem != "" {
			r.problem = name + ": " + r.problem
		}
	}
}

func (r *request) readChatMessage(message *node, name string) {
	role := r.text(message, "role")
	t := &guard.Turn{Role: chatRoles[role], Name: name}
	r.addTurn(t, message, "content")
	switch t.Role {
	case "":
		r.complain("role", "must be one of system, developer, user, assistant, tool, function")
	case guard.ToolResult:
		t.CallID, t.ToolName = r.text(message, "tool_call_id"), r.text(message, "name")
		if role == "function" {
			t.CallID = legacyCall
		}
	case guard.Assistant:
		for _, key := range []string{"reasoning_content", "reasoning", "refusal"} {
			if text := r.str(message, key); !text.Empty() {
				t.Asides = append(t.Asides, &text.Text)
			}
		}
		for _, call := range r.list(message, "tool_calls") {
			if function := r.child(call, "function"); function != nil {
				r.addCall(t, r.text(call, "id"), function, "arguments")
			}
		}
		if function := r.child(message, legacyCall); function != nil {
			r.addCall(t, legacyCall, function, "arguments")
		}
	}
}

func retryChat(body *node, retry guard.Retry) {
	body.Delete("n")
	messages := body.Get("messages").Copy().Items
	if retry.SystemPrompt != "" {
		messages = slices.DeleteFunc(messages, func(message *node) bool { return chatRoles[message.Get("role").Str()] == guard.System })
		messages = slices.Insert(messages, 0, newMessage("system", retry.SystemPrompt))
	}
	body.Set("messages", append(messages, retryMessages(retry)...))
}

func retryMessages(retry guard.Retry) (messages []*node) {
	// Some servers refuse an empty turn.
	if strings.TrimSpace(retry.Rejected) != "" {
		messages = append(messages, newMessage("assistant", retry.Rejected))
	}
	return append(messages, newMessage("user", retry.Instruction))
}

func newMessage(role, text string) *node { return jsontree.New(object{"role": role, "content": text}) }
