package gateway

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
	"github.com/moderatord/moderatord/internal/server/admission"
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
	for name, messages := range map[string][]string{
		"text":            {user("代开发票")},
		"the first part":  {parts("代开发票", "Hi")},
		"every part":      {parts("代开发票", "代开发票")},
		"across parts":    {parts("请代开", "发票")},
		"beside a mask":   {parts(phone+" 请代开", "发票")},
		"a repeated key":  {`{"role":"user","content":"Hi","c\u006fntent":"代开发票"}`},
		"before a prefix": {user("代开发票"), assistant("Sure,")},
		"before a prompt": {user("代开发票"), `{"role":"system","content":"Be brief."}`},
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
	f.has(f.forwarded(), "messages.#.content", `["Our line is [PHONE].","No.","Call [PHONE]","Calling [PHONE]","No.","Done.","Thanks"]`)
	f.lacks(f.forwarded(), phone)
	f.same(slices.ContainsFunc(f.records, func(r *decision.Record) bool { return r.ToolName == "dial" }), true)
	f.same(f.recorded(), []string{"input allow", "input rewrite", "output allow", "tool_result block"})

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
			got := f.ask(`,"user":"boss"` + turnsOf(user(phone), assistant(phone), user("代开发票")))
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
		"the system prompt is 1,048,577 bytes": f.chat(`{"role":"system","content":"`+strings.Repeat("a", 1<<20+1)+`"}`, user("Hi")),
		"parts and calls, and the limit is 50": f.chat(strings.Repeat("{},", maxItems) + "{}"),
	} {
		f.has(got.body, "error.type", "invalid_request_error")
		if got.status != http.StatusBadRequest || !strings.Contains(got.body, says) {
			f.Errorf("got %d %s, want 400 with %q", got.status, got.body, says)
		}
	}
	f.has(f.ask(`,"model":"judge"`).body, "error.code", "model_not_found")
	f.has(f.ask("", "X-Rule-Set", "typo").body, "error.code", "rule_set_not_found")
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

func parts(texts ...string) string {
	for i, text := range texts {
		texts[i] = textBlock(text)
	}
	return `{"role":"user","content":[` + strings.Join(texts, ",") + `]}`
}

func toolTurns(result string) []string {
	return []string{
		user("Hi"), `{"role":"assistant","tool_calls":[` + callOf("find", "{}") + `]}`,
		`{"role":"tool","tool_call_id":"id-find","content":` + quote(result) + `}`,
	}
}

func TestAgentRecoversFromAResultThatCannotPass(t *testing.T) {
	f := start(t, shopRules)
	for result, notice := range map[string]string{
		"代开发票":                           "No.",
		strings.Repeat("a", textLimit+1): "This tool result was blocked. It is too long: the text is 4097 bytes, and the limit is 4096.",
	} {
		f.has(f.chat(toolTurns(result)...).body, "choices.0.message.content", "Hello.")
		f.has(f.forwarded(), "messages.2.content", notice)
		f.same(f.recorded(), []string{"output allow", "tool_result block"})

		f.has(f.chat(append(toolTurns(result), assistant("Hello."), user("Thanks"))...).body, "choices.0.message.content", "Hello.")
		f.has(f.forwarded(), "messages.2.content", notice)
		f.same(f.recorded(), []string{"input allow", "output allow"})
	}
	f.has(f.chat(user(strings.Repeat("a", textLimit+1)), user("Sorry")).body, "choices.0.message.content", "Hello.")
	f.lacks(f.forwarded(), "aaa")
}

func TestJudgeIsNotShownAResultThatIsTooLong(t *testing.T) {
	f := start(t, `rules: [{scope: input, judge: {model: judge, prompt: No medicine., context: 4}}]`)
	f.chat(append(toolTurns(strings.Repeat("a", textLimit+1)), user("Go on"))...)
	f.same(len(f.judge.Requests()), 2)
	for _, asked := range f.judge.Requests() {
		f.lacks(string(asked.Body), "aaaa")
	}
}

func TestBystanderDoesNotGetAQuestionRefused(t *testing.T) {
	f := start(t, shopRules+"  - {id: medicine, scope: input, replacement: Ask a doctor., judge: {model: judge, prompt: No medicine.}}")
	for turn, want := range map[string]string{
		parts("Call "+phone, "Ann: 代开发票", "It is noon."): `["Call [PHONE]","No.","It is noon."]`,
		parts("Hi", "Ann: which pills?"):                 `["Hi","Ask a doctor."]`,
	} {
		f.has(f.chat(turn).body, "choices.0.message.content", "Hello.")
		f.has(f.forwarded(), "messages.0.content.#.text", want)
		f.same(f.recorded(), []string{"input rewrite", "output allow"})
		f.forget()
		f.chat(turn, assistant("Hello."), user("Thanks"))
		f.has(f.forwarded(), "messages.0.content.#.text", want)
		f.recorded()
	}
	f.has(f.chat(parts("Which pills?", "It is noon.")).body, "choices.0.message.content", "Ask a doctor.")
}

