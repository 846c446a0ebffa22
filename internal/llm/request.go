package llm

import (
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
)

// Request is one chat completion.
type Request struct {
	// Messages lose their images, for a note, if the model is not multimodal.
	Messages []decision.Turn
	// Fields are further members of the body, such as response_format.
	Fields map[string]any
	// Tool, if set, is one that the model must call.
	Tool *Tool
	// Optional keeps a call's failure from opening the breaker for those that matter.
	Optional bool
	// Timeout, if set, is how long such calls are given. It only tells the
	// breaker what counts as slow: the context ends the call.
	Timeout time.Duration
}

// Tool is a function, with the JSON Schema of its arguments.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

type object = map[string]any

// quirk is a set of things that a server has said it wants.
type quirk uint32

const (
	wantsCompletionTokens quirk = 1 << iota
	wantsNoTemperature
	wantsNoThinking
)

func (e Endpoint) withExtraBody(fields object) object {
	body := object{}
	maps.Copy(body, fields)
	maps.Copy(body, e.ExtraBody)
	maps.DeleteFunc(body, func(_ string, value any) bool { return value == nil })
	return body
}

func (r Request) body(endpoint Endpoint, known quirk) (object, *Error) {
	body := endpoint.withExtraBody(r.Fields)
	if _, set := body["max_completion_tokens"]; set {
		delete(body, "max_tokens")
	} else if limit, set := body["max_tokens"]; set && known&wantsCompletionTokens != 0 {
		body["max_completion_tokens"] = limit
		delete(body, "max_tokens")
	}
	if known&wantsNoTemperature != 0 {
		delete(body, "temperature")
	}
	if known&wantsNoThinking != 0 {
		body["enable_thinking"] = false
	}

	turns := r.Messages
	if !endpoint.Multimodal {
		turns = WithoutImages(turns)
	}
	body["model"] = endpoint.Model
	if endpoint.API == Anthropic {
		if tool := r.Tool; tool != nil {
			body["tools"] = []object{{"name": tool.Name, "description": tool.Description, "input_schema": tool.Schema}}
			body["tool_choice"] = object{"type": "tool", "name": tool.Name}
		}
		return body, toAnthropic(body, turns)
	}
	if tool := r.Tool; tool != nil {
		function := object{"name": tool.Name, "description": tool.Description, "parameters": tool.Schema}
		body["tools"] = []object{{"type": "function", "function": function}}
		body["tool_choice"] = object{"type": "function", "function": object{"name": tool.Name}}
	}
	messages := make([]object, len(turns))
	for i, turn := range turns {
		messages[i] = message(turn)
	}
	body["messages"] = messages
	return body, nil
}

// WithoutImages returns the turns with a note in place of their images.
func WithoutImages(turns []decision.Turn) []decision.Turn {
	plain := make([]decision.Turn, len(turns))
	for i, turn := range turns {
		if len(turn.Images) > 0 {
			turn.Text += fmt.Sprintf("\n[%d image(s) attached, not shown]", len(turn.Images))
			turn.Images = nil
		}
		plain[i] = turn
	}
	return plain
}

func message(turn decision.Turn) object {
	m := object{"role": turn.Role, "content": turn.Text}
	if len(turn.Images) > 0 {
		parts := []any{object{"type": "text", "text": turn.Text}}
		for _, image := range turn.Images {
			parts = append(parts, object{"type": "image_url", "image_url": object{"url": image}})
		}
		m["content"] = parts
	}
	if turn.ToolCallID != "" {
		m["tool_call_id"] = turn.ToolCallID
	}
	var calls []any
	for _, call := range turn.ToolCalls {
		calls = append(calls, object{
			"id": call.ID, "type": "function",
			"function": object{"name": call.Name, "arguments": call.Arguments},
		})
	}
	if calls != nil {
		m["tool_calls"] = calls
	}
	return m
}
