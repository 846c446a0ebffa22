package read

import (
	"encoding/json"
	"math"
	"sort"
	"strings"

	"github.com/moderatord/moderatord/internal/text/grow"
)

// maxStrings is how deep JSON may stand inside JSON strings.
const maxStrings = 4

// A jsonDecoder reads JSON wherever it starts, and for as far as it is JSON: in
// a code fence, after a log line's prefix, or inside another's string. An object
// may start anywhere, and an array where a line or a string does.
type jsonDecoder struct {
	expect expectation
	// stack holds the open arrays, objects and strings, and depth counts the strings.
	stack []frame
	depth int
	// segments divide the text. What precedes the first is content.
	segments []segment
	// A bracket is no proof of JSON. Until a value follows, it is tentative.
	tentative    bool
	firstBracket int
	// The scalar being read. It counts only once a separator has followed.
	scalarStart, scalarEnd int
}

type expectation uint8

const (
	inContent expectation = iota
	aValue
	aKey
	aColon
	aSeparator
	inScalar
	afterScalar
)

type frame struct {
	start  int32
	opener byte
	isKey  bool
}

// A segment lasts until the next one starts.
type segment struct {
	start int32
	// object is where the object starts, for a key.
	object int32
	kind   segmentKind
	// depth is the number of strings around it.
	depth uint8
}

type segmentKind uint8

const (
	content segmentKind = iota // text outside JSON, or a string's
	key
	scalar // a number, true, false or null
	syntax
)

func (d *jsonDecoder) decode(l *layer, final bool) (end int) {
	at := l.read
	for {
		if d.expect == inContent {
			at += d.skipContent(l.in, at)
		}
		c := readChar(l.in, at, d.depth)
		switch {
		case c.end == unfinished && final:
			d.abandon(0, at)
			return len(l.in)
		case c.end == unfinished:
			return at
		case c.breaks > 0:
			d.abandon(c.breaks-1, at)
			continue
		case c.closes > 0:
			d.closeString(c.closes, at)
		case !d.accept(l.in, c, at):
			d.abandon(d.depth, at)
			continue
		}
		if c.end > at+1 {
			l.replace(at, c.end, string(c.r))
		}
		at = c.end
	}
}

// skipContent returns the number of bytes that can change nothing.
func (d *jsonDecoder) skipContent(text string, at int) int {
	stops := "{["
	if d.depth > 0 {
		stops = "{[\"\\\n"
	}
	return indexAny(text[at:], stops)
}

// accept takes a character that ends no string, unless JSON cannot go on with it.
func (d *jsonDecoder) accept(text string, c char, at int) bool {
	switch {
	case d.expect == inContent:
		if d.depth < maxStrings && (c.r == '{' || c.r == '[' && d.startsLine(text, at)) {
			d.open(byte(c.r), at)
		}
	case d.expect == inScalar && strings.ContainsRune("0123456789+-.Eetrufalsn", c.r):
		d.scalarEnd = c.end
	case c.r == ' ' || c.r == '\t' || c.r == '\r' || c.r == '\n':
		if d.expect == inScalar {
			d.expect = afterScalar
		}
	case c.r == '"' && (d.expect == aValue || d.expect == aKey):
		d.confirm()
		d.stack, d.depth = append(d.stack, frame{int32(c.end), '"', d.expect == aKey}), d.depth+1
		d.startContent(c.end)
	case c.r == ':' && d.expect == aColon:
		d.expect = aValue
	case (c.r == '{' || c.r == '[') && d.expect == aValue:
		d.open(byte(c.r), at)
	case strings.ContainsRune("-0123456789tfn", c.r) && d.expect == aValue:
		d.expect, d.scalarStart, d.scalarEnd = inScalar, at, c.end
	default:
		return d.acceptSeparator(text, c)
	}
	return true
}

