package audit

// Redis replicates after it answers, so a failover can lose records that it had
// acknowledged. Each write therefore names the last position stored, and the
// store refuses if it has less. The writer keeps its recent entries, and sends
// the lost ones again before it goes on.

import (
	"context"
	"errors"
	"slices"
	"sort"
	"time"

	"github.com/moderatord/moderatord/internal/store"
)

const (
	maxRecentBytes = 16 << 20
	maxRecentAge   = time.Hour
	// confirmInterval is how often an idle writer looks for a loss.
	confirmInterval = time.Second
)

// buffered is an entry with what an erasure must know of it.
type buffered struct {
	store.Entry
	user    UserHash
	ruleSet string
}

func sizeOfAll(entries []buffered) (bytes int64) {
	for _, entry := range entries {
		bytes += entry.Size()
	}
	return bytes
}

func endOf(entries []buffered) store.Position { return entries[len(entries)-1].Position }

// recent is what the store has acknowledged lately.
type recent struct {
	// writes has the oldest first, and none that is empty. A store loses a write whole.
	writes [][]buffered
	bytes  int64
	// stored is the last position that the store is known to have, or zero.
	stored store.Position
	// forgotten is the last position that has left writes.
	forgotten store.Position
}

func (r *recent) add(entries []buffered) {
	if len(entries) > 0 {
		r.writes, r.bytes = append(r.writes, slices.Clone(entries)), r.bytes+sizeOfAll(entries)
	}
	oldest := store.PositionAt(time.Now().Add(-maxRecentAge))
	for len(r.writes) > 0 && (r.bytes > maxRecentBytes || endOf(r.writes[0]) < oldest) {
		r.bytes, r.forgotten = r.bytes-sizeOfAll(r.writes[0]), endOf(r.writes[0])
		r.writes[0] = nil
		r.writes = r.writes[1:]
	}
	if len(r.writes) == 0 {
		r.stored = 0
	}
}

func (r *recent) drop(drop func(buffered) bool) {
	r.bytes = 0
	for i := range r.writes {
		r.writes[i] = slices.DeleteFunc(r.writes[i], drop)
		r.bytes += sizeOfAll(r.writes[i])
	}
	r.writes = slices.DeleteFunc(r.writes, func(write []buffered) bool { return len(write) == 0 })
}

// nextLost returns about a group of the entries that the store has lost.
func (r *recent) nextLost() (entries []buffered) {
	first := sort.Search(len(r.writes), func(i int) bool { return endOf(r.writes[i]) > r.stored })
	for _, write := range r.writes[first:] {
		if len(entries) >= maxGroupEntries {
			break
		}
		entries = append(entries, write...)
	}
	return entries
}

// writeOnce stores a group's entries, after any that the store has lost. With an
// empty group it only looks for those.
func (l *Log) writeOnce(ctx context.Context, g *group) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	for {
		batch := l.recent.nextLost()
		rewriting := len(batch) > 0
		if !rewriting {
			batch = g.entries
		}
		err := l.send(ctx, batch)
		switch behind, lost := errors.AsType[store.BehindError](err); {
		case lost:
			l.rewind(behind.End)
		case err != nil:
			return err
		case !rewriting:
			// The embedded store loses nothing, and needs no copies.
			if l.store.Shared() {
				l.recent.add(batch)
			}
			return nil
		}
	}
}

func (l *Log) send(ctx context.Context, batch []buffered) error {
	if len(batch) == 0 && l.recent.stored == 0 {
		return nil
	}
	entries := make([]store.Entry, len(batch))
	for i := range batch {
		entries[i] = batch[i].Entry
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	err := l.store.AppendAfter(ctx, l.writer, l.recent.stored, entries)
	if err == nil && len(batch) > 0 {
		l.recent.stored = endOf(batch)
	}
	return err
}

func (l *Log) rewind(end store.Position) {
	l.recent.stored = end
	l.counter.lost.Store(true)
	extent := "all of its own"
	if end < l.recent.forgotten {
		extent = "its own since " + l.recent.forgotten.Time().Format(time.RFC3339)
	}
	l.report(store.TroubleRecordsLost, "the store has lost audit records, as in a failover; this replica writes %s again", extent)
}
