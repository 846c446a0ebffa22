package gateway

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
)

var roles = []string{"system", "developer", "user", "assistant", "tool", "function"}

// A turn is a message of the request. Changing it changes the body.
type turn struct {
	decision.Turn
	message object
	// texts are the strings of the content, and asides its reasoning and refusal.
	texts, asides []slot
	// arguments has a slot for each of ToolCalls.
	arguments []slot
	// toolName is that of the call which a result answers.
	toolName string
}

// A slot is a member of an object that has been read as a string.
type slot struct {
	in  object
	key string
}

func (s slot) get() string { text, _ := s.in[s.key].(string); return text }

func (s slot) set(text string) { s.in[s.key] = text }

// legacyCallID pairs a function_call with its result, where an id is needed.
const legacyCallID = "function_call"

func (r *reader) turn(message object) *turn {
	t := &turn{message: message}
	t.Role = r.text(message, "role")
	if !slices.Contains(roles, t.Role) {
		r.complain("role", "must be one of %s", strings.Join(roles, ", "))
	}
	r.content(t, "content")
	switch t.Role {
	case "tool":
		t.ToolCallID, t.toolName = r.text(message, "tool_call_id"), r.text(message, "name")
	case "function":
		t.Role, t.ToolCallID, t.toolName = "tool", legacyCallID, r.text(message, "name")
	case "assistant":
		t.asides = r.slots(message, "reasoning_content", "reasoning", "refusal")
		for _, call := range r.list(message, "tool_calls") {
			r.earlierCall(t, r.text(call, "id"), r.child(call, "function"))
		}
		r.earlierCall(t, legacyCallID, r.child(message, "function_call"))
	}
	return t
}

// content reads a string or a list of parts. A part's text is read whatever its
// type, since servers differ in the types that they know.
func (r *reader) content(t *turn, key string) {
	if !t.message.peek(key).IsArray() {
		if r.text(t.message, key) != "" {
			t.texts = []slot{{t.message, key}}
		}
	} else {
		for _, part := range r.list(t.message, key) {
			texts := r.slots(part, "text", "refusal", "thinking")
			t.texts = append(t.texts, texts...)
			if len(texts) > 1 {
				r.complain("each part", "must hold one text")
			}
			if image := part.peek("image_url"); image.Exists() {
				t.Images = append(t.Images, cmp.Or(image.Str, r.imageURL(part)))
			}
		}
	}
	t.Text = strings.Join(t.parts(), "\n")
}

func (r *reader) imageURL(part object) string {
	if !part.peek("image_url").IsObject() {
		return ""
	}
	return r.text(r.child(part, "image_url"), "url")
}

func (r *reader) slots(o object, keys ...string) (slots []slot) {
	for _, key := range keys {
		if r.text(o, key) != "" {
			slots = append(slots, slot{o, key})
		}
	}
	return slots
}

func (r *reader) earlierCall(t *turn, id string, function object) {
	if function != nil {
		t.ToolCalls = append(t.ToolCalls, decision.TurnToolCall{ID: id, Name: r.text(function, "name"), Arguments: r.arguments(function)})
		t.arguments = append(t.arguments, slot{function, "arguments"})
	}
}

// arguments also reads the object that some programs send in place of its text.
func (r *reader) arguments(function object) string {
	if function.peek("arguments").IsObject() {
		return strings.ToValidUTF8(string(r.raw(function, "arguments")), "\uFFFD")
	}
	return r.text(function, "arguments")
}

func (t *turn) parts() []string {
	parts := make([]string, len(t.texts))
	for i, s := range t.texts {
		parts[i] = s.get()
	}
	return parts
}

// setText puts a redacted text in the first part with text, and drops the others.
func (t *turn) setText(text string) {
	if len(t.texts) == 0 {
		return
	}
	t.Text = text
	if parts, ok := t.message["content"].([]object); ok {
		for _, s := range t.texts[1:] {
			clear(s.in)
		}
		t.message["content"] = slices.DeleteFunc(parts, func(part object) bool { return len(part) == 0 })
	}
	t.texts[0].set(text)
}

// replace puts a notice in place of the whole content, images included.
func (t *turn) replace(notice string) {
	// Some servers refuse an empty turn.
	if strings.TrimSpace(notice) == "" {
		notice = "[withheld]"
	}
	t.Text, t.Images, t.message["content"] = notice, nil, notice
}
