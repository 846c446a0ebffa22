package audit

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

func sizeOf(records []decision.Record) (size int64) {
	for _, record := range records {
		size += store.Entry{Body: test.Must(encode(&record))}.Size()
	}
	return size
}

func TestNoClassPushesOutAMoreImportantOne(t *testing.T) {
	eachStore(t, func(t *testing.T, s store.Store) {
		const limit = 100_000
		logs := []*replica{start(t, s, Options{MaxBytes: limit}), start(t, s, Options{MaxBytes: limit})}
		var kept []decision.Record
		for _, c := range []struct {
			record decision.Record
			share  int64
		}{{blocked, limit / 2}, {flagged, limit / 4}, {allowed, limit / 4}} {
			var flood []decision.Record
			for i := range 40 {
				c.record.UserID = strings.Repeat("7", 3*i)
				flood = append(flood, logs[i%2].add(t, 10, c.record)...)
			}
			test.NoError(t, logs[0].Trim(t.Context()))
			all := logs[0].all(t, Filter{}, 1000)
			fresh := all[len(kept):]
			test.Equal(t, ids(all), ids(slices.Concat(kept, flood[len(flood)-len(fresh):])))
			if size := sizeOf(fresh); size < c.share*95/100 || size > c.share*105/100 || sizeOf(all) > limit {
				t.Errorf("kept %d bytes of %s, want about %d", size, classNames[classOf(&c.record)], c.share)
			}
			kept = all
		}
	})
}

func TestOnlySizeRaisesAnAlertAndOnce(t *testing.T) {
	s := open(t, t.TempDir())
	log := start(t, s, Options{MaxBytes: 10_000})
	plant(t, s, store.NewWriter(), 1, blocked)
	for _, want := range [][]store.TroubleKind{nil, {store.TroubleSizeLimit}, {store.TroubleSizeLimit}} {
		test.NoError(t, log.Trim(t.Context()))
		log.mu.Lock()
		test.Equal(t, log.troubles, want)
		log.mu.Unlock()
		log.add(t, 100, blocked)
	}
}

func TestNearlyFullRedisGivesUpAllowsAndGoesOn(t *testing.T) {
	for name, flood := range map[string]decision.Record{"plain": allowed, "flagged": withEmails(20)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Redis itself takes about 1 MiB of these.
			log := start(t, open(t, redistest.Start(t, "--maxmemory", "3mb").URL()), Options{})
			want := log.add(t, 100, blocked)
			first := log.add(t, 1, flood)[0]
			for range 4 << 20 / sizeOf([]decision.Record{flood}) / 100 {
				log.add(t, 100, flood)
			}
			want = append(want, log.add(t, 1, blocked)...)
			last := log.add(t, 1, allowed)[0]
			test.NoError(t, log.Trim(t.Context()))

			test.Equal(t, log.all(t, Filter{Verdict: decision.VerdictBlock}, 1000), want)
			test.Must(log.Get(t.Context(), last.ID))
			_, err := log.Get(t.Context(), first.ID)
			test.ErrorIs(t, err, ErrNotFound)
			log.awaitTrouble(t, store.TroubleSizeLimit)
		})
	}
}

func TestOldRecordsAndDeadStreamsAgeOut(t *testing.T) {
	eachStore(t, func(t *testing.T, s store.Store) {
		ago := func(age time.Duration) store.Position { return store.PositionAt(time.Now().Add(-age)) }
		dead, alive := store.NewWriter(), store.NewWriter()
		plant(t, s, dead, ago(DefaultMaxAge+time.Hour), allowed)
		plant(t, s, dead, ago(DefaultMaxAge+time.Hour), blocked)
		plant(t, s, alive, ago(DefaultMaxAge+time.Hour), blocked)
		kept := plant(t, s, alive, ago(DefaultMaxAge-time.Hour), blocked)

		log := start(t, s, Options{})
		test.NoError(t, log.Index(t.Context()))
		test.NoError(t, log.Trim(t.Context()))
		test.Equal(t, log.all(t, Filter{}, 50), []decision.Record{kept})
		stream := alive.Stream(store.Acted)
		test.Equal(t, slices.Sorted(slices.Values(test.Must(s.Streams(t.Context())))), []store.Stream{stream, stream.Index()})
	})
}

func TestLogTrimsByItself(t *testing.T) {
	t.Parallel()
	for _, opts := range []Options{{MaxBytes: 10_000}, {MaxAge: time.Second}} {
		log := start(t, open(t, t.TempDir()), opts)
		log.add(t, 200, allowed)
		test.Await(t, "a trim", func() bool { return len(log.all(t, Filter{}, 50)) < 200 })
	}
}
