// Package dsml takes DeepSeek's tool-call markup out of a reply, whole or
// streamed, and reads the calls in it.
//
// The prose is the text minus the removed spans, however the text is split,
// and holds no markup. A string parameter that is never closed runs to the next
// tag or the end of the text, since nothing tells its value from prose.
package dsml

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/offsets"
)

// Span is a range of bytes of the original text.
type Span struct{ Start, End int }

// Call is a complete invoke inside a wrapper that was opened and closed.
type Call struct {
	Name string
	// Arguments is a JSON object with its keys in written order.
	Arguments string
	// Start and End span the invoke element in the original text.
	Start, End int
}

// Parse reads a whole text. It does not allocate if the text has no markup.
func Parse(text string) (prose string, removed []Span, calls []Call) {
	if !hasMarker(text) {
		return text, nil, nil
	}
	var p Parser
	prose = p.Write(text) + p.Close()
	return prose, p.Removed(), p.Calls()
}

// Offsets maps the prose to the text that the spans were removed from.
func Offsets(removed []Span) (m offsets.Map) {
	gone := 0
	for _, span := range removed {
		m.Add(span.Start-gone, span.Start-gone, span.Start, span.End)
		gone += span.End - span.Start
	}
	return m
}

// Parser reads one text piece by piece. The zero value is ready to use, and
// must not be copied once written to.
type Parser struct {
	text strings.Builder
	// next is the first byte not yet read.
	next int
	// settled is the first byte that is neither released nor removed.
	settled int
	// lead starts the latest run of white space and unfinished markers. The run
	// goes with a tag that follows it, so the prose on the two sides of a
	// removal can never join into a marker.
	lead int

	marker  marker
	tag     tag
	inTag   bool
	block   block
	prose   []string
	removed []Span
	calls   []Call
}

// Write adds a piece, which may end inside a character, and returns the prose
// that is now certain to stay.
func (p *Parser) Write(piece string) (prose string) {
	p.text.WriteString(piece)
	p.readOn(false)
	if p.block.value == noValue {
		p.release(p.lead)
	}
	return p.takeProse()
}

// Close ends the text and returns the prose that was still held back.
func (p *Parser) Close() (prose string) {
	p.readOn(true)
	end := p.text.Len()
	if p.inTag {
		if p.tag.state == inWord {
			p.tag.endWord(p.text.String(), 0)
		}
		p.endTag()
	}
	if p.marker.looksCutShort() {
		p.endValue(nil)
		p.release(p.lead)
		p.remove(end)
	}
	if p.block.value != noValue && p.endValue(nil) || p.block.isOpen() && p.lead <= p.lastRemovedEnd() {
		p.remove(end)
	}
	p.release(end)
	return p.takeProse()
}

// Removed returns the spans taken out so far, in order. Spans that touch are
// merged, so the last one can still grow. The caller must not change them.
func (p *Parser) Removed() []Span { return p.removed }

// Calls returns the calls of the wrappers closed so far. An invoke that repeats
// a parameter, or has a value that is not of its stated type, is left out.
func (p *Parser) Calls() []Call { return p.calls }

func (p *Parser) readOn(final bool) {
	text := p.text.String()
	for p.next < len(text) && (final || utf8.FullRuneInString(text[p.next:])) {
		r, size := utf8.DecodeRuneInString(text[p.next:])
		p.read(text, r, p.next, p.next+size)
		p.next += size
	}
}

// read takes the character r, which is text[at:end].
func (p *Parser) read(text string, r rune, at, end int) {
	if p.inTag {
		if p.tag.read(text, r, at, end) {
			return
		}
		if accepted := p.endTag(); accepted && p.tag.complete {
			return
		}
	}
	if p.marker.active {
		if p.marker.read(r) {
			if p.marker.complete {
				p.tag, p.inTag = tag{marker: p.marker, end: end}, true
				p.marker = marker{}
			}
			return
		}
		p.marker = marker{}
	}
	switch {
	case r == '<':
		p.marker = marker{active: true, start: at}
	case !unicode.IsSpace(r):
		p.sawText(r)
		p.lead = end
	}
}

// endTag acts on the tag that has just ended, unless it turns out to be prose.
func (p *Parser) endTag() (accepted bool) {
	p.inTag = false
	t := &p.tag
	if !t.isMarkup() {
		return false
	}
	p.endValue(t)
	p.release(p.lead)
	p.remove(t.end)
	p.lead = max(t.end, t.word.End)
	p.apply(t)
	return true
}

func (p *Parser) release(end int) {
	if end > p.settled {
		p.prose = append(p.prose, p.text.String()[p.settled:end])
		p.settled = end
	}
}

func (p *Parser) remove(end int) {
	switch {
	case end <= p.settled:
		return
	case p.lastRemovedEnd() == p.settled:
		p.removed[len(p.removed)-1].End = end
	default:
		p.removed = append(p.removed, Span{p.settled, end})
	}
	p.settled = end
}

func (p *Parser) lastRemovedEnd() int {
	if len(p.removed) == 0 {
		return -1
	}
	return p.removed[len(p.removed)-1].End
}

func (p *Parser) takeProse() string {
	prose := strings.Join(p.prose, "")
	p.prose = p.prose[:0]
	return prose
}
