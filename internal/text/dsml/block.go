package dsml

import (
	"encoding/json"
	"strings"
)

// valueKind says what the text after the latest tag is.
type valueKind uint8

const (
	noValue valueKind = iota
	parameterValue
	// strayValue follows a parameter outside any invoke. Unless it is closed,
	// the tag was only mentioned and the text is prose.
	strayValue
	// jsonBody is a JSON object in place of an invoke's parameters.
	jsonBody
)

// block is the state of the elements that are open.
type block struct {
	wrapped bool
	// pending calls wait for the wrapper's closer.
	pending []Call
	invoke  *invoke
	value   valueKind
	// parameter is the tag that opened the value.
	parameter tag
}

func (b *block) isOpen() bool { return b.wrapped || b.invoke != nil }

// sawText notes a character that is neither white space nor part of a tag.
func (p *Parser) sawText(r rune) {
	b := &p.block
	switch {
	case b.value != noValue || b.invoke == nil:
	case r == '{' && p.lead == p.lastRemovedEnd():
		b.value = jsonBody
	default:
		b.invoke = nil
	}
}

// endValue ends the open value at the tag next, or at the end of the text if
// that is nil. It reports whether all of the value was markup.
func (p *Parser) endValue(next *tag) (removedAll bool) {
	b := &p.block
	kind := b.value
	if kind == noValue {
		return false
	}
	b.value = noValue
	text := p.text.String()
	switch {
	case kind == parameterValue && next.closes("parameter"):
		b.invoke.addParameter(&b.parameter, text[p.settled:next.start])
		b.invoke.broken = b.invoke.broken || !next.wellFormed()
	case kind == jsonBody && next.closes("invoke"):
		b.invoke.setBody(text[p.settled:next.start])
	case kind == strayValue:
		if !next.closes("parameter") && !next.closes("invoke") {
			return false
		}
	default:
		b.invoke.broken = true
		if next != nil && !next.closer {
			// The tag may be quoted inside the value, and must not start a call.
			next.malformed = true
		}
		if kind == jsonBody || !b.parameter.holdsString() {
			if length, ok := jsonBeforeProse(text[p.settled:p.lead]); ok {
				p.remove(p.settled + length)
				return false
			}
		}
	}
	p.remove(p.lead)
	return true
}

// jsonBeforeProse returns the length of the JSON value that starts text, if
// more follows on a later line.
func jsonBeforeProse(text string) (length int, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(new(json.RawMessage)) != nil {
		return 0, false
	}
	length = int(decoder.InputOffset())
	return length, strings.HasPrefix(strings.TrimLeft(text[length:], " \t\r"), "\n")
}

// apply opens or closes the element that a tag names.
func (p *Parser) apply(t *tag) {
	b := &p.block
	switch {
	case t.isWrapper():
		if t.closer && t.wellFormed() {
			p.calls = append(p.calls, b.pending...)
		}
		*b = block{wrapped: !t.closer && t.wellFormed()}
	case t.name == "invoke":
		if !t.closer {
			b.invoke = newInvoke(t)
		}
		if t.closer || t.selfClosing {
			b.closeInvoke(t)
		}
	case t.name == "parameter" && !t.closer && t.complete:
		switch {
		case b.invoke != nil && t.selfClosing:
			b.invoke.addParameter(t, "")
		case b.invoke != nil:
			b.value, b.parameter = parameterValue, *t
		case !t.selfClosing:
			b.value = strayValue
		}
	case b.invoke != nil && !t.closes("parameter"):
		b.invoke.broken = true
	}
	if t.word.End > t.end {
		b.invoke = nil
	}
}

func (b *block) closeInvoke(t *tag) {
	if b.invoke != nil && b.wrapped && t.wellFormed() && !b.invoke.broken {
		b.pending = append(b.pending, b.invoke.call(t.end))
	}
	b.invoke = nil
}
