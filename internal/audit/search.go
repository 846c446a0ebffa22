package audit

// A search merges the streams of all processes, newest first. In each stream the
// index turns a stretch of positions into the ranges that may match, and reading
// those gives entries.

import (
	"cmp"
	"context"
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
)

const (
	// A cursor's reads grow from minChunk to maxChunk entries, since most pages need few.
	minChunk, maxChunk = 16, 256
	// cursorsPerRead share a round trip. Most streams are of processes long gone, and a page never reaches them.
	cursorsPerRead = 16
	// bytesPerEntry is how many bytes read count as one entry in a search's budget.
	bytesPerEntry = 512
)

// compareEntries is the one order of all records, on which paging rests.
func compareEntries(a, b store.Entry) int {
	return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.Stream, b.Stream))
}

// cursor is a search's progress in one stream. entries are newer than ranges,
// which are newer than unplanned, and each list has its newest first.
type cursor struct {
	entries   []store.Entry
	ranges    []store.Range
	unplanned store.Range
	chunk     int
}

// frontier returns a position above which the cursor has nothing more.
func (c *cursor) frontier() store.Position {
	switch {
	case len(c.entries) > 0:
		return c.entries[0].Position
	case len(c.ranges) > 0:
		return c.ranges[0].Max
	}
	return c.unplanned.Max
}

func (c *cursor) done() bool { return c.frontier() < c.unplanned.Min }

// compareCursors puts the next to serve last. Of two at one position that is the
// one that must read, since it may hold the greater entry.
func compareCursors(a, b *cursor) int {
	return cmp.Or(cmp.Compare(a.frontier(), b.frontier()),
		cmp.Compare(min(len(b.entries), 1), min(len(a.entries), 1)), cmp.Compare(a.unplanned.Stream, b.unplanned.Stream))
}

// plan moves the positions from first on out of unplanned. Unless limit is zero,
// they are to be read, with that many entries expected.
func (c *cursor) plan(first store.Position, limit int) {
	r := c.unplanned
	r.Min, r.Limit = max(r.Min, first), limit
	c.unplanned.Max = min(r.Max, r.Min-1)
	if last := len(c.ranges) - 1; limit == 0 || r.Min > r.Max {
		return
	} else if last >= 0 && c.ranges[last].Min == r.Max+1 {
		c.ranges[last].Min, c.ranges[last].Limit = r.Min, c.ranges[last].Limit+limit
	} else {
		c.ranges = append(c.ranges, r)
	}
}

// wants returns the cursor's next reads: of ranges or, if it has none, of the index.
func (c *cursor) wants() (reads []store.Range) {
	if len(c.ranges) == 0 {
		return []store.Range{{Stream: c.unplanned.Stream.Index(), Max: c.unplanned.Max, Limit: c.chunk / 4, Reverse: true}}
	}
	left := c.chunk
	for _, r := range c.ranges {
		// One more than is expected shows that the range has ended.
		r.Limit = min(r.Limit+1, c.chunk)
		left -= r.Limit
		if left < 0 {
			break
		}
		reads = append(reads, r)
	}
	return reads
}

// take is given the reads that wants returned, and their results.
func (c *cursor) take(reads []store.Range, found [][]store.Entry, terms [][]term) error {
	c.chunk = min(4*c.chunk, maxChunk)
	if reads[0].Stream.IsIndex() {
		return c.takeSegments(found[0], len(found[0]) < reads[0].Limit, terms)
	}
	for i, entries := range found {
		c.entries = append(c.entries, entries...)
		if len(entries) >= reads[i].Limit && entries[len(entries)-1].Position > c.ranges[0].Min {
			c.ranges[0].Max = entries[len(entries)-1].Position - 1
			break
		}
		c.ranges = c.ranges[1:]
	}
	return nil
}

func (c *cursor) takeSegments(segments []store.Entry, oldest bool, terms [][]term) error {
	for _, segment := range segments {
		blocks, err := decodeSegment(segment)
		if err != nil {
			return err
		}
		c.plan(blocks[len(blocks)-1].last+1, maxChunk)
		for _, b := range slices.Backward(blocks) {
			expected := 0
			if b.mayMatch(terms) {
				expected = blockRecords
			}
			c.plan(b.first, expected)
		}
	}
	if oldest {
		c.plan(0, maxChunk)
	}
	return nil
}

// search visits the matching records that are less than bound, newest first,
// until visit returns false. If it first reads about budget entries, it returns
// a position from which it has visited all. Otherwise it returns zero.
func (l *Log) search(
	ctx context.Context, filter Filter, bound store.Entry, budget int, visit func(store.Entry, *decision.Record) bool,
) (store.Position, error) {
	terms := filter.terms()
	cursors, err := l.openCursors(ctx, filter, bound, len(terms) > 0)
	for len(cursors) > 0 && err == nil {
		last := len(cursors) - 1
		c := cursors[last]
		if len(c.entries) == 0 {
			if reached := c.frontier() + 1; budget <= 0 && reached < bound.Position {
				return reached, nil
			}
			var spent int
			spent, err = l.refill(ctx, cursors[max(0, len(cursors)-cursorsPerRead):], terms)
			cursors, budget = slices.DeleteFunc(cursors, (*cursor).done), budget-spent
			slices.SortFunc(cursors, compareCursors)
			continue
		}
		entry := c.entries[0]
		c.entries, cursors = c.entries[1:], cursors[:last]
		if !c.done() {
			at, _ := slices.BinarySearchFunc(cursors, c, compareCursors)
			cursors = slices.Insert(cursors, at, c)
		}
		record, err := decode(entry)
		if err != nil || filter.matches(&record) && !visit(entry, &record) {
			return 0, err
		}
	}
	return 0, err
}

// openCursors starts each cursor at its stream's newest entry in the search's time.
func (l *Log) openCursors(ctx context.Context, filter Filter, bound store.Entry, useIndex bool) (cursors []*cursor, err error) {
	streams, err := l.store.Streams(ctx)
	if err != nil {
		return nil, err
	}
	var spans []store.Range
	for _, stream := range filter.narrow(streams) {
		span := filter.span(stream)
		span.Limit, span.Reverse = 1, true
		span.Max = min(span.Max, bound.Position)
		if stream >= bound.Stream {
			span.Max = min(span.Max, bound.Position-1)
		}
		spans = append(spans, span)
	}
	found, err := l.store.Read(ctx, spans)
	for i, entries := range found {
		if len(entries) == 0 {
			continue
		}
		c := &cursor{unplanned: spans[i], chunk: minChunk}
		c.unplanned.Max = entries[0].Position
		if !useIndex {
			c.plan(0, maxChunk)
		}
		cursors = append(cursors, c)
	}
	slices.SortFunc(cursors, compareCursors)
	return cursors, err
}

// refill reads for those of the cursors that have no entry, in one round trip.
func (l *Log) refill(ctx context.Context, cursors []*cursor, terms [][]term) (spent int, err error) {
	wanted := make([][]store.Range, len(cursors))
	for i, c := range cursors {
		if len(c.entries) == 0 {
			wanted[i] = c.wants()
		}
	}
	found, err := l.store.Read(ctx, slices.Concat(wanted...))
	if err != nil {
		return 0, err
	}
	for _, entries := range found {
		spent += max(1, len(entries), bodyBytes(entries)/bytesPerEntry)
	}
	for i, reads := range wanted {
		if len(reads) > 0 {
			err = cmp.Or(err, cursors[i].take(reads, found[:len(reads)], terms))
			found = found[len(reads):]
		}
	}
	return spent, cmp.Or(err, ctx.Err())
}
