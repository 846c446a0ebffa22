package read

import (
	"encoding/json"
	"sort"
	"strconv"
	"strings"
)

// Mask is a span of the text as typed, and what to show in its place.
type Mask struct {
	Start, End int
	// StandIn is given the text that it hides.
	StandIn func(hidden string) string
}

// Writer writes a reader's text with masks in place. In JSON it changes only the
// insides of strings, and turns any other value that is masked into a string, so
// that the text stays JSON of the same shape.
type Writer struct {
	reader  *Reader
	pending []Mask
	written int
	// keys counts the stand-ins in each object's keys. A parser would drop all
	// but one of the values that share a key, so repeats get a number.
	keys map[maskedKey]int
}

type maskedKey struct {
	object  int32
	standIn string
}

// Writer returns a writer at the start of the text.
func (r *Reader) Writer() *Writer { return &Writer{reader: r} }

// Add takes masks in order. They do not overlap, and cover whole escapes.
func (w *Writer) Add(m Mask) { w.pending = append(w.pending, m) }

// Flush is told that no further mask starts before end. It returns the next
// part of the text, which in a stream may stop short of end.
func (w *Writer) Flush(end int) string {
	text, d := w.reader.typed, &w.reader.json
	end = min(end, d.undecided(end))
	var ready int
	for {
		// Whether a scalar needs quotes is known only at its end.
		if s, _ := d.segmentAt(end); s.kind == scalar {
			end = int(s.start)
		}
		ready = sort.Search(len(w.pending), func(i int) bool { return w.pending[i].End > end })
		if ready == len(w.pending) || w.pending[ready].Start >= end {
			break
		}
		end = w.pending[ready].Start
	}
	var out strings.Builder
	for _, m := range w.pending[:ready] {
		w.write(&out, m)
	}
	w.pending, end = w.pending[ready:], max(end, w.written)
	rest := text[w.written:end]
	w.written = end
	return out.String() + rest
}

func (w *Writer) write(out *strings.Builder, m Mask) {
	text, d := w.reader.typed, &w.reader.json
	first, _ := d.segmentAt(m.Start)
	last, _ := d.segmentAt(m.End - 1)
	outsideJSON := first.kind == content && first.depth == 0 && last.kind == content && last.depth == 0
	for at := max(m.Start, w.written); at < m.End; {
		s, segmentEnd := d.segmentAt(at)
		start, end := at, min(segmentEnd, m.End)
		switch {
		case outsideJSON:
			end = m.End
		case s.kind == scalar:
			start, end = int(s.start), segmentEnd
		}
		at = end
		if s.kind != syntax {
			out.WriteString(text[w.written:start])
			out.WriteString(w.spell(m.StandIn(decodeAt(text[start:end], int(s.depth))), s))
			w.written = end
		}
	}
}

// spell returns a stand-in as it must be written in a segment.
func (w *Writer) spell(standIn string, s segment) string {
	if s.kind == key {
		standIn = w.distinct(standIn, s.object)
	}
	if s.kind == scalar {
		standIn = quote(standIn)
	}
	for range s.depth {
		quoted := quote(standIn)
		standIn = quoted[1 : len(quoted)-1]
	}
	return standIn
}

// distinct numbers a stand-in that one of the object's keys has already.
func (w *Writer) distinct(standIn string, object int32) string {
	if w.keys == nil {
		w.keys = map[maskedKey]int{}
		// A stream cannot know the keys to come, and a reply must be written as its stream is.
		for all, i := w.reader.json.segments, 0; w.reader.isValue && i+1 < len(all); i++ {
			if s := all[i]; s.kind == key {
				w.keys[maskedKey{s.object, decodeAt(w.reader.typed[s.start:all[i+1].start], int(s.depth))}] = 1
			}
		}
	}
	first := maskedKey{object, standIn}
	name := first
	for w.keys[name] > 0 {
		w.keys[first]++
		name.standIn = standIn + "_" + strconv.Itoa(w.keys[first])
	}
	w.keys[name] = 1
	return name.standIn
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

// decodeAt returns what a piece of a string stands for, inside depth strings.
func decodeAt(piece string, depth int) string {
	for i := 0; i < depth && strings.Contains(piece, `\`); i++ {
		_ = json.Unmarshal([]byte(`"`+piece+`"`), &piece) // what cannot be read stays as typed
	}
	return piece
}
