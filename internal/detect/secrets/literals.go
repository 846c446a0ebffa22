package secrets

import (
	"strings"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/lex"
)

// A literal is a value as it is written, without its quotes.
type literal struct {
	// text is at most maxJudged bytes of a bare value.
	text  string
	start int
	// after is the offset after the text and its closing quote.
	after  int
	quoted bool
	// cut says that a bare value goes on past its text.
	cut bool
}

func (s *scanner) reportValue(value literal, label *detect.Label) {
	if value.cut {
		value = s.bareAt(value.start, unlimited)
	}
	s.report(value.start, value.start+len(value.text), label)
}

var (
	// stringPrefixes stand before a quote, as in b"x" and @"x".
	stringPrefixes = lex.ClassOf("bruBRULNf@")
	quotePairs     = [...][2]string{
		{`"""`, `"""`}, {"'''", "'''"}, {`"`, `"`}, {"'", "'"}, {"`", "`"}, {"「", "」"}, {"【", "】"},
		{"**", "**"}, {"<code>", "</code>"}, {"<b>", "</b>"}, {"<strong>", "</strong>"},
	}
)

// literalAt reads the quoted or bare value at i. Its text is empty if there is none.
func (s *scanner) literalAt(i int) literal {
	if s.isJSONQuote(i) && i > 0 && !s.isSyntax(s.view.Origin(i-1)) { // the string that holds the name ends here
		return literal{start: i, after: i}
	}
	open := i
	if next := s.skip(i, stringPrefixes, 2); s.at(next) == '"' || s.at(next) == '\'' {
		open = next
	}
	for _, pair := range quotePairs {
		if !s.has(open, pair[0]) || len(pair[0]) > 1 && s.isJSONQuote(open) {
			continue
		}
		start := open + len(pair[0])
		if end, closed := s.closingQuote(start, pair[1]); closed {
			if isBetweenStrings(s.text[start:end]) && !s.isJSONQuote(end) {
				return literal{start: i, after: i}
			}
			return literal{text: s.text[start:end], start: start, after: end + len(pair[1]), quoted: true}
		}
		if quotes[pair[0][0]] && afterString[s.at(start)] {
			return literal{start: i, after: i}
		}
		if open == i && quotes[pair[0][0]] {
			return s.bareAt(start, maxJudged) // a line that was cut short
		}
	}
	return s.bareAt(i, maxJudged)
}

func (s *scanner) closingQuote(start int, quote string) (end int, closed bool) {
	limit := maxJudged
	if quotes[quote[0]] {
		limit = unlimited // the next value's opening quote ends the search
	}
	// A JSON string comes decoded, so quotes and backslashes in it are plain characters.
	decoded := s.isJSONQuote(start - 1)
	for end = start; end-start < limit; end++ {
		switch b := s.at(end); {
		case b == '\n' || b == 0:
			return 0, false
		case b == '"' && s.isJSONQuote(end):
			return end, decoded
		case decoded:
		case b == '\\' && (s.at(end+1) == '\\' || s.at(end+1) == quote[0] && !s.hasAny(end+2, ",", "}", "\n")):
			end++
		case b == quote[0] && s.has(end, quote):
			return end, true
		}
	}
	return 0, false
}

var afterString = lex.ClassOf(" ),;+.]}\"'")

// isBetweenStrings reports whether the quote before text closed a string, as in
// log("password: " + x + "."), so that text is code.
func isBetweenStrings(text string) bool {
	if text == "" || !afterString[text[0]] {
		return false
	}
	return strings.Contains(text, " ") || strings.IndexByte("(+.,[:{=\"'", text[len(text)-1]) >= 0
}

var (
	// plainBytes can be anywhere in a bare value. The other symbols may end one.
	plainBytes  = lex.ClassOf("A-Za-z0-9#$%*+./=>@[^_|}~-")
	fieldBytes  = lex.ClassOf("A-Za-z0-9_.-")
	optionBytes = lex.ClassOf("A-Za-z ")
)

// bareAt reads an unquoted value of at most limit bytes, without the punctuation around it.
func (s *scanner) bareAt(start, limit int) literal {
	end := start
	for end-start < limit {
		end = s.skip(end, plainBytes, limit-(end-start))
		next := s.skipSymbol(start, end)
		if next == end {
			break
		}
		end = next
	}
	if end-start >= limit {
		return literal{text: s.text[start:end], start: start, after: end, cut: true}
	}
	if end == start {
		return literal{start: start, after: start}
	}
	text := s.trimBare(start, end)
	return literal{text: text, start: start, after: start + len(text)}
}

// skipSymbol passes the symbol at i, unless it ends the value that began at start.
func (s *scanner) skipSymbol(start, i int) int {
	switch b := s.at(i); b {
	case '&', ';', ',':
		if s.hasAny(i, "&#x", "&#3", "&#6", "&lt;", "&gt;", "&amp;", "&quot;", "&apos;", "&nbsp;") {
			return i // the reading without entities has the value
		}
		// One of these before name= or name: leads to the next field.
		name := s.skip(i+1, fieldBytes, maxName)
		inQuery := b != ',' && start > 0 && s.text[start-1] == '=' && s.followsField(start-1, b)
		if i == start && b != '&' || inQuery || s.isFullWidth(i) || name > i+1 && s.hasAny(name, "=", ":") ||
			b == ';' && s.at(s.skip(i+1, optionBytes, 32)) == '=' {
			return i
		}
	case '(', ')', '!', '?', ':':
		if s.isFullWidth(i) || i == start && b == ':' {
			return i
		}
	case '\\':
		if s.hasAny(i+1, "n", "r", "t") {
			return i // white space, in a string
		}
	case '{':
		if s.has(i, "{% ") {
			return i // a template's tag
		}
	case '<':
		if s.hasAny(i, "</", "<br") {
			return i
		}
	case ']':
		if s.hasAny(i, "]]>", "](") {
			return i
		}
	case '\'':
		if i == start || !alnums[s.at(i-1)] || !alnums[s.at(i+1)] {
			return i
		}
	default:
		return s.skipAny(i, "£", "§", "€")
	}
	return i + 1
}

// followsField reports whether the name that ends at i is one of a list that
// separator joins, as in a URL's query.
func (s *scanner) followsField(i int, separator byte) bool {
	b := s.at(i - 1 - fieldBytes.Suffix(s.text[:i], maxName))
	return b == separator || b == '?' && separator == '&'
}

// trimBare takes off the punctuation of the sentence, and brackets that were opened before the value.
func (s *scanner) trimBare(start, end int) string {
	punctuation := `.,;:\?|`
	if s.at(start-1) == '=' {
		punctuation = `.,;:\`
	}
	text := strings.TrimRight(s.text[start:end], punctuation)
	for text != "" {
		pair := strings.IndexByte(")]}>*", text[len(text)-1])
		if pair < 0 {
			break
		}
		open, closing, line := "([{<*"[pair:pair+1], text[len(text)-1:], s.lineBefore(start)
		if bold := strings.HasSuffix(text, "**") && strings.Count(line, "**")%2 == 1; bold {
			text = text[:len(text)-1]
		} else if strings.Count(line, open) <= strings.Count(line, closing) || strings.Count(text, open) >= strings.Count(text, closing) {
			break
		}
		text = strings.TrimRight(text[:len(text)-1], punctuation)
	}
	return text
}
