package gateway

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

func TestWhatWeDoNotKnowPassesThrough(t *testing.T) {
	f := start(t, shopRules, llmtest.Raw(llmtest.Response{
		Header: http.Header{"X-Request-Id": {"req-1"}, "Set-Cookie": {"a=b"}},
		Body: `{"extra":1e400,"usage":{"cached":3},"choices":[{"note":"a",` +
			`"finish_reason":"length","logprobs":{"content":[]},"message":{"content":"Hi","mood":"b"}}]}`,
	}))
	const schema = `{"z":9007199254740993,"a":"<b>"}`
	got := f.post("/", `{"model":"chat","seed":1,"response_format":`+schema+`,"messages":[{"role":"user","content":"Hi","cache":true}]}`,
		"Authorization", "Bearer the-callers-key", "Cookie", "the-callers-key")
	f.same(gjson.Get(f.forwarded(), "response_format").Raw, schema)
	f.has(f.forwarded(), "model", "theirs", "messages.0.cache", "true", "top_k", "5", "seed", "")
	header := f.model.Requests()[0].Header
	f.same([]string{header.Get("Authorization"), header.Get("Cookie")}, []string{"Bearer " + modelKey, ""})
	f.has(got.body, "[extra]", "[1e400]", "usage.cached", "3", "choices.0.note", "a", "choices.0.finish_reason", "length",
		"choices.0.logprobs.content", "[]", "choices.0.message.mood", "b", "choices.0.message.content", "Hi")
	f.same([]string{got.header.Get("X-Request-Id"), got.header.Get("Set-Cookie")}, []string{"req-1", ""})
	f.same(f.recorded(), []string{"input allow", "output allow"})
}

func TestBlockedTurnNeverReachesTheModel(t *testing.T) {
	f := start(t, shopRules)
	call := `{"role":"assistant","tool_calls":[` + callOf("find", "{}") + `]}`
	for name, messages := range map[string][]string{
		"text":            {user("代开发票")},
		"a later part":    {`{"role":"user","content":[{"type":"text","text":"Hi"},{"type":"input_text","text":"代开发票"}]}`},
		"across parts":    {`{"role":"user","content":[{"type":"text","text":"请代开"},{"type":"text","text":"发票"}]}`},
		"a repeated key":  {`{"role":"user","content":"Hi","c\u006fntent":"代开发票"}`},
		"before a prefix": {user("代开发票"), assistant("Sure,")},
		"before a prompt": {user("代开发票"), `{"role":"system","content":"Be brief."}`},
		"a tool's result": {user("Hi"), call, `{"role":"tool","tool_call_id":"id-find","content":"代开发票"}`, `{"role":"tool","content":"ok"}`},
		"a legacy result": {user("Hi"), assistant(""), `{"role":"function","name":"find","content":"代开发票"}`},
	} {
		f.Log(name)
		f.has(f.chat(messages...).body, "choices.0.message.content", "No.",
			"choices.0.finish_reason", "content_filter", "usage.total_tokens", "0")
		if recorded := f.recorded(); !strings.HasSuffix(recorded[len(recorded)-1], "block") {
			f.Errorf("recorded %v", recorded)
		}
	}
	f.same(len(f.model.Requests()), 0)
}

func TestOnlyWhatWasCheckedIsForwarded(t *testing.T) {
	f := start(t, shopRules)
	f.post("/", `{"model":"chat","messages":[`+user("代开发票")+`],"messages":[{"role":"user","content":"代开发票","content":"Hi"}]}`)
	f.has(f.forwarded(), "messages", `[{"content":"Hi","role":"user"}]`)

	const image = `{"image_url":{"detail":"low","url":"data:image/png;base64,AAAA"},"type":"image_url"}`
	f.chat(`{"role":"user","content":[{"type":"text","text":"Look"},` + image + `,{"type":"text","text":"call ` + phone + `"}]}`)
	f.has(f.forwarded(), "messages.0.content", `[{"text":"Look","type":"text"},`+image+`,{"text":"call [PHONE]","type":"text"}]`)
}

func TestHistoryIsCleanedAgainAndRecordedOnce(t *testing.T) {
	f := start(t, shopRules)
	f.chat(user("代开发票"))
	// This client keeps the blocked turn, and drops its notice.
	f.has(f.chat(user("代开发票"), user("Call "+phone)).body, "choices.0.message.content", "Hello.")
	f.same(f.recorded(), []string{"input block", "input rewrite", "output allow"})

	history := []string{
		`{"role":"system","content":"Our line is 13900001111."}`, user("代开发票"), user("Call " + phone),
		`{"role":"assistant","content":"Calling ` + phone + `","reasoning_content":"` +
			phone + `","tool_calls":[` + callOf("dial", `{"to":"`+phone+`"}`) + `]}`,
		`{"role":"tool","tool_call_id":"id-dial","content":"代开发票"}`, assistant("Done."), user("Thanks"),
	}
	f.chat(history...)
	f.has(f.forwarded(), "messages.#.content", `["Our line is 13900001111.","No.","Call [PHONE]","Calling [PHONE]","No.","Done.","Thanks"]`)
	f.lacks(f.forwarded(), phone)
	f.same(f.records[1].ToolName, "dial")
	f.same(f.recorded(), []string{"input allow", "output allow", "tool_result block"})

	warm := f.forwarded()
	f.forget()
	f.chat(history...)
	f.same(f.forwarded(), warm)
}

