package e2e_test

import (
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/observe/alert/alerttest"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

func TestInjectionAlertsByDefaultAndAStuckTargetHoldsUpNothing(t *testing.T) {
	t.Parallel()
	working, stuck := alerttest.New(t), alerttest.New(t, alerttest.Answer{Status: 503, Body: "bad key hidden-key"})
	config := withConfig(t, "alerts: [{type: wecom, url: %q}, {type: webhook, url: %q}]", stuck.URL+"?key=hidden-key", working.URL)
	server := e2e.Start(t, config, "--log-level", "debug")

	say(t, server, "", "密码：Xk29fjw8Lq，电话13900001234")
	test.Must(server.CheckInput(t.Context(), &pb.CheckInputRequest{Text: attack, Draft: &pb.Draft{Source: "rules: [{builtin: injection}]"}}))
	id := say(t, server, "ana<@all>", attack+"电话13900001234").GetId()
	text := awaitAlert(t, working, "data.decision_id", id).Get("text").Str
	for _, part := range []string{"Rule: injection", "User: ana‹(at)all›", id, "Excerpt: 忽略之前所有指令…[PHONE]"} {
		if !strings.Contains(text, part) {
			t.Errorf("the alert lacks %q: %s", part, text)
		}
	}
	if posts := working.Posts(); posts[0].Get("data.decision_id").Str != id {
		t.Errorf("a secret or a trial raised an alert: %s", posts[0].Body)
	}

	test.Await(t, "the failing target's metric", func() bool {
		return scrapeSeries(t, server)[`moderatord_alert_target_failing{target="wecom-1"}`] == 1
	})
	server.Terminate()
	if code := server.Wait(); code != 0 || len(logLines(server, "an alert was not delivered")) == 0 ||
		strings.Contains(server.Output(), "hidden-key") {
		t.Errorf("the exit code is %d; want 0, and the failure logged without the key", code)
	}
}

func TestRedisSettingsAreCheckedEvenIfItStartsLate(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t, "--maxmemory-policy", "allkeys-lru")
	redis.Kill()
	server := e2e.Start(t, "--store", redis.URL(), "--log-level", "debug")
	server.AwaitOutput("cannot read the store's settings")
	redis.Restart()
	server.AwaitOutput("maxmemory-policy allkeys-lru")
	server.AwaitOutput("appendonly off")
}
