package gateway

import (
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

func responseOf(items ...string) string {
	return `{"id":"resp_1","object":"response","status":"completed","output":[` + strings.Join(items, ",") + `],"usage":{"output_tokens":4}}`
}

func outputText(text string) string {
	return `{"type":"output_text","text":` + quote(text) + `,"annotations":[]}`
}

func outputMessage(parts ...string) string {
	return `{"type":"message","id":"msg_1","role":"assistant","status":"completed","content":[` + strings.Join(parts, ",") + `]}`
}

func functionCall(name, arguments string) string {
	return fmt.Sprintf(`{"type":"function_call","id":"fc_%s","call_id":"id-%[1]s","name":%[1]q,"arguments":%s}`, name, quote(arguments))
}

func reasoningItem(summary, members string) string {
	return `{"type":"reasoning","id":"rs_1","summary":[{"type":"summary_text","text":` + quote(summary) + `}]` + members + `}`
}

func responseEvents(reply string) []string {
	events := []string{`{"type":"response.created","response":` + test.Must(sjson.SetRaw(reply, "output", "[]")) + `}`}
	for i, item := range gjson.Get(reply, "output").Array() {
		add := func(kind, members string) {
			events = append(events, fmt.Sprintf(`{"type":"response.%s","output_index":%d,%s}`, kind, i, members))
		}
		add("output_item.added", `"item":`+item.Get("{type,id,name,call_id}").Raw)
		for j, part := range item.Get("content").Array() {
			for _, piece := range pieces(part.Get("text").Str) {
				add(part.Get("type").Str+".delta", fmt.Sprintf(`"content_index":%d,"delta":%s`, j, piece))
			}
			add(part.Get("type").Str+".done", `"text":`+quote(part.Get("text").Str))
			add("content_part.done", `"part":`+part.Raw)
		}
		for _, piece := range pieces(item.Get("arguments").Str + item.Get("summary.0.text").Str) {
			add(item.Get("type").Str+".delta", `"delta":`+piece)
		}
		add("output_item.done", `"item":`+item.Raw)
	}
	return append(events, `{"type":"response.completed","response":`+reply+`}`)
}

// joinResponse returns a stream's last response, and holds every other copy of a text to it.
func (f *fixture) joinResponse(a answer) string {
	f.Helper()
	events := gjson.Parse(a.chunks()).Array()
	final, deltas, added := events[len(events)-1].Get("response"), map[string]string{}, int64(0)
	f.has(a.chunks(), "0.type", "response.created", "0.response.id", final.Get("id").Str, "0.response.output", "[]")
	for i, event := range events {
		f.same(event.Get("sequence_number").Int(), int64(i))
		item := final.Get("output." + event.Get("output_index").Raw)
		part := item.Get("content." + event.Get("content_index").Raw)
		if index := event.Get("summary_index"); index.Exists() {
			part = item.Get("summary." + index.Raw)
		}
		text := part.Get("text").Str + part.Get("refusal").Str + item.Get("arguments").Str + item.Get("input").Str
		place := event.Get("[output_index,content_index,summary_index]").Raw
		switch kind := event.Get("type").Str; {
		case kind == "response.output_item.added":
			f.same([]any{event.Get("output_index").Int(), event.Get("item.id").Str}, []any{added, item.Get("id").Str})
			added++
		case kind == "response.output_item.done":
			f.same(event.Get("item").Raw, item.Raw)
		case strings.HasSuffix(kind, "part.done"):
			f.same(event.Get("part").Raw, part.Raw)
		case strings.HasSuffix(kind, ".delta"):
			deltas[place] += event.Get("delta").Str
		case strings.HasSuffix(kind, ".done"):
			f.same([]string{deltas[place], event.Get("[text,refusal,arguments,input]|0").Str}, []string{text, text})
		}
	}
	f.same(added, final.Get("output.#").Int())
	return final.Raw
}

func (f *fixture) respond(members string, header ...string) answer {
	return f.post("/responses", `{"model":"chat","input":"Hi"`+members+`}`, header...)
}

func (f *fixture) bothResponses(members string) []string {
	return []string{f.respond(members).body, f.joinResponse(f.respond(members + streaming))}
}

func TestEveryCopyOfAResponseAgrees(t *testing.T) {
	f := start(t, shopRules+"  - builtin: dangerous_commands")
	const signed, custom = `,"encrypted_content":"c2ln"`, `{"type":"custom_tool_call","id":"c1","call_id":"c","name":"note","input":"ring %s"}`
	const cited = `{"type":"output_text","text":"See","annotations":[{"type":"url_citation","title":"%s"}],"logprobs":[{"token":"See"}]}`
	const shell = `{"type":"shell_call","id":"sh_1","call_id":"s","action":{"commands":["%s"]}}`
	everything := func(value string) string {
		return responseOf(reasoningItem(value, ""), `{"type":"web_search_call","id":"ws_1","action":{"query":"`+value+`"}}`,
			outputMessage(fmt.Sprintf(cited, value), outputText(" or call "+value), `{"type":"refusal","refusal":"Not `+value+`"}`),
			functionCall("dial", `{"to":"`+value+`"}`), fmt.Sprintf(custom, value), fmt.Sprintf(shell, "echo "+value))
	}
	for name, c := range map[string]struct{ reply, want string }{
		"nothing":          {everything("Ann"), everything("Ann")},
		"masks":            {everything(phone), everything("[PHONE]")},
		"signed reasoning": {responseOf(reasoningItem("Hm.", signed)), responseOf(reasoningItem("Hm.", signed))},
		"withheld":         {responseOf(reasoningItem(phone, signed)), responseOf(`{"type":"reasoning","id":"rs_1","summary":[]` + signed + `}`)},
		"a dangerous call": {
			responseOf(outputMessage(outputText("Wait.")), fmt.Sprintf(shell, "rm -rf /")),
			responseOf(outputMessage(outputText("Wait.\n\nThis tool call was blocked."))),
		},
		"tokens": {
			responseOf(outputMessage(`{"type":"output_text","text":"` + phone + `","logprobs":[{"token":"138"}]}`)),
			responseOf(outputMessage(outputText("[PHONE]"))),
		},
	} {
		f.Log(name)
		f.model.Script(either(c.reply, responseEvents))
		for _, got := range f.bothResponses("") {
			f.same(sorted(got), sorted(c.want))
		}
	}
}

func TestBlockedResponseIsACompletedNotice(t *testing.T) {
	events := responseEvents(responseOf(outputMessage(outputText("好的，代开发票，请联系我们的客服人员。"))))
	f := start(t, shopRules, stalls(events[:len(events)-4]...))
	f.has(f.joinResponse(f.respond(streaming)), "status", "completed", "output.#.content.0.text", `["好的，\n\nNo."]`)
	for _, got := range f.bothResponses(`,"input":"代开发票"`) {
		f.has(got, "status", "completed", "output.#.content", `[[`+outputText("No.")+`]]`)
	}
	f.has(f.respond(`,"input":"代开发票"`, "X-Block-Finish-Reason", "content_filter").body,
		"status", "incomplete", "incomplete_details.reason", "content_filter")
}

func TestResponsesGoOnAfterABlock(t *testing.T) {
	f := start(t, shopRules, whole(responseOf(reasoningItem("Hm.", ""), functionCall("execute_it", "{}"), functionCall("find", "{}"))))
	for _, previous := range []string{"", "resp_0"} {
		blocked := f.respond(`,"input":"代开发票","previous_response_id":"` + previous + `"`).body
		blocked = f.respond(`,"input":"代开发票","previous_response_id":` + gjson.Get(blocked, "id").Raw).body
		f.respond(`,"previous_response_id":` + gjson.Get(blocked, "id").Raw)
		f.has(f.forwarded(), "previous_response_id", previous)
	}
	output := strings.Trim(gjson.Get(f.respond("").body, "output").Raw, "[]")
	f.respond(`,"input":[` + user("Hi") + `,` + output + `,{"type":"function_call_output","call_id":"id-find","output":"代开发票"}]`)
	f.has(f.forwarded(), "input.#.type", `["message","function_call","function_call_output"]`, "input.#.id", "[]", "input.3.output", "No.")
}

func TestCallDroppedFromAStoredResponseGetsAResult(t *testing.T) {
	refusal := llmtest.Fail(http.StatusBadRequest, "", "No tool output found for function call call_7.")
	f := start(t, shopRules, refusal, whole(responseOf(outputMessage(outputText("Hello.")))), refusal)
	f.has(f.respond(`,"previous_response_id":"resp_0"`).body, "output.0.content.0.text", "Hello.")
	f.has(f.forwarded(), "input.0.type", "function_call_output", "input.0.call_id", "call_7", "input.1", user("Hi"))
	f.same([]int{f.respond("").status, len(f.model.Requests())}, []int{http.StatusBadRequest, 3})
}

func TestResponsesRequestIsGuarded(t *testing.T) {
	reply := test.Must(sjson.Set(responseOf(outputMessage(outputText("Hello."))), "instructions", shopPrompt))
	f := start(t, shopRules, either(reply, responseEvents))
	for _, got := range f.bothResponses(`,"instructions":"` + shopPrompt + `"`) {
		f.has(got, "instructions", shopPrompt, "output.0.content.0.text", "Hello.")
	}
	f.same(f.recorded(), []string{"input allow", "input allow", "output allow", "output allow"})

	items := func(value string) string {
		return `[{"role":"user","content":[{"type":"input_text","text":"` +
			value + `"}]},` + reasoningItem("Hm.", `,"encrypted_content":"c2ln"`) +
			`,` + functionCall("dial", `{"to":"`+value+`"}`) + `,{"type":"function_call_output","call_id":"id-dial","output":"` + value + `"},` +
			`{"type":"shell_call_output","call_id":"s","output":[{"stdout":"` + value + `"}]}]`
	}
	f.respond(`,"prompt":{"id":"p","variables":{"to":"` + phone + `"}},"input":` + items(phone))
	f.has(f.forwarded(), "input", items("[PHONE]"), "prompt.variables.to", "[PHONE]")

	for _, members := range []string{`,"background":true`, `,"tools":[{"type":"mcp"}]`, `,"input":7`} {
		f.same(f.respond(members).status, http.StatusBadRequest)
	}
}

func TestResponsesReview(t *testing.T) {
	rejected := responseOf(outputMessage(outputText("代开发票")))
	better := strings.Replace(responseOf(outputMessage(outputText("Better."))), "resp_1", "resp_2", 1)
	f := start(t, shopRules+"review: {}",
		slices.Repeat([]llmtest.Step{either(rejected, responseEvents), either(better, responseEvents)}, 2)...)
	for _, got := range f.bothResponses("") {
		f.has(got, "id", "resp_2", "output.#.content.0.text", `["Better."]`, "usage.output_tokens", "8")
	}
	f.has(f.forwarded(), "input.#.role", `["user","assistant","user"]`)
}

func TestFailedResponseKeepsItsTail(t *testing.T) {
	f := start(t, shopRules)
	events := responseEvents(responseOf(outputMessage(outputText("You can reach the office on 138123"))))
	for last, code := range map[string]string{
		`{"type":"response.failed","response":{"error":{"code":"server_error","message":"Sorry"},"output":["138123"]}}`: "server_error",
		done: "bad_model_reply",
	} {
		f.model.Script(streams(append(slices.Clone(events[:len(events)-4]), last)...))
		got := f.respond(streaming)
		f.lacks(got.body, "138")
		f.has(got.chunks(), "@reverse.0.type", "error", "@reverse.0.code", code, "@reverse.0.error.code", code)
	}
}

func TestItemsAreFoundHoweverEventsAddressThem(t *testing.T) {
	f := start(t, shopRules)
	reply := responseOf(reasoningItem("Hm.", ""), outputMessage(outputText("Call "+phone)), functionCall("a", "{}"), functionCall("b", "{}"))
	for name, edit := range map[string]func(event string, i int) string{
		"no index":  func(event string, _ int) string { return test.Must(sjson.Delete(event, "output_index")) },
		"one index": func(event string, _ int) string { return test.Must(sjson.Set(event, "output_index", 0)) },
		"new ids": func(event string, i int) string {
			return strings.ReplaceAll(event, `"id":"`, fmt.Sprintf(`"id":"%d`, i))
		},
	} {
		f.Log(name)
		events := responseEvents(reply)
		for i, event := range events {
			events[i] = edit(event, i)
		}
		f.model.Script(streams(events...))
		f.has(f.respond(streaming).chunks(), "@reverse.0.response.output.#.[summary.0.text,content.0.text,name]",
			`[["Hm."],["Call [PHONE]"],["a"],["b"]]`)
	}
	f.model.Script(whole(strings.ReplaceAll(reply, "fc_b", "fc_a")))
	f.has(f.respond("").body, "output.#.name", `["a","b"]`)
	f.model.Script(whole(strings.Replace(reply, "completed", "failed", 1)))
	f.has(f.respond("").body, "error.code", "bad_model_reply")
}
