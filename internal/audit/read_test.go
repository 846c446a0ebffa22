package audit

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
)

func TestRecordIsStoredWhenAppendReturns(t *testing.T) {
	eachStore(t, func(t *testing.T, s store.Store) {
		writer, reader := start(t, s, Options{}), start(t, s, Options{})
		reply, toolCall := allowed, blocked
		test.NoError(t, writer.Append(t.Context(), &reply, &toolCall))
		for _, record := range []decision.Record{reply, toolCall} {
			test.Equal(t, test.Must(reader.Get(t.Context(), record.ID)), record)
		}
		for _, id := range []string{"", "x", "1" + reply.ID, "0" + reply.ID[1:], strings.TrimSuffix(reply.ID, "a") + "b", reply.ID + "i"} {
			_, err := reader.Get(t.Context(), id)
			test.ErrorIs(t, err, ErrNotFound)
		}
	})
}

// plant stores a record at a chosen time, as a writer with its own clock would.
func plant(t *testing.T, s store.Store, writer store.Writer, at store.Position, record decision.Record) decision.Record {
	entry := store.Entry{Stream: writer.Stream(classOf(&record)), Position: at, Body: test.Must(encode(&record))}
	test.NoError(t, s.Append(t.Context(), []store.Entry{entry}))
	record.ID, record.Time = formatID(entry), at.Time()
	return record
}

// plantMany has writers share positions, so that pages end within ties.
func plantMany(
	t *testing.T, s store.Store, random *rand.Rand, writers []store.Writer, from, to store.Position,
) (planted []decision.Record) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for _, writer := range writers {
		var entries []store.Entry
		for at := from; at < to; at += store.Position(1 + random.IntN(2)) {
			record := []decision.Record{allowed, blocked, flagged}[random.IntN(3)]
			record.UserID, record.ConversationID, record.RuleSet = strconv.Itoa(random.IntN(100)), pick("c", "d"), pick("a", "b", "c")
			entry := store.Entry{Stream: writer.Stream(classOf(&record)), Position: at, Body: test.Must(encode(&record))}
			record.ID, record.Time = formatID(entry), at.Time()
			entries, planted = append(entries, entry), append(planted, record)
		}
		test.NoError(t, s.Append(t.Context(), entries))
	}
	return planted
}

func TestPagesAgreeWithFilteringEverything(t *testing.T) {
	eachStore(t, func(t *testing.T, s store.Store) {
		random, log := rand.New(rand.NewPCG(3, 4)), start(t, s, Options{})
		base := store.PositionAt(time.Now().Add(-2 * maxUnindexedAge))
		writers := make([]store.Writer, cursorsPerRead/len(classes)+1)
		for i := range writers {
			writers[i] = store.NewWriter()
		}
		// Each stream has segments, a part that no segment covers, and for two of them a gap at the start.
		var planted []decision.Record
		for from := base; from < base+300; from += 100 {
			test.NoError(t, log.Index(t.Context()))
			planted = append(planted, plantMany(t, s, random, writers, from, from+100)...)
		}
		for _, class := range classes[:2] {
			test.NoError(t, s.Trim(t.Context(), writers[0].Stream(class).Index(), base))
		}
		slices.SortFunc(planted, func(a, b decision.Record) int { return strings.Compare(a.ID, b.ID) })

		since, until := (base + 110).Time(), (base + 240).Time()
		during := func(r decision.Record) bool { return !r.Time.Before(since) && r.Time.Before(until) }
		class := func(class store.Class) func(decision.Record) bool {
			return func(r decision.Record) bool { return classOf(&r) == class }
		}
		all, none := func(decision.Record) bool { return true }, func(decision.Record) bool { return false }
		for _, c := range []struct {
			filter Filter
			keep   func(decision.Record) bool
		}{
			{Filter{}, all},
			{Filter{Since: since, Until: until}, during},
			{Filter{Since: time.Unix(-9, 0), Until: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}, all},
			{Filter{Until: time.Unix(0, 0)}, none},
			{Filter{RuleSets: []string{"a", "c"}}, func(r decision.Record) bool { return r.RuleSet != "b" }},
			{Filter{Verdict: decision.VerdictAllow}, func(r decision.Record) bool { return r.Verdict == decision.VerdictAllow }},
			{Filter{Verdict: decision.VerdictBlock}, class(store.Acted)},
			{Filter{Stage: decision.StageInput}, class(store.Plain)},
			{Filter{RuleID: "fraud"}, class(store.Acted)},
			{Filter{RuleID: "other"}, none},
			{Filter{Action: decision.ActionFlag}, class(store.Flagged)},
			{Filter{Category: "pii"}, class(store.Flagged)},
			{Filter{Category: "pii/email"}, class(store.Flagged)},
			{Filter{Category: "pii/e"}, none},
			{Filter{RuleID: "fraud", Action: decision.ActionFlag}, none},
			{Filter{User: HashUser("7"), ConversationID: "d"}, func(r decision.Record) bool { return r.UserID == "7" && r.ConversationID == "d" }},
			{Filter{User: HashUser("8"), Since: since, Until: until}, func(r decision.Record) bool { return r.UserID == "8" && during(r) }},
		} {
			want := ids(slices.DeleteFunc(slices.Clone(planted), func(r decision.Record) bool { return !c.keep(r) }))
			var paged, stepped []string
			for _, record := range log.all(t, c.filter, len(want)/5+1) {
				paged = append(paged, record.ID)
			}
			test.Equal(t, paged, want)

			// A search that runs out of budget goes on from a position alone.
			for bound := (store.Entry{Position: store.MaxPosition}); bound.Position != 0; {
				bound.Position = test.Must(log.search(t.Context(), c.filter, bound, 600, func(_ store.Entry, r *decision.Record) bool {
					stepped = append(stepped, r.ID)
					return true
				}))
			}
			slices.Reverse(stepped)
			test.Equal(t, stepped, want)
		}
	})
}

