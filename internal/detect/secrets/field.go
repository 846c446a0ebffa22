package secrets

import (
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/match"
)

// A field is a labelled value.
type field struct {
	// name is the whole identifier that the label is in, and lead some text before it.
	lead, name string
	// link stands between the name and the value.
	link       string
	value      string
	start, end int
	quoted     bool
	after      string
}

func readField(view string, m match.Match) field {
	const longestName, longestLead = 64, 160
	nameStart, nameEnd := m.Start, m.Start
	for nameStart > max(0, m.Start-longestName) && isNameByte(view[nameStart-1]) {
		nameStart--
	}
	for nameEnd < m.ValueStart && isNameByte(view[nameEnd]) {
		nameEnd++
	}
	f := field{
		lead: view[max(0, nameStart-longestLead):nameStart], name: view[nameStart:nameEnd], link: view[nameEnd:m.ValueStart], start: m.ValueStart,
	}
	f.value = view[m.ValueStart:m.ValueEnd]
	quote, size := utf8.DecodeRuneInString(f.value)
	if strings.HasPrefix(f.value, `\"`) {
		quote, size = '"', 2
	}
	if strings.ContainsRune("\"'`「【", quote) {
		f.start, f.value = f.start+size, f.value[size:]
		// A line that was cut short lacks its closing quote.
		f.quoted = size > 1 || f.value[len(f.value)-1] == byte(quote)
	}
	if f.quoted {
		f.value = f.value[:len(f.value)-size]
	} else {
		f.value = f.trimBare()
	}
	f.end = f.start + len(f.value)
	f.after = view[f.end:]
	return f
}

// trimBare takes off what belongs to the text around an unquoted value.
func (f field) trimBare() string {
	value := f.value
	for _, stop := range []string{
		"</", "<br", `\n`, `\r`, `\fR`, `\fB`, `\fI`, ";User", ";Initial", ";Data", ";Persist", ";Integrated", ";Connect", ";Application",
	} {
		value, _, _ = strings.Cut(value, stop)
	}
	if lex.HasAnySuffix(f.lead, "?", "&") {
		value, _, _ = strings.Cut(value, "&")
	} else if strings.HasSuffix(f.lead, ";") {
		value, _, _ = strings.Cut(value, ";")
	}
	punctuation := `.,;:"'\?`
	if f.link == "=" {
		punctuation = strings.TrimSuffix(punctuation, "?")
	}
	value = strings.TrimRightFunc(value, func(r rune) bool { return isBeyondToken(r) || strings.ContainsRune(punctuation, r) })
	value = strings.TrimSuffix(value, `\&`) // troff puts it before a full stop
	for _, pair := range []string{"()", "[]", "{}", "<>"} {
		opened := strings.LastIndex(f.lead, pair[:1]) > strings.LastIndex(f.lead, pair[1:])
		if opened && strings.HasSuffix(value, pair[1:]) && !strings.Contains(value, pair[:1]) {
			value = strings.TrimRight(value, pair[1:]+".")
		}
	}
	return value
}

func (f field) spanIf(secret bool) (start, end int) {
	if !secret {
		return 0, 0
	}
	return f.start, f.end
}

// isSetting reports whether the field is written as in a URL, a connection
// string or the environment, where a bare word is text and no variable.
func (f field) isSetting() bool {
	return f.link == "=" && (lex.HasAnySuffix(f.lead, "?", "&", ";") || f.isEnvironment() ||
		strings.ContainsAny(f.name, ".-") && !lex.HasAnyPrefix(f.name, "self.", "this."))
}

func (f field) isEnvironment() bool { return strings.ToUpper(f.name) == f.name }

// isCode reports whether the value is an expression, or the next setting on the line.
func (f field) isCode() bool {
	if f.quoted || strings.Contains(f.link, ":=") {
		return !f.quoted
	}
	// A bracket that is never closed is one of a password's symbols.
	if open := strings.IndexAny(f.value, "(["); open >= 0 && open < len(f.value)-1 && !strings.ContainsAny(f.value, ")]") {
		return isCode(f.value) && lex.HasAnyPrefix(f.after, ", ", " +", `"`, "'")
	}
	name, _, assigns := strings.Cut(f.value, "=")
	return isCode(f.value) || assigns && f.link == "= " && isCode(name)
}

// isChinese reports whether the label is, which sets a Latin word apart from the sentence.
func (f field) isChinese() bool { return f.link != "" && f.link[0] >= utf8.RuneSelf }
