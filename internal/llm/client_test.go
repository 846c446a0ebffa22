package llm_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

var hello = llm.Request{
	Messages: []decision.Turn{{Role: "user", Text: "hello"}},
	Fields:   map[string]any{"temperature": 0, "max_tokens": 10},
}

func mustComplete(t *testing.T, client *llm.Client, request llm.Request) llm.Reply {
	t.Helper()
	reply, err := client.Complete(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestEachModelGetsOnlyItsOwnKey(t *testing.T) {
	server := llmtest.New(t, llmtest.Say("hi"))
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"} {
		t.Setenv(name, "ambient")
	}
	keyed := server.Endpoint()
	keyed.Key = "own-key"
	mustComplete(t, llm.New(keyed), hello)
	mustComplete(t, llm.New(server.Endpoint()), hello)
	for i, want := range []string{"Bearer own-key", ""} {
		header := server.Requests()[i].Header
		var all strings.Builder
		if err := header.Write(&all); err != nil || header.Get("Authorization") != want || strings.Contains(all.String(), "ambient") {
			t.Errorf("call %d had %v", i, header)
		}
	}
}

func TestErrorsHoldNoKey(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	for _, address := range []string{
		llmtest.New(t, llmtest.Fail(http.StatusUnauthorized, "", "Incorrect API key provided: hunter****2")).URL,
		llmtest.New(t, llmtest.Fail(http.StatusForbidden, "", "hunter22 may not do this")).URL,
		closed.URL + "/v1?token=hunter33",
	} {
		_, err := llm.New(llm.Endpoint{URL: address, Key: "hunter22"}).Complete(t.Context(), hello)
		if err == nil || strings.Contains(err.Error(), "hunter") {
			t.Errorf("got %v", err)
		}
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	other := llmtest.New(t, llmtest.Say("hi"))
	server := llmtest.New(t,
		llmtest.Raw(llmtest.Response{Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {other.URL + "/chat/completions"}}}))
	_, err := llm.New(server.Endpoint()).Complete(t.Context(), hello)
	if err == nil || !strings.Contains(err.Error(), "redirects") || len(other.Requests()) > 0 {
		t.Errorf("got %v after %d calls to the other server", err, len(other.Requests()))
	}
}

func TestOversizedReplyIsAnError(t *testing.T) {
	server := llmtest.New(t, llmtest.Raw(llmtest.Response{Body: strings.Repeat("\n", llm.MaxReplyBytes+1)}))
	if _, err := llm.New(server.Endpoint()).Complete(t.Context(), hello); !llm.Is(err, llm.BadReply) ||
		!strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

func TestURLsAsUsersTypeThem(t *testing.T) {
	server := llmtest.New(t, llmtest.Say("hi"))
	for _, ending := range []string{"", "/", "/chat/completions", "?api-version=1"} {
		if reply := mustComplete(t, llm.New(llm.Endpoint{URL: server.URL + ending}), hello); reply.Text != "hi" {
			t.Errorf("%s: got %q", ending, reply.Text)
		}
	}
	for _, request := range server.Requests() {
		if request.Path != "/v1/chat/completions" {
			t.Errorf("called %s", request.Path)
		}
	}
}

func TestBody(t *testing.T) {
	server := llmtest.New(t, llmtest.Say("hi"))
	endpoint := server.Endpoint()
	endpoint.ExtraBody = map[string]any{"temperature": nil, "max_tokens": 99, "top_k": 1}
	request := hello
	request.Messages = []decision.Turn{
		{Role: "user", Text: "look", Images: []string{"data:image/png;base64,AA=="}},
		{Role: "assistant", ToolCalls: []decision.TurnToolCall{{ID: "c", Name: "f", Arguments: "{}"}}},
		{Role: "tool", ToolCallID: "c", Text: "ok"},
	}
	mustComplete(t, llm.New(endpoint), request)
	want := `{"max_tokens":99,"messages":[{"content":"look\n[1 image(s) attached, not shown]","role":"user"},` +
		`{"content":"","role":"assistant","tool_calls":[{"function":{"arguments":"{}","name":"f"},"id":"c","type":"function"}]},` +
		`{"content":"ok","role":"tool","tool_call_id":"c"}],"model":"test-model","top_k":1}`
	if got := string(server.Requests()[0].Body); got != want {
		t.Errorf("got %s", got)
	}
	_, _, _ = llm.New(endpoint).Classify(t.Context(), llm.Request{}, []string{"a"}) // only its request counts here
	if got := string(server.Requests()[1].Body); got != `{"input":["a"],"max_tokens":99,"model":"test-model","top_k":1}` {
		t.Errorf("a classifier got %s", got)
	}
}

func TestAnthropicMessages(t *testing.T) {
	reply := func(stop string) llmtest.Step {
		return llmtest.Raw(llmtest.Response{Body: `{"type":"message","stop_reason":"` + stop + `","content":[` +
			`{"type":"thinking","thinking":"no"},{"type":"text","text":"hi"},{"type":"tool_use","id":"d","name":"g","input":{"a":1}}],` +
			`"usage":{"input_tokens":3,"cache_read_input_tokens":4,"output_tokens":5}}`})
	}
	server := llmtest.New(t, reply("tool_use"), reply("refusal"), reply("max_tokens"))
	client := llm.New(llm.Endpoint{URL: server.URL + "/messages", Model: "m", API: llm.Anthropic, Key: "k", Multimodal: true})
	got := mustComplete(t, client, llm.Request{Messages: []decision.Turn{
		{Role: "system", Text: "be kind"},
		{Role: "user", Text: "look", Images: []string{"data:image/png;base64,AA=="}},
		{Role: "assistant", ToolCalls: []decision.TurnToolCall{{ID: "c", Name: "f", Arguments: "{}"}}},
		{Role: "tool", ToolCallID: "c", Text: "ok"},
		{Role: "assistant"},
	}})
	if got.Text != "hi" || got.Usage != (llm.Usage{PromptTokens: 7, CompletionTokens: 5}) || got.ToolCalls[0].Arguments != `{"a":1}` {
		t.Errorf("got %+v", got)
	}
	want := `{"max_tokens":4096,"messages":[{"content":[{"text":"look","type":"text"},` +
		`{"source":{"data":"AA==","media_type":"image/png","type":"base64"},"type":"image"}],"role":"user"},` +
		`{"content":[{"id":"c","input":{},"name":"f","type":"tool_use"}],"role":"assistant"},` +
		`{"content":[{"content":"ok","tool_use_id":"c","type":"tool_result"}],"role":"user"}],"model":"m","system":"be kind"}`
	sent := server.Requests()[0]
	if string(sent.Body) != want || sent.Path != "/v1/messages" || sent.Header.Get("X-Api-Key") != "k" ||
		sent.Header.Get("Anthropic-Version") == "" {
		t.Errorf("sent %s %v %s", sent.Path, sent.Header, sent.Body)
	}
	for _, kind := range []llm.Kind{llm.Refused, llm.BadReply} {
		if _, err := client.Complete(t.Context(), hello); !llm.Is(err, kind) {
			t.Errorf("got %v, want kind %d", err, kind)
		}
	}
}

func TestQuirksAreLearnedOnce(t *testing.T) {
	for name, want := range map[string]int{"OpenAI reasoning": 4, "DashScope": 3} {
		server := llmtest.New(t, llmtest.Providers[name](llmtest.Say("hi")))
		client := llm.New(server.Endpoint())
		mustComplete(t, client, hello)
		mustComplete(t, client, hello)
		requests := server.Requests()
		if last := requests[len(requests)-1]; len(requests) != want ||
			last.Get("max_tokens").Int()+last.Get("max_completion_tokens").Int() != 10 {
			t.Errorf("%s: %d calls, the last %s", name, len(requests), last.Body)
		}
	}
}

func TestRateLimitsAreWaitedOutOnlyWithinTheDeadline(t *testing.T) {
	for name, limited := range llmtest.RateLimits(0.3) {
		server := llmtest.New(t, limited, llmtest.Say("hi"))
		started := time.Now()
		mustComplete(t, llm.New(server.Endpoint()), hello)
		if time.Since(started) < 300*time.Millisecond {
			t.Errorf("%s: it did not wait", name)
		}
	}
	for name, limited := range llmtest.RateLimits(50) {
		server := llmtest.New(t, limited, llmtest.Say("hi"))
		ctx, cancel := context.WithTimeout(t.Context(), 40*time.Second)
		_, err := llm.New(server.Endpoint()).Complete(ctx, hello)
		if !llm.Is(err, llm.Unavailable) || ctx.Err() != nil || len(server.Requests()) != 1 {
			t.Errorf("%s: got %v after %d calls", name, err, len(server.Requests()))
		}
		cancel()
	}
}

func TestServerErrorsAreRetriedTwice(t *testing.T) {
	server := llmtest.New(t, llmtest.Fail(http.StatusServiceUnavailable, "", "busy"))
	if _, err := llm.New(server.Endpoint()).Complete(t.Context(), hello); !llm.Is(err, llm.Unavailable) || len(server.Requests()) != 3 {
		t.Errorf("got %v after %d calls", err, len(server.Requests()))
	}
}

func TestOnlyAFailingServerOpensTheBreaker(t *testing.T) {
	const tries = 8
	calls := func(step llmtest.Step, kind llm.Kind) int {
		server := llmtest.New(t, step)
		client := llm.New(server.Endpoint())
		for range tries {
			if _, err := client.Complete(t.Context(), hello); !llm.Is(err, kind) {
				t.Errorf("got %v, want kind %d", err, kind)
			}
		}
		return len(server.Requests())
	}
	if got := calls(llmtest.NoBalance, llm.Unavailable); got != 5 {
		t.Errorf("no balance: %d calls, want 5", got)
	}
	for kind, steps := range map[llm.Kind]map[string]llmtest.Step{
		llm.Refused:     llmtest.Refusals,
		llm.BadReply:    llmtest.NonAnswers,
		llm.Unsupported: llmtest.Unsupported,
		llm.Rejected:    {"too long": llmtest.Fail(http.StatusBadRequest, "", "maximum context length exceeded")},
	} {
		for name, step := range steps {
			if got := calls(step, kind); got != tries {
				t.Errorf("%s: %d calls, want %d", name, got, tries)
			}
		}
	}
}

func TestConcurrencyIsCapped(t *testing.T) {
	release, arrived := make(chan struct{}), make(chan struct{}, 8)
	server := llmtest.New(t, llmtest.After(release, func(r llmtest.Request) llmtest.Response {
		arrived <- struct{}{}
		return llmtest.Say("hi")(r)
	}))
	endpoint := server.Endpoint()
	endpoint.Concurrency = 2
	client := llm.New(endpoint)
	var calls sync.WaitGroup
	for range 2 {
		calls.Go(func() {
			if _, err := client.Complete(t.Context(), hello); err != nil {
				t.Error(err)
			}
		})
		<-arrived
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := client.Complete(ctx, hello); !llm.Is(err, llm.Abandoned) || len(server.Requests()) != 2 {
		t.Errorf("got %v after %d calls", err, len(server.Requests()))
	}
	close(release)
	calls.Wait()
	mustComplete(t, client, hello)
}
