package secrets

import (
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

var (
	// copulas lead from a name to its value, as in "has been changed to".
	copulas      = lex.SetOf("is was now still has been will be should set reset changed updated currently just to")
	prepositions = lex.SetOf("for of to on")
	subjectBytes = lex.ClassOf("A-Za-z0-9_.@'-")
)

// readSentence reads "password is x" and "password for the admin account: x".
func (s *scanner) readSentence(n name, i int) bool {
	f, linked, subjectWords := field{name: n, link: adjacent}, false, 0
	for count := range 8 {
		end := s.skip(i, subjectBytes, maxName)
		word := s.text[i:end]
		switch {
		case end == i || !s.hasAny(end, " ", ":"):
			return linked && s.readStated(f, i)
		case copulas.HasFold(word):
			linked = true
			if !strings.EqualFold(word, "to") {
				f.link, subjectWords = stated, 0
			} else if count == 0 && s.readStated(f, s.skipBlanks(end)) {
				return true
			} else if count == 0 {
				linked, subjectWords = false, 3
			}
		case count == 0 && prepositions.HasFold(word):
			subjectWords = 3
		case subjectWords > 0:
			subjectWords--
		case linked && s.readStated(f, i):
			return true
		case linked && n.kind == password:
			f.name.suffixed = true // "is generated for root: x"
		default:
			return false
		}
		if s.at(end) == ':' {
			f.link = stated
			return s.readStated(f, s.skipBlanks(end+1))
		}
		i = s.skipBlanks(end)
	}
	return false
}

// chineseCopulas are the characters of 就是, 已修改为, 默认设置成 and the like.
const chineseCopulas = "就是为已经被修更改设置定重换新成了如下默认统一都还也我帮你给"

func (s *scanner) readChineseSentence(n name, from int) bool {
	const hanBytes = len("是")
	i := from
	for i < from+8*hanBytes && s.at(i) >= 0xE0 && strings.Contains(chineseCopulas, s.text[i:i+hanBytes]) {
		i += hanBytes
	}
	if !strings.ContainsAny(s.text[from:i], "是为成下") {
		return false
	}
	s.readStated(field{name: n, link: stated}, s.skipBlanks(s.skipAny(s.skipBlanks(i), ":")))
	return true
}

func (s *scanner) readStated(f field, at int) bool {
	if below := s.skipToLineBelow(at); below > at {
		s.readLineBelow(f, below)
		return true
	}
	f.value = s.literalAt(at)
	return s.judge(f)
}

// readIdentifiedBy reads SQL's IDENTIFIED [WITH plugin] BY 'x'.
func (s *scanner) readIdentifiedBy(at int) {
	i := at + len("identified ")
	if s.has(i, "with ") {
		i = s.skip(i+len("with "), identifierBytes, maxName) + 1
	}
	if !s.has(i, "by ") {
		return
	}
	value := s.literalAt(i + len("by "))
	isSQL := s.text[at] == 'I' || s.at(value.after) == ';'
	if isSQL && isGivenPassword(value.text) && (value.quoted || isStrong(value.text)) {
		s.reportValue(value, commandLabel)
	}
}
