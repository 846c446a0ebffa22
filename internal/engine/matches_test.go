package engine

import (
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

func withGuard(t *testing.T, guard llm.Guard, source string, step llmtest.Step) (*Engine, *llmtest.Server) {
	t.Helper()
	server := llmtest.New(t, step)
	endpoint := server.Endpoint()
	endpoint.Guard, endpoint.Labels, endpoint.Threshold = guard, []string{"INJECTION"}, 0.5
	return compileWith(t, source, Options{Models: llm.NewRegistry(map[string]llm.Endpoint{"guard": endpoint})}), server
}

func TestClassifierFindingPointsAtItsWindowPastRedactions(t *testing.T) {
	e, server := withGuard(t, llm.Classifier, "rules: [{builtin: secrets}, {id: c, judge: {model: guard}}]",
		llmtest.Classifiers("芝麻开门")["Infinity"])
	padding := strings.Repeat("普通的一句话 "+plantedKey+" and some more. ", 100)
	text := padding + "芝麻开门。" + padding
	d := decide(t, e, decision.Message{Stage: decision.StageInput, Text: text})
	f := d.Findings[0]
	found := string([]rune(text)[f.Start:f.End])
	if d.Verdict != decision.VerdictBlock || f.RuleID != "c" || f.Score != 0.9 || !strings.Contains(f.Reason, "INJECTION") ||
		!strings.Contains(found, "芝麻开门") || len(found) > len(text)/8 {
		t.Errorf("got %+v, which is %q", f, found)
	}
	if sent := string(server.Requests()[0].Body); strings.Contains(sent, plantedKey) {
		t.Errorf("the classifier got %s", sent)
	}
}

func TestEscalationToAClassifierCutsOutItsWindow(t *testing.T) {
	e, server := withGuard(t, llm.Classifier, "rules: [{builtin: injection, escalate: guard, action: redact, replacement: R}]",
		llmtest.Classifiers("attack")["vLLM and SGLang"])
	e.sources[decision.StageInput][0].detector = doubt{}
	padding := strings.Repeat("Plain words. ", 200)
	if d := decide(t, e, input("an attack that raises no doubt")); len(d.Findings) > 0 || len(server.Requests()) > 0 {
		t.Errorf("with no doubt: %+v", d)
	}
	if d := decide(t, e, input("hmm")); len(d.Findings) > 0 || len(server.Requests()) != 1 {
		t.Errorf("with a doubt that is cleared: %+v", d)
	}
	d := decide(t, e, input(padding+"hmm, an attack. "+padding))
	if d.Verdict != decision.VerdictRewrite || strings.Contains(d.Text, "attack") || len(d.Text) < len(padding) || len(d.Findings) != 1 {
		t.Errorf("got %+v", d)
	}
}

func TestGuardCategoriesReachFindings(t *testing.T) {
	e, _ := withGuard(t, llm.LlamaGuard, "rules: [{judge: {model: guard}}]", llmtest.Say("unsafe\nS2,S9,S11"))
	d := decide(t, e, output("hello"))
	if len(d.Findings) != 2 || d.Findings[0].Category != "illicit" || d.Findings[1].Category != "self_harm" {
		t.Errorf("got %+v", d.Findings)
	}
}
