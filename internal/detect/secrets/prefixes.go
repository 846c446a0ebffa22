package secrets

import (
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

var (
	// Line numbers and times differ from line to line, and so does their padding.
	numbering = lex.ClassOf("0-9 ")
	// lineMarks differ too: diff and grep mark some lines otherwise than their context.
	lineMarks = lex.ClassOf(" +:-")
)

// skipSpace passes the bytes of a class. Where that leads to a new line, it also
// passes what cat -n, diff, grep or a log has put before every line.
func (s *scanner) skipSpace(i int, class *lex.Class) int {
	end := s.skip(i, class, maxName)
	if end == i || !strings.Contains(s.text[i:end], "\n") {
		return end
	}
	above := s.lineBefore(i + strings.IndexByte(s.text[i:end], '\n'))
	return max(end, s.skipBlanks(s.skipSharedPrefix(i+strings.LastIndexByte(s.text[i:end], '\n')+1, above)))
}

// skipSharedPrefix passes the start of the line at i as far as it has the shape
// of the line above, up to the last separator in that.
func (s *scanner) skipSharedPrefix(i int, above string) (end int) {
	end, above = i, above[:min(len(above), maxJudged)]
	for above != "" {
		switch a, b := above[0], s.at(i); {
		case numbering[a] && numbering[b]:
			above, i = above[numbering.Prefix(above):], s.skip(i, numbering, maxName)
		case a == b && b != 0 || lineMarks[a] && lineMarks[b]:
			above, i = above[1:], i+1
		default:
			return end
		}
		if lineMarks[s.text[i-1]] || lex.HasAnySuffix(s.text[:i], "\t", "|", "→", "│") {
			end = i
		}
	}
	return end
}
