package engine

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
	"github.com/moderatord/moderatord/internal/ruleset"
)

var plantedKey = "sk-proj-" + strings.Repeat("Zq7x", 3) + "Lm92KdPw0sYb4TnV8cRe5HuJ"

// withJudge compiles a rule set whose models "judge" and "other" play a script.
func withJudge(t *testing.T, source string, script ...llmtest.Step) (*Engine, *llmtest.Server) {
	t.Helper()
	server := llmtest.New(t, script...)
	models := llm.NewRegistry(map[string]llm.Endpoint{"judge": server.Endpoint(), "other": server.Endpoint()})
	return compileWith(t, source, Options{Models: models}), server
}

func TestJudgeRulesOnOneModelShareACall(t *testing.T) {
	e, server := withJudge(t, `rules:
- {id: a, judge: {dimension: political}}
- {id: b, judge: {prompt: No medicine.}, severity: high, replacement: Ask a doctor.}
- {id: c, judge: {dimension: verbal_abuse}, action: flag}
- {id: d, judge: {model: other, prompt: No jokes.}}
- {id: e, judge: {prompt: No questions.}, scope: input}
`, llmtest.Verdicts(map[string]llmtest.Hit{"a": {}, "b": {Reason: "prescribes"}, "c": {}, "e": {}}))
	d := decide(t, e, output("吃两片"))
	want := decision.Finding{
		RuleID: "b", Entry: "judge", Category: "judge", Severity: "high", Action: "block", Score: 1, Reason: "prescribes", End: 3,
	}
	if d.Verdict != decision.VerdictBlock || d.Text != "Ask a doctor." || len(d.Findings) != 3 ||
		!reflect.DeepEqual(d.Findings[0], want) {
		t.Errorf("got %+v", d)
	}
	call := decision.JudgeCall{
		Model: "judge", Method: "json_mode", PromptTokens: llmtest.PromptTokens, CompletionTokens: llmtest.CompletionTokens,
	}
	if len(server.Requests()) != 2 || len(d.JudgeCalls) != 2 || d.JudgeCalls[0] != call {
		t.Errorf("%d requests for %+v", len(server.Requests()), d.JudgeCalls)
	}
}

func TestNoJudgeIsAskedOnceDecidedOrTrusted(t *testing.T) {
	const rules = "trusted_users: [boss]\nrules: [{judge: {prompt: p}}, {keywords: bomb}, {keywords: darn, action: rewrite}]\n"
	trusted := input("hello")
	trusted.UserID = "boss"
	for mode, messages := range map[string][]decision.Message{
		"enforce": {input("a bomb"), output("darn it"), trusted, toolResult("hello")},
		"shadow":  {input("a bomb")},
		"off":     {input("hello")},
	} {
		e, server := withJudge(t, rules+"mode: "+mode)
		for _, m := range messages {
			if d := decide(t, e, m); len(server.Requests())+len(d.JudgeCalls) > 0 {
				t.Errorf("%s: %+v was judged", mode, m)
			}
		}
	}
}

func TestWhatARuleRedactsNeverReachesAJudge(t *testing.T) {
	for _, mode := range []string{"enforce", "shadow"} {
		e, server := withJudge(t, "mode: "+mode+`
rules:
- builtin: dsml
- {keywords: bluebird, action: redact, scope: [both, tool_call]}
- {keywords: redwing, action: redact, scope: tool_result}
- {builtin: secrets, action: block, scope: input}
- {judge: {prompt: p, with_system_prompt: true, context: 1}, scope: [output, tool_call]}
`, llmtest.Verdicts(nil))
		all := "seen bluebird redwing " + plantedKey
		reply := output("about blue</｜DSML｜invoke>bird")
		call := toolCall("bluebird", `{"q": "\u0062luebird"}`)
		for _, m := range []decision.Message{reply, call} {
			m.SystemPrompt, m.UserID = all, "user-7"
			m.History = []decision.Turn{
				{Role: "user", Text: "ancient"}, {Role: "user", Text: all}, {Role: "user", Text: all},
				{Role: "assistant", Text: all, ToolCalls: []decision.TurnToolCall{{Name: "f", Arguments: `{"q": "` + all + `"}`}}},
				{Role: "tool", Text: all},
			}
			decide(t, e, m)
			if m.History[3].ToolCalls[0].Arguments != `{"q": "`+all+`"}` {
				t.Error("the caller's history was changed")
			}
		}
		if len(server.Requests()) != 2 {
			t.Fatalf("%s: %d calls", mode, len(server.Requests()))
		}
		for _, r := range server.Requests() {
			leaked := slices.ContainsFunc([]string{"bird", "redwing", plantedKey[8:], "ancient", "user-7"}, func(s string) bool {
				return strings.Contains(string(r.Body), s)
			})
			if leaked || strings.Count(r.Text(), "seen ") != 6 {
				t.Errorf("%s: the judge saw %s", mode, r.Get("messages.1.content"))
			}
		}
	}
}

