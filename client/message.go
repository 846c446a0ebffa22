package client

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"

	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

// Message is one turn of a conversation. As JSON, in both directions, it is an
// OpenAI chat message.
type Message struct {
	// Role is "system", "developer", "user", "assistant" or "tool".
	Role, Text string
	// Images are URLs or data URLs.
	Images    []string
	ToolCalls []ToolCall
	// ToolCallID names the call that a tool's turn answers.
	ToolCallID string
	// Extra has the JSON's other fields, such as reasoning_content. They go back
	// to the model unchecked, and are not for the user.
	Extra map[string]any
}

// ToolCall is a call that the model wants to make.
type ToolCall struct {
	ID, Name string
	// Arguments is a JSON object, if the model got it right.
	Arguments string
	// Extra has the JSON's other fields, such as a provider's signature.
	Extra map[string]any
}

func (m Message) onlyCalls() bool { return len(m.ToolCalls) > 0 && strings.TrimSpace(m.Text) == "" }

type object = map[string]any

func withExtra(extra, fields object) ([]byte, error) {
	all := object{}
	maps.Copy(all, extra)
	maps.Copy(all, fields)
	return json.Marshal(all)
}

// extraOf returns the fields of a JSON object that are neither known nor null.
func extraOf(data []byte, known ...string) (extra object, err error) {
	err = json.Unmarshal(data, &extra)
	for _, name := range known {
		delete(extra, name)
	}
	maps.DeleteFunc(extra, func(_ string, value any) bool { return value == nil })
	if len(extra) == 0 {
		extra = nil
	}
	return extra, err
}

// MarshalJSON writes an OpenAI chat message.
func (m Message) MarshalJSON() ([]byte, error) {
	fields := object{"role": m.Role, "content": m.Text}
	if len(m.Images) > 0 {
		var parts []object
		if m.Text != "" {
			parts = append(parts, object{"type": "text", "text": m.Text})
		}
		for _, url := range m.Images {
			parts = append(parts, object{"type": "image_url", "image_url": object{"url": url}})
		}
		fields["content"] = parts
	}
	if len(m.ToolCalls) > 0 {
		fields["tool_calls"] = m.ToolCalls
	}
	if m.ToolCallID != "" {
		fields["tool_call_id"] = m.ToolCallID
	}
	return withExtra(m.Extra, fields)
}

// UnmarshalJSON reads an OpenAI chat message. Of content parts it keeps text and images.
func (m *Message) UnmarshalJSON(data []byte) (err error) {
	var wire struct {
		Role       string
		Content    json.RawMessage
		ToolCalls  []ToolCall `json:"tool_calls"`
		ToolCallID string     `json:"tool_call_id"`
	}
	if err := json.Unmarshal(data, &wire); err != nil {
		return err
	}
	*m = Message{Role: wire.Role, ToolCalls: wire.ToolCalls, ToolCallID: wire.ToolCallID}
	if wire.Content != nil && json.Unmarshal(wire.Content, &m.Text) != nil {
		var parts []struct {
			Type, Text string
			Image      struct{ URL string } `json:"image_url"`
		}
		if json.Unmarshal(wire.Content, &parts) != nil {
			return errors.New("a message's content is neither a string nor a list of parts")
		}
		var texts []string
		for _, part := range parts {
			switch part.Type {
			case "text":
				texts = append(texts, part.Text)
			case "image_url":
				m.Images = append(m.Images, part.Image.URL)
			}
		}
		m.Text = strings.Join(texts, "\n")
	}
	m.Extra, err = extraOf(data, "role", "content", "tool_calls", "tool_call_id")
	return err
}

// MarshalJSON writes an OpenAI function call.
func (c ToolCall) MarshalJSON() ([]byte, error) {
	return withExtra(c.Extra, object{"id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": c.Arguments}})
}

// UnmarshalJSON reads an OpenAI function call.
func (c *ToolCall) UnmarshalJSON(data []byte) (err error) {
	var wire struct {
		ID       string
		Function struct{ Name, Arguments string }
	}
	if err := json.Unmarshal(data, &wire); err != nil {
		return err
	}
	*c = ToolCall{ID: wire.ID, Name: wire.Function.Name, Arguments: wire.Function.Arguments}
	c.Extra, err = extraOf(data, "id", "type", "function", "index")
	return err
}

func (m Message) proto() *pb.Message {
	return &pb.Message{
		Role: repair(m.Role), Text: repair(m.Text), ToolCallId: repair(m.ToolCallID), Images: convertAll(m.Images, repair),
		ToolCalls: convertAll(m.ToolCalls, func(c ToolCall) *pb.MessageToolCall {
			return &pb.MessageToolCall{Id: repair(c.ID), Name: repair(c.Name), Arguments: repair(c.Arguments)}
		}),
	}
}

func messageOf(m *pb.Message) Message {
	return Message{
		Role: m.GetRole(), Text: m.GetText(), ToolCallID: m.GetToolCallId(), Images: m.GetImages(),
		ToolCalls: convertAll(m.GetToolCalls(), func(c *pb.MessageToolCall) ToolCall {
			return ToolCall{ID: c.GetId(), Name: c.GetName(), Arguments: c.GetArguments()}
		}),
	}
}

func convertAll[From, To any](items []From, convert func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
