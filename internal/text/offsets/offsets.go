// Package offsets maps between a text that was edited, as by folding or decoding, and its source.
//
// Offsets count bytes, and fit in 32 bits.
package offsets

import (
	"sort"

	"github.com/moderatord/moderatord/internal/text/grow"
)

// Map lists the edits in order. Between them, offsets in the text and in its source advance together.
type Map []edit

type edit struct{ start, end, sourceStart, sourceEnd int32 }

// Add notes that text[start:end] stands for source[sourceStart:sourceEnd].
func (m *Map) Add(start, end, sourceStart, sourceEnd int) {
	*m = grow.Append(*m, edit{int32(start), int32(end), int32(sourceStart), int32(sourceEnd)})
}

// Start maps the start of a span to the source, leaving out what was removed before it.
func (m Map) Start(at int) int {
	next := sort.Search(len(m), func(i int) bool { return int(m[i].start) > at })
	if next == 0 {
		return at
	}
	e := m[next-1]
	if at < int(e.end) {
		return int(e.sourceStart)
	}
	return int(e.sourceEnd) + at - int(e.end)
}

// Span maps a span to the source. The result covers whole edits, but no removal at either end.
func (m Map) Span(start, end int) (int, int) {
	if start == end {
		start = m.Start(start)
		return start, start
	}
	if next := sort.Search(len(m), func(i int) bool { return int(m[i].start) >= end }); next > 0 {
		end = int(m[next-1].sourceEnd) + max(0, end-int(m[next-1].end))
	}
	return m.Start(start), end
}

// FromSource maps an offset of the source to the text. One inside an edit gives the edit's start.
func (m Map) FromSource(at int) int {
	next := sort.Search(len(m), func(i int) bool { return int(m[i].sourceEnd) > at })
	if next > 0 {
		at += int(m[next-1].end - m[next-1].sourceEnd)
	}
	if next < len(m) {
		return min(at, int(m[next].start))
	}
	return at
}
