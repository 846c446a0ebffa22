package e2e_test

import (
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

const strikeRules = fraudRules + "\nstrikes: {limit: 3, within: 1h, ban: 24h}\ntrusted_users: [owner]"

func awaitBan(t *testing.T, banned bool, user string, servers ...*e2e.Server) {
	t.Helper()
	for _, server := range servers {
		test.Await(t, "the ban or its end", func() bool { return say(t, server, user, "你好").GetReplaced() == banned })
	}
}

func expectOutput(t *testing.T, result e2e.Result, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if result.ExitCode != 0 || !strings.Contains(result.Stdout, part) {
			t.Errorf("got %+v, want %q", result, part)
		}
	}
}

func TestTwoReplicasShareBansStrikesAndErasure(t *testing.T) {
	t.Parallel()
	redis := redistest.StartStock(t)
	a, b := e2e.Start(t, "--store", redis.URL()), e2e.Start(t, "--store", redis.URL())
	awaitRevision(t, b, a.Publish("default", strikeRules))

	for _, user := range []string{"owner", "", "spammer"} {
		for _, server := range []*e2e.Server{a, b, a} {
			say(t, server, user, fraud)
		}
	}
	awaitBan(t, true, "spammer", a, b)
	awaitBan(t, false, "owner", a, b)
	awaitBan(t, false, "", a, b)

	expectOutput(t, b.Run("users", "ban", "troll", "--duration=7d", "--reason=insults"), "Banned troll from default until")
	awaitBan(t, true, "troll", a, b)
	expectOutput(t, a.Run("users", "list"), "spammer  3", "(strikes: 3)", "troll    0", "(insults)")
	expectOutput(t, a.Run("users", "unban", "spammer"), "Lifted")
	awaitBan(t, false, "spammer", a, b)

	say(t, b, "spammer", fraud)
	say(t, a, "spammer", fraud)
	test.Await(t, "both replicas' records", func() bool { return strings.Contains(b.Run("users", "list").Stdout, "spammer  5") })
	expectOutput(t, b.Run("users", "erase", "spammer"), "Records erased")
	test.Await(t, "the erasure", func() bool { return !strings.Contains(a.Run("audit", "export").Stdout, "spammer") })
	expectOutput(t, a.Run("audit", "list", "--stage=erasure"), "erasure")
	say(t, a, "spammer", fraud)
	if d := say(t, a, "spammer", "你好"); d.GetReplaced() {
		t.Errorf("erased strikes still count: %v", d)
	}

	a.Kill()
	b.Kill()
	redis.Restart()
	if d := say(t, e2e.Start(t, "--store", redis.URL()), "troll", "你好"); !d.GetReplaced() {
		t.Errorf("the ban did not survive: %v", d)
	}
}