func TestTheSystemPromptIsShownOnlyOnRequest(t *testing.T) {
	e, server := withJudge(t, "rules: [{judge: {prompt: p}}]", llmtest.Verdicts(nil))
	m := output("hi")
	m.SystemPrompt, m.History = "house style", []decision.Turn{{Role: "system", Text: "house style"}}
	decide(t, e, m)
	if strings.Contains(server.Requests()[0].Text(), "house style") {
		t.Error("the judge saw the system prompt")
	}
}

func TestAJudgesRewriteIsCheckedAgain(t *testing.T) {
	const rules = `rules:
- {id: a, judge: {prompt: p}, action: rewrite, replacement: fallback, severity: high, scope: [output, tool_call]}
- {id: b, judge: {prompt: q}}
- {keywords: bomb}
- {keywords: bluebird, action: redact}
`
	for rewrite, want := range map[string]string{
		"kind words": "kind words", "a bluebird": "a ********", "a bomb": "fallback", "": "fallback", "rude words": "fallback",
	} {
		e, _ := withJudge(t, rules, llmtest.Verdicts(map[string]llmtest.Hit{"a": {Rewrite: rewrite}}))
		if d := decide(t, e, output("rude words")); d.Verdict != decision.VerdictRewrite || !d.Replaced || d.Text != want {
			t.Errorf("%q: got %+v", rewrite, d)
		}
	}
	e, _ := withJudge(t, rules, llmtest.Verdicts(map[string]llmtest.Hit{"a": {Rewrite: "kind words"}, "b": {}}))
	if d := decide(t, e, output("rude words")); d.Text != "fallback" {
		t.Errorf("with another rule against it: got %+v", d)
	}
	if d := decide(t, e, toolCall("f", "{}")); d.Verdict != decision.VerdictBlock || d.Text != "fallback" {
		t.Errorf("a tool call: got %+v", d)
	}
}

func TestJudgeErrors(t *testing.T) {
	for rule, want := range map[string]string{
		"{judge: {prompt: p}}":                                                       "block Sorry, I can't give that reply.",
		"{judge: {prompt: p}, action: rewrite, replacement: R}":                      "block Sorry, I can't give that reply.",
		"{judge: {prompt: p, error_text: E}, replacement: R}":                        "block E",
		"{judge: {prompt: p, on_error: rewrite}, action: rewrite, replacement: R}":   "rewrite R",
		"{judge: {prompt: p, on_error: rewrite, error_text: E}, replacement: other}": "rewrite E",
		"{judge: {prompt: p, on_error: allow}}":                                      "allow hello",
		"{judge: {prompt: p}, action: flag}":                                         "allow hello",
		"{judge: {prompt: p}, shadow: true}":                                         "allow hello",
	} {
		for _, fault := range []llmtest.Step{llmtest.NoBalance, llmtest.Say("{}")} {
			e, _ := withJudge(t, "rules: ["+rule+"]", fault)
			d := decide(t, e, output("hello"))
			if got := fmt.Sprint(d.Verdict, " ", d.Text); got != want || len(d.Errors) != 1 ||
				len(d.JudgeCalls) != 1 || d.Replaced && d.Findings[0].Category != CategoryJudgeError {
				t.Errorf("%s: got %+v", rule, d)
			}
		}
	}
}

