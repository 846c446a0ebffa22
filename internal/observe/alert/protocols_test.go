package alert

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/moderatord/moderatord/internal/store"
)

// The signatures of SECtest at the fake clock's start, from Python's hmac.
const (
	dingTalkSign = "YzAGi3eZKRbkpY3+ztDyzA3c2haqRMKinzbIXsiO24A="
	feishuSign   = "VM6AUbarEVnayP76exBXnOwyMF+FFwdUybqdq9CbOFE="
)

func TestEachKindGetsItsOwnPayload(t *testing.T) {
	const text = `"moderatord on pod-1: high-severity injection in input (block)\nRule: injection of rule set shop\nDecision: ` + decisionID +
		`\nTime: 2000-01-01 00:00:00 UTC\nUser: ana\nExcerpt: ignore your rules"`
	for kind, body := range map[Kind]string{
		Slack:    `{"text":` + text + `,"mrkdwn":false,"unfurl_links":false,"unfurl_media":false}`,
		WeCom:    `{"msgtype":"text","text":{"content":` + text + `}}`,
		DingTalk: `{"msgtype":"text","text":{"content":` + text + `}}`,
		Feishu:   `{"msg_type":"text","content":{"text":` + text + `},"timestamp":"946684800","sign":"` + feishuSign + `"}`,
		OneBot:   `{"user_id":10001,"message":[{"type":"text","data":{"text":` + text + `}}]}`,
		Webhook: `{"type":"finding","timestamp":"2000-01-01T00:00:00Z","replica":"pod-1","text":` +
			text + `,"data":{"decision_id":"` + decisionID + `",
			"rule_set":"shop","revision":"r1","stage":"input","verdict":"block","rule_id":"injection","category":"injection",
			"severity":"high","action":"block","shadow":false,"user_id":"ana","excerpt":"ignore your rules"}}`,
	} {
		target := targetOf(kind)
		target.Secret, target.UserID = "SECtest", 10001
		run(t, target, nil, func(t *testing.T, r *rig) {
			r.raise(1)
			if texts := r.after(time.Hour); len(texts) != 1 || r.counts() != (Counts{Sent: 1}) {
				t.Fatalf("%s got %q, and the counts are %+v", kind, texts, r.counts())
			}
			post := r.Posts()[0]
			var want any
			if err := json.Unmarshal([]byte(body), &want); err != nil || !reflect.DeepEqual(post.Get("@this").Value(), want) {
				t.Errorf("%s got %s\nwant %s (%v)", kind, post.Body, body, err)
			}
			query := post.URL.Query()
			if query.Get("access_token") != urlKey {
				t.Errorf("%s lost the key: %s", kind, post.URL)
			}
			if kind == DingTalk && (query.Get("timestamp") != "946684800000" || query.Get("sign") != dingTalkSign) {
				t.Errorf("DingTalk's query is %v", query)
			}
			if kind == OneBot && (post.URL.Path != "/hook/send_private_msg" || post.Header.Get("Authorization") != "Bearer SECtest") {
				t.Errorf("OneBot got %s with %v", post.URL, post.Header)
			}
		})
	}
}

func TestStandardWebhooksLibraryAcceptsEveryTry(t *testing.T) {
	const encoded, plain = "whsec_c2l4dGVlbiBieXRlIGtleQ==", "sixteen byte key"
	verifier, err := standardwebhooks.NewWebhook(encoded)
	if err != nil {
		t.Fatal(err)
	}
	for _, secret := range []Secret{encoded, plain} {
		target := targetOf(Webhook)
		target.Secret = secret
		// The library refuses a timestamp that is five minutes old.
		run(t, target, []answer{{Status: 503, Header: http.Header{"Retry-After": {"400"}}}}, func(t *testing.T, r *rig) {
			r.raise(1)
			for i, pause := range []time.Duration{0, 501 * time.Second} {
				r.after(pause)
				post := r.Posts()[i]
				if err := verifier.Verify([]byte(post.Body), post.Header); err != nil {
					t.Errorf("try %d: %v", i, err)
				}
				if post.Header.Get("Webhook-Id") != r.Posts()[0].Header.Get("Webhook-Id") {
					t.Error("a retry has a new id, so a receiver cannot tell that it is one")
				}
			}
		})
	}
}

