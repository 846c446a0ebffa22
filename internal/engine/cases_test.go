package engine

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
)

// A testCase is a row of testdata. The answers are model-labelled.
type testCase struct {
	Kind, Check, Text, Name, Arguments, Verdict string

	Rules        json.RawMessage
	SystemPrompt string `json:"system_prompt"`
	History      []decision.Turn
	Out          *string
	Hides        []string
	Span         []int
	Calls        []parsedCall
}

type parsedCall struct {
	Name      string
	Arguments any
}

func TestCases(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.jsonl")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		for line := range strings.Lines(test.ReadFile(file)) {
			var c testCase
			test.NoError(t, json.Unmarshal([]byte(line), &c))
			t.Run(c.Kind, c.run)
		}
	}
}

func (c testCase) run(t *testing.T) {
	source := Default().Text
	if c.Rules != nil {
		source = `{"rules":` + string(c.Rules) + "}"
	}
	e := compile(t, source)
	m := decision.Message{
		Stage: decision.Stage(strings.ReplaceAll(cmp.Or(c.Check, "input"), "-", "_")),
		Text:  c.Text + c.Arguments, ToolName: c.Name, SystemPrompt: c.SystemPrompt, History: c.History,
	}
	d := decide(t, e, m)
	if string(d.Verdict) != strings.ToLower(c.Verdict) || c.Out != nil && d.Text != *c.Out {
		t.Fatalf("%.200q: got %s %.200q, %+v", m.Text, d.Verdict, d.Text, d.Findings)
	}
	for _, piece := range c.Hides {
		if strings.Contains(d.Text, piece) {
			t.Errorf("%q shows %q", d.Text, piece)
		}
	}
	if c.Span != nil && (d.Findings[0].Start != c.Span[0] || d.Findings[0].End != c.Span[1]) {
		t.Errorf("%q: got %+v, want span %v", m.Text, d.Findings[0], c.Span)
	}
	calls := make([]parsedCall, len(d.ToolCalls))
	for i, call := range d.ToolCalls {
		calls[i].Name = call.Name
		if err := json.Unmarshal([]byte(call.Arguments), &calls[i].Arguments); err != nil {
			t.Error(err)
		}
	}
	if c.Calls != nil && !reflect.DeepEqual(calls, c.Calls) {
		t.Errorf("got calls %+v, want %+v", calls, c.Calls)
	}
	if m.Stage != decision.StageOutput {
		return
	}
	splits := [][]string{strings.Split(m.Text, "")}
	for at := range m.Text {
		splits = append(splits, []string{m.Text[:at], m.Text[at:]})
	}
	for _, pieces := range splits {
		if shown, got := streamed(t, e, m, pieces); !reflect.DeepEqual(got, d) || !d.Replaced && shown != d.Text {
			t.Errorf("%q: showed %q and decided %+v, want %+v", pieces, shown, got, d)
		}
	}
}
