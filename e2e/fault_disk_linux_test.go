package e2e_test

import (
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/observe/alert/alerttest"
)

// A limit on the size of files stands for a full disk, since making a small
// disk takes privileges. It stops the store first, and later the process log.
func TestFaultDiskIsFull(t *testing.T) {
	t.Parallel()
	folder, alerts := t.TempDir(), alerttest.New(t)
	server := e2e.Start(t, "--store", folder, alertOfTrouble(t, alerts))
	revision := server.Publish("default", fraudRules)
	fill := func() *traffic {
		limitFiles(t, server, 128<<10)
		load := startTraffic(t, server, server, server, server)
		test.Await(t, "a refusal, once nothing can take a record", func() bool {
			calls := load.since(time.Time{})
			return len(calls) > 0 && calls[len(calls)-1].err != nil
		})
		return load
	}

	load := fill()
	awaitAlert(t, alerts, "data", "store_full")
	limitFiles(t, server, unix.RLIM_INFINITY)
	awaitAlert(t, alerts, "data", "store_recovered")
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
	test.NoError(t, unix.Prlimit(server.PID(), unix.RLIMIT_FSIZE, nil, &limit))
	limit.Cur = min(bytes, limit.Max)
	test.NoError(t, unix.Prlimit(server.PID(), unix.RLIMIT_FSIZE, &limit, nil))
}
