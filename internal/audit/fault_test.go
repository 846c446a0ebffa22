package audit

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/async/wait"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

// load appends from eight goroutines until the function it returns is called,
// which gives the records that were answered.
func load(t *testing.T, log *replica) (stop func() []decision.Record) {
	ctx, cancel := context.WithCancel(t.Context())
	answered := make([][]decision.Record, 8)
	var running sync.WaitGroup
	for i := range answered {
		running.Go(func() {
			for wait.For(ctx, 4*time.Millisecond) {
				record := []decision.Record{allowed, blocked}[i%2]
				if err := log.Append(ctx, &record); err != nil {
					t.Error(err)
				}
				answered[i] = append(answered[i], record)
			}
		})
	}
	t.Cleanup(running.Wait)
	return func() []decision.Record {
		cancel()
		running.Wait()
		return slices.Concat(answered...)
	}
}

func TestEveryAnsweredRecordIsStoredOnceAfterAFault(t *testing.T) {
	setMemory := func(limit string) func(*redistest.Server) {
		return func(s *redistest.Server) { s.Do("config", "set", "maxmemory", limit) }
	}
	for name, c := range map[string]struct {
		begin, end func(*redistest.Server)
		trouble    store.TroubleKind
	}{
		"killed":        {(*redistest.Server).Kill, (*redistest.Server).Restart, store.TroubleOutage},
		"frozen":        {(*redistest.Server).Freeze, (*redistest.Server).Thaw, store.TroubleOutage},
		"out of memory": {setMemory("1"), setMemory("0"), store.TroubleFull},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := redistest.StartDurable(t)
			// Short enough for a write to a frozen server to be given up and resent.
			log := start(t, open(t, server.URL()+"?read_timeout=300ms"), Options{Patience: DefaultPatience})
			reader := start(t, open(t, server.URL()), Options{})
			watcher := test.Must(reader.Watch(t.Context(), Filter{}, ""))
			stop := load(t, log)
			test.Await(t, "traffic", func() bool { return len(reader.all(t, Filter{}, 50)) > 50 })

			c.begin(server)
			// If each check waited out its patience, this would take over a minute.
			test.Await(t, "answers during the outage", func() bool { return log.Status().Backlog > 2000 })
			log.awaitTrouble(t, c.trouble)
			c.end(server)
			test.Await(t, "the outage to end under load", func() bool { return !log.Status().Outage })
			log.awaitTrouble(t, store.TroubleRecovered)

			answered := ids(stop())
			log.awaitReplay(t)
			test.Equal(t, ids(collect(t, watcher, len(answered))), answered)
			test.Equal(t, ids(reader.all(t, Filter{}, 1000)), answered)
			test.Equal(t, int64(len(log.spilled())), log.Status().Spilled)
		})
	}
}

// Each restart takes Redis back to its snapshot, as a failover to a lagging replica does.
func TestLostRecordsAreWrittenAgainOnce(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	log := start(t, open(t, server.URL()), Options{})
	want := log.add(t, 10, blocked)
	server.Do("save")
	erased, partial, whole := allowed, blocked, blocked
	erased.UserID, partial.Partial = "erased", true
	log.add(t, 5, erased)
	want = slices.Concat(want, log.add(t, 2*maxGroupEntries, allowed), log.add(t, 3, flagged))
	test.NoError(t, log.Replace(t.Context(), log.add(t, 1, partial)[0].ID, &whole))
	test.Equal(t, test.Must(log.Erase(t.Context(), Filter{User: HashUser("erased")})), 5)

	server.Restart()
	want = slices.Concat(want, []decision.Record{whole}, log.add(t, 1, blocked))
	test.Equal(t, ids(log.all(t, Filter{}, 1000)), ids(want))
	log.awaitTrouble(t, store.TroubleRecordsLost)

	counted := total(t, log, StatsQuery{})
	server.Restart()
	test.Await(t, "an idle writer to notice", func() bool {
		_, err := log.Get(t.Context(), want[len(want)-1].ID)
		return err == nil
	})
	test.Equal(t, ids(log.all(t, Filter{}, 1000)), ids(want))
	test.Equal(t, total(t, log, StatsQuery{}), counted)
}

