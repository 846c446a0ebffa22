package e2e_test

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

func TestFaultEmbeddedStoreIsKilledAgainAndAgain(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	server := e2e.Start(t, "--store", folder)
	revision := server.Publish("default", fraudRules)
	for range 3 {
		load := startTraffic(t, server, server, server, server)
		load.goOn(200)
		server.Kill()
		server = reopen(t, folder, server, load, revision)
	}
}

// reopen starts a server in place of a killed one, and counts the killed one's
// answers against the store and its process log.
func reopen(t *testing.T, folder string, killed *e2e.Server, load *traffic, revision string) *e2e.Server {
	t.Helper()
	answered, failed := load.end()
	for _, c := range failed {
		if status.Code(c.err) != codes.Unavailable {
			t.Fatalf("a call failed with %v, want UNAVAILABLE", c.err)
		}
	}
	expectFraudRules(t, answered, revision)
	server := e2e.Start(t, "--store", folder)
	expectRecordedOnce(t, server, idsOf(answered), killed)
	awaitRevision(t, server, revision)
	t.Logf("%d decisions, %d of them in the process log; %d calls failed",
		len(answered), strings.Count(killed.Output(), `"msg":"audit record"`), len(failed))
	return server
}

// A limit on the size of files stands for a full disk, since making a small
// disk takes privileges. It stops the store first, and later the process log.
func TestFaultDiskIsFull(t *testing.T) {
	t.Parallel()
	folder, alerts := t.TempDir(), startPager(t)
	server := e2e.Start(t, "--store", folder, alerts.flag)
	revision := server.Publish("default", fraudRules)
	fill := func() *traffic {
		limitFiles(t, server, 128<<10)
		load := startTraffic(t, server, server, server, server)
		redistest.Await(t, "a refusal, once nothing can take a record", func() bool {
			calls := load.since(time.Time{})
			return len(calls) > 0 && calls[len(calls)-1].err != nil
		})
		return load
	}

	load := fill()
	alerts.await("store_full")
	limitFiles(t, server, unix.RLIM_INFINITY)
	alerts.await("store_recovered")
	load.goOn(50)
	answered, refused := load.end()
	stored := awaitStored(t, server, idsOf(answered))
	t.Logf("with room again: %d decisions, %d refusals, %d records", len(answered), len(refused), len(stored))

	server.Kill()
	server = e2e.Start(t, "--store", folder)
	load = fill()
	server.Kill()
	reopen(t, folder, server, load, revision)
}

func limitFiles(t *testing.T, server *e2e.Server, bytes uint64) {
	var limit unix.Rlimit
	must(0, unix.Prlimit(server.PID(), unix.RLIMIT_FSIZE, nil, &limit))
	limit.Cur = min(bytes, limit.Max)
	if err := unix.Prlimit(server.PID(), unix.RLIMIT_FSIZE, &limit, nil); err != nil {
		t.Fatal(err)
	}
}
