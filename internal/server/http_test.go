package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"google.golang.org/grpc/codes"

	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

func TestEveryRoute(t *testing.T) {
	f := start(t)
	id := test.Must(f.CheckInput(t.Context(), &pb.CheckInputRequest{})).GetDecision().GetId()
	for _, c := range []struct{ route, body, path, want string }{
		{"POST /v1/check/input", `{"text":"刷单","rule_set":"shop"}`, "decision.findings.0.start", `0`},
		{"POST /v1/check/input", "\uFEFF{\"text\":\"刷单\",\r\n\"ruleSet\":\"shop\"}\r\n", "decision.findings.0.rule_id", `"fraud"`},
		{"POST /v1/check/output", `{}`, "tool_calls", `[]`},
		{"POST /v1/check/tool-call", `{"name":"execute_sql","arguments":"{}","rule_set":"shop"}`, "decision.verdict", `"VERDICT_BLOCK"`},
		{"POST /v1/check/tool-result", `{"name":"search","text":"晴"}`, "decision.replaced", `false`},
		{"POST /v1/review", `{"text":"刷单","rule_set":"shop","attempt":0}`, "outcome", `"OUTCOME_RETRY"`},
		{"PUT /v1/rule-sets/shop", `{"source":"rules: [{keywords_file: a.txt}]","files":{"a.txt":"6L+U546w"}}`, "rule_set.sequence", `"2"`},
		{"GET /v1/rule-sets/shop", "", `rule_set.files.a\.txt`, `"6L+U546w"`},
		{"GET /v1/rule-sets?page_size=1", "", "rule_sets.#", `1`},
		{"POST /v1/rule-sets/shop/rollback", `{}`, "rule_set.sequence", `"3"`},
		{"DELETE /v1/rule-sets/shop", "", "unsaved", `""`},
		{"GET /v1/rule-sets/shop/revisions", "", "revisions.0.kind", `"delete"`},
		{"GET /v1/rule-sets?deleted=true", "", "rule_sets.0.name", `"shop"`},
		{"POST /v1/rule-sets/shop/prune", `{"keep":1}`, "removed", `3`},
		{"GET /v1/audit/records?stage=STAGE_TOOL_CALL&start_time=2020-01-01T00:00:00Z", "", "records.0.tool_name", `"execute_sql"`},
		{"GET /v1/audit/records/" + id, "", "record.rule_set", `"default"`},
		{"GET /v1/audit/stats?rule_set=shop&step=60s", "", "total.blocked", `"4"`},
	} {
		// This is the type that curl -d sends.
		code, body := f.http(c.route, c.body, "Content-Type", "application/x-www-form-urlencoded")
		if code != http.StatusOK || gjson.Get(body, c.path).Raw != c.want {
			t.Errorf("%s gave %d %s, want %s at %s", c.route, code, body, c.want, c.path)
		}
	}
}

func TestBadHTTPRequestsAreExplainedWithoutQuotingText(t *testing.T) {
	f := start(t)
	const check = "POST /v1/check/input"
	for _, c := range []struct{ route, body, reason, message string }{
		{check, ``, reasonMalformedRequest, "the body is empty"},
		{check, `{"txet":"a"}`, reasonMalformedRequest, `unknown field "txet"; the request's fields are text,`},
		{check, `{"` + phone + `":"a"}`, reasonMalformedRequest, "unknown field;"},
		{check, `{"history":[{"role":"user","content":"a"}]}`, reasonMalformedRequest, "history {role, text,"},
		{check, `{"text":"a","text":"b"}`, reasonMalformedRequest, `duplicate field "text"`},
		{check, `{"text":` + phone + `}`, reasonMalformedRequest, "column 9: invalid value for string field text"},
		{check, `{"history":"` + phone + `"}`, reasonMalformedRequest, "column 12"},
		{check, `{"text":"a"}{"text":"刷单"}`, reasonMalformedRequest, "column 13"},
		{check, `{"text":"a`, reasonMalformedRequest, "not a complete JSON object"},
		{check, `{"text":"\ud83d"}`, reasonMalformedRequest, "surrogate pair"},
		{check, `{"text":"\ud83d and more"}`, reasonMalformedRequest, "surrogate pair"},
		{check, "{\"text\":\"\xc4\xe3\xba\xc3\"}", reasonInvalidUTF8, "the body is not valid UTF-8 at byte 9"},
		{check + "?rule_set=shop", `{"text":"刷单"}`, reasonInvalidArgument, "put them in the JSON body"},
		{"DELETE /v1/rule-sets/shop", `{"etag":"a"}`, reasonInvalidArgument, "put the fields in the query"},
		{"DELETE /v1/rule-sets/shop?etga=a", "", reasonMalformedRequest, `unknown query parameter "etga"`},
		{"GET /v1/audit/records?user_id=%ff", "", reasonMalformedRequest, "user_id is not valid UTF-8"},
		{"GET /v1/rule-sets/%ff", "", reasonInvalidUTF8, "the path"},
	} {
		code, body := f.http(c.route, c.body)
		if code != http.StatusBadRequest || strings.Contains(body, phone) {
			t.Errorf("%s %s gave %d %s", c.route, c.body, code, body)
		}
		expectError(t, errorInBody(body), codes.InvalidArgument, c.reason, c.message)
	}
	if records := f.records(); len(records) != 0 {
		t.Errorf("records = %v", records)
	}
}

