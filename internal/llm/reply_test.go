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
	for body, want := range map[string]*Error{
		`{"error":null,"choices":[{"delta":{"content":"error"}}],"base_resp":{"status_code":0}}`: nil,
		`{"type":"response.created","response":{"error":null}}`:                                  nil,
		`{"code":0,"message":"Success","choices":[]}`:                                            nil,
		`{"error":{"code":429,"message":"Slow down"}}`:                                           {Kind: Unavailable, Status: 429, Message: "Slow down"},
		`{"choices":[{},{"error":{"code":502,"message":"Gone"}}]}`:                               {Kind: Unavailable, Status: 502, Message: "Gone"},
		`{"error":{"code":429,"message":"Provider returned error","metadata":{"raw":"Busy"}}}`:   {Kind: Unavailable, Status: 429, Message: "Busy"},
		`{"error":{"code":400,"metadata":{"raw":{"error":{"message":"Too long"}}}}}`:             {Kind: Rejected, Status: 400, Message: "Too long"},
		`{"type":"error","error":{"type":"overloaded_error","message":"Busy"}}`:                  {Kind: Unavailable, Status: 503, Message: "Busy"},
		`{"type":"error","code":"other","message":"Odd"}`:                                        {Kind: Rejected, Message: "Odd"},
		`{"response":{"error":{"code":"invalid_prompt"}}}`:                                       {Kind: Refused, Message: refusedMessage},
		`{"base_resp":{"status_code":1008,"status_msg":"No balance"}}`:                           {Kind: Unavailable, Status: 402, Message: "No balance"},
		`{"error":"Unknown model"}`:                                                              {Kind: Rejected, Message: "Unknown model"},
	} {
		got := ReadError(http.StatusOK, nil, []byte(body))
		if (got == nil) != (want == nil) || got != nil && (got.Kind != want.Kind || got.Error() != want.Error()) {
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
