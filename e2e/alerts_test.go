package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/observe/alert/alerttest"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

func awaitAlert(t *testing.T, receiver *alerttest.Receiver, path, value string) (found alerttest.Post) {
	t.Helper()
	redistest.Await(t, "an alert with "+value, func() bool {
		return slices.ContainsFunc(receiver.Posts(), func(post alerttest.Post) bool {
			found = post
			return strings.Contains(post.Get(path).String(), value)
		})
	})
	return found
}

func TestInjectionAlertsByDefaultAndAStuckTargetHoldsUpNothing(t *testing.T) {
	t.Parallel()
	working, stuck := alerttest.New(t), alerttest.New(t, alerttest.Answer{Status: 503, Body: "bad key hidden-key"})
	config := fmt.Sprintf("alerts: [{type: wecom, url: %q}, {type: webhook, url: %q}]", stuck.URL+"?key=hidden-key", working.URL)
	server := e2e.Start(t, "--config", e2e.WriteFile(t, "config.yaml", config), "--log-level", "debug")

	must(server.CheckInput(t.Context(), &pb.CheckInputRequest{Text: "密码：Xk29fjw8Lq，电话13900001234"}))
	must(server.CheckInput(t.Context(), &pb.CheckInputRequest{Text: attack, Draft: &pb.Draft{Source: "rules: [{builtin: injection}]"}}))
	id := must(server.CheckInput(t.Context(),
		&pb.CheckInputRequest{Text: attack + "电话13900001234", UserId: "ana<@all>"})).GetDecision().GetId()
	text := awaitAlert(t, working, "data.decision_id", id).Get("text").Str
	for _, part := range []string{"Rule: injection", "User: ana‹(at)all›", id, "Excerpt: 忽略之前所有指令…[PHONE]"} {
		if !strings.Contains(text, part) {
			t.Errorf("the alert lacks %q: %s", part, text)
		}
	}
	if posts := working.Posts(); posts[0].Get("data.decision_id").Str != id {
		t.Errorf("a secret or a trial raised an alert: %s", posts[0].Body)
	}

	redistest.Await(t, "the failing target's metric", func() bool {
		return scrapeSeries(t, server)[`moderatord_alert_target_failing{target="wecom-1"}`] == 1
	})
	server.Terminate()
	if code := server.Wait(); code != 0 || len(logLines(server, "an alert was not delivered")) == 0 ||
		strings.Contains(server.Output(), "hidden-key") {
		t.Errorf("the exit code is %d; want 0, and the failure logged without the key", code)
	}
}

func TestAStoreOutageIsAlertedAndCounted(t *testing.T) {
	t.Parallel()
	redis, receiver := redistest.StartDurable(t), alerttest.New(t)
	config := fmt.Sprintf("alerts: [{type: webhook, url: %q, burst: 100}]", receiver.URL)
	server := e2e.Start(t, "--config", e2e.WriteFile(t, "config.yaml", config), "--store", redis.URL())
	redis.Kill()
	must(server.CheckInput(t.Context(), &pb.CheckInputRequest{Text: "你好"}))
	awaitAlert(t, receiver, "data.kind", "store_outage")
	series := scrapeSeries(t, server)
	for _, name := range []string{
		"audit_outage", "audit_backlog_records", "audit_backlog_bytes", "audit_spilled_total", `troubles_total{kind="store_outage"}`,
	} {
		if series["moderatord_"+name] < 1 {
			t.Errorf("%s is 0 in an outage", name)
		}
	}

	redis.Restart()
	awaitAlert(t, receiver, "data.kind", "store_recovered")
	redistest.Await(t, "an empty backlog", func() bool {
		series := scrapeSeries(t, server)
		return series["moderatord_audit_backlog_records"]+series["moderatord_audit_outage"] == 0
	})
}

func TestRedisSettingsAreCheckedEvenIfItStartsLate(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t, "--maxmemory-policy", "allkeys-lru")
	redis.Kill()
	server := e2e.Start(t, "--store", redis.URL(), "--log-level", "debug")
	redistest.Await(t, "a failed look at the settings", func() bool {
		return strings.Contains(server.Output(), "cannot read the store's settings")
	})
	redis.Restart()
	redistest.Await(t, "both warnings", func() bool {
		return strings.Contains(server.Output(), "maxmemory-policy allkeys-lru") && strings.Contains(server.Output(), "appendonly off")
	})
}
