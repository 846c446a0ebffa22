package mask

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect"
)

// An excerpt's size, in characters of the text.
const excerptContext, longestExcerptHit = 40, 120

// An Excerpt is a span of a text with a little of what surrounds it. The whole
// text is masked first, so that cutting cannot leave half of a secret unrecognised.
type Excerpt struct {
	text string
	// start and end are the span's, and from and to those of all that is shown.
	start, end, from, to int
	hidden               []detect.Hit
	hasPrivate           bool
}

// NewExcerpt returns the excerpt for text[start:end].
func NewExcerpt(text string, start, end int) *Excerpt {
	end = min(end, skipForward(text, start, longestExcerptHit))
	x := &Excerpt{text: text, start: start, end: end, from: skipBack(text, start, excerptContext), to: skipForward(text, end, excerptContext)}
	for _, hit := range Hits(text) {
		x.HidePrivate(hit)
	}
	return x
}

// Hide masks a further span.
func (x *Excerpt) Hide(start, end int, standIn func(hidden string) string) {
	if from, to := max(start, x.from), min(end, x.to); from < to {
		label := &detect.Label{Placeholder: fmt.Sprintf("%.*s", longestExcerptHit, standIn(x.text[from:to]))}
		x.hidden = append(x.hidden, detect.Hit{Start: from, End: to, Label: label})
	}
}

// HidePrivate masks a hit whose neighbours may be private too.
func (x *Excerpt) HidePrivate(hit detect.Hit) {
	x.hasPrivate = x.hasPrivate || hit.Start < x.to && hit.End > x.from
	x.Hide(hit.Start, hit.End, func(string) string { return cmp.Or(hit.Placeholder, unchecked.Placeholder) })
}

// String returns the excerpt for someone who may read the text itself.
func (x *Excerpt) String() string {
	text, _ := x.write(x.from, x.to)
	return text
}

// Strict returns the excerpt for a record, and a function that maps a span of
// the text to code points of it. Near a private value it keeps no surroundings:
// no detector knows the password in the next column.
func (x *Excerpt) Strict() (excerpt string, locate func(start, end int) (int, int)) {
	if x.hasPrivate {
		return x.write(x.start, x.end)
	}
	return x.write(x.from, x.to)
}

// A part is text[start:end], shown from one code point of the excerpt to another.
type part struct {
	start, end, from, to int
	masked               bool
}

// write shows the masks, and the text between them that lies in text[from:to].
func (x *Excerpt) write(from, to int) (string, func(start, end int) (int, int)) {
	var out strings.Builder
	var parts []part
	at, count := 0, 0
	add := func(start, end int, shown string, masked bool) {
		if start > at {
			out.WriteString("…")
			count++
		}
		out.WriteString(shown)
		parts = append(parts, part{start, end, count, count + utf8.RuneCountInString(shown), masked})
		at, count = end, parts[len(parts)-1].to
	}
	showUpTo := func(end int) {
		if start, end := max(at, from), min(end, to); start < end {
			add(start, end, x.text[start:end], false)
		}
	}
	for _, hit := range merge(x.hidden) {
		showUpTo(hit.Start)
		add(hit.Start, hit.End, hit.Placeholder, true)
	}
	showUpTo(to)
	add(len(x.text), len(x.text), "", false)
	return out.String(), func(start, end int) (int, int) { return x.locate(parts, start, end) }
}

func (x *Excerpt) locate(parts []part, start, end int) (from, to int) {
	for _, p := range parts {
		if max(start, p.start) >= min(end, p.end) {
			continue
		}
		if !p.masked {
			p.from += utf8.RuneCountInString(x.text[p.start:max(start, p.start)])
			p.to -= utf8.RuneCountInString(x.text[min(end, p.end):p.end])
		}
		if to == 0 {
			from = p.from
		}
		to = p.to
	}
	return from, to
}

func skipForward(text string, offset, characters int) int {
	for ; characters > 0 && offset < len(text); characters-- {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	return offset
}

func skipBack(text string, offset, characters int) int {
	for ; characters > 0 && offset > 0; characters-- {
		_, size := utf8.DecodeLastRuneInString(text[:offset])
		offset -= size
	}
	return offset
}