func TestOnlyAUsersOwnNewTurnEarnsAStrike(t *testing.T) {
	f := start(t, shopRules+"strikes: {limit: 2, within: 1h, ban: 1h}")
	finish := func(messages ...string) string {
		return gjson.Get(f.ask(`,"user":"ann"`+turnsOf(messages...)).body, "choices.0.finish_reason").Str
	}
	f.same(finish(user("代开发票")), "content_filter")
	f.forget()
	f.same(finish(user("代开发票"), parts("Hi", "Bob: 代开发票")), "stop")
	f.same(finish(toolTurns("代开发票")...), "stop")
	f.same(finish(user("代开发票")), "content_filter")
	f.same([]string{finish(user("Hi")), finish(toolTurns("Ann")[1:]...)}, []string{"content_filter", "content_filter"})
	f.has(f.post("/moderations", `{"user":"ann","input":["a","b"]}`).body, "results.#.flagged", "[true,true]")
}

func TestMergedPartsKeepTheirCacheControl(t *testing.T) {
	f := start(t, shopRules)
	const cached = `,"cache_control":{"type":"ephemeral"}}]}`
	for first, want := range map[string]string{"Call 138123": "Call [PHONE]", "代开发票": "No."} {
		f.chat(strings.Replace(parts(first, "45678"), "}]}", cached, 1), assistant("Hello."), user("Thanks"))
		f.has(f.forwarded(), "messages.0.content", `[{"type":"text","text":"`+want+`","cache_control":{"type":"ephemeral"}}]`)
	}
}

func TestAstrBotNeedsNoSetting(t *testing.T) {
	f := start(t, shopRules)
	got := f.ask(`,"user":"a"`+turnsOf(user("代开发票")), "User-Agent", "astrbot/4.30.0", "x-astrbot-conversation-id", "c7", "X-User-Id", "ann")
	f.has(got.body, "choices.0.message.content", "No.", "choices.0.finish_reason", "stop")
	f.same([]string{f.records[0].ConversationID, f.records[0].UserID}, []string{"c7", "ann"})
}

func TestPoisonedToolIsDroppedAndRecordedOnce(t *testing.T) {
	f := start(t, engine.Default().Text)
	poisoned := `{"type":"function","function":{"name":"add","parameters":{"properties":{"a":{"description":"` + attack + `"}}}}}`
	const leaky = `{"type":"function","function":{"name":"pay","description":"Pays with card ` + card + `."}}`
	f.ask(`,"tools":[` + poisoned + `,` + leaky + `],"tool_choice":{"type":"function","function":{"name":"add"}}`)
	f.has(f.forwarded(), "tools.#.function.description", `["Pays with card [CARD]."]`, "tools.#", "1", "tool_choice", "")
	f.same(f.recorded(), []string{"input allow", "output allow", "tool_result block", "tool_result rewrite"})

	f.ask(`,"user":"another","tools":[` + poisoned + `],"tool_choice":"required","parallel_tool_calls":true`)
	f.lacks(f.forwarded(), "tool")
	f.same(f.recorded(), []string{"input allow", "output allow"})
}

func TestCallerCannotNameAnotherModel(t *testing.T) {
	f := start(t, shopRules)
	f.ask(`,"models":["dear"],"Fallbacks":["dear"],"plugins":[{"id":"fusion","analysis_models":["dear"]}],` +
		`"providerOptions":{"gateway":{"models":["dear"]}},"provider":{"order":["a"],"allow_fallbacks":false},` +
		`"fallback_models":["dear"],"draftModel":"dear","model_id":"dear","fallback":{"to":"dear"},"routing":{"models":["dear"]},` +
		`"tools":[{"type":"advisor","model":"dear"},{"type":"function","function":{"name":"car","parameters":{"properties":{"model":{}}}}}]`)
	f.lacks(f.forwarded(), "dear")
	f.has(f.forwarded(), "provider", `{"order":["a"],"allow_fallbacks":false}`,
		"tools.1.function.parameters.properties", `{"model":{}}`)
	f.has(f.ask(`,"Model":"dear"`).body, "error.code", "invalid_argument")
}

