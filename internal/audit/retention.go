package audit

import (
	"context"
	"slices"
	"time"

	"github.com/moderatord/moderatord/internal/store"
)

const (
	trimInterval = 30 * time.Second
	trimTimeout  = time.Minute
	// trimsPerFill also trims whenever this process has written that share of
	// the size limit, so that a flood cannot run far past it.
	trimsPerFill = 64
	// sizeSlack is the share of the limit by which a trim may cut too deep.
	sizeSlack = 64
)

// trimLoop runs on every replica, and also trims the streams of processes that have ended.
func (l *Log) trimLoop(ctx context.Context) {
	for {
		select {
		case <-time.After(min(trimInterval, max(l.opts.MaxAge/4, time.Second))):
		case <-l.grown:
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

// extent is a stream's first and last entries.
type extent struct{ first, last store.Entry }

func (e extent) sizeFrom(entry store.Entry) int64 {
	return e.last.Offset + e.last.Size() - entry.Offset
}

// Trim removes the records, of any replica, that are past the age or size
// limit, oldest first. The log calls it by itself.
func (l *Log) Trim(ctx context.Context) error {
	streams, err := l.store.Streams(ctx)
	if err != nil {
		return err
	}
	var ends []store.Range
	for _, stream := range streams {
		ends = append(ends,
			store.Range{Stream: stream, Max: store.MaxPosition, Limit: 1},
			store.Range{Stream: stream, Max: store.MaxPosition, Limit: 1, Reverse: true})
	}
	found, err := l.store.Read(ctx, ends)
	if err != nil {
		return err
	}
	byPlain := map[bool][]extent{}
	for i, stream := range streams {
		if pair := slices.Concat(found[2*i], found[2*i+1]); len(pair) == 2 {
			byPlain[stream.Plain()] = append(byPlain[stream.Plain()], extent{pair[0], pair[1]})
		} else if err := l.store.Trim(ctx, stream, 0); err != nil {
			return err
		}
	}
	for _, extents := range byPlain {
		cut, err := l.findCut(ctx, extents)
		if err != nil {
			return err
		}
		for _, e := range extents {
			if e.first.Position >= cut {
				continue
			}
			if err := l.store.Trim(ctx, e.first.Stream, cut); err != nil {
				return err
			}
		}
	}
	return nil
}

// findCut bisects time for the position from which the streams fit both limits.
func (l *Log) findCut(ctx context.Context, extents []extent) (store.Position, error) {
	limit := l.opts.MaxBytes / 2
	early := store.PositionAt(time.Now().Add(-l.opts.MaxAge))
	if size, err := l.sizeFrom(ctx, extents, early); err != nil || size <= limit {
		return early, err
	}
	late := early
	for _, e := range extents {
		late = max(late, e.last.Position+1)
	}
	for late-early > 1 {
		middle := early + (late-early)/2
		size, err := l.sizeFrom(ctx, extents, middle)
		switch {
		case err != nil:
			return 0, err
		case size > limit:
			early = middle
		case size >= limit-limit/sizeSlack:
			return middle, nil
		default:
			late = middle
		}
	}
	return late, nil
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
