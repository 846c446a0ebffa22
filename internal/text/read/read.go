// Package read takes a text out of its wrappings, whole or piece by piece, and
// writes masks back in a form that keeps them valid.
//
// JSON strings and terminal colours are certain: nobody means them as typed.
// Other escapes are not, since C:\temp holds no tab, so they give a further
// reading. It decodes no base64 and opens no archive. Offsets count bytes.
package read

import (
	"encoding/json"
	"strings"
)

// Level says how much of its wrapping a reading has lost.
type Level uint8

const (
	// Coloured has the strings of any JSON in the text decoded.
	Coloured Level = iota
	// Plain is Coloured without terminal control sequences.
	Plain
	// Decoded is Plain without backslash, percent and HTML escapes.
	Decoded
)

// escapeDepth is how many times a text may have been escaped.
const escapeDepth = 5

// Reader holds the readings of one text. It is for one goroutine.
type Reader struct {
	typed string
	grown strings.Builder
	json  jsonDecoder
	// layers[i] ends with the reading of level i, and the last with Decoded.
	// There are none for a whole text that has no wrapping.
	layers         []layer
	whole, isValue bool
}

// New reads a whole text.
func New(text string) *Reader { return new(Reader).finish(text) }

// NewValue is New for what a program wrote, which may be one JSON string. In
// prose, a text in quotes is a quotation.
func NewValue(text string) *Reader {
	r := &Reader{isValue: true}
	if strings.HasPrefix(strings.TrimSpace(text), `"`) && json.Valid([]byte(text)) {
		r.json.open('[', 0)
	}
	return r.finish(text)
}

// NewStream returns a reader for a text that comes in pieces.
func NewStream() *Reader { return new(Reader) }

func (r *Reader) finish(text string) *Reader {
	r.typed, r.whole = text, true
	if len(r.json.stack) > 0 || indexAny(text, "\x1b\\%&{[\a\x00") < len(text) {
		r.decode()
	}
	return r
}

// Write adds whole characters to a stream.
func (r *Reader) Write(piece string) {
	r.grown.WriteString(piece)
	r.typed = r.grown.String()
	r.decode()
}

func (r *Reader) decode() {
	if r.layers == nil {
		r.layers = make([]layer, int(Decoded)+escapeDepth)
	}
	text := r.typed
	for i := range r.layers {
		l := &r.layers[i]
		l.in = text
		switch Level(i) {
		case Coloured:
			l.settle(r.json.decode(l, r.whole))
		case Plain:
			l.settle(l.unescape("\x1b", r.whole))
		default:
			l.settle(l.unescape(escapeStarts, r.whole))
			if r.whole && l.edits == nil {
				r.layers = r.layers[:i+1]
				return
			}
		}
		text = l.out
	}
}

// Typed returns the text so far, as it was given.
func (r *Reader) Typed() string { return r.typed }

// Differs reports whether a level reads otherwise than the one before it.
func (r *Reader) Differs(level Level) bool { return r.layers != nil && r.layers[level].edits != nil }

// Reading is the text at one level.
type Reading struct {
	Text   string
	layers []layer
	json   *jsonDecoder
}

// At returns the reading at a level. In a stream, all of them stop at the same
// place: before any escape that may be unfinished.
func (r *Reader) At(level Level) Reading {
	if r.layers == nil {
		return Reading{Text: r.typed}
	}
	last := len(r.layers) - 1
	end := len(r.layers[last].out)
	for ; level != Decoded && last > int(level); last-- {
		end = r.layers[last].edits.Start(end)
	}
	return Reading{r.layers[last].out[:end], r.layers[:last+1], &r.json}
}

// String decodes the escapes of one valid JSON string, and keeps its quotes.
func String(quoted string) *Reading {
	layers := []layer{{in: quoted}}
	layers[0].settle(layers[0].unescape(`\`, true))
	return &Reading{Text: layers[0].out, layers: layers}
}

// Origin returns where the character at an offset starts in the text as typed.
func (g Reading) Origin(offset int) int {
	offset, _ = g.Span(offset, offset)
	return offset
}

// Span maps a span to the text as typed. The result covers whole escapes.
func (g Reading) Span(start, end int) (int, int) {
	for i := len(g.layers) - 1; i >= 0; i-- {
		start, end = g.layers[i].edits.Span(start, end)
	}
	return start, end
}

// HasJSON reports whether IsSyntax can be true anywhere.
func (g Reading) HasJSON() bool { return g.json != nil && len(g.json.segments) > 0 }

// IsSyntax reports whether the character at an offset is JSON's own
// punctuation, as the quotes around a string are.
func (g Reading) IsSyntax(offset int) bool {
	if g.json == nil {
		return false
	}
	s, _ := g.json.segmentAt(g.Origin(offset))
	return s.kind == syntax
}
