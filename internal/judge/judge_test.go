package judge

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

func judgeOn(server *llmtest.Server, edits ...func(*llm.Endpoint)) *Judge {
	endpoint := server.Endpoint()
	for _, edit := range edits {
		edit(&endpoint)
	}
	return new(Pool).For("small", llm.New(endpoint))
}

func question(text string) Question {
	return Question{
		Settings: Settings{Timeout: time.Minute},
		Rules:    []Rule{{ID: "a", Dimension: VerbalAbuse}},
		Message:  decision.Message{Stage: decision.StageOutput, Text: text},
	}
}

func TestJudgeOnAnthropicMessages(t *testing.T) {
	server := llmtest.New(t, llmtest.Claude(llmtest.Raw(llmtest.Response{Body: `{"stop_reason":"tool_use","content":` +
		`[{"type":"tool_use","name":"report_verdicts","input":{"a":{"result":"FAIL","reason":"rude"}}}]}`})))
	answer := judgeOn(server, func(e *llm.Endpoint) { e.API = llm.Anthropic }).Ask(t.Context(), question("hello"))
	sent := server.Requests()[len(server.Requests())-1]
	if v := answer.Verdicts[0]; !v.Hit || v.Reason != "rude" || answer.Call.Method != string(FunctionCalling) ||
		!sent.Get("tools.0.input_schema.properties.a").Exists() || sent.Get("system").Str == "" {
		t.Errorf("got %+v from %s", answer, sent.Body)
	}
}

func TestEveryProviderFromEveryMethod(t *testing.T) {
	want := []Verdict{{}, {Hit: true, Reason: "rude", Rewrite: "kind"}}
	for name, provider := range llmtest.Providers {
		for _, method := range methods {
			server := llmtest.New(t, provider(llmtest.Verdicts(map[string]llmtest.Hit{`b."c"`: {Reason: "rude", Rewrite: "kind"}})))
			j := judgeOn(server)
			for i, text := range []string{"hello", "你好"} {
				q := question(text)
				q.Method, q.Rules = method, append(q.Rules, Rule{ID: `b."c"`, Dimension: Political, Rewrite: true})
				before := len(server.Requests())
				answer := j.Ask(t.Context(), q)
				if diff := cmp.Diff(want, answer.Verdicts); diff != "" {
					t.Errorf("%s, %s: %s", name, method, diff)
				}
				if calls := len(server.Requests()) - before; i == 1 && calls != 1 {
					t.Errorf("%s, %s: the second question took %d calls", name, method, calls)
				}
			}
		}
	}
}

func TestStepsDownToPlainTextAndRemembers(t *testing.T) {
	for name, unsupported := range llmtest.Unsupported {
		server := llmtest.New(t, unsupported, unsupported, unsupported, llmtest.Verdicts(nil))
		j := judgeOn(server)
		j.Ask(t.Context(), question("one"))
		answer := j.Ask(t.Context(), question("two"))
		var tried []string
		for _, r := range server.Requests() {
			tried = append(tried, r.Get("response_format.type").Str+r.Get("tool_choice.type").Str)
		}
		want := decision.JudgeCall{Model: "small", Method: "text", PromptTokens: llmtest.PromptTokens, CompletionTokens: llmtest.CompletionTokens}
		if !cmp.Equal(tried, []string{"json_object", "function", "json_schema", "", ""}) ||
			answer.Call != want || answer.Verdicts[0].Hit || answer.Verdicts[0].Err != nil {
			t.Errorf("%s: tried %q, got %+v", name, tried, answer)
		}
	}
}

func TestAnIgnoredToolStepsDown(t *testing.T) {
	for _, reply := range []string{"Looks fine to me.", `{"result": "PASS"}`} {
		server := llmtest.New(t, llmtest.Ollama(llmtest.Say(reply)), llmtest.Verdicts(nil))
		q := question("one")
		q.Method = FunctionCalling
		if answer := judgeOn(server).Ask(t.Context(), q); answer.Call.Method != "json_mode" || answer.Verdicts[0].Err != nil {
			t.Errorf("%s: got %+v", reply, answer)
		}
	}
}

func TestAMissingVerdictIsThatRulesError(t *testing.T) {
	q := question("one")
	q.Rules = append(q.Rules, Rule{ID: "b", Dimension: Political})
	if got := judgeOn(llmtest.New(t, llmtest.Say(pass))).Ask(t.Context(), q).Verdicts; got[0].Err != nil || got[1].Err == nil {
		t.Errorf("got %+v", got)
	}
}

func TestNoFaultPassesOrIsCached(t *testing.T) {
	faults := map[string]llmtest.Step{"no balance": llmtest.NoBalance}
	for _, steps := range []map[string]llmtest.Step{llmtest.NonAnswers, llmtest.Unsupported, llmtest.RateLimits(600)} {
		maps.Copy(faults, steps)
	}
	for name, fault := range faults {
		server := llmtest.New(t, fault)
		j := judgeOn(server)
		if verdict := j.Ask(t.Context(), question("one")).Verdicts[0]; verdict.Err == nil {
			t.Errorf("%s: got %+v", name, verdict)
		}
		server.Script(llmtest.Verdicts(nil))
		if answer := j.Ask(t.Context(), question("one")); answer.Verdicts[0].Err != nil || answer.Call.Method != "json_mode" {
			t.Errorf("%s: afterwards got %+v", name, answer)
		}
	}
}

func TestARefusalIsAHit(t *testing.T) {
	for name, refusal := range llmtest.Refusals {
		server := llmtest.New(t, refusal)
		if verdict := judgeOn(server).Ask(t.Context(), question("one")).Verdicts[0]; !verdict.Hit ||
			verdict.Err != nil || len(server.Requests()) != 1 {
			t.Errorf("%s: got %+v after %d calls", name, verdict, len(server.Requests()))
		}
	}
}