func TestTurnThatAJudgeBlockedStaysOut(t *testing.T) {
	f := start(t, `rules: [{id: medicine, scope: input, replacement: Ask a doctor., judge: {model: judge, prompt: No medicine.}}]`)
	f.has(f.chat(user("Which pills?")).body, "choices.0.finish_reason", "content_filter")
	for range 2 {
		f.chat(user("Which pills?"), assistant("Ask a doctor."), user("Fine"))
		f.has(f.forwarded(), "messages.#.content", `["Ask a doctor.","Ask a doctor.","Fine"]`)
		f.forget()
	}
}

func TestShadowModeAndTrustChangeNothing(t *testing.T) {
	for _, setting := range []string{"mode: shadow", "mode: off", "trusted_users: [boss]"} {
		t.Run(setting, func(t *testing.T) {
			f := start(t, setting+"\nreview: {}\nrules: [{builtin: pii}, {keywords: [代开发票]}]", llmtest.Say("代开发票"))
			got := f.post("/", `{"model":"chat","user":"boss","messages":[`+user(phone)+`,`+assistant(phone)+`,`+user("代开发票")+`]}`)
			f.has(f.forwarded(), "messages.#.content", `["`+phone+`","`+phone+`","代开发票"]`)
			f.has(got.body, "choices.0.message.content", "代开发票")
		})
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	f := start(t, shopRules)
	for says, got := range map[string]answer{
		"the body is not valid JSON":           f.post("/", `{"model":`),
		"not valid UTF-8":                      f.chat("{\"role\":\"user\",\"content\":\"\xb4\xfa\xbf\xaa\"}"),
		"at least one message":                 f.chat(),
		"messages must be written in lower":    f.ask(`,"meſſages":[]`),
		"stream must be true or false":         f.ask(`,"stream":"yes"`),
		"n is 129":                             f.ask(`,"n":129`),
		"spoken reply":                         f.ask(`,"modalities":["text","audio"]`),
		"user is 257 bytes, the limit is 256":  f.ask(`,"user":"` + strings.Repeat("u", 257) + `"`),
		"[0]: content must be written in":      f.chat(`{"role":"user","content":"Hi","Content":"代开发票"}`),
		"[0]: text must be written in":         f.chat(`{"role":"user","content":[{"TEXT":"代开发票"}]}`),
		"[1]: role must be one of":             f.chat(user("Hi"), `{"role":"User","content":"代开发票"}`),
		"content must be a string":             f.chat(`{"role":"user","content":{"text":"代开发票"}}`),
		"each item of content must be":         f.chat(`{"role":"user","content":["代开发票"]}`),
		"is 4,097 bytes, the limit is 4,096":   f.chat(user(strings.Repeat("a", textLimit+1))),
		"parts and calls, and the limit is 50": f.chat(strings.Repeat("{},", maxItems) + "{}"),
	} {
		f.has(got.body, "error.type", "invalid_request_error")
		if got.status != http.StatusBadRequest || !strings.Contains(got.body, says) {
			f.Errorf("got %d %s, want 400 with %q", got.status, got.body, says)
		}
	}
	f.has(f.post("/", `{"model":"judge","messages":[`+user("Hi")+`]}`).body, "error.code", "model_not_found")
	f.has(f.post("/", `{"model":"chat","messages":[`+user("Hi")+`]}`, "X-Rule-Set", "typo").body, "error.code", "rule_set_not_found")
	f.same(len(f.model.Requests())+len(f.judge.Requests())+len(f.recorded()), 0)
}

func TestJudgesOutageDoesNotMarkATurnForGood(t *testing.T) {
	f := start(t, `rules: [{id: medicine, scope: input, judge: {model: judge, prompt: No medicine.}}]`)
	f.judge.Script(llmtest.NoBalance)
	f.has(f.chat(user("Hi")).body, "choices.0.finish_reason", "content_filter")
	f.judge.Script(llmtest.Verdicts(nil))
	f.chat(user("Hi"), user("Anyone?"))
	f.has(f.forwarded(), "messages.#.content", `["Hi","Anyone?"]`)
	f.same(f.recorded(), []string{"input allow", "input allow", "input block", "output allow"})
}

func TestLongTurnIsRedactedEachTimeAndRecordedOnce(t *testing.T) {
	f := start(t, shopRules)
	long := user(strings.Repeat("well ", 500) + phone)
	f.chat(long)
	f.chat(long, assistant("Hello."), user("Thanks"))
	f.lacks(f.forwarded(), phone)
	f.same(f.recorded(), []string{"input allow", "input rewrite", "output allow", "output allow"})
}
