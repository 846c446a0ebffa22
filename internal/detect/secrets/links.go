package secrets

import (
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

// link is how a value is tied to its name, from the strongest tie to the weakest.
type link uint8

const (
	// equals is any assignment operator, and colon that of YAML, JSON and prose.
	equals link = iota
	colon
	// element is the content of a tag.
	element
	// stated is "the password is x".
	stated
	// adjacent is a mere space, as after a flag.
	adjacent
	// nearby is a weaker tie: an argument, a table's cell, or the next line.
	nearby
)

// readValueOf looks for a name's value in each place where one can stand.
func (s *scanner) readValueOf(n name) {
	closed := s.skipClosers(n)
	next := s.skipBlanks(closed)
	inQuotes := closed > n.end && quotes[s.at(n.end)]
	if s.readAssignment(n, closed) || n.kind == signature || s.readNextField(n, closed, inQuotes) || s.readElement(n, closed) {
		return
	}
	switch b := s.at(next); {
	case (b == '(' || b == '{') && next == n.end, b == ',' && inQuotes:
		s.readArgument(n, s.skipBlanks(next+1))
		if b == '(' && len(s.found) == 0 && n.kind >= secret {
			s.readExpression(n, next, false)
		}
	case n.kind >= secret && !n.suffixed && s.atLineEnd(next) && strings.Trim(s.lineBefore(n.start), " \t-#*") == "":
		// A heading leaves doubt about the line below it. A flag in a list of arguments does not.
		n.suffixed = !strings.Contains(s.lineBefore(n.end), "--")
		s.readLineBelow(field{name: n, link: adjacent}, s.skipToLineBelow(next))
	case s.has(n.end, "'s "):
		s.readStated(field{name: n, link: stated}, n.end+len("'s "))
	case b == '|' && s.at(next+1) != '|' || b == ',' && s.at(next+1) != ' ' && s.lineBefore(n.start) == "":
		// The name heads a row. A list of words between bars is no table, nor is a template's filter.
		before := s.lineBefore(n.start)
		inTemplate := strings.LastIndex(before, "{{") > strings.LastIndex(before, "}}")
		if value := s.literalAt(s.skipBlanks(next + 1)); !inTemplate && !strings.Contains(value.text, "|") {
			s.judge(field{name: n, link: nearby, value: value})
		}
	case b >= utf8.RuneSelf && s.readChineseSentence(n, next):
	case letters[b] && s.readSentence(n, next):
	case b != '|' && next > closed || n.isChinese():
		s.judge(field{name: n, link: adjacent, value: s.literalAt(next)})
	}
}

func (n name) isChinese() bool { return n.text[0] >= utf8.RuneSelf }

var remarkBytes = lex.ClassOf(" A-Za-z0-9_\x80-\xff-")

// skipClosers passes what may end a name: quotes, brackets, Markdown's stars, an
// array's size, or a remark in brackets before a colon.
func (s *scanner) skipClosers(n name) int {
	i := n.end
	for range 3 {
		i = s.skipAny(i, `"`, "'", "`", "]", "**", "】", "」")
	}
	if n.isChinese() { // in code, these would be a product or a call
		for _, pair := range [...][2]string{{"*", "*"}, {"__", "__"}, {"(", ")"}} {
			if strings.HasSuffix(s.text[:n.start], pair[0]) {
				i = s.skipAny(i, pair[1])
			}
		}
	}
	if open := s.skipAny(i, "[", "(", " ("); open > i {
		end := s.skip(open, remarkBytes, 32)
		if s.at(i) == '[' && s.at(end) == ']' || s.hasAny(end, "):", ")**") {
			return s.skipAny(end+1, "**")
		}
	}
	return i
}

// operatorEnd returns the offset after the operator at i, or else i.
func (s *scanner) operatorEnd(i int) int {
	if s.hasAny(i, "::", "://") {
		return i
	}
	return s.skipAny(i, ":=", ":", "===", "==", "=>", "=", "?=", "+=", "||=", "??=", "!==", "!=", "<- ", "-> ", "- ")
}

// readAssignment reads name = value in all its spellings, with or without a type.
func (s *scanner) readAssignment(n name, closed int) bool {
	start := s.skipBlanks(closed)
	start = s.skipType(start, start > closed)
	end := s.operatorEnd(start)
	if end == start {
		return false
	}
	f := field{name: n, link: equals, operator: s.text[start:end]}
	switch f.operator {
	case ":":
		f.link = colon
		if strings.HasSuffix(s.text[:n.start], "${") {
			end = s.skipAny(end, "-") // a default value
		} else if stars := s.skip(end, emphasis, 2); stars > end && strings.Count(s.lineBefore(end), s.text[end:stars])%2 == 1 {
			end = stars // Markdown's emphasis closes
		}
		end = s.skipAny(end, "</b>", "</strong>")
	case "==", "===", "!=", "!==", "-> ", "- ":
		f.link = nearby
	}
	at := s.skipYAMLTag(s.skipBlanks(end), f.link)
	f.tight = start == closed && at == end && f.operator == "="
	if below := s.skipToLineBelow(at); below > at {
		if f.link != colon || !s.readValueKey(n, at) {
			s.readLineBelow(f, below)
		}
		return true
	}
	if s.at(at) == '{' && s.readValueKey(n, at+1) {
		return true
	}
	f.value = s.literalAt(at)
	// In "PASSWORD= NEXT=1" the value is empty.
	empty := f.link == equals && start == closed && at > end && strings.Contains(strings.TrimRight(f.value.text, "="), "=")
	if !empty && !s.judge(f) && n.kind >= token && (!f.value.quoted || s.has(f.value.after, " + ")) {
		s.readExpression(n, at, f.link == equals && !f.tight)
	}
	return true
}

// skipYAMLTag passes a tag or an anchor before a value, as in "!!str x".
func (s *scanner) skipYAMLTag(i int, l link) int {
	start := s.skipAny(i, "!!", "&")
	if l != colon || start == i {
		return i
	}
	if end := s.skip(start, identifierBytes, maxName); s.at(end) == ' ' && s.at(end+1) != '#' && isName(s.text[start:end]) {
		return end + 1
	}
	return i
}

var emphasis = lex.ClassOf("*")

var typeBytes = lex.ClassOf("A-Za-z0-9_.<>[]&*?'")

// skipType passes the type in "key: str | None =" and "key string =", and returns i if there is none.
func (s *scanner) skipType(i int, spaced bool) int {
	if property := s.skipAny(i, "{ get; set; } ", "{ get; init; } ", "{ get; } "); property > i {
		return property
	}
	annotated := s.at(i) == ':'
	if !annotated && (!spaced || !letters[s.at(i)] && !s.hasAny(i, "[", "*")) {
		return i
	}
	start := s.skipBlanks(s.skipAny(i, ":", "as "))
	end := s.skip(start, typeBytes, maxName)
	if end == start || otherSuffixes.HasFold(s.text[start:end]) {
		return i
	}
	for range 2 {
		if next := s.skipAny(end, " | "); next > end {
			end = s.skip(next, typeBytes, maxName)
		}
	}
	end = s.skipAny(end, " str") // Rust's &'static str
	if s.at(end) == '(' {
		end = s.skipAny(s.skip(end+1, digits, 8), ")") // SQL's varchar(50)
	}
	if value := s.skipAny(end, " = ", " := "); value > end && (annotated || quotes[s.at(value)]) {
		return end + 1
	}
	if s.at(end) == '=' && annotated && quotes[s.at(end+1)] && alnums[s.at(end+2)] {
		return end
	}
	return i
}

// skipToLineBelow passes the end of a line at i, with a YAML block's sign or
// the opening of a code block. It returns i if the line goes on.
func (s *scanner) skipToLineBelow(i int) int {
	end := s.skipAny(i, "|-", "|", ">-", ">", `\`)
	if !s.atLineEnd(end) {
		return i
	}
	end = s.skipSpace(end, spaces)
	if s.has(end, "```") {
		end = s.skip(s.skip(end+len("```"), letters, maxName), spaces, maxName)
	}
	return end
}

// readLineBelow takes a value only if it is all that the line holds.
func (s *scanner) readLineBelow(f field, at int) {
	f.value = s.literalAt(s.skipAny(at, "- "))
	alone := s.atLineEnd(s.skipAny(f.value.after, ",", ";")) || s.at(f.value.after) == '"' && !f.value.quoted
	assigns := strings.Contains(strings.TrimRight(f.value.text, "="), "=")
	if alone && !assigns && (f.link != equals || f.value.quoted) {
		f.link = nearby
		s.judge(f)
	}
}

// readExpression looks at the string literals in an expression, as in
// getenv("PASSWORD", "x"), Secret("x") and key || "x". Unless it is a statement
// of its own, it ends at a space that no operator follows.
func (s *scanner) readExpression(n name, from int, statement bool) {
	n.suffixed = true
	depth := 0
	for i := from; i < from+maxJudged; i++ {
		switch b := s.at(i); {
		case b == '(' || b == '[':
			depth++
		case b == ')' || b == ']':
			depth--
		case quotes[b]:
			value := s.literalAt(i)
			if !value.quoted || depth == 0 && i > from && s.at(i-1) != ' ' {
				return
			}
			if s.judge(field{name: n, link: nearby, value: value}) {
				from = value.after
			}
			i = value.after - 1
		case b == ' ' && depth == 0 && !statement:
			next := s.skipAny(i, " || ", " ?? ", " or ", " ?: ", " + ")
			if next == i {
				return
			}
			i = next - 1
		case b < ' ' || b == ';' || b == '{' || b == '#' || s.has(i, "//") || b == ',' && depth == 0,
			b == '=' && !hasSuffixFold(s.text[:i], "default"):
			return
		}
		if depth < 0 {
			return
		}
	}
}

// readArgument reads setPassword("x") and put("password", "x").
func (s *scanner) readArgument(n name, at int) {
	value := s.literalAt(at)
	// In a list of field names, the next one is a name too.
	inList := lex.HasAnySuffix(s.text[:n.start], `["`, `,"`, `, "`, "['", ", '")
	if value.quoted && hasDigit(value.text) && (!isName(value.text) || hasLongNumber(value.text)) && (!inList || isStrong(value.text)) {
		s.judge(field{name: n, link: nearby, value: value})
	}
}
