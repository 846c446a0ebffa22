package dsml

import (
	"strings"
	"unicode"
)

const markerWord = "dsml"

// marker follows the start of a tag: "<", bars, "DSML" and one more bar, with
// any padding, and a slash if the tag is a closer.
type marker struct {
	start   int
	letters int

	active, complete bool
	closer           bool
	barred           bool
	// wide says that a bar was not ASCII.
	wide   bool
	padded bool
}

func isBar(r rune) bool {
	return r == '|' || r == '｜' || r == '‖' || r == '│' || r == '∣' || r == '¦'
}

func isPadding(r rune) bool {
	return r == ' ' || r == '\t' || r > unicode.MaxASCII && unicode.Is(unicode.Zs, r)
}

// read reports whether r continues the marker.
func (m *marker) read(r rune) bool {
	inWord := m.letters > 0 && m.letters < len(markerWord)
	switch {
	case isBar(r) && !inWord:
		m.barred, m.wide = true, m.wide || r != '|'
		m.complete = m.letters > 0
	case isPadding(r) && !inWord:
		m.padded = true
	case r == '/' && m.letters == 0 && !m.closer:
		m.closer = true
	case m.barred && m.letters < len(markerWord) && unicode.ToLower(r) == rune(markerWord[m.letters]):
		m.letters++
	default:
		return false
	}
	return true
}

// doubtful says that the marker could as well be part of a Markdown table or
// of F# code.
func (m *marker) doubtful() bool { return m.padded && !m.wide }

// looksCutShort reports whether a text that ends here ends inside markup.
func (m *marker) looksCutShort() bool { return m.wide || m.letters >= 2 && !m.padded }

// hasMarker reports whether text holds a marker, whole or cut short.
func hasMarker(text string) bool {
	for {
		var found bool
		_, text, found = strings.Cut(text, "<")
		if !found {
			return false
		}
		var m marker
		stopped := strings.ContainsFunc(text, func(r rune) bool { return !m.read(r) || m.complete })
		if m.complete || !stopped && m.looksCutShort() {
			return true
		}
	}
}
