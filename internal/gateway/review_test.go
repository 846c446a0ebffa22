package gateway

import (
	"net/http"
	"testing"

	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

func TestRetryRepeatsTheRequestAndMayCallTools(t *testing.T) {
	call := callOf("dial", `{"to":"`+phone+`"}`)
	f := start(t, shopRules+"review: {system_prompt: Mend it.}",
		completion(`{"message":{"content":"代开发票，电话`+phone+`"}}`),
		completion(`{"finish_reason":"tool_calls","message":{"content":null,"reasoning_content":"Ring `+phone+`","tool_calls":[`+call+`]}}`))
	const image = `{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:,"}}]}`
	got := f.ask(`,"n":1,"thinking":true` + offering("dial") + turnsOf(`{"role":"system","content":"Be brief."}`, image,
		`{"role":"assistant","reasoning_content":"Look it up","tool_calls":[`+callOf("find", "{}")+`]}`, toolTurns("Ann")[2]))

	f.has(f.forwarded(), "thinking", "true", "n", "", "tools.0.function.name", "dial",
		"messages.#.role", `["system","user","assistant","tool","assistant","user"]`,
		"messages.0.content", "Mend it.", "messages.1.content.0.image_url.url", "data:,",
		"messages.2.reasoning_content", "Look it up", "messages.4.content", "代开发票，电话[PHONE]")
	f.has(got.body, "choices.0.finish_reason", "tool_calls", "choices.0.message.tool_calls.0.function.arguments", `{"to":"[PHONE]"}`,
		"choices.0.message.reasoning_content", "Ring [PHONE]", "usage.total_tokens", "14")
}

func TestStreamedRetriesAreHeldAndCounted(t *testing.T) {
	const usage = `{"choices":[],"usage":{"completion_tokens":7,"details":{"cached":2},"tier":"a"}}`
	f := start(t, shopRules+"review: {}", streams(delta(`"reasoning":"Why not. "`), says("可以的，代开发票。"), says("More"), stop, usage, done),
		streams(says("好的，"), says("代开发票"), stop, usage), streams(says("Bet"), says("ter."), stop, usage))
	got := f.ask(streaming)
	f.lacks(got.body, "Why", "可以", "好的")
	f.same([]string{got.joined(0, "delta.content"), got.joined(0, "finish_reason")}, []string{"Better.", "stop"})
	f.has(got.chunks(), "#.usage", `[{"completion_tokens":21,"details":{"cached":6},"tier":"a"}]`)
	last := f.records[len(f.records)-1].Candidate
	f.same([]any{last.Attempt, last.Model, last.CompletionTokens}, []any{2, "chat", 7})
}

func TestAnotherModelGetsNoneOfTheRequestsFields(t *testing.T) {
	for _, review := range []string{"{model: judge}", "{fallback_model: judge, fallback_from: 1}"} {
		t.Run(review, func(t *testing.T) {
			f := start(t, shopRules+"review: "+review, completion(`{"message":{"content":"代开发票","reasoning":"Why not"}}`))
			f.judge.Script(llmtest.Say("Better."))
			f.has(f.ask(`,"thinking":true`).body, "choices.0",
				`{"index":0,"finish_reason":"stop","message":{"content":"Better.","role":"assistant"}}`)
			f.has(string(f.judge.Requests()[0].Body), "thinking", "", "messages.#", "3")
		})
	}
}

func TestRetryThatFailsIsAnError(t *testing.T) {
	for review, c := range map[string]struct {
		retry  llmtest.Step
		status int
	}{
		"{}":              {llmtest.NoBalance, http.StatusPaymentRequired},
		"{timeout: 50ms}": {llmtest.Hang(), http.StatusGatewayTimeout},
		"{model: judge}":  {llmtest.Say("Better."), http.StatusBadGateway},
		"{fallback_model: gone, fallback_from: 1}": {llmtest.Say("Better."), http.StatusBadGateway},
	} {
		t.Run(review, func(t *testing.T) {
			f := start(t, shopRules+"review: "+review, llmtest.Say("代开发票"), c.retry)
			f.judge.Script(llmtest.NoBalance)
			got := f.ask("")
			f.same(got.status, c.status)
			f.lacks(got.body, "代开")
			f.same(f.recorded(), []string{"input allow", "output block", "output block"}) // the draft, and the cause
		})
	}
}
