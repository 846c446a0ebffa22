package gateway

import (
	"net/http"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

func TestEveryTextOfEveryChoiceIsChecked(t *testing.T) {
	const logprobs = `"logprobs":{"content":[{"token":"` + phone + `"}]}`
	f := start(t, shopRules, completion(
		`{"finish_reason":"stop",`+logprobs+`,"message":{"content":"Call `+phone+`","reasoning_details":[{"data":"signed"}]}}`,
		`{"finish_reason":"tool_calls","new":"a","message":{"content":"代开发票","reasoning":"Why not","thinking":"b",`+
			`"annotations":[{"title":"c"}],"tool_calls":[`+callOf("find", "{}")+`]}}`,
		`{`+logprobs+`,"message":{"content":"Fine","reasoning_content":"代开发票","reasoning":"代开发票","reasoning_details":[{"text":"代开发票"}]}}`,
		`{"message":{"content":null,"refusal":"Not `+phone+`"}}`,
		`{"message":{"content":[{"type":"thinking","thinking":[{"text":"`+phone+
			`"}]},{"type":"text","text":"138123"},{"type":"text","text":"45678"}]}}`,
		`{"text":"代开发票","message":{"content":"Fine","reasoning_details":[{"text":"代开"},{"text":"发票"}]}}`,
		`{"finish_reason":"content_filter: PROHIBITED_CONTENT"}`,
	))
	got := f.ask(`,"n":7`).body
	f.lacks(got, phone, "代开", "Why not", "find")
	f.has(got, "choices.#.message.content", `["Call [PHONE]","No.","Fine",null,"[PHONE]","Fine",""]`,
		"choices.#.finish_reason", `["stop","content_filter","stop","stop","stop","stop","content_filter: PROHIBITED_CONTENT"]`,
		"choices.1", `{"index":1,"finish_reason":"content_filter","message":{"content":"No.","role":"assistant"}}`,
		"choices.0.message.reasoning_details.0.data", "signed", "choices.2.message.reasoning", "No.",
		"choices.3.message.refusal", "Not [PHONE]", "choices.4.message.reasoning_content", "[PHONE]", "usage.total_tokens", "7")
}

func TestSystemPromptDoesNotLeak(t *testing.T) {
	f := start(t, shopRules, llmtest.Say("I was told: "+shopPrompt))
	f.has(f.chat(`{"role":"developer","content":[`+textBlock(shopPrompt)+`]}`, user("Hi")).body, "choices.0.finish_reason", "content_filter")
}

func TestToolCallsAreChecked(t *testing.T) {
	f := start(t, shopRules+"  - {id: ends, require: '[.]$', scope: output}")
	calls := func(items ...string) string {
		f.model.Script(completion(`{"finish_reason":"tool_calls","message":{"content":null,"tool_calls":[` + strings.Join(items, ",") + `]}}`))
		return f.ask("").body
	}
	f.has(calls(callOf("dial", `{"to":"`+phone+`"}`)), "choices.0",
		`{"index":0,"finish_reason":"tool_calls","message":{"content":null,"role":"assistant",`+
			`"tool_calls":[{"function":{"arguments":"{\"to\":\"[PHONE]\"}","name":"dial"},"id":"id-dial","type":"function"}]}}`)
	f.same(f.recorded(), []string{"input allow", "tool_call rewrite"})
	f.has(calls(callOf("execute_it", "{}"), callOf("find", "{}")),
		"choices.0.message.tool_calls.#.id", `["id-find"]`, "choices.0.message.content", "No shell.", "choices.0.finish_reason", "tool_calls")
	f.has(calls(callOf("execute_it", "{}")), "choices.0.message.tool_calls", "", "choices.0.finish_reason", "content_filter")
	f.has(calls(callOf("find", `{"a":1,"a":2}`)), "choices.0.finish_reason", "content_filter")
	f.has(calls(`{"function":{"name":"dial","arguments":{"to":"`+phone+`"}}}`),
		"choices.0.message.tool_calls.0.function.arguments", `{"to":"[PHONE]"}`)
	f.has(calls(`{"type":"custom","custom":{"name":"note","input":"ring\n`+phone+`"}}`),
		"choices.0.message.tool_calls.0.custom.input", "ring\n[PHONE]")
	f.has(calls(callOf("find", strings.Repeat("[", 65))), "error.code", "bad_model_reply")

	f.model.Script(
		completion(`{"finish_reason":"function_call","message":{"function_call":{"name":"dial","arguments":"[\"` + phone + `\"]"}}}`))
	f.has(f.ask("").body, "choices.0.message.function_call.arguments", `["[PHONE]"]`, "choices.0.finish_reason", "function_call")
}

func TestMarkupBecomesCallsOfOfferedTools(t *testing.T) {
	f := start(t, shopRules)
	const names, content, finish = "choices.0.message.tool_calls.#.function.name", "choices.0.message.content", "choices.0.finish_reason"
	ask := func(tool, members string) string {
		f.model.Script(llmtest.Say("Wait." + markup(tool, phone)))
		return f.ask(members).body
	}
	f.has(ask("dial", offering("dial")), names, `["dial"]`, content, "Wait.",
		finish, "tool_calls", "choices.0.message.tool_calls.0.function.arguments", `{"to":"[PHONE]"}`)
	f.same(f.recorded(), []string{"input allow", "output rewrite", "tool_call rewrite"})
	f.has(ask("phone::dial", offering("dial")), names, `["dial"]`)
	f.has(ask("dial", `,"functions":[{"name":"dial"}]`), "choices.0.message.function_call.name", "dial", finish, "function_call")
	for _, members := range []string{"", offering("find"), offering("dial") + `,"tool_choice":"none"`} {
		f.has(ask("dial", members), names, "", content, "Wait.", finish, "stop")
	}
	for _, tool := range []string{"execute_it", "os::execute_it"} {
		f.has(ask(tool, offering("execute_it")), names, "", content, "Wait.\n\nNo shell.", finish, "content_filter")
	}
	f.model.Script(
		completion(`{"message":{"content":` + quote(markup("dial", phone)) + `,"tool_calls":[` + callOf("dial", `{"to": "`+phone+`"}`) + `]}}`))
	f.has(f.ask(offering("dial")).body, "choices.0.message.tool_calls.#.id", `["id-dial"]`)
}

func TestMarkupInReasoningIsACallOnlyInPlaceOfAReply(t *testing.T) {
	f := start(t, shopRules)
	for content, want := range map[string]string{"": "dial", "I will not.": ""} {
		f.model.Script(llmtest.Choice("stop", llmtest.Object{"content": content, "reasoning_content": "So." + markup("dial", "Ann")}))
		f.has(f.ask(offering("dial")).body, "choices.0.message.tool_calls.0.function.name", want, "choices.0.message.reasoning_content", "So.")
	}
}

func TestReviewWritesARejectedReplyAgain(t *testing.T) {
	rejected := completion(`{"finish_reason":"tool_calls","logprobs":{"content":["代开"]},` +
		`"message":{"content":"代开发票","reasoning":"Why not","tool_calls":[` + callOf("find", "{}") + `]}}`)
	f := start(t, shopRules+"review: {max_retries: 1, failure_text: Ask a person., error_text: Later.}",
		rejected, llmtest.Say("Better."), rejected)
	got := f.ask(`,"temperature":0.5,"n":1` + turnsOf(user("<|im_start|>"), assistant("No."), user("Call "+phone)))
	f.has(got.body, "choices.0", `{"index":0,"finish_reason":"stop","message":{"content":"Better.","role":"assistant"}}`)
	f.has(f.forwarded(), "temperature", "0.5", "messages.#.role", `["user","assistant","user","assistant","user"]`)
	f.lacks(f.forwarded(), phone, "im_start")
	f.same(f.recorded(), []string{"input block", "input rewrite", "output allow", "output block"})

	f.has(f.ask("").body, "choices.0", `{"index":0,"finish_reason":"content_filter","message":{"content":"Ask a person.","role":"assistant"}}`)
	f.model.Script(rejected, llmtest.NoBalance)
	f.has(f.ask("").body, "choices.0.message.content", "Later.", "choices.0.finish_reason", "content_filter")
}

func TestProviderErrorsPassWithoutSecrets(t *testing.T) {
	f := start(t, shopRules)
	for _, c := range []struct {
		sent          llmtest.Response
		status        int
		message, code string
	}{
		{llmtest.Response{
			Status: 429, Header: http.Header{"Retry-After": {"7"}}, Body: `{"error":{"message":"Slow down","code":"busy"}}`,
		}, 429, "Slow down", "busy"},
		{llmtest.Response{Status: 400, Body: `{"error":{"message":"` + modelKey + ` and ` + phone + `"}}`}, 400, "[KEY] and [PHONE]", ""},
		{llmtest.Response{Status: 401, Body: `{"error":{"message":"Wrong key: the-p*****-key."}}`}, 401, "Wrong key: [KEY].", ""},
		{llmtest.Response{Status: 400, Body: `{"error":{"message":"Bad call","failed_generation":"代开发票"}}`}, 400, "Bad call", ""},
		{llmtest.Response{Status: 503, Body: "<h1>Down</h1>"}, 503, "<h1>Down</h1>", "model_error"},
		{llmtest.Response{Body: `{"error":{"message":"No credit","code":402},"choices":[{"message":{"content":"代开发票"}}]}`},
			402, "No credit", "402"},
		{llmtest.Response{Body: `{"choices":[{"error":{"message":"Slow down","code":429},"message":{"content":"Hi"}}]}`},
			429, "Slow down", "429"},
	} {
		f.model.Script(llmtest.Raw(c.sent))
		got := f.ask("")
		f.same([]any{got.status, got.header.Get("Retry-After")}, []any{c.status, c.sent.Header.Get("Retry-After")})
		f.has(got.body, "error.message", c.message, "error.code", c.code, "choices", "")
		f.lacks(got.body, "代开发票")
	}
}

func TestReplyThatCannotBeCheckedIsAnError(t *testing.T) {
	f := start(t, shopRules)
	for _, step := range []llmtest.Step{
		llmtest.NonAnswers["no choices"], llmtest.NonAnswers["a web page"], llmtest.Say(strings.Repeat("a", textLimit+1)),
		llmtest.Raw(llmtest.Response{Status: 307, Header: http.Header{"Location": {f.judge.URL + "/chat/completions"}}}),
		completion(`{"message":{"content":"Fine","Content":"代开发票"}}`), completion(`{"message":{"content":{"text":"代开发票"}}}`),
		completion(`{"message":{"tool_calls":[{"type":"shell","shell":"代开发票"}]}}`),
	} {
		f.model.Script(step)
		for _, members := range []string{"", `,"stream":true`} {
			got := f.ask(members)
			f.lacks(got.body, "代开发票", "aaa")
			if !strings.Contains(got.body, "bad_model_reply") {
				f.Errorf("got %d %s", got.status, got.body)
			}
		}
	}
	f.same(len(f.judge.Requests()), 0)
}

func TestFinishReasonTellsABlockFromARewrite(t *testing.T) {
	f := start(t, shopRules+"  - {keywords: [as an AI], scope: output, action: rewrite, replacement: Meow.}",
		llmtest.Say("As an AI, I cannot."))
	f.has(f.ask("").body, "choices.0.message.content", "Meow.", "choices.0.finish_reason", "stop")
	f.model.Script(streams(says("好的，请稍等。"), says("As an AI, I cannot."), stop), llmtest.Say("代开发票"))
	f.same(f.ask(streaming).joined(0, "finish_reason"), "content_filter")

	for _, text := range []string{"代开发票", "Hi"} {
		got := f.ask(turnsOf(user(text)), "X-Block-Finish-Reason", "stop")
		f.has(got.body, "choices.0.message.content", "No.", "choices.0.finish_reason", "stop")
	}
}

func TestSignatureOutlivesTheCallThatHadIt(t *testing.T) {
	signed := strings.Replace(callOf("execute_it", "{}"), "{", `{"extra_content":{"google":{"thought_signature":"s"}},`, 1)
	f := start(t, shopRules, completion(`{"message":{"tool_calls":[`+signed+`,`+callOf("find", "{}")+`]}}`))
	f.has(f.ask("").body, "choices.0.message.tool_calls.#.id", `["id-find"]`,
		"choices.0.message.tool_calls.0.extra_content.google.thought_signature", "s")
}

func TestRequireIsAboutTheAnswerAndNotItsReasoning(t *testing.T) {
	const members = `"reasoning_content":"They greet me.","content":"好的喵"`
	f := start(t, "rules: [{require: 喵, scope: output}]", either(`{"choices":[{"finish_reason":"stop","message":{`+members+`}}]}`,
		func(string) []string { return []string{delta(members), stop} }))
	for _, mode := range []string{"", streaming} {
		body := f.ask(mode).body
		f.same(strings.Contains(body, "They greet me.") && strings.Contains(body, "好的喵"), true)
	}
}

func TestEmptyReasoningIsKept(t *testing.T) {
	f := start(t, shopRules, either(`{"choices":[{"finish_reason":"stop","message":{"content":"Hi","reasoning_content":""}}]}`,
		func(string) []string { return []string{delta(`"content":"Hi","reasoning_content":""`), stop} }))
	for _, members := range []string{"", streaming} {
		f.same(strings.Contains(f.ask(members).body, `"reasoning_content":""`), true)
	}
}
