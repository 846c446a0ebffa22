package secrets

import (
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

// readSecretData reads the values of a Kubernetes Secret, whatever their names.
// kubectl prints the kind after the data, and people write it before.
func (s *scanner) readSecretData(at int) {
	keyStart, i := at-letters.Suffix(s.text[:at], maxName), at+len("data:")
	if key := s.text[keyStart:i]; key != "data:" && key != "stringData:" || !s.atLineEnd(i) {
		return
	}
	indent := len(s.lineBefore(keyStart))
	var values []literal
	for {
		start := s.skip(i, spaces, maxName)
		colon := s.skip(start, nameBytes, maxName)
		if len(s.lineBefore(start)) <= indent || colon == start || !s.has(colon, ": ") {
			i = start
			break
		}
		value := s.literalAt(colon + len(": "))
		if value.cut {
			value = s.bareAt(value.start, unlimited)
		}
		i, values = value.after, append(values, value)
		if !s.atLineEnd(i) {
			break
		}
	}
	before := s.text[max(0, at-maxLine):at]
	before = before[strings.LastIndex(before, "---")+1:]
	kind := strings.LastIndex(before, "kind: ")
	if !s.hasAny(i, "kind: secret\n", "kind: secret\r") && (kind < 0 || !lex.HasAnyPrefix(before[kind:], "kind: Secret\n", "kind: Secret\r")) {
		return
	}
	for _, value := range values {
		if isGivenPassword(value.text) && !strings.HasPrefix(value.text, "LS0tLS1CRUdJTiBDRVJU") { // a certificate
			s.reportValue(value, tokenLabel)
		}
	}
}