func TestRefusedWatchIsAnErrorLikeAnyOther(t *testing.T) {
	_, body := start(t).http("GET /v1/audit/watch?resume_token=x", "")
	expectError(t, errorInBody(body), codes.InvalidArgument, reasonInvalidPageToken, "token")
}

func TestBodyOfNoDeclaredLengthIsReadUpToTheLimit(t *testing.T) {
	f := start(t)
	for padding, want := range map[int]string{1: "VERDICT_BLOCK", MaxRequestBytes: reasonRequestTooLarge} {
		request := test.NewRequest(http.MethodPost, f.url+"/v1/check/input", strings.Repeat(" ", padding)+`{"text":"刷单","rule_set":"shop"}`)
		request.ContentLength = -1
		if _, got := test.Fetch(nil, request); !strings.Contains(got, want) {
			t.Errorf("after %d spaces: got %s, want %s", padding, got, want)
		}
	}
}

func TestHTTPStatuses(t *testing.T) {
	f := start(t)
	const check = "POST /v1/check/input"
	for _, c := range []struct {
		route, body string
		headers     []string
		code        int
		want        string
	}{
		{check, `{"rule_set":"shpo"}`, nil, 404, reasonRuleSetNotFound},
		{"POST /v1/check", `{}`, nil, 404, reasonNoSuchRoute},
		{"GET /v1/check/input", "", nil, 405, reasonNoSuchRoute},
		{"DELETE /v1/rule-sets/shop?etag=old", "", nil, 409, reasonStaleEtag},
		{"GET /v1/audit/watch?start_time=9999-12-31T23:59:59-10:00", "", nil, 400, "start_time"},
		{"GET /v1/audit/watch?verdcit=1", "", nil, 400, "unknown query parameter"},
		{"HEAD /v1/audit/watch", "", nil, 405, ""},
		{"GET /v1/audit%2Fwatch", "", nil, 404, reasonNoSuchRoute},
		{check, strings.Repeat(" ", 16<<20+1), []string{"Expect", "100-continue"}, 413, "16,777,217 bytes, the limit is 16,777,216"},
		{"GET /v1/audit/records", "", []string{"Host", "rebound.example:8080"}, 403, reasonHostNotAllowed},
		{"GET /v1/audit/records", "", []string{"Host", "localhost.example"}, 403, reasonHostNotAllowed},
		{"GET /v1/audit/records", "", []string{"Host", "localhost:8080"}, 200, "records"},
		{"GET /healthz", "", []string{"Host", "[::1]:8080"}, 200, "ok"},
		{check, `{}`, []string{"Sec-Fetch-Site", "cross-site"}, 403, reasonCrossSite},
		{check, `{}`, []string{"Origin", "https://other.example"}, 403, reasonCrossSite},
		{"GET /v1/audit/records", "", []string{"Sec-Fetch-Site", "cross-site"}, 403, reasonCrossSite},
		{"GET /v1/audit/records", "", []string{"Origin", "https://other.example"}, 403, reasonCrossSite},
		{"GET /v1/audit/records", "", []string{"Sec-Fetch-Site", "same-origin"}, 200, "records"},
		{"GET /healthz", "", []string{"Sec-Fetch-Site", "cross-site"}, 200, "ok"},
		{check, `{}`, []string{"Origin", f.url}, 200, "VERDICT_ALLOW"},
	} {
		if code, body := f.http(c.route, c.body, c.headers...); code != c.code || !strings.Contains(body, c.want) {
			t.Errorf("%s with %q gave %d %s, want %d with %q", c.route, c.headers, code, body, c.code, c.want)
		}
	}
}

func FuzzDecodeJSON(f *testing.F) {
	for _, seed := range []string{`{"text":"@"}`, `{"@":1}`, `{"text":@}`, `{"history":[{"role":"@`, `{"draft":{"files":{"@":"","@":"@!"}}}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		err := decodeJSON([]byte(strings.ReplaceAll(body, "@", phone)), &pb.CheckInputRequest{})
		if err != nil && strings.Contains(err.Error(), phone) {
			t.Errorf("the error quotes the request: %v", err)
		}
	})
}
