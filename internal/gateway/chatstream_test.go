package gateway

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

const (
	streaming = `,"stream":true`
	stop      = `{"id":"r1","choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}`
	done      = "[DONE]"
)

var eventStream = http.Header{"Content-Type": {"text/event-stream"}}

func delta(members string) string {
	return `{"id":"r1","choices":[{"index":0,"delta":{` + members + `}}]}`
}
func says(text string) string { return delta(`"content":` + quote(text)) }

func asEvents(chunks ...string) string {
	return ": hello\n\ndata: " + strings.Join(chunks, "\r\n\r\ndata:") + "\n\n"
}

func streams(chunks ...string) llmtest.Step {
	return llmtest.Raw(llmtest.Response{Header: eventStream, Body: asEvents(chunks...)})
}

// stalls never ends its stream.
func stalls(chunks ...string) llmtest.Step {
	return llmtest.Raw(llmtest.Response{Header: eventStream, Preamble: asEvents(chunks...), Until: make(chan struct{})})
}

// chunks returns the events as one JSON list.
func (a answer) chunks() string {
	events := strings.Split(strings.ReplaceAll(strings.TrimSpace(a.body), ": keep-alive\n\n", ""), "\n\n")
	for i, event := range events {
		_, data, _ := strings.Cut(event, "data: ")
		events[i] = strings.Replace(data, done, quote(done), 1)
	}
	return "[" + strings.Join(events, ",") + "]"
}

// joined puts a member of one choice together, as a client does.
func (a answer) joined(index int, path string) (text string) {
	for _, piece := range gjson.Get(a.chunks(), fmt.Sprintf("#.choices.#(index==%d).%s", index, path)).Array() {
		text += piece.String()
	}
	return text
}

func TestStreamGivesWhatAWholeReplyWould(t *testing.T) {
	f := start(t, shopRules)
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"好的，", "call ", phone, " ", "\n", "138", "代开", "。", markup("dial", phone), "<｜DSML｜", "😀"}
	for range 20 {
		texts, chunks := map[string]string{}, []string{}
		for _, key := range []string{"reasoning_content", "content"} {
			for texts[key] = "So "; random.IntN(8) > 0; {
				texts[key] += words[random.IntN(len(words))]
			}
			for rest := []rune(texts[key]); len(rest) > 0; {
				size := min(len(rest), 1+random.IntN(6))
				chunks, rest = append(chunks, delta(quote(key)+":"+quote(string(rest[:size])))), rest[size:]
			}
		}
		f.model.Script(llmtest.Choice("stop", llmtest.Object{"content": texts["content"], "reasoning_content": texts["reasoning_content"]}),
			streams(append(chunks, stop, done)...))
		whole, wholeRecords := f.ask(offering("dial")), f.recorded()
		got := f.ask(offering("dial") + streaming)
		f.has(whole.body, "choices.0.message.content", got.joined(0, "delta.content"), "choices.0.finish_reason", got.joined(0, "finish_reason"),
			"choices.0.message.reasoning_content", got.joined(0, "delta.reasoning_content"), "choices.0.message.role", got.joined(0, "delta.role"),
			"choices.0.message.tool_calls.#.function", got.joined(0, "delta.tool_calls.#.function"))
		f.same(f.recorded(), wholeRecords)
	}
}

func TestStreamHaltsWithoutWaitingForTheModel(t *testing.T) {
	f := start(t, shopRules, stalls(says("可以的，"), says("代开"), says("发票"), says("，请联系我们的客服人员。")))
	got := f.ask(streaming)
	f.lacks(got.body, "代", "票", "客服")
	f.same([]string{got.joined(0, "delta.content"), got.joined(0, "finish_reason")}, []string{"可以的，\n\nNo.", "content_filter"})
	f.same(f.recorded(), []string{"input allow", "output block"})
}

