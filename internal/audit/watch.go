package audit

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"slices"
	"time"

	"github.com/moderatord/moderatord/internal/async/wait"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
)

const (
	watchInterval = 200 * time.Millisecond
	// Next returns within the sum of these two.
	maxQuiet, pollTimeout = 1500 * time.Millisecond, 3 * time.Second
	// maxPolled is about how many entries one poll asks for.
	maxPolled = 4096
	// maxTokenStreams keeps a resume token short enough for a URL.
	maxTokenStreams = 64
)

// Watcher follows the records of all replicas. It keeps a place in each stream
// rather than one time, so it misses no record that is stored late, whether by
// a replay or by a replica with a slow clock. It holds nothing that needs
// closing, and is not safe for concurrent use.
type Watcher struct {
	log    *Log
	filter Filter
	places places
}

// places is the last position seen in each stream. Its CBOR form is a resume token.
type places struct {
	_    struct{} `cbor:",toarray"`
	Seen map[store.Stream]store.Position
	// Others stands for the streams that are not in Seen.
	Others store.Position
}

// Watch returns a Watcher of the records stored after a Watcher's Token. With no
// token they are those stored from now on or, if the filter has Since, all from then on.
func (l *Log) Watch(ctx context.Context, filter Filter, token string) (*Watcher, error) {
	w := &Watcher{log: l, filter: filter, places: places{Seen: map[store.Stream]store.Position{}, Others: max(0, filter.span("").Min-1)}}
	if token != "" {
		w.places = places{}
		encoded, err := base64.RawURLEncoding.DecodeString(token)
		if err != nil || decoder.Unmarshal(encoded, &w.places) != nil || w.places.Seen == nil {
			return nil, ErrPageToken
		}
		return w, nil
	}
	streams, err := l.store.Streams(ctx)
	if err != nil || !filter.Since.IsZero() {
		return w, err
	}
	var ends []store.Range
	for _, stream := range filter.narrow(streams) {
		ends = append(ends, lastOf(stream))
	}
	found, err := l.store.Read(ctx, ends)
	for _, entries := range found {
		if len(entries) > 0 {
			w.places.Seen[entries[0].Stream] = entries[0].Position
		}
	}
	return w, err
}

// Token names the point after the records that Next has returned. Only the
// streams that were active last have a place of their own in it.
func (w *Watcher) Token() string {
	seen := w.places.Seen
	streams := slices.SortedFunc(maps.Keys(seen), func(a, b store.Stream) int { return cmp.Compare(seen[b], seen[a]) })
	short := places{Seen: map[store.Stream]store.Position{}, Others: w.places.Others}
	for i, stream := range streams {
		if i < maxTokenStreams {
			short.Seen[stream] = seen[stream]
		} else {
			short.Others = max(short.Others, seen[stream])
		}
	}
	encoded, _ := encoder.Marshal(short) // strings and numbers cannot fail
	return base64.RawURLEncoding.EncodeToString(encoded)
}

// Next returns more records, oldest first, or none after a few seconds. stalled
// says that the store could not be read; a later call catches up. Partial
// records are left out, since the whole ones follow.
func (w *Watcher) Next(ctx context.Context) (records []decision.Record, stalled bool, err error) {
	for start := time.Now(); len(records) == 0 && time.Since(start) < maxQuiet && ctx.Err() == nil; {
		entries, err := w.poll(ctx)
		stalled = err != nil
		if len(entries) == 0 {
			wait.For(ctx, watchInterval)
		}
		for _, entry := range entries {
			record, err := decode(entry)
			if err != nil {
				return nil, false, err
			}
			w.places.Seen[entry.Stream] = entry.Position
			if !record.Partial && w.filter.matches(&record) {
				records = append(records, record)
			}
		}
	}
	return records, stalled, ctx.Err()
}

func (w *Watcher) poll(ctx context.Context) ([]store.Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	streams, err := w.log.store.Streams(ctx)
	if err != nil {
		return nil, err
	}
	streams = w.filter.narrow(streams)
	spans := make([]store.Range, len(streams))
	for i, stream := range streams {
		spans[i] = w.filter.span(stream)
		spans[i].Min = max(spans[i].Min, cmp.Or(w.places.Seen[stream], w.places.Others)+1)
		spans[i].Limit = min(maxChunk, maxPolled/len(streams)+1)
	}
	found, err := w.log.store.Read(ctx, spans)
	if err != nil {
		return nil, err
	}
	// Stop where the first stream was cut short, so as not to run ahead of it.
	horizon := store.MaxPosition
	for i, entries := range found {
		if len(entries) >= spans[i].Limit {
			horizon = min(horizon, entries[len(entries)-1].Position)
		}
	}
	entries := slices.DeleteFunc(slices.Concat(found...), func(e store.Entry) bool { return e.Position > horizon })
	slices.SortFunc(entries, compareEntries)
	return entries, nil
}
