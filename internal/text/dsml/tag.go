package dsml

import (
	"slices"
	"strings"
	"unicode"
)

var (
	wrapperNames   = []string{"function_calls", "tool_calls", "calls"}
	tagNames       = append([]string{"invoke", "parameter"}, wrapperNames...)
	attributeNames = []string{"name", "string", "type"}
)

type tagState uint8

const (
	beforeName tagState = iota
	betweenWords
	inWord
	afterAttributeName
	beforeValue
	inQuotes
	inBareValue
)

// tag reads what follows a marker. A tag that lacks its ">" ends where it stops
// making sense, so that the prose after it stays.
type tag struct {
	marker
	state tagState
	// end is the end of what is certainly part of the tag.
	end int
	// word is the latest word, which is prose if it lies past end.
	word       Span
	valueStart int
	quote      rune

	name       string
	attribute  string
	attributes struct{ name, isString, kind string }

	complete, selfClosing bool
	// malformed tags are removed like any other, and make no call.
	malformed bool
}

func isWordCharacter(r rune) bool {
	return r == '▁' || r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-')
}

// read takes the character r, which is text[at:end], and reports whether the
// tag goes on. A tag that is not complete has left r unread.
func (t *tag) read(text string, r rune, at, end int) bool {
	switch t.state {
	case inQuotes:
		if r == '\n' || r == '\r' || r == '<' {
			return false
		}
		t.end = end
		if r == t.quote || t.quote == '“' && r == '”' {
			t.setAttribute(text[t.valueStart:at])
		} else if r == '>' {
			t.complete, t.malformed = true, true
		}
		return !t.complete
	case inBareValue:
		if isWordCharacter(r) || r == '.' || r == ':' {
			t.end = end
			return true
		}
		t.setAttribute(text[t.valueStart:at])
	case beforeValue:
		switch {
		case r == '"' || r == '\'' || r == '“':
			t.state, t.quote, t.valueStart, t.end = inQuotes, r, end, end
			return true
		case isWordCharacter(r):
			t.state, t.valueStart, t.end = inBareValue, at, end
			return true
		case isPadding(r):
			return true
		}
		t.malformed = true
	case inWord:
		if isWordCharacter(r) {
			t.word.End = end
			return true
		}
		if !t.endWord(text, r) {
			return false
		}
	}
	return t.readBetweenWords(r, at, end)
}

func (t *tag) readBetweenWords(r rune, at, end int) bool {
	switch {
	case r == '>':
		t.complete, t.end = true, end
		return false
	case r == '=' && t.state == afterAttributeName:
		t.state, t.end = beforeValue, end
	case r == '/' && t.state == beforeName:
		t.closer, t.end = true, end
	case r == '/':
		t.selfClosing, t.end = true, end
	case isBar(r):
		t.end = end
	case isWordCharacter(r):
		t.state, t.word = inWord, Span{at, end}
	default:
		return isPadding(r) || unicode.IsSpace(r) && t.state != beforeName
	}
	return true
}

// endWord reports whether the word that next follows belongs to the tag.
func (t *tag) endWord(text string, next rune) bool {
	word := strings.ToLower(text[t.word.Start:t.word.End])
	if t.name == "" {
		attached := t.word.Start == t.end && !t.doubtful()
		if !attached && next != '>' && !startsAny(tagNames, word) {
			return false
		}
		t.name, t.state = word, betweenWords
	} else {
		onNewLine := strings.Contains(text[t.end:t.word.Start], "\n")
		if next != '=' && (onNewLine || next != '>' && !startsAny(attributeNames, word)) {
			return false
		}
		t.attribute, t.state = word, afterAttributeName
	}
	t.end = t.word.End
	return true
}

// startsAny reports whether word is one of the names, perhaps cut short.
func startsAny(names []string, word string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, word) })
}

func (t *tag) setAttribute(value string) {
	t.state = betweenWords
	var field *string
	switch t.attribute {
	case "name":
		field = &t.attributes.name
	case "string":
		field = &t.attributes.isString
	case "type":
		field = &t.attributes.kind
	default:
		return
	}
	t.malformed = t.malformed || *field != ""
	*field = value
}

func (t *tag) isMarkup() bool { return t.name != "" || !t.doubtful() }

func (t *tag) wellFormed() bool { return t.complete && !t.malformed }

func (t *tag) isWrapper() bool { return slices.Contains(wrapperNames, t.name) }

func (t *tag) closes(name string) bool { return t != nil && t.closer && t.name == name }
