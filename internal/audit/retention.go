package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/moderatord/moderatord/internal/store"
)

const (
	trimInterval = 30 * time.Second
	trimTimeout  = time.Minute
	// trimsPerFill also trims whenever this process has written that share of the
	// size limit or of Redis's memory, so that a flood cannot run far past either.
	trimsPerFill = 64
	// firstTrimBytes is small, since the first trim finds out how much memory Redis has.
	firstTrimBytes = 64 << 10
	// sizeSlack is the share of the limit by which a trim may cut too deep.
	sizeSlack = 64
	// memoryReserve is the share of Redis's memory that trimming keeps free.
	memoryReserve = 10
	// sizeAlertInterval is long, because a busy service may be at its limit for good.
	sizeAlertInterval = 24 * time.Hour
)

// classes has the most important first.
var classes = []store.Class{store.Acted, store.Flagged, store.Plain}

var classNames = map[store.Class]string{store.Acted: "blocks and rewrites", store.Flagged: "flags", store.Plain: "plain allows"}

// trimLoop runs on every replica, and also trims the streams of processes that have ended.
func (l *Log) trimLoop(ctx context.Context) {
	for {
		select {
		case <-time.After(min(trimInterval, max(l.opts.MaxAge/4, time.Second))):
		case <-l.trimDue:
		case <-ctx.Done():
			return
		}
		attempt, cancel := context.WithTimeout(ctx, trimTimeout)
		if err := l.Trim(attempt); err != nil && ctx.Err() == nil {
			l.opts.Logger.Warn("cannot trim the audit log", "error", err)
		}
		cancel()
	}
}

// Trim removes the oldest records, of any replica, until the age and size limits
// hold. The log calls it by itself.
//
// Blocks and rewrites may take half of the size, flags half of what those leave,
// and plain allows the rest. So no class ever pushes out a more important one.
func (l *Log) Trim(ctx context.Context) error {
	l.trimming.Lock()
	defer l.trimming.Unlock()
	streams, err := l.store.Streams(ctx)
	if err != nil {
		return err
	}
	extents, err := l.extents(ctx, streams)
	if err != nil {
		return err
	}
	left := l.opts.MaxBytes
	for _, class := range classes {
		limit := left / 2
		if class == store.Plain {
			limit = left
		}
		kept, err := l.trimTo(ctx, extents[class], limit, "the audit log is at its size limit", "raise --audit-max-mib")
		if err != nil {
			return err
		}
		left -= kept
	}
	return cmp.Or(l.trimForMemory(ctx, streams), l.trimIndexes(ctx, streams))
}

