package dsml

import "sort"

// Offsets lists, in order, the places in the prose where something was removed.
type Offsets []struct{ at, removedSoFar int }

// NewOffsets maps between a text and its prose.
func NewOffsets(removed []Span) Offsets {
	m, total := make(Offsets, len(removed)), 0
	for i, span := range removed {
		m[i].at = span.Start - total
		total += span.End - span.Start
		m[i].removedSoFar = total
	}
	return m
}

// Origin maps a span of the prose to the reply.
func (m Offsets) Origin(start, end int) (int, int) {
	shift := func(offset int) int {
		if i := sort.Search(len(m), func(i int) bool { return m[i].at > offset }); i > 0 {
			return offset + m[i-1].removedSoFar
		}
		return offset
	}
	if start == end {
		return shift(start), shift(start)
	}
	return shift(start), shift(end-1) + 1
}

// InProse maps an offset of the reply to the prose.
func (m Offsets) InProse(offset int) int {
	i := sort.Search(len(m), func(i int) bool { return m[i].at+m[i].removedSoFar > offset })
	if i > 0 {
		offset -= m[i-1].removedSoFar
	}
	if i < len(m) {
		return min(offset, m[i].at)
	}
	return offset
}
