package engine

import (
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/ruleset"
)

func compile(t testing.TB, source string) *Engine {
	t.Helper()
	return compileWith(t, source, Options{})
}

func compileWith(t testing.TB, source string, options Options) *Engine {
	t.Helper()
	e, err := Compile("test", ruleset.Source{Text: source}, options)
	if err != nil {
		t.Fatalf("%s\n%v", source, err)
	}
	return e
}

func decide(t testing.TB, e *Engine, m decision.Message) decision.Decision {
	t.Helper()
	d, err := e.Check(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func input(text string) decision.Message {
	return decision.Message{Stage: decision.StageInput, Text: text}
}

func output(text string) decision.Message {
	return decision.Message{Stage: decision.StageOutput, Text: text}
}

func toolCall(name, arguments string) decision.Message {
	return decision.Message{Stage: decision.StageToolCall, ToolName: name, Text: arguments}
}

func toolResult(text string) decision.Message {
	return decision.Message{Stage: decision.StageToolResult, Text: text}
}

// streamed returns all that a stream showed, and its decision.
func streamed(t testing.TB, e *Engine, m decision.Message, pieces []string) (string, decision.Decision) {
	t.Helper()
	s, wasHalted := e.Stream(m), false
	var shown strings.Builder
	for _, piece := range pieces {
		release, halted := s.Write(piece)
		if wasHalted && (!halted || release != "") {
			t.Fatalf("%q: the stream went on after it halted", pieces)
		}
		shown.WriteString(release)
		wasHalted = halted
	}
	rest, d, err := s.Close(t.Context())
	if err != nil || wasHalted && !d.Replaced {
		t.Fatalf("%q: halted %v, then %+v, %v", pieces, wasHalted, d, err)
	}
	return shown.String() + rest, d
}