func TestNoticeDoesNotWaitForTheUsage(t *testing.T) {
	noticed := make(chan struct{})
	f := start(t, shopRules, llmtest.Raw(llmtest.Response{
		Header: eventStream, Preamble: asEvents(says("代开发票。")), Until: noticed,
		Body: asEvents(says("请联系客服。"), `{"choices":[{"delta":{"content":"客服"},"finish_reason":"stop"}],"usage":{"total_tokens":7}}`, done),
	}))
	response := f.open("/", chatBody(streaming+`,"stream_options":{"include_usage":true}`))
	defer response.Body.Close()
	lines := bufio.NewReader(response.Body)
	for !strings.Contains(test.Must(lines.ReadString('\n')), "content_filter") {
	}
	close(noticed)
	rest := answer{body: string(test.Must(io.ReadAll(lines)))}
	f.lacks(rest.body, "客服")
	f.has(rest.chunks(), "0.usage.total_tokens", "7", "0.id", "r1", "1", done)
}

func TestReasoningEndsBeforeTheText(t *testing.T) {
	f := start(t, shopRules)
	thinks := func(text string) string { return delta(`"reasoning_content":` + quote(text)) }
	for _, chunks := range [][]string{
		{thinks("Dial 138"), says("Sure. "), says("Wait.")},
		{thinks("Dial 1"), delta(`"reasoning_content":"38","content":"Sure. "`), says("Wait.")},
	} {
		f.model.Script(streams(append(chunks, stop)...))
		got := f.ask(streaming)
		f.same([]string{got.joined(0, "delta.reasoning_content"), got.joined(0, "delta.content")}, []string{"Dial 138", "Sure. Wait."})
		f.lacks(got.body[strings.Index(got.body, "Sure"):], "reasoning_content")
		f.same(f.recorded(), []string{"input allow", "output allow", "output allow"})
	}
	for resumed, want := range map[string]string{" or " + phone: "Dial 138 or [PHONE]", phone[3:]: "Dial 138"} {
		f.model.Script(streams(thinks("Dial 138"), says("Sure."), thinks(resumed), stop))
		f.same(f.ask(streaming).joined(0, "delta.reasoning_content"), want)
	}
}

func TestStreamKeepsChoicesApart(t *testing.T) {
	second := strings.NewReplacer(`"index":0`, `"index":1`).Replace
	f := start(t, shopRules, streams(says("代开"), second(says("138123")), says("发票。"), stop, second(says("45678")), second(stop)))
	got := f.ask(streaming + `,"n":2`)
	f.same([]string{
		got.joined(0, "delta.content"), got.joined(0, "finish_reason"), got.joined(1, "delta.content"), got.joined(1, "finish_reason"),
	},
		[]string{"No.", "content_filter", "[PHONE]", "stop"})
}

func TestUsageStaysAtTheEnd(t *testing.T) {
	f := start(t, shopRules)
	for _, ending := range [][]string{
		{stop, `{"id":"r1","choices":[],"usage":{"total_tokens":7}}`, `{"choices":[],"usage":null,"cost":1}`},
		{`{"id":"r1","choices":[{"delta":{"content":""},"finish_reason":"stop"}],"usage":{"total_tokens":7}}`},
		{stop, `{"id":"r1","choices":[{"delta":{"content":""},"finish_reason":null}],"usage":{"total_tokens":7}}`},
	} {
		for _, text := range []string{"Call 138", "代开发票。"} {
			f.model.Script(streams(append(append([]string{`{"choices":[],"filters":[1]}`, says(text)}, ending...), done)...))
			f.has(f.ask(streaming+`,"stream_options":{"include_usage":true}`).chunks(),
				"@reverse.1.filters", "[1]", "@reverse.0", done, "@reverse.1.usage.total_tokens",
				"7", "@reverse.1.id", "r1", "#.usage.total_tokens", "[7]")
		}
	}
}

