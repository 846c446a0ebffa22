package secrets

import (
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

var tagBytes = lex.ClassOf(" !-;=?-~")

// readElement reads the text in a tag that has the name, as its own or in an
// attribute, or in the tag after one whose text is the name.
func (s *scanner) readElement(n name, closed int) bool {
	f, i := field{name: n, link: element}, closed
	opening := s.text[:n.start]
	if prefix, ok := strings.CutSuffix(opening, ":"); ok {
		opening = prefix[:len(prefix)-alnums.Suffix(prefix, maxName)]
	}
	switch {
	case s.has(s.skipAny(i, ":"), "</"):
		f.link, i = nearby, s.skipSpace(s.skip(s.skipAny(i, ":")+1, tagBytes, maxName)+1, spaces)
		if s.hasAny(i, "<value>", "<string>") {
			f.link = element
		} else if s.at(i) != '<' || s.at(i+1) == '/' {
			return true
		}
		i++
	case strings.HasSuffix(opening, "<") && s.hasAny(i, ">", " "):
	case closed > n.end && strings.HasSuffix(opening[:max(0, len(opening)-1)], "=") && isNameKey(opening[:len(opening)-2]):
	default:
		return false
	}
	i = s.skip(i, tagBytes, maxJudged)
	if s.at(i) != '>' || s.at(i-1) == '/' {
		return false
	}
	i = s.skipAny(s.skipAny(s.skipSpace(i+1, spaces), "<value>", "<code>"), "<![cdata[")
	f.value = s.literalAt(i)
	if s.hasAny(s.skipSpace(f.value.after, spaces), "</", "]]>") {
		s.judge(f)
	}
	return true
}