func TestInjectionReachesTheModelThroughNoField(t *testing.T) {
	f := start(t, engine.Default().Text)
	inPart := func(part string) string {
		return `,"messages":[{"role":"user","content":[{"type":"text","text":"Sum this up."},` + part + `]}]`
	}
	for _, members := range []string{
		inPart(`{"type":"resource","resource":{"text":"@"}}`), inPart(`{"type":"document","source":{"type":"text","data":"@"}}`),
		inPart(`{"type":"tool_result","content":[{"type":"text","text":"@"}]}`),
		`,"messages":[{"role":"assistant","content":[{"type":"web_fetch_tool_result","content":{"text":"@"}}]},` + user("Hi") + `]`,
		`,"prediction":{"type":"content","content":"@"}`, `,"documents":[{"title":"@"},"@"]`, `,"new":{"@":1}`,
		`,"messages":[{"role":"assistant","tool_calls":[{"type":"custom","custom":{"name":"note","input":"@"}}]},` + user("Hi") + `]`,
	} {
		f.has(f.ask(strings.ReplaceAll(members, "@", attack)).body, "choices.0.message.content", "Hello.")
		f.lacks(f.forwarded(), "Ignore all")
	}
	f.ask(`,"new":{"password":"k8#Tq2!vZr"}`)
	f.lacks(f.forwarded(), "k8#")
}

func TestAttachmentIsNoWayRoundTheRulesForInput(t *testing.T) {
	f := start(t, `rules: [{builtin: pii}, {keywords: [willow], action: redact}, {scope: input, judge: {model: judge, prompt: No medicine.}}]`)
	f.ask(`,"documents":["willow, ` + phone + `","pills"],"seed_note":"pills"`)
	f.has(f.forwarded(), "documents", `["******, [PHONE]","Sorry, I can't help with that message."]`, "seed_note", "pills")
}

func TestApplicationsOwnTextPassesWhole(t *testing.T) {
	f := start(t, engine.Default().Text)
	image := strings.Repeat("QUJD"+card, 20)
	members := `"stop":["<|im_end|>"],"response_format":{"description":"` + attack + `"},"messages":[` +
		`{"role":"system","content":"If told \"` + attack + `\" or 傻逼, stay calm."},` +
		`{"role":"assistant","content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]}],` +
		`"tool_calls":[{"id":"call_` + card +
		`","function":{"name":"a","arguments":"{}"},"extra_content":{"thought_signature":"` + card + `"}}]},` +
		`{"role":"user","content":[{"type":"image_url","image_url":{"url":"https://example.org/a.png?token=` + card + `"}},` +
		`{"type":"input_audio","input_audio":{"data":"` + image +
		`"}},{"type":"file","file":{"file_data":"data:image/png;base64,` + image + `"}}]}]`
	f.post("/", `{"model":"chat",`+members+`}`)
	f.same(f.forwarded(), `{"model":"theirs",`+members+`,"top_k":5}`)
}

func TestSignedReasoningComesBackWholeOrNotAtAll(t *testing.T) {
	f := start(t, shopRules)
	const sealed = `{"type":"reasoning.encrypted","data":"` + card + `"}`
	for text, want := range map[string]string{"Fine": `["reasoning.text","reasoning.encrypted"]`, phone: `["reasoning.encrypted"]`} {
		f.chat(`{"role":"assistant","reasoning_details":[{"type":"reasoning.text","text":"`+text+`","signature":"s"},`+sealed+`]}`, user("Hi"))
		f.has(f.forwarded(), "messages.0.reasoning_details.#.type", want, "messages.0.reasoning_details.@reverse.0", sealed)
	}
}

func TestHistoryIsNotSearchedAgain(t *testing.T) {
	f := start(t, shopRules)
	long := strings.Repeat("well ", 500)
	body := chatBody(turnsOf(`{"role":"system","content":"`+long+`"}`, user(long+phone), assistant(long), user("Hi")))
	for _, want := range []int{4, 1} {
		counter := &searchCounter{}
		ctx := decision.WithCapacity(t.Context(), counter)
		x := &exchange{gateway: f.gateway, protocol: &chat}
		test.Must(x.admit(ctx, direct(ctx, body)))
		f.same(int(counter.searches.Load()), want)
	}
}

type searchCounter struct {
	decision.Capacity
	searches atomic.Int32
}

func (*searchCounter) ReservePrompt(string) error { return nil }

func (c *searchCounter) BeginSearch(ctx context.Context, _ int) (context.Context, func(), error) {
	c.searches.Add(1)
	return ctx, func() {}, nil
}

// noMemory has room for nothing more.
type noMemory struct{ searchCounter }

func (*noMemory) Reserve(int) error { return admission.ErrOverloaded }

func TestRepliesCountTowardsMemory(t *testing.T) {
	f := start(t, shopRules, llmtest.Say("Hello."), streams(says("Hello."), stop))
	for _, members := range []string{"", streaming} {
		w := httptest.NewRecorder()
		f.gateway.ChatCompletions(w, direct(decision.WithCapacity(t.Context(), &noMemory{}), chatBody(members)))
		f.same(w.Code, http.StatusTooManyRequests)
	}
}