// meter counts the records, as against segments of an index, that a store returns.
type meter struct {
	store.Store
	records atomic.Int64
}

func (m *meter) Read(ctx context.Context, ranges []store.Range) ([][]store.Entry, error) {
	found, err := m.Store.Read(ctx, ranges)
	for i, entries := range found {
		if !ranges[i].Stream.IsIndex() {
			m.records.Add(int64(len(entries)))
		}
	}
	return found, err
}

// fill appends records of many users, among which one in every rarely is of "rare".
func fill(t testing.TB, log *replica, count, rarely int) (rare []decision.Record) {
	for done := 0; done < count; done += 1000 {
		records := make([]*decision.Record, 1000)
		for i := range records {
			record := allowed
			record.UserID, record.ConversationID = strconv.Itoa(10_000+(done+i)%50_000), "group-"+strconv.Itoa(20_260_101+(done+i)/2)
			if (done+i)%rarely == 0 {
				record.UserID, record.ConversationID, record.RuleSet = "rare", "rare", "rare"
			}
			records[i] = &record
		}
		test.NoError(t, log.Append(t.Context(), records...))
		for _, record := range records {
			if record.UserID == "rare" {
				rare = append(rare, *record)
			}
		}
	}
	test.NoError(t, log.Index(t.Context()))
	return rare
}

func TestFirstPageHoldsRareRecordsAndReadsFew(t *testing.T) {
	eachStore(t, func(t *testing.T, s store.Store) {
		writer := start(t, s, Options{})
		want := fill(t, writer, 10_000, 2500)
		test.NoError(t, writer.Close(t.Context()))
		metered := &meter{Store: s}
		reader := &Log{store: metered, pageBudget: 5000}
		for _, filter := range []Filter{{User: HashUser("rare")}, {ConversationID: "rare"}, {RuleSets: []string{"none", "rare"}}} {
			page := test.Must(reader.List(t.Context(), filter, 100, ""))
			test.Equal(t, []any{ids(page.Records), page.NextToken}, []any{ids(want), ""})
			if read := metered.records.Swap(0); read > 1000 {
				t.Errorf("%+v read %d records", filter, read)
			}
		}

		// Without its index the log is read whole, a bounded part in each call.
		test.NoError(t, s.Trim(t.Context(), writer.writer.Stream(store.Plain).Index(), store.MaxPosition))
		first := test.Must(reader.List(t.Context(), Filter{ConversationID: "rare"}, 100, ""))
		if read := metered.records.Load(); read > 9000 {
			t.Errorf("one call read %d records", read)
		}
		second := test.Must(reader.List(t.Context(), Filter{ConversationID: "rare"}, 100, first.NextToken))
		test.Equal(t, ids(append(first.Records, second.Records...)), ids(want))
	})
}

