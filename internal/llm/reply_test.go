package llm

import (
	"net/http"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

func TestContentWithoutReasoning(t *testing.T) {
	for content, want := range map[string]string{
		`" hi\n"`: "hi",
		`[{"type":"thinking","text":"no"},{"type":"text","text":"h"},{"type":"text","text":"i"}]`: "hi",
		`"<think>no</think>\nhi"`:              "hi",
		`"it says </think>no, so</think> hi"`:  "hi",
		`"{\"reason\":\"has </think>\"}"`:      `{"reason":"has </think>"}`,
		"\"no</think>It ends at `</think>`.\"": "It ends at `</think>`.",
	} {
		reply, err := readReply(OpenAI, gjson.Parse(`{"choices":[{"message":{"reasoning_content":"no","content":`+content+`}}]}`))
		if err != nil || reply.Text != want {
			t.Errorf("%s: got %q, %v", content, reply.Text, err)
		}
	}
}

func TestErrorsInsideA200(t *testing.T) {
	type read struct {
		kind    Kind
		status  int
		message string
	}
	for body, want := range map[string]*read{
		`{"error":null,"choices":[{"delta":{"content":"error"}}],"base_resp":{"status_code":0}}`: nil,
		`{"type":"response.created","response":{"error":null}}`:                                  nil,
		`{"code":0,"message":"Success","choices":[]}`:                                            nil,
		`{"error":{"code":429,"message":"Slow down"}}`:                                           {Unavailable, 429, "Slow down"},
		`{"choices":[{},{"error":{"code":502,"message":"Gone"}}]}`:                               {Unavailable, 502, "Gone"},
		`{"error":{"code":429,"message":"Provider returned error","metadata":{"raw":"Busy"}}}`:   {Unavailable, 429, "Busy"},
		`{"error":{"code":400,"metadata":{"raw":"data: {\"error\":{\"code\":1301}}\n\n"}}}`:      {Refused, 400, refusedMessage},
		`{"error":{"code":400,"metadata":{"raw":{"error":{"message":"Too long"}}}}}`:             {Rejected, 400, "Too long"},
		`{"type":"error","error":{"type":"overloaded_error","message":"Busy"}}`:                  {Unavailable, 503, "Busy"},
		`{"type":"error","code":"other","message":"Odd"}`:                                        {Rejected, 0, "Odd"},
		`{"response":{"error":{"code":"invalid_prompt"}}}`:                                       {Refused, 0, refusedMessage},
		`{"base_resp":{"status_code":1008,"status_msg":"No balance"}}`:                           {Unavailable, 402, "No balance"},
		`{"error":"Unknown model"}`:                                                              {Rejected, 0, "Unknown model"},
	} {
		got := ReadError(http.StatusOK, nil, []byte(body))
		if (got == nil) != (want == nil) || got != nil && *want != (read{got.Kind, got.Status, got.Message}) {
			t.Errorf("%s: got %#v", body, got)
		}
	}
}

func FuzzReply(f *testing.F) {
	f.Add([]byte(`{"choices":[{"message":{"content":"<think>a</think>b","tool_calls":[{"function":{"name":"f"}}]}}]}`))
	f.Add([]byte(`[{"error":{"message":"m","details":[{"retryDelay":"1s"}]}}]`))
	f.Fuzz(func(t *testing.T, body []byte) {
		reply, err := readReply(OpenAI, gjson.ParseBytes(body))
		if err == nil && (reply.Text == "" && len(reply.ToolCalls) == 0 || !utf8.ValidString(reply.Text)) {
			t.Errorf("accepted %+v", reply)
		}
		if failure := ReadError(http.StatusTooManyRequests, nil, body); failure.Message == "" || !utf8.ValidString(failure.Message) {
			t.Errorf("got %+v", failure)
		}
	})
}
