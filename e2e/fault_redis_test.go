package e2e_test

import (
	"cmp"
	"net/http"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/moderatord/moderatord/e2e"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

func TestFaultRedisTakesNoRecordsForTenSeconds(t *testing.T) {
	t.Parallel()
	limitMemory := func(bytes int) func(*redistest.Server) {
		return func(redis *redistest.Server) { redis.Do("config", "set", "maxmemory", bytes) }
	}
	for name, fault := range map[string]struct {
		begin, end func(*redistest.Server)
		alert      string
	}{
		"killed":        {(*redistest.Server).Kill, (*redistest.Server).Restart, "store_outage"},
		"frozen":        {(*redistest.Server).Freeze, (*redistest.Server).Thaw, "store_outage"},
		"out of memory": {limitMemory(1), limitMemory(0), "store_full"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			redis, alerts := redistest.StartDurable(t), startPager(t)
			server := e2e.Start(t, "--store", redis.URL(), alerts.flag)
			revision := server.Publish("default", fraudRules)
			load := startTraffic(t, server)
			load.goOn(50)

			fault.begin(redis)
			began, tenSeconds := time.Now(), time.After(10*time.Second)
			alerts.await(fault.alert)
			load.goOn(100)
			<-tenSeconds
			expectNoWaiting(t, load.since(began))
			if code, body := httpGet(t, server.URL+"/readyz"); code != http.StatusOK {
				t.Errorf("/readyz = %d %s, which would take every replica out of service", code, body)
			}

			fault.end(redis)
			alerts.await("store_recovered")
			load.goOn(50)
			answered := load.endAllAnswered()
			expectFraudRules(t, answered, revision)
			expectExactlyStored(t, server, idsOf(answered))
		})
	}
}

// expectNoWaiting holds on a slow machine too: if calls waited for the store,
// not one would be quicker than the audit log's patience.
func expectNoWaiting(t *testing.T, calls []call) {
	t.Helper()
	slices.SortFunc(calls, func(a, b call) int { return cmp.Compare(a.took, b.took) })
	t.Logf("%d calls during the fault: median %v, slowest %v", len(calls), calls[len(calls)/2].took, calls[len(calls)-1].took)
	if calls[len(calls)/10].took >= audit.DefaultPatience {
		t.Error("the calls waited for the store")
	}
}

func TestFaultRedisComesBackEmpty(t *testing.T) {
	t.Parallel()
	redis, alerts := redistest.Start(t), startPager(t)
	first := e2e.Start(t, "--store", redis.URL(), alerts.flag)
	revision := first.Publish("default", fraudRules)
	first.Publish("shop", "rules: [{keywords: [刷单]}]")
	first.Publish("old", "rules: [{keywords: [旧词]}]")
	must(first.DeleteRuleSet(t.Context(), &pb.DeleteRuleSetRequest{Name: "old"}))
	load := startTraffic(t, first)
	load.goOn(50)

	redis.Kill()
	load.goOn(50)
	redis.Restart()
	late := e2e.Start(t, "--store", redis.URL())
	lateLoad := startTraffic(t, late)
	alerts.await("rule_set_lost")
	awaitRevision(t, late, revision)
	redistest.Await(t, "shop to be put back", func() bool {
		_, err := late.CheckInput(t.Context(), &pb.CheckInputRequest{RuleSet: "shop"})
		return err == nil
	})
	lateLoad.goOn(50)

	if _, err := late.GetRuleSet(t.Context(), &pb.GetRuleSetRequest{Name: "old"}); status.Code(err) != codes.NotFound {
		t.Errorf("the deleted rule set gave %v, want NOT_FOUND", err)
	}
	answeredLate, _ := lateLoad.end()
	answered := append(load.endAllAnswered(), answeredLate...)
	expectFraudRules(t, answered, revision)
	awaitStored(t, late, idsOf(answered))
}

func TestFaultFailoverToALaggingReplica(t *testing.T) {
	t.Parallel()
	redis, alerts := redistest.StartSentinel(t), startPager(t)
	busy, idle := e2e.Start(t, "--store", redis.URL(), alerts.flag), e2e.Start(t, "--store", redis.URL())
	revision := busy.Publish("default", fraudRules)
	ids := awaitRevision(t, idle, revision)
	load := startTraffic(t, busy)
	load.goOn(50)

	// With a wrong password the replica cannot connect again, and falls behind.
	redis.Replica.Do("config", "set", "masterauth", "wrong")
	redis.Primary.Do("client", "kill", "type", "replica")
	ids = append(ids, awaitRevision(t, idle, revision)...)
	load.goOn(50)
	redis.Primary.Kill()
	redis.Monitor.Do("sentinel", "failover", "main")

	alerts.await("audit_records_lost")
	load.goOn(50)
	answered := load.endAllAnswered()
	expectFraudRules(t, answered, revision)
	expectExactlyStored(t, busy, append(ids, idsOf(answered)...))
}

func TestFaultReplicaStartsWhileRedisIsDown(t *testing.T) {
	t.Parallel()
	redis := redistest.StartDurable(t)
	publisher := e2e.Start(t, "--store", redis.URL())
	revision := publisher.Publish("default", fraudRules)
	publisher.Kill()
	redis.Kill()

	server := e2e.Start(t, "--store", redis.URL())
	load := startTraffic(t, server)
	load.goOn(50)
	alive, _ := httpGet(t, server.URL+"/healthz")
	ready, _ := httpGet(t, server.URL+"/readyz")
	health := must(grpc_health_v1.NewHealthClient(server.Conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})).GetStatus()
	if alive != http.StatusOK || ready != http.StatusServiceUnavailable || health != grpc_health_v1.HealthCheckResponse_NOT_SERVING {
		t.Errorf("/healthz = %d, /readyz = %d, health = %v; want alive and not ready", alive, ready, health)
	}

	redis.Restart()
	redistest.Await(t, "readiness", func() bool {
		ready, _ = httpGet(t, server.URL+"/readyz")
		return ready == http.StatusOK
	})
	load.goOn(50)
	answered, refused := load.end()
	for _, c := range refused {
		if status.Code(c.err) != codes.Unavailable {
			t.Fatalf("a call failed with %v, want UNAVAILABLE", c.err)
		}
	}
	t.Logf("%d calls were refused", len(refused))
	expectFraudRules(t, answered, revision)
	expectExactlyStored(t, server, idsOf(answered))
}