// trimForMemory gives up plain allows, and then flags, so that a nearly full Redis goes on recording.
func (l *Log) trimForMemory(ctx context.Context, streams []store.Stream) error {
	nodes, err := l.store.Nodes(ctx, streams)
	if err != nil {
		return err
	}
	smallest := l.opts.MaxBytes
	for _, node := range nodes {
		smallest = min(smallest, node.Limit)
	}
	l.trimEvery.Store(smallest / trimsPerFill)
	for _, node := range nodes {
		if node.Free >= node.Limit/memoryReserve {
			continue
		}
		extents, err := l.extents(ctx, node.Streams)
		if err != nil {
			return err
		}
		available := node.Free
		for _, e := range slices.Concat(extents[store.Flagged], extents[store.Plain]) {
			available += e.sizeFrom(e.first)
		}
		if available <= 0 {
			continue // other data has filled Redis, and giving up every allow would not help
		}
		const cause, remedy = "Redis is nearly at its maxmemory", "raise that, or lower --audit-max-mib"
		limit := max(available-node.Limit/memoryReserve, available/2)
		// Flags leave a little, or a plain allow would be gone as soon as it was written.
		kept, err := l.trimTo(ctx, extents[store.Flagged], limit-limit/8, cause, remedy)
		if err == nil {
			_, err = l.trimTo(ctx, extents[store.Plain], limit-kept, cause, remedy)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// trimIndexes removes the segments that lie wholly before their stream's first record.
func (l *Log) trimIndexes(ctx context.Context, streams []store.Stream) error {
	var firsts []store.Range
	for _, stream := range streams {
		if stream.IsIndex() {
			firsts = append(firsts, firstOf(stream[:len(stream)-1]))
		}
	}
	found, err := l.store.Read(ctx, firsts)
	if err != nil {
		return err
	}
	// The first segment to keep is the newest that begins at or before the first record.
	probes := make([]store.Range, len(firsts))
	for i, entries := range found {
		probes[i] = store.Range{Stream: firsts[i].Stream.Index(), Reverse: true}
		if len(entries) > 0 {
			probes[i].Max, probes[i].Limit = entries[0].Position, 2
		}
	}
	found, err = l.store.Read(ctx, probes)
	for i, segments := range found {
		if probes[i].Limit == 0 {
			err = cmp.Or(err, l.store.Trim(ctx, probes[i].Stream, store.MaxPosition))
		} else if len(segments) > 1 {
			err = cmp.Or(err, l.store.Trim(ctx, probes[i].Stream, segments[0].Position))
		}
	}
	return err
}

// extent is a stream's first and last entries.
type extent struct{ first, last store.Entry }

func (e extent) sizeFrom(entry store.Entry) int64 {
	return e.last.Offset + e.last.Size() - entry.Offset
}

// extents measures the streams of records, and removes those that are empty.
func (l *Log) extents(ctx context.Context, streams []store.Stream) (map[store.Class][]extent, error) {
	streams = Filter{}.narrow(streams)
	var ends []store.Range
	for _, stream := range streams {
		ends = append(ends, firstOf(stream), lastOf(stream))
	}
	found, err := l.store.Read(ctx, ends)
	if err != nil {
		return nil, err
	}
	extents := map[store.Class][]extent{}
	for i, stream := range streams {
		if first, last := found[2*i], found[2*i+1]; len(first) > 0 && len(last) > 0 {
			extents[stream.Class()] = append(extents[stream.Class()], extent{first[0], last[0]})
		} else if err := l.store.Trim(ctx, stream, 0); err != nil {
			return nil, err
		}
	}
	return extents, nil
}

// trimTo trims streams of one class to the age limit and a size, and returns the size that is left.
func (l *Log) trimTo(ctx context.Context, extents []extent, limit int64, cause, remedy string) (kept int64, err error) {
	oldest := store.PositionAt(time.Now().Add(-l.opts.MaxAge))
	cut, kept, err := l.findCut(ctx, extents, oldest, limit)
	if err != nil {
		return 0, err
	}
	for _, e := range extents {
		if e.first.Position >= cut {
			continue
		}
		if err := l.store.Trim(ctx, e.first.Stream, cut); err != nil {
			return 0, err
		}
	}
	if cut > oldest {
		name := classNames[extents[0].first.Stream.Class()]
		if time.Since(l.sizeAlerts[cause+name]) > sizeAlertInterval {
			l.sizeAlerts[cause+name] = time.Now()
			l.report(store.TroubleSizeLimit, "%s, so records of %s are dropped after %v, not after --audit-max-age; %s",
				cause, name, max(0, time.Since(cut.Time()).Round(time.Second)), remedy)
		}
	}
	return kept, nil
}

// findCut bisects time, from early on, for the position from which the streams
// fit a limit. It also returns their size from there.
func (l *Log) findCut(ctx context.Context, extents []extent, early store.Position, limit int64) (store.Position, int64, error) {
	if size, err := l.sizeFrom(ctx, extents, early); err != nil || size <= limit {
		return early, size, err
	}
	late, kept := early, int64(0)
	for _, e := range extents {
		late = max(late, e.last.Position+1)
	}
	for late-early > 1 && kept < limit-limit/sizeSlack {
		middle := early + (late-early)/2
		size, err := l.sizeFrom(ctx, extents, middle)
		switch {
		case err != nil:
			return 0, 0, err
		case size > limit:
			early = middle
		default:
			late, kept = middle, size
		}
	}
	return late, kept, nil
}

// sizeFrom returns the size of the entries from a position on. It reads one
// entry of each stream that spans the position, and none of the others.
func (l *Log) sizeFrom(ctx context.Context, extents []extent, from store.Position) (int64, error) {
	var size int64
	var spanning []extent
	var probes []store.Range
	for _, e := range extents {
		if from <= e.first.Position {
			size += e.sizeFrom(e.first)
		} else if from <= e.last.Position {
			spanning = append(spanning, e)
			probes = append(probes, store.Range{Stream: e.first.Stream, Min: from, Max: e.last.Position, Limit: 1})
		}
	}
	found, err := l.store.Read(ctx, probes)
	for i, entries := range found {
		if len(entries) > 0 {
			size += spanning[i].sizeFrom(entries[0])
		}
	}
	return size, err
}