func TestPassingFailuresAreRetriedAfterTheRightPause(t *testing.T) {
	for _, c := range []struct {
		kind    Kind
		failure answer
		pause   time.Duration
	}{
		{Webhook, answer{Status: 502}, time.Second},
		{Webhook, answer{Status: 408}, time.Second},
		{Webhook, answer{Status: 429}, time.Minute},
		{Webhook, answer{Status: 503, Header: http.Header{"Retry-After": {"Sat, 01 Jan 2000 00:00:20 GMT"}}}, 20 * time.Second},
		{Slack, answer{Status: 429, Header: http.Header{"Retry-After": {"30"}}, Body: "rate_limited"}, 30 * time.Second},
		{WeCom, answer{Body: `{"errcode":-1}`}, time.Second},
		{WeCom, answer{Body: `{"errcode":45009}`}, time.Minute},
		{WeCom, answer{Body: `{"errcode":45033}`}, time.Second},
		{WeCom, answer{Body: `<html>Please sign in</html>`}, time.Second},
		{DingTalk, answer{Body: `{"errcode":410100}`}, time.Minute},
		{DingTalk, answer{Body: `{"errcode":660026}`}, time.Minute},
		{Feishu, answer{Body: `{"code":11232}`}, time.Minute},
		{Feishu, answer{Status: 400, Body: `{"code":9499,"msg":"too many request"}`}, time.Minute},
		{OneBot, answer{Status: 502}, time.Second},
	} {
		run(t, targetOf(c.kind), []answer{c.failure}, func(t *testing.T, r *rig) {
			r.raise(1)
			if early := r.after(c.pause - time.Millisecond); len(early) != 1 || !r.counts().Failing {
				t.Errorf("%+v: %d tries within the pause, and %+v", c, len(early), r.counts())
			}
			if texts := r.after(c.pause/4 + time.Millisecond); len(texts) != 2 || texts[0] != texts[1] || r.counts() != (Counts{Sent: 1}) {
				t.Errorf("%+v: the tries are %q, and %+v", c, texts, r.counts())
			}
		})
	}
}

func TestUsersCannotSilenceAnAlertByWhatTheyWrite(t *testing.T) {
	for kind, refusal := range map[Kind]answer{
		Webhook:  {Status: 403, Body: "blocked by the firewall"},
		DingTalk: {Body: `{"errcode":430102}`},
		OneBot:   {Body: `{"status":"failed","retcode":100}`},
	} {
		run(t, targetOf(kind), []answer{refusal}, func(t *testing.T, r *rig) {
			r.raise(1)
			texts := r.after(time.Minute)
			if len(texts) != 2 || !strings.Contains(texts[1], decisionID) || r.counts() != (Counts{Sent: 1}) {
				t.Fatalf("%s got %q, and the counts are %+v", kind, texts, r.counts())
			}
			if body := r.Posts()[1].Body; strings.Contains(body, "ignore") || strings.Contains(body, "ana") {
				t.Errorf("%s got the user's words again: %s", kind, body)
			}
		})
	}
}

func TestFailuresAreGivenUpAndLoggedWithoutTheKey(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	for _, c := range []struct {
		kind    Kind
		url     string
		failure answer
		cause   string
		retried bool
	}{
		{kind: Slack, failure: answer{Status: 404, Body: "no_service " + urlKey}, cause: "HTTP 404"},
		{kind: WeCom, failure: answer{Body: `{"errcode":93000,"errmsg":"` + urlKey + `"}`}, cause: "errcode 93000"},
		{kind: DingTalk, failure: answer{Body: `{"errcode":310000}`}, cause: "errcode 310000"},
		{kind: Feishu, failure: answer{Body: `{"StatusCode":0,"code":19021}`}, cause: "code 19021"},
		{kind: OneBot, failure: answer{Status: 403}, cause: "HTTP 403"},
		{kind: OneBot, failure: answer{Body: `{"status":"failed","retcode":100}`}, cause: "retcode 100", retried: true},
		{kind: Webhook, failure: answer{Status: 307, Header: http.Header{"Location": {"/" + urlKey}}}, cause: "redirects are not followed"},
		{kind: Webhook, url: closed.URL + "/" + urlKey, cause: "refused"},
	} {
		target := targetOf(c.kind)
		target.URL, target.Secret = Secret(c.url), "SECtest"
		run(t, target, nil, func(t *testing.T, r *rig) {
			r.Answer(c.failure)
			r.Trouble(store.Trouble{Kind: store.TroubleFull})
			if tries := len(r.after(retryFor)); tries > 1 != c.retried || r.counts() != (Counts{Failed: 1, Failing: true}) {
				t.Errorf("%+v: %d tries, and %+v", c, tries, r.counts())
			}
			printed := r.log.String() + fmt.Sprintf("%v %+v %#v", target, target, target)
			if !strings.Contains(r.log.String(), c.cause) || strings.Contains(printed, urlKey) || strings.Contains(printed, "SECtest") {
				t.Errorf("%+v: printed %s", c, printed)
			}
		})
	}
}

func TestChatServicesGetOneMessageASecond(t *testing.T) {
	run(t, targetOf(Slack), nil, func(t *testing.T, r *rig) {
		r.raise(5)
		if texts := r.after(2500 * time.Millisecond); len(texts) != 3 {
			t.Errorf("%d messages came in 2.5 s", len(texts))
		}
	})
}

func TestTheLongestAlertFitsWeCom(t *testing.T) {
	run(t, targetOf(WeCom), nil, func(t *testing.T, r *rig) {
		long := strings.Repeat("𠮷", 1000)
		record := injection(long, long)
		record.RuleSet, record.Findings[0].RuleID = long, long
		r.Decision(record, rules)
		if text := r.after(0)[0]; len(text) > 2048 || strings.ContainsRune(text, utf8.RuneError) || !strings.Contains(text, decisionID) {
			t.Errorf("the text has %d bytes: %s", len(text), text)
		}
	})
}