func TestPageIsBoundedAndItsTokenChecked(t *testing.T) {
	log := start(t, open(t, t.TempDir()), Options{})
	large := blocked
	large.Excerpt = strings.Repeat("x", maxPageBytes/4)
	want := log.add(t, 6, large)
	log.add(t, 200, flagged)

	filter := Filter{User: HashUser(blocked.UserID)}
	short := test.Must(log.List(t.Context(), filter, 50, ""))
	test.Equal(t, ids(short.Records), ids(want[2:]))
	many := withEmails(100)
	log.add(t, 200, many)
	test.Equal(t, len(test.Must(log.List(t.Context(), Filter{}, 1000, "")).Records), maxPageFindings/100)

	for _, token := range []string{"x", short.NextToken[1:], short.NextToken + "A", strings.ToUpper(short.NextToken)} {
		_, err := log.List(t.Context(), filter, 50, token)
		test.ErrorIs(t, err, ErrPageToken)
	}
	_, err := log.List(t.Context(), Filter{User: HashUser("other")}, 50, short.NextToken)
	test.ErrorIs(t, err, ErrPageToken)
}

func FuzzIDsAndTokens(f *testing.F) {
	entry := store.Entry{Stream: "0123456789abcdefb", Position: 1_800_000_000_000_000_000}
	f.Add(formatID(entry))
	f.Add(formatToken(entry, Filter{}))
	f.Fuzz(func(t *testing.T, text string) {
		byID, isID := parseID(text)
		byToken, err := parseToken(text, Filter{})
		if isID && (byID.Position < 0 || len(byID.Stream.Writer()) != 16) || err == nil && text != "" && byToken.Position < 0 {
			t.Fatalf("accepted %q", text)
		}
	})
}

func collect(t *testing.T, w *Watcher, n int) (records []decision.Record) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for len(records) < n {
		more, _, err := w.Next(ctx)
		test.NoError(t, err)
		records = append(records, more...)
	}
	return records
}

func TestWatchSeesLaterReplicasAndLateRecords(t *testing.T) {
	eachStore(t, func(t *testing.T, s store.Store) {
		first := start(t, s, Options{})
		earlier := first.add(t, 1, blocked)
		watcher := test.Must(first.Watch(t.Context(), Filter{RuleSets: []string{"support"}}, ""))

		second := start(t, s, Options{})
		want := slices.Concat(first.add(t, 2*maxChunk, blocked), second.add(t, 3, blocked))
		second.add(t, 3, allowed)
		test.Equal(t, collect(t, watcher, len(want)), want)

		resumed := test.Must(first.Watch(t.Context(), Filter{Since: earlier[0].Time}, ""))
		test.Equal(t, collect(t, resumed, 1)[0], earlier[0])

		late := plant(t, s, store.NewWriter(), store.PositionAt(time.Now().Add(-time.Hour)), blocked)
		test.Equal(t, collect(t, watcher, 1), []decision.Record{late})
	})
}

func TestWatchResumesFromItsTokenWithNoGap(t *testing.T) {
	eachStore(t, func(t *testing.T, s store.Store) {
		log, now := start(t, s, Options{}), store.PositionAt(time.Now())
		for i := range maxTokenStreams + 5 {
			plant(t, s, store.NewWriter(), now-store.Position(time.Hour)+store.Position(i), blocked)
		}
		slow := store.NewWriter()
		plant(t, s, slow, now-store.Position(time.Minute), blocked)
		watcher := test.Must(log.Watch(t.Context(), Filter{}, ""))
		seen := log.add(t, 2, allowed)
		test.Equal(t, collect(t, watcher, 2), seen)
		token := watcher.Token()

		// A time would miss the first two, which are older than what was seen.
		want := []decision.Record{plant(t, s, store.NewWriter(), now-2000, allowed), plant(t, s, slow, now-1000, blocked)}
		want = append(want, log.add(t, 3, allowed)...)
		test.Equal(t, collect(t, test.Must(start(t, s, Options{}).Watch(t.Context(), Filter{}, token)), len(want)), want)
		for _, bad := range []string{"x", token[2:], "9g"} {
			_, err := log.Watch(t.Context(), Filter{}, bad)
			test.ErrorIs(t, err, ErrPageToken)
		}
	})
}

func TestWholeRecordTakesThePlaceOfAPartialOne(t *testing.T) {
	eachStore(t, func(t *testing.T, s store.Store) {
		log := start(t, s, Options{})
		watcher := test.Must(log.Watch(t.Context(), Filter{}, ""))
		partial, whole := blocked, blocked
		partial.Partial = true
		begun := log.add(t, 2, partial)
		test.NoError(t, log.Replace(t.Context(), begun[0].ID, &whole))
		test.Equal(t, log.all(t, Filter{}, 50), []decision.Record{begun[1], whole})
		test.Equal(t, collect(t, watcher, 1), []decision.Record{whole})
		counted := total(t, log, StatsQuery{})
		test.Equal(t, counted.Decisions(), 1)
	})
}
