package secrets

import (
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

// A record keeps a name and its value in two fields, as in
// <add key="password" value="x"/> and {"Name": "password", "Value": "x"}.

// maxFieldsApart is how many fields are read for the other half of a record.
const maxFieldsApart = 4

var fieldSeparators = lex.ClassOf(" \t\r\n,")

// nextField reads the field after i in the same record. Its key is empty if there is none.
func (s *scanner) nextField(i int) (key string, value literal) {
	start := s.skipSpace(i, fieldSeparators)
	if start == i && s.at(i-1) != '{' {
		return "", literal{}
	}
	start = s.skipAny(start, `"`, "'")
	end := s.skip(start, identifierBytes, maxName)
	if s.hasAny(end, ":name=", ":value=") {
		end = s.skip(end+1, identifierBytes, maxName) // after an XML namespace
	}
	operator := s.skipBlanks(s.skipAny(end, `"`, "'"))
	if after := s.skipAny(operator, "=>", "=", ":"); end > start && after > operator {
		return s.text[start:end], s.literalAt(s.skipBlanks(after))
	}
	return "", literal{}
}

func isValueKey(key string) bool {
	return hasSuffixFold(key, "value") || key == "val" || key == "default"
}
func isNameKey(key string) bool { return hasSuffixFold(key, "name") || hasSuffixFold(key, "key") }

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}

// readNextField reads the value field that follows a name which is itself a value.
func (s *scanner) readNextField(n name, i int, inQuotes bool) bool {
	if inQuotes {
		return s.readValueKey(n, s.skipAny(i, " {"))
	}
	return lex.HasAnySuffix(s.text[:n.start], ": ", "=") && s.readValueKey(n, i)
}

// readValueKey looks for a value field among the next few after i.
func (s *scanner) readValueKey(n name, i int) bool {
	for range maxFieldsApart {
		key, value := s.nextField(i)
		if isValueKey(key) {
			s.judge(recordField(n, value))
			// A diff shows the new value below the old one.
			if added := s.skipAny(value.after, "\n+", "\r\n+"); added > value.after {
				if next, changed := s.nextField(added); next == key {
					s.judge(recordField(n, changed))
				}
			}
			return true
		}
		if key == "" || isNameKey(key) {
			break
		}
		i = value.after
	}
	return false
}

func recordField(n name, value literal) field {
	if value.quoted {
		return field{name: n, link: element, value: value}
	}
	return field{name: n, link: colon, operator: ":", value: value}
}

// readValueField reads a value field that comes before its name.
func (s *scanner) readValueField(at int) {
	operator := s.skipBlanks(s.skipAny(at+len("value"), `"`, "'"))
	after := s.skipAny(operator, "=", ":")
	if after == operator || !s.startsRecord(at-identifierBytes.Suffix(s.text[:at], maxName)) {
		return
	}
	value := s.literalAt(s.skipBlanks(after))
	if !isStrong(value.text) {
		return
	}
	for i, n := value.after, 0; n < maxFieldsApart; n++ {
		key, other := s.nextField(i)
		if key == "" || isValueKey(key) {
			return
		}
		if isNameKey(key) && len(other.text) > 0 && len(other.text) < maxName {
			found := classify(other.text, "")
			found.start, found.end = other.start, other.start+len(other.text)
			if found.kind != noSecret && found.kind != cookie {
				s.judge(recordField(found, value))
			}
			return
		}
		i = other.after
	}
}

// startsRecord reports whether no name field is just before i, whose value this would be.
func (s *scanner) startsRecord(i int) bool {
	before := s.text[max(0, i-maxName):i]
	before = before[strings.LastIndexAny(before, "{<(")+1:]
	if item := strings.LastIndex(before, "- "); item >= 0 {
		before = before[item:]
	}
	return !containsFold(before, "name") && !containsFold(before, "key")
}
