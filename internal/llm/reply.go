package llm

import (
	"encoding/json"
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

const cutShortMessage = "the reply was cut short; raise max_tokens in the model's extra_body, or turn its thinking off"

func readReply(api API, root gjson.Result) (Reply, *Error) {
	read := readChatReply
	if api == Anthropic {
		read = readAnthropicReply
	}
	reply, failure := read(root)
	if failure == nil && reply.Text == "" && len(reply.ToolCalls) == 0 {
		failure = &Error{Kind: BadReply, Message: "the reply is empty"}
	}
	return reply, failure
}

func readChatReply(root gjson.Result) (Reply, *Error) {
	reply := Reply{Usage: Usage{
		PromptTokens:     int(root.Get("usage.prompt_tokens").Int()),
		CompletionTokens: int(root.Get("usage.completion_tokens").Int()),
	}}
	choice := root.Get("choices.0")
	finish := choice.Get("finish_reason").String()
	switch {
	case !choice.IsObject():
		return reply, &Error{Kind: BadReply, Message: "the reply has no choices"}
	case strings.HasPrefix(finish, "content_filter"), finish == "sensitive", finish == "refusal", choice.Get("message.refusal").Str != "":
		return reply, &Error{Kind: Refused, Message: refusedMessage}
	case finish == "length":
		return reply, &Error{Kind: BadReply, Message: cutShortMessage}
	case finish == "error", finish == "insufficient_system_resource":
		return reply, &Error{Kind: Unavailable, Message: "the server broke off its reply", transient: true}
	}
	reply.Text = answerIn(choice.Get("message.content"))
	for _, call := range choice.Get("message.tool_calls").Array() {
		reply.ToolCalls = append(reply.ToolCalls, decision.TurnToolCall{
			ID:        valid(call.Get("id").String()),
			Name:      valid(call.Get("function.name").String()),
			Arguments: valid(call.Get("function.arguments").String()),
		})
	}
	return reply, nil
}

func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// answerIn reads a message's content: a string, a null or a list of parts.
// It skips other parts than text, such as Mistral's and Anthropic's thinking.
func answerIn(value gjson.Result) string {
	if !value.IsArray() {
		return withoutReasoning(valid(value.Str))
	}
	var text strings.Builder
	for _, part := range value.Array() {
		if kind := part.Get("type").Str; kind == "text" || kind == "output_text" {
			text.WriteString(part.Get("text").Str)
		}
	}
	return withoutReasoning(valid(text.String()))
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
