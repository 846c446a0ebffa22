package client

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"strings"
)

// StreamOpenAI is Stream for the JSON of each chat.completion.chunk. It checks
// the first choice's text, and gathers native tool calls for the Reply.
func (c *Client) StreamOpenAI(ctx context.Context, chunks iter.Seq2[string, error], chat Chat) *Stream {
	stream := c.Stream(ctx, nil, chat)
	stream.chunks = stream.deltas.text(chunks)
	return stream
}

// deltas is what a streamed reply has beside its text.
type deltas struct {
	calls     []*partialCall
	byIndex   map[int]*partialCall
	reasoning strings.Builder
}

type partialCall struct {
	ToolCall
	arguments strings.Builder
}

type chunk struct {
	Choices []struct {
		Index int
		Delta struct {
			Content   escaped
			Reasoning escaped           `json:"reasoning_content"`
			ToolCalls []json.RawMessage `json:"tool_calls"`
		}
	}
	Error *struct{ Message string }
}

func (d *deltas) text(chunks iter.Seq2[string, error]) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		var held escaped
		for data, err := range chunks {
			var content escaped
			if err == nil {
				content, err = d.add(data)
			}
			content, held = (held + content).cutUnfinished()
			if !yield(content.decode(), err) || err != nil {
				return
			}
		}
		yield(held.decode(), nil)
	}
}

func (d *deltas) add(data string) (content escaped, _ error) {
	var next chunk
	if err := json.Unmarshal([]byte(data), &next); err != nil {
		return "", fmt.Errorf("moderatord: a chunk is not a chat.completion.chunk: %w", err)
	}
	if next.Error != nil {
		return "", fmt.Errorf("the model failed: %s", next.Error.Message)
	}
	for _, choice := range next.Choices {
		if choice.Index != 0 {
			continue
		}
		content = choice.Delta.Content
		d.reasoning.WriteString(string(choice.Delta.Reasoning))
		for _, piece := range choice.Delta.ToolCalls {
			if err := d.addCall(piece); err != nil {
				return "", fmt.Errorf("moderatord: a chunk has a malformed tool call: %w", err)
			}
		}
	}
	return content, nil
}

func (d *deltas) addCall(data []byte) error {
	var piece ToolCall
	var raw struct {
		Index    int
		Function struct{ Arguments escaped }
	}
	if err := cmp.Or(json.Unmarshal(data, &piece), json.Unmarshal(data, &raw)); err != nil {
		return err
	}
	call := d.byIndex[raw.Index]
	// Some providers give every call the same index, or none.
	if call == nil || piece.Name != "" && piece.ID != "" && call.ID != "" && piece.ID != call.ID {
		call = &partialCall{ToolCall: ToolCall{Extra: object{}}}
		if d.byIndex == nil {
			d.byIndex = map[int]*partialCall{}
		}
		d.byIndex[raw.Index], d.calls = call, append(d.calls, call)
	}
	call.ID, call.Name = cmp.Or(call.ID, piece.ID), cmp.Or(call.Name, piece.Name)
	maps.Copy(call.Extra, piece.Extra)
	call.arguments.WriteString(string(raw.Function.Arguments))
	return nil
}

func (d *deltas) message() (m Message) {
	for _, call := range d.calls {
		call.Arguments = escaped(call.arguments.String()).decode()
		m.ToolCalls = append(m.ToolCalls, call.ToolCall)
	}
	if d.reasoning.Len() > 0 {
		m.Extra = object{"reasoning_content": escaped(d.reasoning.String()).decode()}
	}
	return m
}
