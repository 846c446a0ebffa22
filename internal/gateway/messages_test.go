package gateway

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

// pieces cuts a text as small as tokens are.
func pieces(text string) (all []string) {
	for piece := range slices.Chunk([]rune(text), 3) {
		all = append(all, quote(string(piece)))
	}
	return all
}

// either answers with a whole reply, or with the events that spell it.
func either(reply string, asEvents func(reply string) []string) llmtest.Step {
	return func(r llmtest.Request) llmtest.Response {
		if r.Get("stream").Bool() {
			return streams(asEvents(reply)...)(r)
		}
		return whole(reply)(r)
	}
}

func messageOf(stopReason string, blocks ...string) string {
	return `{"id":"m1","type":"message","role":"assistant","model":"theirs","content":[` + strings.Join(blocks, ",") +
		`],"stop_reason":"` + stopReason + `","stop_sequence":null,"usage":{"input_tokens":3,"output_tokens":4}}`
}

func textBlock(text string) string { return `{"type":"text","text":` + quote(text) + `}` }
func thinking(text string) string {
	return `{"type":"thinking","thinking":` + quote(text) + `,"signature":"c2ln"}`
}

func toolUse(name, input string) string {
	return `{"type":"tool_use","id":"id-` + name + `","name":"` + name + `","input":` + input + `}`
}

