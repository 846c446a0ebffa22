package jsondoc

import (
	"strconv"

	"github.com/moderatord/moderatord/internal/text/read"
)

// Ellipsis takes the place of the last steps of a path longer than maxPathBytes.
const Ellipsis = "…"

const maxPathBytes = 256

// Kind is the JSON type of a scalar, as package jsontext gives it.
type Kind uint8

// The kinds that hold text. A key is a String.
const (
	String Kind = '"'
	Number Kind = '0'
)

// Value is one key or scalar. Parent and Key say where it stands.
type Value struct {
	place
	// Text is a string's decoded content, or any other scalar as written.
	Text string
	// Start and End span the value in the document, with a string's quotes.
	Start, End int
	// decoded is set for a string that has escapes.
	decoded *read.Reading
	Kind    Kind
	IsKey   bool
}

// Container is an array or an object. Parent and Key say where it stands.
type Container struct {
	place
	IsArray bool
}

type place struct {
	// Parent is nil at the top level.
	Parent *Container
	// Key is the nearest object key: for an array's element, the array's key,
	// and for a key, itself.
	Key   string
	index int
}

// RawSpan maps a span of Text to the document. The result covers whole escapes,
// and lies inside a string's quotes.
func (v *Value) RawSpan(start, end int) (rawStart, rawEnd int) {
	if v.Kind == String {
		start, end = start+1, end+1
	}
	if v.decoded != nil {
		start, end = v.decoded.Span(start, end)
	}
	return v.Start + start, v.Start + end
}

// Path names the place, as in to, cc[1] or a.b; a key has its value's path. It
// is empty at the top level. A path spells out keys, which are the sender's text.
func (p *place) Path() string { return p.PathWith(func(key string) string { return key }) }

// PathWith is Path with each key, whole, passed through show.
func (p *place) PathWith(show func(key string) string) string {
	path, _ := p.appendPath(nil, show)
	return string(path)
}

func (p *place) appendPath(path []byte, show func(string) string) (longer []byte, fits bool) {
	if p.Parent == nil {
		return path, true
	}
	path, fits = p.Parent.appendPath(path, show)
	if !fits {
		return path, false
	}
	separator, step := "", p.Key
	if len(step) <= maxPathBytes {
		step = show(step)
	}
	switch {
	case p.Parent.IsArray:
		step = "[" + strconv.Itoa(p.index) + "]"
	case step == "":
		step = `[""]`
	case len(path) > 0:
		separator = "."
	}
	if len(path)+len(separator)+len(step) > maxPathBytes-len(Ellipsis) {
		return append(path, Ellipsis...), false
	}
	return append(append(path, separator...), step...), true
}
