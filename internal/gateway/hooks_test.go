package gateway

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

func (f *fixture) liteLLM(kind, members string) string {
	return f.post("/litellm", `{"input_type":"`+kind+`",`+members+`}`).body
}

func (f *fixture) dify(point, params string) answer {
	return f.post("/dify", `{"point":"app.moderation.`+point+`","params":{"app_id":"a",`+params+`}}`)
}

func TestLiteLLMRequestIsMaskedInItsTextsAndItsMessages(t *testing.T) {
	f := start(t, shopRules)
	messages := user("代开发票") + `,{"role":"assistant","content":null,"tool_calls":[` + callOf("dial", `{"to":"`+phone+`"}`) + `]},` +
		`{"role":"tool","tool_call_id":"id-dial","content":"代开发票"},` + user("Call "+phone)
	tools := `"tools":[{"function":{"name":"bad","description":"代开发票"}},{"function":{"name":"dial"}}]`
	reply := f.liteLLM("request", `"structured_messages":[`+messages+`],`+tools+`,"litellm_trace_id":"t1",
		"texts":["代开发票","代开发票","Call `+phone+`","Not in a message: `+card+`"],
		"request_data":{"user_api_key_user_id":"app","user_api_key_end_user_id":"10001"}`)
	f.has(reply, "action", "GUARDRAIL_INTERVENED", "texts", `["No.","No.","Call [PHONE]","Not in a message: [CARD]"]`,
		"structured_messages.#.content", `["No.",null,"No.","Call [PHONE]"]`, "tools.#.function.name", `["dial"]`)
	f.lacks(reply, phone, card)
	f.same([]string{f.records[0].UserID, f.records[0].ConversationID}, []string{"10001", "t1"})

	f.has(f.liteLLM("request", `"texts":["Hi"],"tools":null,"structured_messages":[`+user("Hi")+`]`), "@this", `{"action":"NONE"}`)
	f.has(f.liteLLM("request", `"structured_messages":[`+user("代开发票")+`]`), "action", "BLOCKED", "blocked_reason", "No.")
	f.has(f.liteLLM("request", `"structured_messages":[`+user("Hi")+`],"tools":[{"name":"代开发票"}]`), "action", "BLOCKED")
	f.has(f.liteLLM("request", `"texts":["","`+phone+`"]`), "texts", `["","[PHONE]"]`)
	f.has(f.liteLLM("request", `"texts":["Hi","代开发票"]`), "action", "BLOCKED")
	f.has(f.liteLLM("request", `"texts":["Hi"],`+tools), "tools.#.function.name", `["dial"]`)
	f.has(f.liteLLM("request", `"structured_messages":[`+user("Hi")+`],"tool_calls":[`+callOf("dial", `{"to":"`+phone+`"}`)+`]`),
		"tool_calls.0.function.arguments", `{"to":"[PHONE]"}`)
}

func TestLiteLLMUsersEarnBansButTheMasterKeyDoesNot(t *testing.T) {
	f := start(t, shopRules+"strikes: {limit: 1, within: 1h, ban: 1h}")
	for owner, action := range map[string]string{"ann": "BLOCKED", "default_user_id": "NONE"} {
		from := `"request_data":{"user_api_key_user_id":"` + owner + `"},`
		f.liteLLM("request", from+`"structured_messages":[`+user("代开发票")+`]`)
		f.has(f.liteLLM("request", from+`"structured_messages":[`+user("Hi")+`]`), "action", action)
		f.has(f.liteLLM("request", from+`"texts":["Hi"]`), "action", action)
	}
}

func TestLiteLLMResponse(t *testing.T) {
	f := start(t, shopRules)
	dial := `"tool_calls":[` + callOf("dial", `{"to":"`+phone+`"}`) + `,` + callOf("wait", "{}") + `]`
	f.has(f.liteLLM("response", `"texts":["`+card+`.","Fine."],"litellm_version":"1.115.1",`+dial), "action", "GUARDRAIL_INTERVENED",
		"texts", `["[CARD].","Fine."]`, "tool_calls.#.function.arguments", `["{\"to\":\"[PHONE]\"}","{}"]`)
	f.same(f.recorded(), []string{"output allow", "output rewrite", "tool_call allow", "tool_call rewrite"})
	f.has(f.liteLLM("response", `"litellm_version":"1.108.22",`+dial), "action", "BLOCKED")
	f.has(f.liteLLM("response", `"tool_calls":[`+callOf("execute_shell", "{}")+`]`), "action", "BLOCKED", "blocked_reason", "No shell.")
	f.has(f.liteLLM("response", `"texts":["代开发票"]`), "action", "BLOCKED", "blocked_reason", "No.")
}

