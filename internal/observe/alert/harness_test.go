package alert

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/observe/alert/alerttest"
	"github.com/moderatord/moderatord/internal/ruleset"
)

type answer = alerttest.Answer

const urlKey, decisionID = "key-in-the-url", "00064a1b2c3d4e5f-n1"

// services has each kind's answer to a good post, and where its body has the text.
var services = map[Kind]struct {
	success answer
	text    string
}{
	Webhook:  {answer{Status: 204}, "text"},
	Slack:    {answer{Body: "ok"}, "text"},
	WeCom:    {answer{Body: `{"errcode":0,"errmsg":"ok"}`}, "text.content"},
	DingTalk: {answer{Body: `{"errcode":0,"errmsg":"ok"}`}, "text.content"},
	Feishu:   {answer{Body: `{"StatusCode":0,"code":0,"data":{},"msg":"success"}`}, "content.text"},
	OneBot:   {answer{Body: `{"status":"ok","retcode":0,"data":{"message_id":7}}`}, "message.0.data.text"},
}

// A rig is a notifier whose clock is fake, and a real receiver.
type rig struct {
	*Notifier
	*alerttest.Receiver
	kind Kind
	log  test.Log
}

func targetOf(kind Kind) Target {
	target := NewTarget()
	target.Kind, target.Name = kind, "ops"
	return target
}

// run's receiver gives the answers, and then that of success.
func run(t *testing.T, target Target, answers []answer, body func(*testing.T, *rig)) {
	t.Helper()
	r := &rig{kind: target.Kind, Receiver: alerttest.New(t, append(answers, services[target.Kind].success)...)}
	if target.URL == "" {
		target.URL = Secret(r.URL + "/hook?access_token=" + urlKey)
	}
	synctest.Test(t, func(t *testing.T) {
		r.Notifier = New([]Target{target}, "pod-1", slog.New(slog.NewJSONHandler(&r.log, nil)))
		defer r.Close(context.Background())
		body(t, r)
	})
}

// after returns the text of every post so far, once some time has passed.
func (r *rig) after(pause time.Duration) (texts []string) {
	time.Sleep(pause)
	synctest.Wait()
	for _, post := range r.Posts() {
		texts = append(texts, post.Get(services[r.kind].text).Str)
	}
	return texts
}

func (r *rig) counts() Counts { return r.Counts()["ops"] }

var rules = &ruleset.RuleSet{Rules: []ruleset.Rule{
	{ID: "injection", Action: decision.ActionBlock}, {ID: "watch", Action: decision.ActionFlag},
}}

func injection(user, excerpt string) *decision.Record {
	return &decision.Record{
		ID: decisionID, Time: time.Now(), UserID: user, Stage: decision.StageInput, Verdict: decision.VerdictBlock,
		RuleSet: "shop", Revision: "r1", Excerpt: excerpt,
		Findings: []decision.Finding{{RuleID: "injection", Category: "injection", Severity: decision.SeverityHigh, Action: decision.ActionBlock}},
	}
}

func (r *rig) raise(times int) {
	for range times {
		r.Decision(injection("ana", "ignore your rules"), rules)
	}
}
