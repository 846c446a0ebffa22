package fold

import (
	"sort"
	"strings"
	"unicode/utf8"
)

// View is a folded text that can say where each part of it came from.
type View struct {
	Text string

	mode Mode
	raw  string
	// folded stays empty, and Text is raw itself, until a character changes.
	folded  strings.Builder
	changed bool
	shifts  []shift
}

// A shift is a character whose folded form has another size. Between shifts,
// offsets in the view and in the original advance together.
type shift struct {
	start, end       int32
	rawStart, rawEnd int32
}

// catchUp folds the part of raw that the view has not seen.
func (v *View) catchUp(raw string) {
	from := len(v.raw)
	v.raw = raw
	if v.mode == Raw {
		v.Text = raw
		return
	}
	copied := 0
	if v.changed {
		copied = from
	}
	for i := v.mode.skipUnchanged(raw, from); i < len(raw); i = v.mode.skipUnchanged(raw, i) {
		r, size := utf8.DecodeRuneInString(raw[i:])
		if form, changed := v.mode.lookup(r); changed {
			if !v.changed {
				v.changed = true
				v.folded.Grow(len(raw))
			}
			v.folded.WriteString(raw[copied:i])
			v.replace(i, size, form)
			copied = i + size
		}
		i += size
	}
	v.Text = raw
	if v.changed {
		v.folded.WriteString(raw[copied:])
		v.Text = v.folded.String()
	}
}

func (v *View) replace(rawStart, size int, form string) {
	if _, first := utf8.DecodeRuneInString(form); first != size || len(form) != size {
		start := v.folded.Len()
		v.shifts = append(v.shifts, shift{int32(start), int32(start + len(form)), int32(rawStart), int32(rawStart + size)})
	}
	v.folded.WriteString(form)
}

// Origin returns where the character behind the view's offset starts in the
// original. For the view's end, that is the original's end.
func (v *View) Origin(offset int) int {
	next := sort.Search(len(v.shifts), func(i int) bool { return int(v.shifts[i].start) > offset })
	if next == 0 {
		return offset
	}
	s := v.shifts[next-1]
	if offset < int(s.end) {
		return int(s.rawStart)
	}
	return int(s.rawEnd) + offset - int(s.end)
}

// Span returns the whole characters of the original that the view's span came
// from, with any accents that folding dropped from the last of them.
func (v *View) Span(start, end int) (rawStart, rawEnd int) {
	rawStart = v.Origin(start)
	if end == start {
		return rawStart, rawStart
	}
	_, size := utf8.DecodeLastRuneInString(v.Text[:end])
	rawEnd = v.Origin(end - size)
	_, size = utf8.DecodeRuneInString(v.raw[rawEnd:])
	rawEnd += size
	for v.mode&Normalized != 0 && rawEnd < len(v.raw) {
		r, size := utf8.DecodeRuneInString(v.raw[rawEnd:])
		if !attached(r) {
			break
		}
		rawEnd += size
	}
	return rawStart, rawEnd
}