func TestLiteLLMStreamNeverReleasesPartOfAMatch(t *testing.T) {
	f := start(t, shopRules)
	const text, masked = "你的卡号是 " + card + "，请收好。Anything else today?", "你的卡号是 [CARD]，请收好。Anything else today?"
	var shown string
	for end := range text {
		reply := f.liteLLM("response", `"texts":[`+quote(text[:end])+`]`)
		checked := text[:end]
		if changed := gjson.Get(reply, "texts.0"); changed.Exists() {
			checked = changed.Str
		}
		shown = string([]rune(checked)[:utf8.RuneCountInString(checked)-int(gjson.Get(reply, "stream_holdback_chars.0").Int())])
		if !strings.HasPrefix(masked, shown) {
			t.Fatalf("%q is released of %q", shown, text[:end])
		}
	}
	f.same(strings.Contains(shown, "[CARD]"), true)
}

func TestLiteLLMGetsAnErrorForWhatCannotBeChecked(t *testing.T) {
	f := start(t, shopRules)
	for _, body := range []string{
		`{"texts":["Hi"]}`, `{"input_type":"request","texts":[1]}`, `{"input_type":"response","texts":"Hi"}`,
		`{"input_type":"request","structured_messages":[{"role":"boss"}]}`, `{"input_type":"response","tool_calls":[{"id":"1"}]}`,
		`{"input_type":"response","texts":["` + strings.Repeat("a", textLimit+1) + `"]}`,
	} {
		// LiteLLM's unreachable_fallback would excuse a 502.
		f.same(f.post("/litellm", body).status, http.StatusBadRequest)
	}
}

func TestDify(t *testing.T) {
	f := start(t, shopRules+"  - {keywords: [weather], action: rewrite, replacement: Say hello.}")
	f.has(f.post("/dify", `{"point":"ping"}`).body, "result", "pong")
	f.has(f.dify("input", `"query":"Call `+phone+`","inputs":{"to":`+phone+`,"n":2,"on":true,`+
		`"list":["`+card+`",1,2,`+card+`,3],"ask":"weather"}`).body,
		"flagged", "true", "action", "overridden", "query", "Call [PHONE]",
		"inputs", `{"to":"[PHONE]","n":2,"on":true,"list":["[CARD]",1,2,"[CARD]",3],"ask":"Say hello."}`)
	f.has(f.dify("input", `"query":null,"inputs":{"topic":"代开发票"}`).body, "@this",
		`{"flagged":true,"action":"direct_output","preset_response":"No."}`)
	f.has(f.dify("input", `"query":"Hi"`).body, "@this", `{"flagged":false,"action":"overridden","query":"Hi","inputs":{}}`)
	f.has(f.dify("output", `"text":"Call `+phone+`"`).body, "@this", `{"flagged":true,"action":"overridden","text":"Call [PHONE]"}`)
	f.has(f.dify("output", `"text":"代开发票"`).body, "action", "direct_output", "preset_response", "No.")
	f.has(f.dify("output", `"text":"Hi"`).body, "flagged", "false")
}

func TestDifysVariablesShareTheirPseudonyms(t *testing.T) {
	f := start(t, pseudonymRules)
	f.has(f.dify("input", `"query":"`+phone+`","inputs":{"to":"`+otherPhone+`","from":"`+phone+`"}`).body,
		"query", "[PHONE_1]", "inputs", `{"to":"[PHONE_2]","from":"[PHONE_1]"}`)
}

func TestDifyShowsNoReplyThatWasNotChecked(t *testing.T) {
	f := start(t, shopRules)
	long := quote(strings.Repeat("a", textLimit+1))
	busy := httptest.NewRecorder()
	RefuseDify(busy, http.StatusTooManyRequests, "OVERLOADED", "busy")
	for _, got := range []answer{
		f.dify("output", `"text":`+long), f.dify("output", `"text":1`),
		f.post("/dify?rule_set=missing", `{"point":"app.moderation.output","params":{"text":"Hi"}}`),
		{status: busy.Code, body: busy.Body.String()},
	} {
		f.same(got.status, http.StatusOK)
		f.has(got.body, "flagged", "true", "action", "direct_output")
	}
	f.same(f.dify("input", `"query":`+long).status, http.StatusBadRequest)
	f.same(f.dify("other", `"query":"Hi"`).status, http.StatusBadRequest)
	f.same(f.post("/dify?rule_set=missing", `{"point":"ping"}`).status, http.StatusNotFound)
}