func (d *jsonDecoder) acceptSeparator(text string, c char) bool {
	opener := d.stack[len(d.stack)-1].opener
	closes := opener == '{' && c.r == '}' || opener == '[' && c.r == ']'
	if !closes && (c.r != ',' || d.expect < aSeparator) {
		return false
	}
	if d.expect >= inScalar {
		if !json.Valid([]byte(text[d.scalarStart:d.scalarEnd])) {
			return false
		}
		d.confirm()
		d.mark(segment{kind: scalar}, d.scalarStart)
		d.mark(segment{kind: syntax}, d.scalarEnd)
	}
	d.expect = firstIn(opener)
	if closes {
		d.stack, d.expect = d.stack[:len(d.stack)-1], aSeparator
		if !d.inContainer() {
			d.startContent(c.end)
		}
	}
	return true
}

func firstIn(opener byte) expectation {
	if opener == '{' {
		return aKey
	}
	return aValue
}

func (d *jsonDecoder) startsLine(text string, at int) bool {
	before := strings.TrimRight(text[:at], " \t")
	if d.depth > 0 {
		return len(before) == int(d.stack[len(d.stack)-1].start)
	}
	return before == "" || before == "\uFEFF" || before[len(before)-1] == '\n'
}

func (d *jsonDecoder) inContainer() bool {
	return len(d.stack) > 0 && d.stack[len(d.stack)-1].opener != '"'
}

func (d *jsonDecoder) open(opener byte, at int) {
	if !d.tentative {
		d.tentative, d.firstBracket = true, at
	}
	d.stack, d.expect = append(d.stack, frame{start: int32(at), opener: opener}), firstIn(opener)
}

func (d *jsonDecoder) confirm() {
	if d.tentative {
		d.tentative = false
		d.mark(segment{kind: syntax}, d.firstBracket)
	}
}

func (d *jsonDecoder) closeString(depth, at int) {
	if d.depth > depth || d.expect != inContent {
		d.abandon(depth, at)
	}
	d.expect = aSeparator
	if d.stack[len(d.stack)-1].isKey {
		d.expect = aColon
	}
	d.stack, d.depth = d.stack[:len(d.stack)-1], d.depth-1
	d.mark(segment{kind: syntax}, at)
}

// abandon gives up all JSON that is open inside the given number of strings.
func (d *jsonDecoder) abandon(depth, at int) {
	at = min(at, d.undecided(at))
	for d.depth > depth || d.inContainer() {
		if !d.inContainer() {
			d.depth--
		}
		d.stack = d.stack[:len(d.stack)-1]
	}
	d.startContent(at)
}

func (d *jsonDecoder) startContent(at int) {
	d.expect, d.tentative = inContent, false
	if n := len(d.stack); n > 0 && d.stack[n-1].isKey {
		d.mark(segment{kind: key, object: d.stack[n-2].start}, at)
	} else {
		d.mark(segment{kind: content}, at)
	}
}

// mark starts a segment, unless it only continues the last.
func (d *jsonDecoder) mark(s segment, at int) {
	s.depth = uint8(d.depth)
	last, _ := d.segmentAt(at)
	s.start = last.start
	if s != last {
		s.start = int32(at)
		d.segments = grow.Append(d.segments, s)
	}
}

// undecided returns where the text starts whose segments are not yet known.
func (d *jsonDecoder) undecided(read int) int {
	switch {
	case d.tentative:
		return d.firstBracket
	case d.expect >= inScalar:
		return d.scalarStart
	}
	return read
}

// segmentAt returns the segment that holds an offset, and where it ends. The
// last one has no end.
func (d *jsonDecoder) segmentAt(at int) (s segment, end int) {
	next, end := len(d.segments), math.MaxInt
	if next > 0 && int(d.segments[next-1].start) > at {
		next = sort.Search(next, func(i int) bool { return int(d.segments[i].start) > at })
		end = int(d.segments[next].start)
	}
	if next > 0 {
		s = d.segments[next-1]
	}
	return s, end
}
