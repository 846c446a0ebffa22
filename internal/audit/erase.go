package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
)

// Erase removes the records of filter.User under filter.RuleSets from before
// filter.Until: from this process's buffers, and from the store. It returns how
// many the store held. The other replicas must erase too, for their buffers.
func (l *Log) Erase(ctx context.Context, filter Filter) (erased int, err error) {
	if err := l.erasing.Acquire(ctx, 1); err != nil {
		return 0, err
	}
	defer l.erasing.Release(1)
	until := filter.span("").Max
	l.dropBuffered(func(b buffered) bool { return b.user == filter.User && b.Position <= until && filter.covers(b.ruleSet) })

	for bound := (store.Entry{Position: store.MaxPosition}); bound.Position != 0; {
		found := map[store.Stream][]store.Position{}
		bound.Position, err = l.search(ctx, filter, bound, l.pageBudget, func(entry store.Entry, _ *decision.Record) bool {
			found[entry.Stream] = append(found[entry.Stream], entry.Position)
			return true
		})
		if err != nil {
			return erased, err
		}
		for stream, positions := range found {
			l.unscrubbed[stream] = true
			if err := l.store.Delete(ctx, stream, positions); err != nil {
				return erased, err
			}
			erased += len(positions)
		}
	}
	err = l.store.Scrub(ctx, slices.Collect(maps.Keys(l.unscrubbed)))
	if err == nil {
		clear(l.unscrubbed)
	}
	return erased, err
}

// dropBuffered waits for the write in progress, whose entries a search then finds.
func (l *Log) dropBuffered(drop func(buffered) bool) {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.recent.drop(drop)

	l.mu.Lock()
	defer l.mu.Unlock()
	for _, g := range l.queue {
		count, bytes := len(g.entries), g.bytes
		g.entries = slices.DeleteFunc(g.entries, drop)
		g.bytes = sizeOfAll(g.entries)
		l.status.Backlog -= count - len(g.entries)
		l.status.BacklogBytes -= bytes - g.bytes
	}
}