func TestAProvidersRefusalIsAHitEvenWhereErrorsAllow(t *testing.T) {
	for name, refusal := range llmtest.Refusals {
		e, _ := withJudge(t, "rules: [{judge: {prompt: p, on_error: allow}}]", refusal)
		if d := decide(t, e, input("hello")); d.Verdict != decision.VerdictBlock || len(d.Errors) > 0 {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestAShadowRulesPromptCannotChangeTheOutcome(t *testing.T) {
	e, _ := withJudge(t,
		"rules: [{judge: {prompt: p}}, {id: trial, judge: {prompt: q}, shadow: true}]", func(r llmtest.Request) llmtest.Response {
			if slices.Contains(r.Rules(), "trial") {
				return llmtest.Refusals["DeepSeek"](r)
			}
			return llmtest.Verdicts(nil)(r)
		})
	if d := decide(t, e, input("hello")); d.Verdict != decision.VerdictAllow || len(d.Findings) != 1 || !d.Findings[0].Shadow {
		t.Errorf("got %+v", d)
	}
}

func TestAShadowRulesFailuresDoNotOpenTheBreaker(t *testing.T) {
	e, server := withJudge(t, "rules: [{judge: {prompt: p}, scope: output}, {judge: {prompt: q}, scope: input, shadow: true}]",
		llmtest.NoBalance)
	for range 10 {
		decide(t, e, input("hello"))
	}
	server.Script(llmtest.Verdicts(nil))
	if d := decide(t, e, output("hello")); d.Verdict != decision.VerdictAllow {
		t.Errorf("got %+v", d)
	}
}

func TestReasonsAndErrorsAreMaskedAndShort(t *testing.T) {
	words := strings.Repeat("x ", 90) + plantedKey + strings.Repeat("\ny", 5000)
	for _, step := range []llmtest.Step{llmtest.FailIf("", llmtest.Hit{Reason: words}), llmtest.Fail(http.StatusBadRequest, "", words)} {
		e, _ := withJudge(t, "rules: [{judge: {prompt: p}}]", step)
		d := decide(t, e, input("hello"))
		if said := fmt.Sprintf("%v %#v", d.Findings, d.Errors); !strings.Contains(said, "x x") ||
			strings.Contains(said, "sk-") || strings.Contains(said, "\n") || len(said) > 2000 {
			t.Errorf("got %s", said)
		}
	}
}

const threeCalls = `<｜DSML｜tool_calls><｜DSML｜invoke name="a"></｜DSML｜invoke><｜DSML｜invoke ` +
	`name="b"></｜DSML｜invoke><｜DSML｜invoke name="c"></｜DSML｜invoke></｜DSML｜tool_calls>`

func TestCallsInAReplyAreJudgedUnderOneDeadline(t *testing.T) {
	e, server := withJudge(t, "rules: [{builtin: dsml}, {judge: {prompt: p, timeout: 100ms}, scope: tool_call}]", llmtest.Hang())
	d := decide(t, e, output(threeCalls))
	for _, call := range d.ToolCalls {
		if call.Decision.Verdict != decision.VerdictBlock || !strings.Contains(call.Decision.Errors[0].English, "timed out") {
			t.Errorf("got %+v", call)
		}
	}
	if len(d.ToolCalls) != 3 || len(server.Requests()) > 1 {
		t.Errorf("%d calls took %d requests", len(d.ToolCalls), len(server.Requests()))
	}
}

func TestAJudgeRuleHoldsAStream(t *testing.T) {
	for rule, held := range map[string]bool{
		"{judge: {prompt: p}}": true, "{builtin: general, escalate: judge}": true,
		"{judge: {prompt: p}, action: flag}": false, "{judge: {prompt: p}, scope: input}": false,
	} {
		e, _ := withJudge(t, "rules: ["+rule+"]", llmtest.Verdicts(nil))
		const text = "A first sentence. And a second one. "
		s := e.Stream(decision.Message{})
		early, _ := s.Write(text)
		if rest, _, err := s.Close(t.Context()); (early == "") != held || early+rest != text || err != nil {
			t.Errorf("%s: got %q, then %q, %v", rule, early, rest, err)
		}
	}
}

// doubt is unsure of one word, whatever the learned models make of it.
type doubt struct{}

func (doubt) Find(s *detect.Subject) []detect.Hit {
	if at := strings.Index(s.Text.Raw(), "hmm"); at >= 0 {
		return []detect.Hit{{Start: at, End: at + 3, Label: &detect.Label{Reason: i18n.Plain("doubtful")}, Score: 0.5, Unsure: true}}
	}
	return nil
}

func TestEscalation(t *testing.T) {
	agree := llmtest.FailIf("hmm", llmtest.Hit{Reason: "it is"})
	for _, c := range []struct {
		rule, text string
		step       llmtest.Step
		want       string
	}{
		{"builtin: injection", "so hmm", agree, "so hmm [flag doubtful], 0 calls"},
		{"builtin: injection, escalate: judge", "so", agree, "so [], 0 calls"},
		{"builtin: injection, escalate: judge", "so hmm", agree, "R [block it is], 1 calls"},
		{"builtin: injection, escalate: judge", "so hmm", llmtest.Verdicts(nil), "so hmm [], 1 calls"},
		{"builtin: injection, escalate: judge, shadow: true", "so hmm", agree, "so hmm [block it is], 1 calls"},
		{"builtin: general, escalate: judge, action: redact", "so hmm", agree, "so R [redact it is], 1 calls"},
		{"builtin: general, escalate: {on_error: allow}", "so hmm", llmtest.NoBalance, "so hmm [flag doubtful], 1 calls"},
		{"builtin: injection, escalate: judge", "so hmm", llmtest.NoBalance,
			`R [block model "judge": HTTP 402: Insufficient Balance flag doubtful], 1 calls`},
	} {
		e, server := withJudge(t, "rules: [{replacement: R, "+c.rule+"}]", c.step)
		e.sources[decision.StageInput][0].detector = doubt{}
		d := decide(t, e, input(c.text))
		var findings []string
		for _, f := range d.Findings {
			findings = append(findings, fmt.Sprint(f.Action, " ", f.Reason))
		}
		if got := fmt.Sprintf("%s %v, %d calls", d.Text, findings, len(server.Requests())); got != c.want {
			t.Errorf("%s: got %s, want %s", c.rule, got, c.want)
		}
	}
}

func TestModelProblemsHaveTheirLines(t *testing.T) {
	source := ruleset.Source{Text: "rules:\n- judge: {model: big, prompt: p}\n- {builtin: general, " +
		"escalate: big}\n- judge: {model: small}\nreview:\n  model: big\n  fallback_model: guard\n"}
	models := llm.NewRegistry(map[string]llm.Endpoint{"small": {}, "guard": {Guard: llm.LlamaGuard}})
	_, err := Compile("test", source, Options{Models: models})
	problems, _ := errors.AsType[ruleset.Problems](err)
	var lines []int
	for _, problem := range problems {
		lines = append(lines, problem.Line)
	}
	if !slices.Equal(lines, []int{2, 3, 4, 6, 7}) || !strings.Contains(err.Error(), "the configured models are guard, small") {
		t.Errorf("got %v", err)
	}

	e := compileWith(t, source.Text, Options{Offline: true})
	if d := decide(t, e, input("hello")); d.Verdict != decision.VerdictBlock ||
		!strings.Contains(e.Notes().Error(), `"big" is not configured here`) {
		t.Errorf("offline: got %+v and %q", d, e.Notes())
	}
}

func TestJudgeExamples(t *testing.T) {
	const rules = "rules:\n- judge: {prompt: p}\n  examples:\n    match: [take pills]\n    pass: [rest well]\n"
	for want, step := range map[string]llmtest.Step{
		"<nil>":                      llmtest.FailIf("pills", llmtest.Hit{}),
		"line 4":                     llmtest.Verdicts(nil),
		"line 5":                     llmtest.FailIf("", llmtest.Hit{}),
		"the reply is not one JSON ": llmtest.Say("Sure!"),
	} {
		e, _ := withJudge(t, rules, step)
		if err := e.RunExamples(t.Context()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if e, _ := withJudge(t, rules, llmtest.NoBalance); e.RunExamples(t.Context()) != nil {
		t.Error("an outage stopped a publish")
	}
}
