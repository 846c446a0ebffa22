package client

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"google.golang.org/grpc/codes"

	"github.com/moderatord/moderatord/e2e/test"
)

func TestStreamJoinsSplitCharacters(t *testing.T) {
	_, c := start(t)
	for text, want := range map[string]string{
		" \n电话 " + phone + " 😀": " \n电话 [PHONE] 😀", "a\xffb\xe4\xbd": "a\uFFFDb\uFFFD", "": "", "  ": "  ",
	} {
		var bytes []string
		for i := range len(text) {
			bytes = append(bytes, text[i:i+1])
		}
		shown, reply, err := drain(c.Stream(t.Context(), chunksOf(bytes...), Chat{}))
		expect(t, []any{shown, reply.Text, reply.Replaced, err}, []any{want, want, false, nil})
	}
}

func TestHaltStopsTheModel(t *testing.T) {
	_, c := start(t)
	written := 0
	shown, reply, err := drain(c.Stream(t.Context(), func(yield func(string, error) bool) {
		for next := "Sure. 代开"; written < 1000 && yield(next, nil); next = "发票, and more. " {
			written++
		}
	}, Chat{}))
	expect(t, []any{strings.Contains(shown, "代"), reply.Text, reply.Replaced, err, written < 5}, []any{false, "No.", true, nil, true})
}

func TestStreamThatEndsEarlyDecidesNothing(t *testing.T) {
	server, c := start(t)
	left := c.Stream(t.Context(), chunksOf("Hello there. ", "More."), Chat{})
	for range left.Text() {
		break
	}
	expect(t, errors.Is(errorOf(left.Result()), ErrUnfinished), true)
	test.Await(t, "the record", func() bool { return len(server.Records()) == 1 })

	broken := errors.New("the model broke")
	_, _, err := drain(c.Stream(t.Context(), func(yield func(string, error) bool) { _ = yield("Hi. ", nil) && yield("", broken) }, Chat{}))
	expect(t, errors.Is(err, broken), true)

	_, _, err = drain(c.Stream(t.Context(), chunksOf("Hi. "), Chat{RuleSet: "none"}))
	expectError(t, err, codes.NotFound, "RULE_SET_NOT_FOUND")

	shown, _, err := drain(c.Stream(t.Context(), func(yield func(string, error) bool) {
		yield("Hi. ", nil)
		server.Kill()
		yield("Unchecked.", nil)
	}, Chat{}))
	expectError(t, err, codes.Unavailable, "")
	expect(t, strings.Contains(shown, "Unchecked"), false)
}

func delta(fields string) string { return `{"choices":[{"index":0,"delta":{` + fields + `}}]}` }

func TestStreamOpenAI(t *testing.T) {
	server, c := start(t)
	_, reply, err := drain(c.StreamOpenAI(t.Context(), chunksOf(delta(`"content":"a \uD83D"`), delta(`"content":"\udd2b b"`)), Chat{}))
	expect(t, []any{reply.Text, err}, []any{"No.", nil})

	server.Publish("shop", "rules: [{require: '。$', scope: output}]")
	_, reply, err = drain(c.StreamOpenAI(t.Context(), chunksOf(
		delta(`"content":null,"reasoning_content":"hm"`), delta(`"content":"\n\n"`),
		delta(`"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{\"x\":\"\ud83d"}}]`),
		delta(`"tool_calls":[{"index":1,"id":"b","function":{"name":"g","arguments":"{}"},"signature":"s"}]`),
		delta(`"tool_calls":[{"index":0,"function":{"arguments":"\ude00\"}"}}]`),
		delta(`"tool_calls":[{"id":"c","function":{"name":"h"}}]`),
		`{"choices":[{"index":1,"delta":{"content":"another choice"}}]}`, `{"choices":[],"usage":{}}`,
	), Chat{}))
	expect(t, err, nil)
	expect(t, reply.Message, Message{Role: "assistant", Extra: object{"reasoning_content": "hm"}, ToolCalls: []ToolCall{
		{"a", "f", `{"x":"😀"}`, object{}}, {"b", "g", "{}", object{"signature": "s"}}, {"c", "h", "", object{}},
	}})

	for _, bad := range []string{"plain text", `{"error":{"message":"overloaded"}}`} {
		if _, _, err := drain(c.StreamOpenAI(t.Context(), chunksOf(bad), Chat{})); err == nil {
			t.Errorf("%s gave no error", bad)
		}
	}
}

func FuzzSplitDeltasDecodeAsTheWhole(f *testing.F) {
	for _, pair := range [][2]string{{`\ud83d`, `\ude00`}, {`\\ud83d`, `x`}, {`\\\ud83d`, ``}, {"\xe4\xbd", "\xa0"}, {`\ud83d`, `\ud83d`}} {
		f.Add(pair[0], pair[1])
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		var got, want string
		if !json.Valid([]byte(`"`+first+`"`)) || !json.Valid([]byte(`"`+second+`"`)) ||
			json.Unmarshal([]byte(`"`+first+second+`"`), &want) != nil {
			return
		}
		for text, err := range new(deltas).text(chunksOf(delta(`"content":"`+first+`"`), delta(`"content":"`+second+`"`))) {
			got += test.Must(text, err)
		}
		if got != want || !utf8.ValidString(got) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
