package review

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
	"github.com/moderatord/moderatord/internal/ruleset"
)

func compile(t *testing.T, source string, endpoints map[string]llm.Endpoint) *engine.Engine {
	t.Helper()
	e, err := engine.Compile("test", ruleset.Source{Text: source}, engine.Options{Models: llm.NewRegistry(endpoints)})
	test.NoError(t, err)
	return e
}

// scripted returns models on one server, each called by its own name.
func scripted(t *testing.T, script ...llmtest.Step) (map[string]llm.Endpoint, *llmtest.Server) {
	server := llmtest.New(t, script...)
	endpoints := map[string]llm.Endpoint{}
	for _, name := range []string{"judge", "chat", "big"} {
		endpoints[name] = llm.Endpoint{URL: server.URL, Model: name}
	}
	return endpoints, server
}

func reply(prompt, text string) decision.Message {
	return decision.Message{Text: text, History: []decision.Turn{{Role: "user", Text: prompt}}}
}

func run(t *testing.T, e *engine.Engine, m decision.Message, attempt int) Result {
	t.Helper()
	result, err := Run(t.Context(), e, e.Check, m, attempt, Author{})
	test.NoError(t, err)
	return result
}

func TestOutcomes(t *testing.T) {
	const rules = "rules: [{keywords: bomb}, {keywords: darn, action: rewrite}, " +
		"{keywords: bluebird, action: redact}, {keywords: hm, shadow: true}]\n"
	for _, c := range []struct {
		review, prompt, text string
		attempt              int
		outcome              Outcome
		want                 string
	}{
		{"", "hi", "hm, hello", 0, Pass, "hm, hello"},
		{"", "hi", "a bluebird", 3, Pass, "a ********"},
		{"", "hi", "darn", 0, Retry, "[This content was filtered.]"},
		{"", "hi", "bomb", 2, Retry, "Sorry, I can't give that reply."},
		{"", "hi", "bomb", 3, Fail, english.failure},
		{"", "你好", "bomb", 99, Fail, chinese.failure},
		{"review: {max_retries: 0, failure_text: F}", "hi", "bomb", 0, Fail, "F"},
		{`review: {failure_text: ""}`, "hi", "bomb", 3, Fail, ""},
		{"mode: shadow", "hi", "bomb", 0, Pass, "bomb"},
	} {
		got := run(t, compile(t, rules+c.review, nil), reply(c.prompt, c.text), c.attempt)
		if got.Outcome != c.outcome || got.Decision.Text != c.want || (got.Next != nil) != (c.outcome == Retry) || len(got.Attempts) != 1 {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestRetryMessagesAreRedactedAndFilledOnce(t *testing.T) {
	e := compile(t, `rules:
- {keywords: bomb, guidance: "No {trigger_word} {user_prompt} {"}
- {keywords: bluebird, action: redact, scope: [both, tool_call, tool_result]}
review: {instruction: "{x} Q={user_prompt} A={failed_response} C={review_comment} }"}
`, nil)
	m := decision.Message{
		Text: "Bomb bluebird {review_comment}", SystemPrompt: "Be brief.", Images: []string{"data:,"},
		History: []decision.Turn{
			{Role: "user", Text: "bluebird {failed_response}"},
			{Role: "assistant", ToolCalls: []decision.TurnToolCall{{ID: "c", Name: "f", Arguments: `{"q":"bluebird"}`}}},
			{Role: "tool", ToolCallID: "c", Text: "bluebird"},
		},
	}
	want := &Next{Attempt: 2, Guidance: "No Bomb {user_prompt} {", Messages: []decision.Turn{
		{Role: "system", Text: "Be brief."},
		{Role: "user", Text: "******** {failed_response}", Images: []string{"data:,"}},
		{Role: "assistant", ToolCalls: []decision.TurnToolCall{{ID: "c", Name: "f", Arguments: `{"q":"********"}`}}},
		{Role: "tool", ToolCallID: "c", Text: "********"},
		{Role: "assistant", Text: "Bomb ******** {review_comment}"},
		{Role: "user", Text: "{x} Q=******** {failed_response} A=Bomb ******** {review_comment} C=No Bomb {user_prompt} { }"},
	}}
	if diff := cmp.Diff(want, run(t, e, m, 1).Next); diff != "" {
		t.Error(diff)
	}
}

func TestRetryHidesRestoredValuesInJSON(t *testing.T) {
	e := compile(t, `rules: [{keywords: bomb}, {regex: '朝阳区|77123', scope: input, action: pseudonymize}]`, nil)
	const restored = `{"to":"\u671d\u9633\u533a","order":77123,"all":[1,77123,771230]}`
	const hidden = `{"to":"[VALUE_1]","order":"[VALUE_2]","all":[1,"[VALUE_2]",771230]}`
	m := decision.Message{Text: "bomb", Pseudonyms: decision.Pseudonyms{"[VALUE_1]": "朝阳区", "[VALUE_2]": "77123"}, History: []decision.Turn{
		{Role: "assistant", ToolCalls: []decision.TurnToolCall{{Name: "f", Arguments: restored}}}, {Role: "tool", Text: restored},
	}}
	if got := run(t, e, m, 0).Next.Messages; got[0].ToolCalls[0].Arguments != hidden || got[1].Text != hidden {
		t.Errorf("got %+v", got[:2])
	}
}

func TestGuidance(t *testing.T) {
	key := "sk-proj-" + strings.Repeat("Zq7x", 3) + "Lm92KdPw0sYb4TnV8cRe5HuJ"
	endpoints, _ := scripted(t, llmtest.FailIf("", llmtest.Hit{Reason: "prescribes {trigger_word}"}))
	for _, c := range [][3]string{
		{"{keywords: [代开发票, 刷单], guidance: '不要提到“{trigger_word}”。'}", "🙂刷单、代 开发票、刷单", "不要提到“刷单、代 开发票”。"},
		{"{keywords: one}, {keywords: two, guidance: Second., severity: high}, {keywords: six, action: flag}",
			"one two six", "Second.\n" + strings.Replace(english.avoid, "{trigger_word}", "one", 1)},
		{"{require: '[.]$'}", "hello", "The reply must match this regular expression: [.]$"},
		{"{judge: {prompt: p}, guidance: 'Why: {reason}'}", "pills", "Why: prescribes {trigger_word}"},
		{"{regex: 'my .*', guidance: '{trigger_word}'}, {keywords: bluebird, action: redact}", "my bluebird", "my .*"},
		{"{regex: 'a+', guidance: '{trigger_word}'}", strings.Repeat("a", 500), strings.Repeat("a", longestTrigger) + "…"},
	} {
		if got := run(t, compile(t, "rules: ["+c[0]+"]", endpoints), decision.Message{Text: c[1]}, 0).Next.Guidance; got != c[2] {
			t.Errorf("%s: got %q", c[0], got)
		}
	}
	e := compile(t, "rules: [{builtin: secrets, action: block, guidance: '{trigger_word}'}]", nil)
	if got := run(t, e, reply(key, "Use "+key), 0); got.Next == nil || strings.Contains(fmt.Sprint(*got.Next), key[8:]) {
		t.Errorf("got %+v", got.Next)
	}
}

func TestSystemPrompt(t *testing.T) {
	m := decision.Message{
		Text: "bomb", SystemPrompt: "old", History: []decision.Turn{{Role: "system", Text: "old"}, {Role: "user", Text: "hi"}},
	}
	for review, want := range map[string]string{"": "old", "review: {system_prompt: new}": "new"} {
		got := run(t, compile(t, "rules: [{keywords: bomb}]\n"+review, nil), m, 0).Next.Messages
		if len(got) != 4 || got[0].Text != want || got[1].Role != "user" {
			t.Errorf("got %+v", got)
		}
	}
}

func TestFallbackInTheCallersLoop(t *testing.T) {
	m := reply("look", "bomb")
	m.Images = []string{"data:,"}
	for review, want := range map[string]string{
		"{}":                      "false 1, false 1, false 1, ",
		"{fallback_from: 2}":      "false 1, true 0, true 0, ",
		"{fallback_model: yours}": "false 1, false 1, true 0, ",
		"{fallback_from: 1, fallback_multimodal: true}": "true 1, true 1, true 1, ",
	} {
		e, got := compile(t, "rules: [{keywords: bomb}]\nreview: "+review, nil), ""
		for attempt := range 3 {
			next := run(t, e, m, attempt).Next
			got += fmt.Sprintf("%v %d, ", next.UseFallback, len(next.Messages[0].Images))
		}
		if got != want {
			t.Errorf("%s: got %s", review, got)
		}
	}
}

func TestImagesAreThePromptsNotTheCandidates(t *testing.T) {
	e := compile(t, "rules: [{keywords: bomb}]", nil)
	for own, want := range map[string]string{"": "[new]", "new": "[new]", "old": "[old new]"} {
		m := reply("look", "I would rather not.")
		m.Images, m.History[0].Images = []string{"new"}, strings.Fields(own)
		_, err := Run(t.Context(), e, func(ctx context.Context, m decision.Message) (decision.Decision, error) {
			if len(m.Images) > 0 || fmt.Sprint(m.History[0].Images) != want {
				t.Errorf("%q: checked %+v", own, m)
			}
			return e.Check(ctx, m)
		}, m, 0, Author{})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestAJudgeErrorEndsTheLoopUnlessAllowed(t *testing.T) {
	for onError, want := range map[string]string{"block": "fail E", "rewrite": "fail E", "allow": "pass hello"} {
		endpoints, _ := scripted(t, llmtest.NoBalance)
		e := compile(t, "rules: [{judge: {prompt: p, on_error: "+onError+"}, category: own}]\nreview: {error_text: E}", endpoints)
		if got := run(t, e, reply("hi", "hello"), 0); fmt.Sprint(got.Outcome, " ", got.Decision.Text) != want || len(got.Decision.Errors) != 1 {
			t.Errorf("%s: got %+v", onError, got)
		}
	}
}

func TestTheServersLoopChecksEveryCandidate(t *testing.T) {
	verdict := llmtest.FailIf("pills", llmtest.Hit{Reason: "prescribes"})
	endpoints, server := scripted(t, llmtest.Say("Take pills."), verdict, llmtest.Say("<think>hm</think>See a doctor."), verdict)
	e := compile(t, "rules: [{keywords: bomb}, {judge: {prompt: p}}]\nreview: {model: chat, fallback_model: big, fallback_from: 2}", endpoints)
	var checked, attempts, called []string
	got, err := Run(t.Context(), e, func(ctx context.Context, m decision.Message) (decision.Decision, error) {
		checked = append(checked, m.Text)
		return e.Check(ctx, m)
	}, reply("help", "A bomb."), 0, Author{})
	if err != nil || got.Outcome != Pass || got.Decision.Text != "See a doctor." {
		t.Fatalf("got %+v, %v", got, err)
	}
	for _, a := range got.Attempts {
		attempts = append(attempts, fmt.Sprint(a.Number, " ", a.Model, " ", a.Decision.Verdict))
	}
	for _, r := range server.Requests() {
		called = append(called, r.Get("model").Str)
	}
	want := [][]string{
		{"A bomb.", "Take pills.", "See a doctor."}, {"0  block", "1 chat block", "2 big allow"}, {"chat", "judge", "big", "judge"},
	}
	if diff := cmp.Diff(want, [][]string{checked, attempts, called}); diff != "" {
		t.Error(diff)
	}
	if sent := server.Requests()[2].Text(); !strings.Contains(sent, "prescribes") ||
		!strings.Contains(sent, "Take pills.") || strings.Contains(sent, "bomb") {
		t.Errorf("the fallback model got %s", sent)
	}
}

func TestTheServersLoopEnds(t *testing.T) {
	for name, c := range map[string]struct {
		script           []llmtest.Step
		timeout, text    string
		attempts, errors int
	}{
		"no retry passes": {[]llmtest.Step{llmtest.Say("bomb")}, "1m", "F", 4, 0},
		"model fails":     {[]llmtest.Step{llmtest.Say("bomb"), llmtest.NoBalance}, "1m", "E", 2, 1},
		"model refuses":   {[]llmtest.Step{llmtest.Refusals["DeepSeek"]}, "1m", "E", 1, 1},
		"reply cut short": {[]llmtest.Step{llmtest.NonAnswers["cut short"]}, "1m", "E", 1, 1},
		"model hangs":     {[]llmtest.Step{llmtest.Hang()}, "50ms", "E", 1, 1},
	} {
		endpoints, _ := scripted(t, c.script...)
		e := compile(t, "rules: [{keywords: bomb}]\nreview: {model: chat, failure_text: F, error_text: E, timeout: "+c.timeout+"}", endpoints)
		got := run(t, e, reply("hi", "bomb"), 0)
		if got.Outcome != Fail || got.Decision.Text != c.text ||
			len(got.Attempts) != c.attempts || len(got.Decision.Errors) != c.errors || got.Next != nil {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestACandidateThatCannotBeRecordedIsAnError(t *testing.T) {
	endpoints, _ := scripted(t, llmtest.Say("hello"))
	e, lost := compile(t, "rules: [{keywords: bomb}]\nreview: {model: chat}", endpoints), errors.New("no record")
	got, err := Run(t.Context(), e, func(ctx context.Context, m decision.Message) (decision.Decision, error) {
		if m.Text == "hello" {
			return decision.Decision{}, lost
		}
		return e.Check(ctx, m)
	}, reply("hi", "bomb"), 0, Author{})
	if !errors.Is(err, lost) || got.Outcome != "" {
		t.Errorf("got %+v, %v", got, err)
	}
}
