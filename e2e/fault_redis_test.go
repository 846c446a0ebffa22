package e2e_test

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/observe/alert/alerttest"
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
			redis, alerts := redistest.StartDurable(t), alerttest.New(t)
			server := e2e.Start(t, "--store", redis.URL(), alertOfTrouble(t, alerts))
			revision := server.Publish("default", fraudRules)
			load := startTraffic(t, server)
			load.goOn(50)

			fault.begin(redis)
			began, tenSeconds := time.Now(), time.After(10*time.Second)
			awaitAlert(t, alerts, "data", fault.alert)
			load.goOn(100)
			<-tenSeconds
			expectNoWaiting(t, load.since(began))
			if code := test.StatusOf(server.URL + "/readyz"); code != http.StatusOK {
				t.Errorf("/readyz = %d, which would take every replica out of service", code)
			}
			expectOutageOnView(t, server, load.since(began))

			fault.end(redis)
			awaitAlert(t, alerts, "data", "store_recovered")
			load.goOn(50)
			answered := load.endAllAnswered()
			expectFraudRules(t, answered, revision)
			expectExactlyStored(t, server, idsOf(answered))
			test.Await(t, "an empty backlog", func() bool {
				series := scrapeSeries(t, server)
				return series["moderatord_audit_backlog_records"]+series["moderatord_audit_outage"] == 0
			})
		})
	}
}

func expectOutageOnView(t *testing.T, server *e2e.Server, calls []call) {
	t.Helper()
	if id := calls[len(calls)-1].GetId(); !strings.Contains(server.Output(), id) {
		t.Errorf("decision %s is not in the process log", id)
	}
	series := scrapeSeries(t, server)
	for _, name := range []string{
		"audit_outage", "audit_backlog_records", "audit_backlog_bytes", "audit_spilled_total", `troubles_total{kind="store_outage"}`,
	} {
		if series["moderatord_"+name] < 1 {
			t.Errorf("%s is 0 in an outage", name)
		}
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
	redis, alerts := redistest.Start(t), alerttest.New(t)
	first := e2e.Start(t, "--store", redis.URL(), alertOfTrouble(t, alerts))
	revision := first.Publish("default", fraudRules)
	first.Publish("shop", "rules: [{keywords: [刷单]}]")
	first.Publish("old", "rules: [{keywords: [旧词]}]")
	test.Must(first.DeleteRuleSet(t.Context(), &pb.DeleteRuleSetRequest{Name: "old"}))
	load := startTraffic(t, first)
	load.goOn(50)

	redis.Kill()
	load.goOn(50)
	redis.Restart()
	late := e2e.Start(t, "--store", redis.URL())
	lateLoad := startTraffic(t, late)
	awaitAlert(t, alerts, "data", "rule_set_lost")
	awaitRevision(t, late, revision)
	test.Await(t, "shop to be put back", func() bool {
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
	redis, alerts := redistest.StartSentinel(t), alerttest.New(t)
	busy, idle := e2e.Start(t, "--store", redis.URL(), alertOfTrouble(t, alerts)), e2e.Start(t, "--store", redis.URL())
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

	awaitAlert(t, alerts, "data", "audit_records_lost")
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
	alive, ready := test.StatusOf(server.URL+"/healthz"), test.StatusOf(server.URL+"/readyz")
	health := test.Must(grpc_health_v1.NewHealthClient(server.Conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})).GetStatus()
	if alive != http.StatusOK || ready != http.StatusServiceUnavailable || health != grpc_health_v1.HealthCheckResponse_NOT_SERVING {
		t.Errorf("/healthz = %d, /readyz = %d, health = %v; want alive and not ready", alive, ready, health)
	}
	if list := server.Run("audit", "list"); list.ExitCode != 2 || !strings.Contains(list.Stderr, "the store could not be used") {
		t.Errorf("audit list = %+v", list)
	}

	redis.Restart()
	test.Await(t, "readiness", func() bool { return test.StatusOf(server.URL+"/readyz") == http.StatusOK })
	load.goOn(50)
	answered, refused := load.end()
	if len(refused) < 50 {
		t.Errorf("a replica with no rules refused only %d calls", len(refused))
	}
	expectFraudRules(t, answered, revision)
	expectExactlyStored(t, server, idsOf(answered))
}
