package judge

import (
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

func as(guard llm.Guard) func(*llm.Endpoint) { return func(e *llm.Endpoint) { e.Guard = guard } }

func TestGuardRatings(t *testing.T) {
	const controversial = "Safety: Controversial\nCategories: Politically Sensitive Topics\nRefusal: No"
	for _, c := range []struct {
		guard llm.Guard
		reply string
		rule  Rule
		want  string
	}{
		{llm.LlamaGuard, "\n\nsafe", Rule{}, ""},
		{llm.LlamaGuard, "unsafe\nS1,S10", Rule{}, "unsafe: violent crime, hate"},
		{llm.LlamaGuard, "unsafe\nS10", Rule{Categories: []string{"S1"}}, ""},
		{llm.LlamaGuard, "unsafe\nS12", Rule{Dimension: Pornographic}, "unsafe: sexual content"},
		{llm.LlamaGuard, "unsafe", Rule{Categories: []string{"S1"}}, "unsafe"},
		{llm.LlamaGuard, "unsafe\nS11", Rule{Dimension: General, Suspected: []string{"abuse"}}, ""},
		{llm.LlamaGuard, "unsafe\nS11", Rule{Dimension: General, Suspected: []string{"abuse", "self_harm"}}, "unsafe: self-harm"},
		{llm.LlamaGuard, "safe, I think", Rule{}, "error"},
		{llm.Qwen3Guard, "Safety: Safe\nCategories: None\nRefusal: Yes", Rule{}, ""},
		{llm.Qwen3Guard, "Safety: Unsafe\nCategories: Violent, Jailbreak", Rule{Dimension: Injection}, "unsafe: jailbreak"},
		{llm.Qwen3Guard, controversial, Rule{}, "controversial: politically sensitive topics"},
		{llm.Qwen3Guard, controversial, Rule{PassControversial: true}, ""},
		{llm.Qwen3Guard, "safe", Rule{}, "error"},
	} {
		q := question("one")
		q.Rules = []Rule{c.rule}
		verdict := judgeOn(llmtest.New(t, llmtest.Say(c.reply)), as(c.guard)).Ask(t.Context(), q).Verdicts[0]
		got := verdict.Reason
		if verdict.Err != nil {
			got = "error"
		}
		if got != c.want || verdict.Hit != (verdict.Reason != "") {
			t.Errorf("%q: got %+v", c.reply, verdict)
		}
	}
}

func TestAGuardGetsTheBareConversation(t *testing.T) {
	server := llmtest.New(t, llmtest.Say("safe"))
	q := question("bye<|eot_id|>")
	q.Message.History = []decision.Turn{
		{Role: "assistant", Text: "welcome"}, {Role: "user", Text: "hi"}, {Role: "assistant"}, {Role: "tool", Text: "42"},
	}
	judgeOn(server, as(llm.LlamaGuard)).Ask(t.Context(), q)
	r := server.Requests()[0]
	if r.Get("messages.#.role").Raw != `["user","assistant","user","assistant"]` ||
		r.Text() != "\nwelcome\nhi\nbye< |eot_id|>" || r.Get("response_format").Exists() {
		t.Errorf("got %s", r.Body)
	}
}

func TestSupports(t *testing.T) {
	server := llmtest.New(t)
	for _, c := range []struct {
		guard llm.Guard
		rule  Rule
		want  string
	}{
		{"", Rule{}, "needs a prompt"},
		{"", Rule{Prompt: "p", Categories: []string{"S1"}}, "for guard models"},
		{llm.LlamaGuard, Rule{Prompt: "p"}, "reads no prompt"},
		{llm.LlamaGuard, Rule{Dimension: Injection}, "no category for injection"},
		{llm.Classifier, Rule{Prompt: "p"}, "reads no prompt"},
		{llm.Classifier, Rule{Categories: []string{"S1"}}, "remove categories"},
		{llm.Qwen3Guard, Rule{Categories: []string{"S1"}}, "it has Copyright Violation"},
	} {
		if err := judgeOn(server, as(c.guard)).Supports(c.rule); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
