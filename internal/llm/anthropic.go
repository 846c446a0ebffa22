package llm

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/internal/decision"
)

const (
	// anthropicVersion is the one whose format this file reads and writes.
	anthropicVersion = "2023-06-01"
	// anthropicMaxTokens is for a request that sets none, since the Messages API requires it.
	anthropicMaxTokens = 4096
)

// toAnthropic completes the body of a Messages request. Its fields were written for Chat Completions.
func toAnthropic(body object, turns []decision.Turn) *Error {
	if body["response_format"] != nil {
		return &Error{Kind: Unsupported, Message: "the Messages API has no response_format"}
	}
	if body["max_tokens"] == nil {
		body["max_tokens"] = anthropicMaxTokens
	}
	var system []string
	messages := []object{}
	for _, turn := range turns {
		blocks := anthropicBlocks(turn)
		switch {
		case len(blocks) == 0: // an empty message is refused
		case turn.IsSystem():
			system = append(system, turn.Text)
		case turn.Role == "assistant":
			messages = append(messages, object{"role": "assistant", "content": blocks})
		default: // the API joins neighbouring turns of one role
			messages = append(messages, object{"role": "user", "content": blocks})
		}
	}
	body["messages"] = messages
	if system != nil {
		body["system"] = strings.Join(system, "\n\n")
	}
	return nil
}

func anthropicBlocks(turn decision.Turn) (blocks []object) {
	if turn.ToolCallID != "" {
		blocks = append(blocks, object{"type": "tool_result", "tool_use_id": turn.ToolCallID, "content": turn.Text})
	} else if strings.TrimSpace(turn.Text) != "" {
		blocks = append(blocks, object{"type": "text", "text": turn.Text})
	}
	for _, image := range turn.Images {
		source := object{"type": "url", "url": image}
		if mediaType, data, ok := strings.Cut(image, ";base64,"); ok && strings.HasPrefix(mediaType, "data:") {
			source = object{"type": "base64", "media_type": strings.TrimPrefix(mediaType, "data:"), "data": data}
		}
		blocks = append(blocks, object{"type": "image", "source": source})
	}
	for _, call := range turn.ToolCalls {
		var input any = json.RawMessage(call.Arguments)
		if !json.Valid([]byte(call.Arguments)) || !gjson.Parse(call.Arguments).IsObject() {
			input = object{"arguments": call.Arguments} // the API takes only an object
		}
		blocks = append(blocks, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": input})
	}
	return blocks
}

func readAnthropicReply(root gjson.Result) (Reply, *Error) {
	usage := root.Get("usage")
	reply := Reply{Usage: Usage{
		PromptTokens: int(
			usage.Get("input_tokens").Int() + usage.Get("cache_read_input_tokens").Int() + usage.Get("cache_creation_input_tokens").Int()),
		CompletionTokens: int(usage.Get("output_tokens").Int()),
	}}
	switch root.Get("stop_reason").Str {
	case "refusal":
		return reply, &Error{Kind: Refused, Message: refusedMessage}
	case "max_tokens", "model_context_window_exceeded":
		return reply, &Error{Kind: BadReply, Message: cutShortMessage}
	}
	reply.Text = answerIn(root.Get("content"))
	for _, call := range root.Get(`content.#(type=="tool_use")#`).Array() {
		reply.ToolCalls = append(reply.ToolCalls, decision.TurnToolCall{
			ID: valid(call.Get("id").Str), Name: valid(call.Get("name").Str), Arguments: valid(cmp.Or(call.Get("input").Raw, "{}")),
		})
	}
	return reply, nil
}
