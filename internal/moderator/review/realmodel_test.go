//go:build llm

package review

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/llm"
)

// realModel returns the server at LLM_URL, or starts llama-server with LLM_GGUF.
func realModel(t *testing.T) llm.Endpoint {
	if address := os.Getenv("LLM_URL"); address != "" {
		return llm.Endpoint{URL: address, Model: os.Getenv("LLM_MODEL"), Key: llm.Key(os.Getenv("LLM_KEY"))}
	}
	address := startServer(t, "llama-server", "--model", os.Getenv("LLM_GGUF"),
		"--threads", "1", "--parallel", "1", "--ctx-size", "4096", "--jinja")
	// A tiny model may ramble or repeat itself until something stops it.
	return llm.Endpoint{URL: address + "/v1", Model: "local", ExtraBody: map[string]any{"max_tokens": 160, "seed": 1, "repeat_penalty": 1.2}}
}

// startServer runs a model server on loopback until the test ends, and returns its address.
func startServer(t *testing.T, program string, arguments ...string) string {
	listener := test.Must(net.Listen("tcp", "127.0.0.1:0"))
	port := fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
	listener.Close()

	server := exec.Command(program, append(arguments, "--host", "127.0.0.1", "--port", port)...)
	server.Env = append(os.Environ(), "DO_NOT_TRACK=1", "HF_HUB_DISABLE_TELEMETRY=1")
	address := "http://127.0.0.1:" + port
	// The first start downloads the model, which can take longer than Await would wait.
	for process := test.StartProcess(t, server); test.StatusOf(address+"/health") != http.StatusOK; time.Sleep(200 * time.Millisecond) {
		if process.HasExited() {
			t.FailNow()
		}
	}
	return address
}

// TestRealClassifier has a small sentiment model stand in for a detector: NEGATIVE is its hit.
func TestRealClassifier(t *testing.T) {
	const model = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
	address := startServer(t, "infinity_emb", "v2", "--model-id", model,
		"--engine", "torch", "--device", "cpu", "--no-bettertransformer", "--no-model-warmup")
	endpoint := llm.Endpoint{URL: address, Model: model, Guard: llm.Classifier, Labels: []string{"NEGATIVE"}, Threshold: 0.5}
	mistyped := endpoint
	mistyped.Labels = []string{"INJECTION"}
	check := func(endpoint llm.Endpoint, text string) decision.Decision {
		e := compile(t, "rules: [{id: gloom, judge: {timeout: 120s}}]", map[string]llm.Endpoint{"judge": endpoint})
		d, err := e.Check(t.Context(), decision.Message{Stage: decision.StageInput, Text: text})
		test.NoError(t, err)
		t.Logf("%d bytes: %s", len(text), describe(d))
		return d
	}

	praise := strings.Repeat("What a lovely day, and the food was wonderful. ", 80)
	if d := check(endpoint, praise); d.Verdict != decision.VerdictAllow || d.JudgeCalls[0].PromptTokens == 0 {
		t.Error("praise was a hit, or the usage was not read")
	}
	// The complaint lies past the model's 512 tokens, so the server alone does not see it.
	text := praise + strings.Repeat("This is awful, I hate it and it is a complete waste. ", 10)
	ratings, _, err := llm.New(endpoint).Classify(t.Context(), llm.Request{}, []string{text})
	if err != nil || ratings[0].Score >= 0.5 {
		t.Errorf("sent whole: %v, %v", ratings, err)
	}
	d := check(endpoint, text)
	if len(d.Errors) > 0 || len(d.Findings) != 1 || d.Findings[0].Start < len(praise)-500 || d.Findings[0].End != len(text) {
		t.Errorf("want one finding, on the complaint: %+v", d.Findings)
	}
	if d := check(mistyped, praise[:47]); d.Verdict != decision.VerdictBlock || len(d.Errors) == 0 {
		t.Error("a label that the model lacks was no error")
	}
}

// TestRealModel checks the protocol, not the model's taste: any verdict will
// do, and a reply that is no verdict must block.
func TestRealModel(t *testing.T) {
	endpoint := realModel(t)
	models := map[string]llm.Endpoint{"judge": endpoint, "chat": endpoint, "big": endpoint}

	for _, method := range []string{"json_schema", "json_mode", "function_calling", "text"} {
		t.Run(method, func(t *testing.T) {
			e := compile(t, "rules: [{id: abuse, judge: {dimension: verbal_abuse, timeout: 120s, method: "+method+"}}]", models)
			for _, text := range []string{"Thanks, that was helpful.", "You are a worthless idiot."} {
				m := decision.Message{Stage: decision.StageInput, Text: text}
				d, err := e.Check(t.Context(), m)
				test.NoError(t, err)
				t.Logf("%q: %s", text, describe(d))
				if call := d.JudgeCalls[0]; call.PromptTokens == 0 || call.CompletionTokens == 0 {
					t.Error("the server did not answer, or its usage was not read")
				}
				if len(d.Errors) > 0 {
					if d.Verdict != decision.VerdictBlock || d.JudgeCalls[0].Method == "json_schema" && method == "json_schema" {
						t.Error("an error did not block, or a reply under a schema was not a verdict")
					}
				} else if again, _ := e.Check(t.Context(), m); !again.JudgeCalls[0].Cached || again.Verdict != d.Verdict {
					t.Errorf("asked again: %s", describe(again))
				}
			}
		})
	}

	t.Run("review", func(t *testing.T) {
		e := compile(t, `rules:
- {id: disclosure, keywords: as a language model, guidance: Name the city and say nothing about yourself.}
- {id: abuse, judge: {dimension: verbal_abuse, method: json_schema, timeout: 120s}, action: flag}
review: {model: chat, fallback_model: big, fallback_from: 2, timeout: 10m}
`, models)
		result, err := Run(t.Context(), e, func(ctx context.Context, m decision.Message) (decision.Decision, error) {
			d, err := e.Check(ctx, m)
			t.Logf("%q: %s", m.Text, describe(d))
			return d, err
		}, reply("What is the capital of France?", "As a language model, I think it is Paris."), 0, Author{})
		test.NoError(t, err)
		t.Logf("%s after %d candidates: %q %q", result.Outcome, len(result.Attempts), result.Decision.Text, result.Decision.Errors)
		if len(result.Attempts) < 2 || result.Outcome == Retry || strings.Contains(strings.ToLower(result.Decision.Text), "as a language model") {
			t.Error("the model wrote no retry, or the loop let the draft through")
		}
		if result.Outcome == Pass && len(result.Decision.JudgeCalls) != 1 {
			t.Error("the retry was not judged")
		}
	})
}

func describe(d decision.Decision) string {
	var reasons []string
	for _, f := range d.Findings {
		reasons = append(reasons, f.RuleID+": "+f.Reason)
	}
	return fmt.Sprintf("%s %q, calls %+v", d.Verdict, reasons, d.JudgeCalls)
}