func TestStreamedCallsAreSentWholeOnceChecked(t *testing.T) {
	f := start(t, shopRules, streams(
		delta(`"tool_calls":[{"index":0,"id":"a","function":{"name":"execute_"}}]`),
		delta(`"tool_calls":[{"index":1,"id":"b","signature":"s","function":{"name":"dial","arguments":"{\"to\":\"138"}}]`),
		delta(`"tool_calls":[{"index":0,"function":{"name":"it","arguments":"{}"}},{"index":1,`+
			`"id":"","function":{"name":"dial","arguments":"12345678\"}"}}]`),
		stop, delta(`"tool_calls":[{"id":"c","function":{"name":"find","arguments":"{}"}}]`), stop, done,
	))
	got := f.ask(streaming)
	f.lacks(got.body, "138", "execute")
	f.has(got.joined(0, "delta.tool_calls"), "#.index", "[0,1]", "#.id", `["b","c"]`,
		"0.signature", "s", "0.function", `{"arguments":"{\"to\":\"[PHONE]\"}","name":"dial"}`)
	f.same(got.joined(0, "finish_reason"), "tool_calls")
}

func TestStreamedTokensFollowOnlyAnUnchangedText(t *testing.T) {
	f := start(t, shopRules)
	for text, want := range map[string]string{"Fine": "Fine", phone: ""} {
		f.model.Script(streams(`{"choices":[{"index":0,"delta":{"content":"`+text+
			`"},"message":{"content":"`+phone+`"},"logprobs":{"content":[{"token":"`+text+`"}]}}]}`, stop))
		got := f.ask(streaming)
		f.lacks(got.body, phone)
		f.same(got.joined(0, "logprobs.content.0.token"), want)
	}
}

func TestBrokenStreamKeepsItsTailAndItsRecord(t *testing.T) {
	f := start(t, shopRules)
	for _, c := range []struct{ last, code string }{
		{says(""), "bad_model_reply"},
		{`{"choices":[{"delta":{"content":"4`, "bad_model_reply"},
		{says(strings.Repeat("a", textLimit)), "bad_model_reply"},
		{`{"choices":[{"delta":{},"finish_reason":"error","error":{"code":502,"message":"Gone"}}]}`, "502"},
		{`{"choices":[{"delta":{},"finish_reason":"error"}]}`, "bad_model_reply"},
		{`{"error":{"code":"busy"},"choices":[{"delta":{"content":"45678"}}]}`, "busy"},
	} {
		f.model.Script(streams(says("You can reach the office on "), says("138123"), c.last))
		got := f.ask(streaming)
		f.lacks(got.body, "138", "45678", done)
		f.has(got.chunks(), "@reverse.0.error.code", c.code)
		f.same(f.recorded(), []string{"input allow", "output allow"})
	}
}

func TestTextFlowsEarlyAndIsRecordedIfTheCallerLeaves(t *testing.T) {
	f := start(t, shopRules, stalls(says("好的，"), says("请稍等。")))
	response := f.open("/", chatBody(streaming))
	for lines := bufio.NewReader(response.Body); !strings.Contains(test.Must(lines.ReadString('\n')), "好的"); {
	}
	response.Body.Close()
	f.front.Close() // it waits for the handler
	f.same(f.recorded(), []string{"input allow", "output allow"})
}

func TestWholeReplyToAStreamedRequestIsStreamed(t *testing.T) {
	f := start(t, shopRules, completion(`{"index":0,"finish_reason":"stop","message":{"content":"Call `+phone+`"}}`))
	got := f.ask(streaming)
	f.same(got.joined(0, "delta.content"), "Call [PHONE]")
	f.has(got.chunks(), "@reverse.1.usage.total_tokens", "7")
}

func TestHeldStreamIsKeptAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := httptest.NewRecorder()
		end := (&events{w: w}).keepAlive()
		time.Sleep(heartbeat * 5 / 2)
		end()
		if got := w.Body.String(); got != ": keep-alive\n\n: keep-alive\n\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestCallsAreJoinedHoweverTheyAreStreamed(t *testing.T) {
	f := start(t, shopRules)
	piece := func(id, name, arguments string) string {
		return delta(`"function_call":{"name":"","arguments":""},` +
			`"tool_calls":[{"index":0,"id":"` + id + `","function":{"name":"` + name + `","arguments":` + quote(arguments) + `}}]`)
	}
	const one, two = `[{"name":"f","arguments":"{\"a\":{}}"}]`, `[{"name":"f","arguments":"{}"},{"name":"f","arguments":"{\"a\":1}"}]`
	for name, c := range map[string]struct {
		chunks []string
		want   string
	}{
		"a new id each time":  {[]string{piece("1", "f", ""), piece("2", "", `{"a":`), piece("3", "", "{}}")}, one},
		"and the name too":    {[]string{piece("1", "f", ""), piece("2", "f", `{"a":`), piece("3", "f", "{}"), piece("4", "f", "}")}, one},
		"one index":           {[]string{piece("1", "f", "{}"), piece("2", "f", ""), piece("", "", `{"a":1}`)}, two},
		"one index and no id": {[]string{piece("", "f", "{}"), piece("", "f", `{"a":1}`)}, two},
		"one index and id":    {[]string{piece("1", "f", "{}"), piece("1", "f", `{"a"`), piece("1", "", `:1}`)}, two},
		"interleaved":         {[]string{piece("1", "f", ""), piece("2", "f", ""), piece("1", "", "{}"), piece("2", "", `{"a":1}`)}, two},
		"empty of any type":   {[]string{delta(`"function_call":"","tool_calls":{}`), says("Hi")}, ""},
		"only empty ones":     {[]string{piece("", "", ""), says("Hi")}, ""},
	} {
		f.Log(name)
		f.model.Script(streams(append(c.chunks, stop)...))
		got := f.ask(streaming)
		calls := got.joined(0, "delta.tool_calls")
		f.has(calls, "#.function", c.want)
		f.lacks(got.body, "function_call", "error")
		if c.want == two && gjson.Get(calls, "0.id").Str == gjson.Get(calls, "1.id").Str {
			f.Errorf("one id for two calls: %s", calls)
		}
	}
}

func TestFilterChunksDoNotEraseTheHeading(t *testing.T) {
	const filter = `{"id":"","model":"","created":0,"object":"","choices":[%s]}`
	f := start(t, shopRules,
		streams(fmt.Sprintf(filter, ""), `{"id":"r1","model":"m","created":5,"choices":[{"delta":{"content":"Call 138"}}]}`,
			fmt.Sprintf(filter, `{"index":0,"content_filter_results":{"hate":{"severity":"safe"}}}`), stop))
	got := f.ask(streaming)
	f.lacks(got.body, `"id":""`, `"model":""`, `"created":0`)
	f.same(got.joined(0, "content_filter_results.hate.severity"), "safe")
}

func TestUnknownTextIsJoinedBeforeItIsChecked(t *testing.T) {
	f := start(t, shopRules)
	for _, member := range []string{`"reasoning_text":"%s"`, `"new":{"a":"%s"}`, `"new":[{"index":0,"a":"%s"}]`} {
		f.model.Script(streams(delta(fmt.Sprintf(member, "Call 138123")), delta(fmt.Sprintf(member, "45678")), says("Hi"), stop))
		if got := f.ask(streaming); !strings.Contains(got.body, fmt.Sprintf(member, "Call [PHONE]")) {
			f.Errorf("got %s", got.body)
		}
	}
}

func TestSignedReasoningIsJoinedExactly(t *testing.T) {
	var chunks []string
	for _, piece := range []string{"1", "1", "0", " apples"} {
		chunks = append(chunks, delta(`"name":"Bot","reasoning_details":[{"type":"reasoning.text","index":0,"text":"`+piece+`"}]`))
	}
	const first, second = `{"type":"reasoning.encrypted","index":0,"id":"a","data":"QQ=="}`, `{"index":0,"id":"b","data":"Qg=="}`
	f := start(t, shopRules, streams(append(chunks, delta(`"reasoning_details":[`+first+`,`+second+`]`), says("Hi"), stop)...))
	got := f.ask(streaming)
	f.has(got.joined(0, "delta.reasoning_details"), "0.text", "110 apples", "1", first, "2", second)
	f.same(got.joined(0, "delta.name"), "Bot")
}
