package read

import (
	"sort"
	"strings"

	"github.com/moderatord/moderatord/internal/text/grow"
)

// A layer undoes one round of escaping, and maps its output back to its input.
type layer struct {
	// out is a prefix of in until the first edit.
	in, out string
	built   strings.Builder
	// read is how much of in has been decoded.
	read  int
	edits []edit
	// plusIsSpace is set from a percent escape to the end of its word, as forms
	// write a space as +. A word that has %20 is no such form.
	plusIsSpace, hasPercentSpace bool
}

// An edit is one escape. Between edits, offsets in and out advance together.
type edit struct{ start, end, inStart, inEnd int32 }

func (l *layer) replace(start, end int, with string) {
	if l.edits == nil {
		l.built.Grow(len(l.in))
		l.read = 0
	}
	l.built.WriteString(l.in[l.read:start])
	at := l.built.Len()
	l.built.WriteString(with)
	l.edits, l.read = grow.Append(l.edits, edit{int32(at), int32(at + len(with)), int32(start), int32(end)}), end
}

// settle ends a round of decoding that got as far as end.
func (l *layer) settle(end int) {
	l.out = l.in[:end]
	if l.edits != nil {
		l.built.WriteString(l.in[l.read:end])
		l.out = l.built.String()
	}
	l.read = end
}

// start maps the start of a span, leaving out what was removed before it.
func (l *layer) start(at int) int {
	next := sort.Search(len(l.edits), func(i int) bool { return int(l.edits[i].start) > at })
	if next == 0 {
		return at
	}
	e := l.edits[next-1]
	if at < int(e.end) {
		return int(e.inStart)
	}
	return int(e.inEnd) + at - int(e.end)
}

// end maps the end of a span, leaving out what was removed after it.
func (l *layer) end(at int) int {
	next := sort.Search(len(l.edits), func(i int) bool { return int(l.edits[i].start) >= at })
	if next == 0 {
		return at
	}
	e := l.edits[next-1]
	return int(e.inEnd) + max(0, at-int(e.end))
}