func messageEvents(reply string) []string {
	events := []string{
		`{"type":"message_start","message":` + test.Must(sjson.Set(test.Must(sjson.SetRaw(reply, "content", "[]")), "stop_reason", nil)) + `}`,
	}
	for i, block := range gjson.Get(reply, "content").Array() {
		opening, deltas := block.Raw, []string{}
		for _, key := range []string{"text", "thinking", "signature"} {
			for _, piece := range pieces(block.Get(key).Str) {
				opening, deltas = test.Must(sjson.Set(opening, key, "")), append(deltas, fmt.Sprintf(`"type":"%s_delta",%[1]q:%s`, key, piece))
			}
		}
		for _, piece := range pieces(block.Get("input").Raw) {
			opening, deltas = test.Must(sjson.SetRaw(opening, "input", "{}")), append(deltas, `"type":"input_json_delta","partial_json":`+piece)
		}
		for _, citation := range block.Get("citations").Array() {
			opening, deltas = test.Must(sjson.Delete(opening, "citations")), append(deltas, `"type":"citations_delta","citation":`+citation.Raw)
		}
		events = append(events, fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, i, opening), `{"type":"ping"}`)
		for _, delta := range deltas {
			events = append(events, fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{%s}}`, i, delta))
		}
		events = append(events, fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, i))
	}
	return append(events, `{"type":"message_delta","delta":`+gjson.Get(reply, "{stop_reason}").Raw+`,"usage":{"output_tokens":4}}`,
		`{"type":"message_stop"}`)
}

// joinMessage puts a stream together as the SDK does, which finds a block by its place.
func (f *fixture) joinMessage(a answer) (message string) {
	input := ""
	for _, event := range gjson.Parse(a.chunks()).Array() {
		at, delta := "content."+event.Get("index").Raw+".", event.Get("delta")
		switch key := strings.TrimSuffix(delta.Get("type").Str, "_delta"); {
		case event.Get("type").Str == "message_start":
			message = event.Get("message").Raw
		case event.Get("type").Str == "content_block_start":
			f.same(event.Get("index").Int(), gjson.Get(message, "content.#").Int())
			message, input = test.Must(sjson.SetRaw(message, "content.-1", event.Get("content_block").Raw)), ""
		case event.Get("type").Str == "message_delta":
			message = test.Must(sjson.Set(message, "stop_reason", delta.Get("stop_reason").Str))
			message = test.Must(sjson.SetRaw(message, "usage", event.Get("usage").Raw))
		case key == "input_json":
			input += delta.Get("partial_json").Str
			message = test.Must(sjson.SetRaw(message, at+"input", input))
		case key == "citations":
			message = test.Must(sjson.SetRaw(message, at+"citations.-1", delta.Get("citation").Raw))
		case key != "":
			message = test.Must(sjson.Set(message, at+key, gjson.Get(message, at+key).Str+delta.Get(key).Str))
		}
	}
	f.same(strings.Count(a.body, "event: "), strings.Count(a.body, "data: "))
	f.has(a.chunks(), "@reverse.0.type", "message_stop")
	return message
}

func (f *fixture) message(members string, header ...string) answer {
	return f.post("/messages", `{"model":"claude","max_tokens":9,"messages":[`+user("Hi")+`]`+members+`}`, header...)
}

// bothMessages returns the answers to a request that is not streamed and to one that is.
func (f *fixture) bothMessages(members string) []string {
	return []string{f.message(members).body, f.joinMessage(f.message(members + streaming))}
}

func TestMessagesRepliesAreGuardedBlockByBlock(t *testing.T) {
	f := start(t, shopRules)
	const cited = `{"type":"text","text":"a fact 138","citations":[{"type":"web","cited_text":"%s"}]}`
	const search = `{"type":"server_tool_use","id":"s1","name":"web_search","input":{"query":"%s"}}`
	for name, c := range map[string]struct{ reply, want string }{
		"nothing": {messageOf("tool_use", thinking("Hm."), textBlock("See "), fmt.Sprintf(cited, "b"), fmt.Sprintf(search, "c"),
			textBlock("So."), toolUse("find", `{"a":1}`)), ""},
		"masks": {
			messageOf("max_tokens", fmt.Sprintf(cited, phone), fmt.Sprintf(search, phone), textBlock(" Call "+phone+"."), textBlock(" Bye.")),
			messageOf("max_tokens", fmt.Sprintf(cited, "[PHONE]"), fmt.Sprintf(search, "[PHONE]"), textBlock(" Call [PHONE]."), textBlock(" Bye.")),
		},
		"a mask that is sent early": {
			messageOf("end_turn", textBlock("Call "+phone+"，我们的客服会尽快回复。"), fmt.Sprintf(search, "c"), textBlock("Bye.")),
			messageOf("end_turn", textBlock("Call [PHONE]，我们的客服会尽快回复。"), fmt.Sprintf(search, "c"), textBlock("Bye.")),
		},
		"across blocks": {messageOf("end_turn", textBlock("Call 138123"), textBlock("45678.")),
			messageOf("end_turn", textBlock("Call [PHONE]."))},
		"a block":         {messageOf("tool_use", textBlock("代开发票"), toolUse("find", "{}")), messageOf("refusal", textBlock("No."))},
		"signed thinking": {messageOf("end_turn", thinking(phone), textBlock("Hi")), messageOf("end_turn", textBlock("Hi"))},
		"unsigned thinking": {
			messageOf("end_turn", strings.Replace(thinking(phone), "c2ln", "", 1), textBlock("Hi")),
			messageOf("end_turn", strings.Replace(thinking("[PHONE]"), "c2ln", "", 1), textBlock("Hi")),
		},
		"calls": {
			messageOf("tool_use", textBlock("Wait."), toolUse("dial", `{"to":"`+phone+`"}`), toolUse("execute_it", "{}")),
			messageOf("tool_use", textBlock("Wait.\n\nNo shell."), toolUse("dial", `{"to":"[PHONE]"}`)),
		},
		"no call left": {messageOf("tool_use", toolUse("execute_it", "{}")), messageOf("refusal", textBlock("No shell."))},
	} {
		f.Log(name)
		f.model.Script(either(c.reply, messageEvents))
		for _, got := range f.bothMessages("") {
			f.same(sorted(got), sorted(cmp.Or(c.want, c.reply)))
		}
	}
}

func TestMessagesStreamFlowsEarlyAndHalts(t *testing.T) {
	events := messageEvents(messageOf("end_turn", textBlock("可以的，"), textBlock("好的，代开发票，请联系我们的客服人员。")))
	f := start(t, shopRules, stalls(events[:len(events)-3]...))
	f.has(f.joinMessage(f.message(streaming)), "content.#.text", `["可以的，","好的，\n\nNo."]`, "stop_reason", "refusal")
	f.same(f.recorded(), []string{"input allow", "output block"})
}

func TestMessagesRequestIsGuarded(t *testing.T) {
	f := start(t, shopRules, either(messageOf("end_turn", textBlock("Hello.")), messageEvents))
	got := f.message(`,"system":[`+textBlock("Our line is "+phone)+`],"metadata":{"user_id":"ann"},"messages":[`+user("Hi")+
		`,{"role":"assistant","content":[`+thinking("Hm.")+`,`+toolUse("find", `{"to":"`+phone+`"}`)+`]},{"role":"user","content":[`+
		`{"type":"tool_result","tool_use_id":"id-find","content":[`+textBlock("代开发票")+`]},`+textBlock("Call "+phone)+`]}]`,
		"Anthropic-Version", "2026-10-21", "Anthropic-Beta", "new", "X-Api-Key", "the-callers-key")
	f.has(got.body, "content.0.text", "Hello.")
	f.has(f.forwarded(), "system.0.text", "Our line is [PHONE]", "messages.1.content",
		`[`+thinking("Hm.")+`,`+toolUse("find", `{"to":"[PHONE]"}`)+`]`,
		"messages.2.content", `[{"type":"tool_result","tool_use_id":"id-find","content":"No."},`+textBlock("Call [PHONE]")+`]`)
	sent := f.model.Requests()[0]
	f.same([]string{sent.Path, sent.Header.Get("Anthropic-Version"), sent.Header.Get("Anthropic-Beta"), sent.Header.Get("X-Api-Key")},
		[]string{"/v1/messages", "2026-10-21", "new", modelKey})
	f.same(f.records[0].UserID, "ann")

	for _, got := range f.bothMessages(`,"messages":[` + user("代开发票") + `]`) {
		f.has(got, "content", `[`+textBlock("No.")+`]`, "stop_reason", "refusal", "usage.output_tokens", "0")
	}
	f.has(f.message(`,"messages":[`+user("代开发票")+`]`, "X-Block-Finish-Reason", "stop").body, "stop_reason", "end_turn")
	f.same(len(f.model.Requests()), 1)
}

func TestJudgeIsShownImagesAndNoOtherFile(t *testing.T) {
	f := start(t, `rules: [{scope: input, judge: {model: judge, prompt: No medicine.}}]`)
	const source = `"source":{"type":"url","url":"https://example.org/a"}`
	f.message(`,"messages":[{"role":"user","content":[{"type":"image",` + source + `},{"type":"document",` + source + `}]}]`)
	f.same(strings.Contains(f.judge.Requests()[0].Text(), "has 1 image(s)"), true)
}

func TestWithheldThinkingDoesNotBreakTheNextTurn(t *testing.T) {
	f := start(t, shopRules, whole(messageOf("end_turn", textBlock("Hello."))))
	for opening, want := range map[string][]string{
		thinking("Hm.") + ",": {"enabled", `["thinking","tool_use"]`},
		thinking(phone) + ",": {"disabled", `["tool_use"]`},
		"":                    {"disabled", `["tool_use"]`},
	} {
		f.message(`,"thinking":{"type":"enabled","budget_tokens":1024},"messages":[` + user("Hi") + `,{"role":"assistant","content":[` +
			opening + toolUse("find", "{}") + `]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"id-find"}]}]`)
		f.has(f.forwarded(), "thinking.type", want[0], "messages.1.content.#.type", want[1])
	}
}

func TestMessagesReviewAndMarkup(t *testing.T) {
	rejected, better := messageOf("end_turn",
		thinking("Why not"), textBlock("代开发票")), messageOf("end_turn", textBlock("Wait."+markup("dial", "Ann")))
	f := start(t, shopRules+"review: {system_prompt: Mend it.}", slices.Repeat([]llmtest.Step{
		either(rejected, messageEvents), either(better, messageEvents),
	}, 2)...)
	for _, got := range f.bothMessages(`,"tools":[{"name":"dial","input_schema":{}}]`) {
		f.has(got, "content.#.type", `["text","tool_use"]`, "content.0.text", "Wait.", "content.1.input", `{"to":"Ann"}`,
			"stop_reason", "tool_use", "usage.output_tokens", "8")
	}
	f.has(f.forwarded(), "system", "Mend it.", "messages.#.role", `["user","assistant","user"]`)
}

func TestMessagesErrorsHaveAnthropicsFormat(t *testing.T) {
	events := messageEvents(messageOf("end_turn", textBlock("You can reach the office on 138123")))
	f := start(t, shopRules,
		streams(append(events[:len(events)-3], `{"type":"error","error":{"type":"overloaded_error","message":"Busy"}}`)...))
	got := f.message(streaming)
	f.lacks(got.body, "138", "message_stop")
	f.has(got.chunks(), "@reverse.0", `{"type":"error","error":{"type":"overloaded_error","message":"Busy"}}`)
	f.model.Script(streams(events[:len(events)-3]...))
	f.has(f.message(streaming).chunks(), "@reverse.0.error.type", "api_error")

	for members, says := range map[string]string{`,"model":"chat"`: "api: anthropic", `,"mcp_servers":[{}]`: "MCP server"} {
		got := f.message(members)
		f.has(got.body, "type", "error", "error.type", "invalid_request_error")
		f.same([]any{got.status, strings.Contains(got.body, says)}, []any{http.StatusBadRequest, true})
	}
	f.same(f.ask(`,"model":"claude"`).status, http.StatusBadRequest)
}

func TestTokensAreCountedForWhatTheModelWouldGet(t *testing.T) {
	f := start(t, shopRules, whole(`{"input_tokens":5}`))
	f.has(f.post("/count", `{"model":"claude","messages":[`+user(phone)+`,`+user("代开发票")+`]}`).body, "input_tokens", "5")
	f.has(f.forwarded(), "messages.#.content", `["[PHONE]","No."]`)
}

func TestNeighbouringThoughtsAreWithheldTogether(t *testing.T) {
	const sealed = `{"type":"redacted_thinking","data":"c2ln"}`
	f := start(t, shopRules, either(
		messageOf("end_turn", thinking("Fine."), sealed, thinking(phone), sealed, textBlock("Hi"), thinking("Done.")), messageEvents))
	for _, got := range f.bothMessages("") {
		f.has(got, "content", `[`+textBlock("Hi")+`,`+thinking("Done.")+`]`)
	}
}