func TestErasureReachesTheReplayBuffer(t *testing.T) {
	log, s := startDown(t, Options{})
	elsewhere := allowed
	elsewhere.RuleSet = "other"
	log.add(t, 3, allowed)
	want := slices.Concat(log.add(t, 2, blocked), log.add(t, 1, elsewhere))
	test.Must(log.Erase(t.Context(), Filter{User: HashUser(allowed.UserID), RuleSets: []string{allowed.RuleSet}}))
	s.down.Store(false)
	log.awaitReplay(t)
	test.Equal(t, log.all(t, Filter{}, 50), want)
	test.Equal(t, log.Status().BacklogBytes, 0)
}

// unreliable is a real store behind a connection that can be cut, and that
// loses the reply to every other write.
type unreliable struct {
	store.Store
	down   atomic.Bool
	writes atomic.Int64
}

var errConnection = errors.New("connection lost")

func (u *unreliable) send(write func() error) error {
	if u.down.Load() {
		return errConnection
	}
	if err := write(); err != nil || u.writes.Add(1)%2 == 0 {
		return err
	}
	return errConnection
}

func (u *unreliable) AppendAfter(ctx context.Context, writer store.Writer, previous store.Position, entries []store.Entry) error {
	return u.send(func() error { return u.Store.AppendAfter(ctx, writer, previous, entries) })
}

func (u *unreliable) PutTally(ctx context.Context, tally store.Tally, expires time.Time) error {
	return u.send(func() error { return u.Store.PutTally(ctx, tally, expires) })
}

func startDown(t *testing.T, opts Options) (*replica, *unreliable) {
	s := &unreliable{Store: open(t, t.TempDir())}
	s.down.Store(true)
	opts.Patience = cmp.Or(opts.Patience, time.Millisecond)
	return start(t, s, opts), s
}

func TestCloseWritesOutTheBacklog(t *testing.T) {
	log, s := startDown(t, Options{})
	want := slices.Concat(log.add(t, maxGroupEntries, allowed), log.add(t, 2, blocked))
	test.Equal(t, ids(log.spilled()), ids(want))
	test.Equal(t, log.spilled()[len(want)-1], want[len(want)-1])
	s.down.Store(false)
	test.NoError(t, log.Close(t.Context()))
	test.Equal(t, ids(log.all(t, Filter{}, 50)), ids(want))
	test.ErrorIs(t, log.Append(t.Context(), &decision.Record{}), ErrUnrecorded)
}

func TestCloseDuringAnOutageLeavesRecordsInTheProcessLog(t *testing.T) {
	log, _ := startDown(t, Options{Patience: time.Minute})
	record, result := blocked, make(chan error)
	go func() { result <- log.Append(t.Context(), &record) }()
	test.Await(t, "the record to wait", func() bool { return log.Status().Backlog == 1 })
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if log.Close(ended) == nil {
		t.Error("Close did not say that a record is missing from the store")
	}
	test.NoError(t, <-result)
	test.Equal(t, log.spilled(), []decision.Record{record})
}

func TestOverflowIsLoggedAndCountedAndSparesBlocks(t *testing.T) {
	log, s := startDown(t, Options{BufferBytes: 5000})
	var flood []decision.Record
	for range 100 {
		flood = append(flood, log.add(t, 1, allowed)...)
	}
	block := log.add(t, 1, blocked)
	log.awaitTrouble(t, store.TroubleOverflow)
	status := log.Status()
	if status.BacklogBytes > 5000 || status.Overflowed == 0 || int(status.Overflowed)+status.Backlog != 101 {
		t.Fatalf("got %+v", status)
	}
	test.Equal(t, log.spilled(), slices.Concat(flood, block))
	s.down.Store(false)
	log.awaitReplay(t)
	test.Equal(t, log.all(t, Filter{}, 50), slices.Concat(flood[:status.Backlog-1], block))
}

func TestAppendFailsIfTheProcessLogFailsToo(t *testing.T) {
	output := test.Must(os.Create(filepath.Join(t.TempDir(), "log")))
	test.NoError(t, output.Close())
	log, _ := startDown(t, Options{Logger: slog.New(slog.NewTextHandler(output, nil))})
	record := blocked
	test.ErrorIs(t, log.Append(t.Context(), &record), ErrUnrecorded)
}
