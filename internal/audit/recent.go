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

// recent is what the store has acknowledged lately, oldest first.
type recent struct {
	entries []buffered
	bytes   int64
	// stored is the last position that the store is known to have, or zero.
	stored store.Position
	// forgotten is the last position that has left entries.
	forgotten store.Position
}

func (r *recent) add(entries []buffered) {
	r.entries = append(r.entries, entries...)
	for _, entry := range entries {
		r.bytes += entry.Size()
	}
	oldest := store.PositionAt(time.Now().Add(-maxRecentAge))
	for len(r.entries) > 0 && (r.bytes > maxRecentBytes || r.entries[0].Position < oldest) {
		r.bytes, r.forgotten = r.bytes-r.entries[0].Size(), r.entries[0].Position
		r.entries[0] = buffered{}
		r.entries = r.entries[1:]
	}
	if len(r.entries) == 0 {
		r.stored = 0
	}
}

func (r *recent) drop(drop func(buffered) bool) {
	r.entries = slices.DeleteFunc(r.entries, func(entry buffered) bool {
		if !drop(entry) {
			return false
		}
		r.bytes -= entry.Size()
		return true
	})
}

func (r *recent) lost() []buffered {
	return r.entries[sort.Search(len(r.entries), func(i int) bool { return r.entries[i].Position > r.stored }):]
}

// writeOnce stores a group's entries, after any that the store has lost. With an
// empty group it only looks for those.
func (l *Log) writeOnce(ctx context.Context, g *group) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	for {
		batch := l.recent.lost()
		rewriting := len(batch) > 0
		batch = batch[:min(len(batch), maxGroupEntries)]
		if !rewriting {
			batch = g.entries
		}
		err := l.send(ctx, batch)
		if behind, lost := errors.AsType[store.BehindError](err); lost {
			l.rewind(behind.End)
			continue
		}
		if err != nil {
			return err
		}
		if rewriting {
			continue
		}
		// The embedded store loses nothing, and needs no copies.
		if l.store.Shared() {
			l.recent.add(batch)
		}
		return nil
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
		l.recent.stored = batch[len(batch)-1].Position
	}
	return err
}

func (l *Log) rewind(end store.Position) {
	l.recent.stored = end
	l.counter.lost.Store(true)
	rest := "none is missing"
	if end < l.recent.forgotten {
		rest = "those up to " + l.recent.forgotten.Time().Format(time.RFC3339) + " that it lost are gone"
	}
	l.report(store.TroubleRecordsLost, "the store has lost audit records, as in a failover; this replica writes its last %d again, and %s",
		len(l.recent.lost()), rest)
}