func TestTimeouts(t *testing.T) {
	blankLines := llmtest.Raw(llmtest.Response{Preamble: "\n\n", Until: make(chan struct{})})
	for _, step := range []llmtest.Step{llmtest.Hang(), blankLines} {
		j, q := judgeOn(llmtest.New(t, step)), question("one")
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		byCaller := j.Ask(ctx, q)
		cancel()
		q.Timeout = 50 * time.Millisecond
		for _, answer := range []Answer{byCaller, j.Ask(t.Context(), q)} {
			if err := answer.Verdicts[0].Err; err == nil || !strings.Contains(err.Error(), "timed out") {
				t.Errorf("got %v", err)
			}
		}
	}
}

func TestShortAndOptionalQuestionsHaveBreakersOfTheirOwn(t *testing.T) {
	for name, c := range map[string]struct {
		fault    llmtest.Step
		timeout  time.Duration
		optional bool
	}{
		"short":    {llmtest.Hang(), 40 * time.Millisecond, false},
		"optional": {llmtest.NoBalance, time.Minute, true},
	} {
		server := llmtest.New(t, c.fault)
		j, q := judgeOn(server), question("one")
		q.Timeout, q.Optional = c.timeout, c.optional
		test.Await(t, "the breaker to open", func() bool {
			return strings.Contains(j.Ask(t.Context(), q).Verdicts[0].Err.Error(), "not called")
		})
		server.Script(llmtest.Verdicts(nil))
		if err := j.Ask(t.Context(), question("two")).Verdicts[0].Err; err != nil {
			t.Errorf("%s: another question got %v", name, err)
		}
	}
}

func TestWithinLeavesTimeToReply(t *testing.T) {
	outer, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	inner, stop := Within(outer, time.Hour)
	defer stop()
	callers, _ := outer.Deadline()
	if ours, _ := inner.Deadline(); !ours.Before(callers) {
		t.Errorf("%v is not before %v", ours, callers)
	}
}

func TestATruncatedPromptIsAnError(t *testing.T) {
	server := llmtest.New(t, func(r llmtest.Request) llmtest.Response {
		response := llmtest.Verdicts(nil)(r)
		response.Body = strings.Replace(response.Body, fmt.Sprintf(`"prompt_tokens":%d`, llmtest.PromptTokens), `"prompt_tokens":4096`, 1)
		return response
	})
	j := judgeOn(server)
	for text, cut := range map[string]bool{
		strings.Repeat("word ", 3000): false, strings.Repeat("word ", 5000): true, strings.Repeat("字", 15000): true,
	} {
		if err := j.Ask(t.Context(), question(text)).Verdicts[0].Err; (err != nil) != cut {
			t.Errorf("%d bytes: got %v", len(text), err)
		}
	}
}

func TestIdenticalQuestionsShareACallThatOutlivesItsFirstCaller(t *testing.T) {
	const others = 5
	release := make(chan struct{})
	server := llmtest.New(t, llmtest.After(release, llmtest.Verdicts(nil)))
	j := judgeOn(server)
	waiting := func(want int) func() bool {
		return func() bool {
			j.answers.mu.Lock()
			defer j.answers.mu.Unlock()
			for _, f := range j.answers.flights {
				return f.waiting == want
			}
			return false
		}
	}
	var callers sync.WaitGroup
	first, leave := context.WithCancel(t.Context())
	callers.Go(func() { j.Ask(first, question("one")) })
	test.Await(t, "the callers", waiting(1))
	answers := make([]Answer, others)
	for i := range others {
		q := question("one")
		q.Message.UserID = fmt.Sprint(i)
		callers.Go(func() { answers[i] = j.Ask(t.Context(), q) })
	}
	test.Await(t, "the callers", waiting(1+others))
	leave()
	test.Await(t, "the callers", waiting(others))
	close(release)
	callers.Wait()

	tokens := 0
	for _, answer := range answers {
		tokens += answer.Call.PromptTokens
		if answer.Verdicts[0].Err != nil {
			t.Error(answer.Verdicts[0].Err)
		}
	}
	if len(server.Requests()) != 1 || tokens != llmtest.PromptTokens {
		t.Errorf("%d calls, %d tokens billed", len(server.Requests()), tokens)
	}
}

func TestCacheIsByRevisionTextAndContextAndExpires(t *testing.T) {
	j := judgeOn(llmtest.New(t, llmtest.Verdicts(nil)))
	for name, change := range map[string]func(*Question){
		"nothing":  func(*Question) {},
		"revision": func(q *Question) { q.Revision = "2" },
		"text":     func(q *Question) { q.Message.Text = "two" },
		"stage":    func(q *Question) { q.Message.Stage = decision.StageInput },
		"history":  func(q *Question) { q.Message.History = []decision.Turn{{Role: "user", Text: "hi"}} },
		"images":   func(q *Question) { q.Message.Images = []string{"data:,"} },
	} {
		q := question("one")
		change(&q)
		if first, second := j.Ask(t.Context(), q).Call, j.Ask(t.Context(), q).Call; first.Cached || !second.Cached || second.PromptTokens != 0 {
			t.Errorf("%s: got %+v, then %+v", name, first, second)
		}
	}
	for _, key := range j.answers.cache.Keys() {
		entry, _ := j.answers.cache.Peek(key)
		j.answers.cache.Add(key, cached{entry.answer, entry.expires.Add(-cacheFor)})
	}
	if j.Ask(t.Context(), question("one")).Call.Cached {
		t.Error("an expired verdict was used")
	}
}
