package storetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/store"
)

// epoch is just short of a whole millisecond, so that entries straddle one.
const epoch store.Position = 1_800_000_000_000_999_950

func makeEntries(stream store.Stream, n int) []store.Entry {
	entries := make([]store.Entry, n)
	var offset int64 = 1 << 40
	for i := range entries {
		entries[i] = store.Entry{Stream: stream, Position: epoch + store.Position(2*i), Offset: offset, Body: fmt.Appendf(nil, `{"第":%d}`, i)}
		offset += entries[i].Size()
	}
	return entries
}

func readAll(t *testing.T, s store.Store, stream store.Stream) []store.Entry {
	return test.Must(s.Read(t.Context(), []store.Range{{Stream: stream, Max: store.MaxPosition, Limit: 1 << 20}}))[0]
}

func rangesAgreeWithASlice(t *testing.T, s store.Store) {
	var all []store.Entry
	streams := []store.Stream{store.NewWriter().Stream(store.Plain)}
	for range 4 {
		writer := store.NewWriter()
		entries := slices.Concat(makeEntries(writer.Stream(store.Plain), 50), makeEntries(writer.Stream(store.Acted), 30))
		test.NoError(t, s.Append(t.Context(), entries))
		all, streams = append(all, entries...), append(streams, writer.Stream(store.Plain), writer.Stream(store.Acted))
	}
	test.Equal(t, slices.Sorted(slices.Values(test.Must(s.Streams(t.Context())))), slices.Sorted(slices.Values(streams[1:])))

	random := rand.New(rand.NewPCG(1, 2))
	position := func() store.Position {
		near := epoch - 5 + store.Position(random.IntN(110))
		return []store.Position{0, store.MaxPosition, near, near, near, near}[random.IntN(6)]
	}
	ranges := make([]store.Range, 300)
	for i := range ranges {
		ranges[i] = store.Range{
			Stream: streams[random.IntN(len(streams))], Min: position(), Max: position(), Limit: random.IntN(12), Reverse: i%2 == 0,
		}
	}
	for i, got := range test.Must(s.Read(t.Context(), ranges)) {
		r := ranges[i]
		want := slices.DeleteFunc(slices.Clone(all), func(e store.Entry) bool {
			return e.Stream != r.Stream || e.Position < r.Min || e.Position > r.Max
		})
		if r.Reverse {
			slices.Reverse(want)
		}
		test.Equal(t, got, want[:min(len(want), max(r.Limit, len(got)))])
	}
}

func repeatedAppendIsHarmless(t *testing.T, s store.Store) {
	stream := store.NewWriter().Stream(store.Acted)
	entries := makeEntries(stream, 9)
	for _, batch := range [][]store.Entry{entries[:5], entries[:5], entries[3:], entries[:5], nil} {
		test.NoError(t, s.Append(t.Context(), batch))
	}
	test.Equal(t, readAll(t, s, stream), entries)
}

func trimRemovesEntriesAndThenStream(t *testing.T, s store.Store) {
	stream := store.NewWriter().Stream(store.Plain)
	entries := makeEntries(stream, 5000)
	test.NoError(t, s.Append(t.Context(), entries[:4999]))
	test.NoError(t, s.Trim(t.Context(), stream, entries[4990].Position))
	test.Equal(t, readAll(t, s, stream), entries[4990:4999])

	test.NoError(t, s.Trim(t.Context(), stream, entries[4999].Position))
	test.Equal(t, test.Must(s.Streams(t.Context())), nil)

	test.NoError(t, s.Append(t.Context(), entries[4999:]))
	test.Equal(t, test.Must(s.Streams(t.Context())), []store.Stream{stream})
	test.Equal(t, readAll(t, s, stream), entries[4999:])
}

func entriesAreDeletedAndReplaced(t *testing.T, s store.Store) {
	writer := store.NewWriter()
	stream := writer.Stream(store.Acted)
	entries := makeEntries(stream, 1000)
	entries[999].Replaces = entries[997].Position
	test.NoError(t, s.AppendAfter(t.Context(), writer, 0, entries[:998]))
	test.NoError(t, s.AppendAfter(t.Context(), writer, entries[997].Position, entries[998:]))
	entries[999].Replaces = 0
	entries = slices.Delete(entries, 997, 998)

	random := rand.New(rand.NewPCG(5, 6))
	deleted := []store.Position{1, epoch + 1, store.MaxPosition}
	kept := slices.DeleteFunc(entries, func(e store.Entry) bool {
		// A long run empties whole packs and pages.
		goes := random.IntN(3) == 0 || e.Position > epoch+400 && e.Position < epoch+1200
		if goes {
			deleted = append(deleted, e.Position)
		}
		return goes
	})
	for range 2 {
		test.NoError(t, s.Delete(t.Context(), stream, deleted))
		test.NoError(t, s.Delete(t.Context(), writer.Stream(store.Plain), deleted))
		test.NoError(t, s.Scrub(t.Context(), []store.Stream{stream}))
		test.Equal(t, readAll(t, s, stream), kept)
	}
	for i := 1; i < len(kept); i++ {
		found := test.Must(s.Read(t.Context(), []store.Range{
			{Stream: stream, Min: kept[i-1].Position + 1, Max: store.MaxPosition, Limit: 1},
			{Stream: stream, Max: kept[i].Position - 1, Limit: 1, Reverse: true},
		}))
		test.Equal(t, []store.Entry{found[0][0], found[1][0]}, []store.Entry{kept[i], kept[i-1]})
	}
}

func trimNeverHidesAnAppend(t *testing.T, s store.Store) {
	stream := store.NewWriter().Stream(store.Plain)
	for _, entry := range makeEntries(stream, 50) {
		var appendErr, trimErr error
		var both sync.WaitGroup
		both.Go(func() { appendErr = s.Append(t.Context(), []store.Entry{entry}) })
		both.Go(func() { trimErr = s.Trim(t.Context(), stream, entry.Position) })
		both.Wait()
		test.Equal(t, []error{appendErr, trimErr}, []error{nil, nil})
		test.Equal(t, test.Must(s.Streams(t.Context())), []store.Stream{stream})
		test.Equal(t, readAll(t, s, stream), []store.Entry{entry})
	}
}

func talliesAreReplacedAndExpire(t *testing.T, s store.Store) {
	start := time.Now().UTC().Truncate(time.Hour)
	put := func(width time.Duration, steps int, writer store.Writer, body string, life time.Duration) store.Tally {
		tally := store.Tally{Width: width, Start: start.Add(time.Duration(steps) * width), Writer: writer, Body: []byte(body)}
		test.NoError(t, s.PutTally(t.Context(), tally, time.Now().Add(life)))
		return tally
	}
	a, b := store.NewWriter(), store.NewWriter()
	put(time.Hour, -2, a, "expired", -time.Minute)
	put(time.Hour, -1, a, "replaced", time.Hour)
	want := []store.Tally{put(time.Hour, -1, a, "kept", time.Hour), put(time.Hour, 0, b, "kept too", time.Hour)}
	put(time.Hour, 1, b, "past the end", time.Hour)
	put(time.Minute, 0, a, "one writer", time.Hour)
	put(time.Minute, 0, b, "another", time.Hour)

	test.Equal(t, test.Must(s.Tallies(t.Context(), time.Hour, start.Add(-3*time.Hour), start.Add(time.Hour))), want)
	test.Equal(t, len(test.Must(s.Tallies(t.Context(), time.Minute, start, start.Add(time.Second)))), 2)
}
