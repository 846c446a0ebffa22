package llm

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/internal/decision"
)

// Reply is a model's answer, without its reasoning.
type Reply struct {
	Text      string
	ToolCalls []decision.TurnToolCall
	Usage     Usage
}

// Usage is what a call cost, as far as the server says.
type Usage struct {
	PromptTokens, CompletionTokens int
}

func parseReply(body []byte) (Reply, *Error) {
	// encoding/json bounds nesting, which gjson's own validator does not.
	if !json.Valid(body) {
		return Reply{}, &Error{
			Kind: BadReply, Message: "the reply is not JSON; the model's url should be the API's base, which often ends in /v1",
		}
	}
	root := gjson.ParseBytes(body)
	reply := Reply{Usage: Usage{
		PromptTokens:     int(root.Get("usage.prompt_tokens").Int()),
		CompletionTokens: int(root.Get("usage.completion_tokens").Int()),
	}}
	// Gateways that have already sent a 200 report errors in the body.
	if root.Get("error").IsObject() {
		return reply, statusError(http.StatusOK, nil, body)
	}
	choice := root.Get("choices.0")
	finish := choice.Get("finish_reason").String()
	switch {
	case !choice.IsObject():
		return reply, &Error{Kind: BadReply, Message: "the reply has no choices"}
	case strings.HasPrefix(finish, "content_filter"), finish == "sensitive", choice.Get("message.refusal").Str != "":
		return reply, &Error{Kind: Refused, Message: refusedMessage}
	case finish == "length":
		return reply, &Error{
			Kind: BadReply, Message: "the reply was cut short; raise max_tokens in the model's extra_body, or turn its thinking off",
		}
	case finish == "error", finish == "insufficient_system_resource":
		return reply, &Error{Kind: Unavailable, Message: "the server broke off its reply", transient: true}
	}
	reply.Text = withoutReasoning(valid(content(choice.Get("message.content"))))
	for _, call := range choice.Get("message.tool_calls").Array() {
		reply.ToolCalls = append(reply.ToolCalls, decision.TurnToolCall{
			ID:        valid(call.Get("id").String()),
			Name:      valid(call.Get("function.name").String()),
			Arguments: valid(call.Get("function.arguments").String()),
		})
	}
	if reply.Text == "" && len(reply.ToolCalls) == 0 {
		return reply, &Error{Kind: BadReply, Message: "the reply is empty"}
	}
	return reply, nil
}

func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// content reads a string, a null or a list of parts.
func content(value gjson.Result) string {
	if !value.IsArray() {
		return value.Str
	}
	var text strings.Builder
	for _, part := range value.Array() {
		if kind := part.Get("type").Str; kind == "text" || kind == "output_text" {
			text.WriteString(part.Get("text").Str)
		}
	}
	return text.String()
}

// withoutReasoning drops inline thinking. It cuts at the last closing tag, since
// the thinking may quote one, and leaves alone an answer that quotes one in
// JSON or as code.
func withoutReasoning(text string) string {
	const opening, closing = "<think>", "</think>"
	unquoted := strings.ReplaceAll(text, "`"+closing+"`", strings.Repeat(" ", len(closing)+2))
	if at := strings.LastIndex(unquoted, closing); at >= 0 && !json.Valid([]byte(text)) {
		text = text[at+len(closing):]
	}
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, opening) {
		return ""
	}
	return text
}
