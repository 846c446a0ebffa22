package gateway

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// maxChoices is OpenAI's own limit on n.
const maxChoices = 128

// chatRequest is a request's body, and what the proxy reads of it.
type chatRequest struct {
	body        object
	model, user string
	turns       []*turn
	choices     int

	stream, wantsUsage bool
	// onBlock is the finish reason of a blocked choice. Some bots take
	// content_filter for an error, and never show the notice.
	onBlock string
	// tools are those that the model may call.
	tools map[string]bool
	// legacy says that they were declared as functions.
	legacy bool
}

func (r *reader) body(request *http.Request) (object, error) {
	content, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	// Decoding would turn text in another encoding into noise that passes every rule.
	if !utf8.Valid(content) {
		return nil, invalid("", "the body is not valid UTF-8")
	}
	return r.parse("the body", content), r.inRequest()
}

func (r *reader) user(body object) string {
	if user := body.peek("user"); user.Type == gjson.Number {
		return user.Raw
	}
	return cmp.Or(r.text(body, "user"), r.text(body, "safety_identifier"))
}

func parseChatRequest(request *http.Request) (*chatRequest, error) {
	r := &reader{}
	body, err := r.body(request)
	if err != nil {
		return nil, err
	}
	c := &chatRequest{
		body: body, model: r.text(body, "model"), user: r.user(body), choices: cmp.Or(r.count(body, "n"), 1),
		stream: r.flag(body, "stream"), wantsUsage: body.peek("stream_options").Get("include_usage").Bool(),
	}
	c.onBlock = cmp.Or(request.Header.Get("X-Block-Finish-Reason"), finishFiltered)
	c.readTools()
	messages := r.list(body, "messages")
	switch {
	case r.problem != nil:
		return nil, r.inRequest()
	case c.onBlock != finishFiltered && c.onBlock != "stop":
		return nil, invalid("", "X-Block-Finish-Reason must be content_filter or stop")
	case len(messages) == 0:
		return nil, invalid("messages", "messages must hold at least one message")
	case c.choices < 1 || c.choices > maxChoices:
		return nil, invalid("n", "n is %d, outside 1 to %d", c.choices, maxChoices)
	case body.peek("modalities").Get(`#(=="audio")`).Exists():
		return nil, invalid("modalities", "a spoken reply cannot be checked; ask for text")
	}
	toolNames := map[string]string{}
	for i, message := range messages {
		t := r.turn(message)
		if r.problem != nil {
			return nil, invalid(messageField(i), "%s: %s", messageField(i), r.problem)
		}
		for _, call := range t.ToolCalls {
			toolNames[call.ID] = call.Name
		}
		if t.Role == "tool" {
			t.toolName = cmp.Or(toolNames[t.ToolCallID], t.toolName)
		}
		c.turns = append(c.turns, t)
	}
	return c, nil
}

func messageField(index int) string { return fmt.Sprintf("messages[%d]", index) }

func (c *chatRequest) readTools() {
	names, choice := c.body.peek("tools").Get("#.function.name").Array(), c.body.peek("tool_choice")
	if len(names) == 0 {
		names, choice, c.legacy = c.body.peek("functions").Get("#.name").Array(), c.body.peek("function_call"), true
	}
	forced := cmp.Or(choice.Get("function.name").Str, choice.Get("name").Str)
	c.tools = map[string]bool{}
	for _, name := range names {
		c.tools[name.Str] = choice.Str != "none" && (forced == "" || forced == name.Str)
	}
}
