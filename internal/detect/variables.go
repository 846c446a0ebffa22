package detect

import (
	"regexp"
	"strings"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// ByVariable keeps a detector's values inside their own variable or option where NULs
// separate those, as in /proc/PID/environ and cmdline. Folding drops every other
// NUL, so that UTF-16 and a value with a NUL inside are still read whole.
type ByVariable struct{ Streamer }

// Find implements Detector.
func (b ByVariable) Find(s *Subject) []Hit {
	if !strings.Contains(s.Text.Raw(), "\x00") {
		return b.Streamer.Find(s)
	}
	lines := *s
	lines.Text = fold.NewText(variablesAsLines(s.Text.Raw()))
	defer lines.Text.Release()
	return b.Streamer.Find(&lines)
}

// Watch implements Streamer. Replies hardly ever have a NUL, so it leaves the rest of one that does to Find.
func (b ByVariable) Watch(s *Subject) Watcher {
	advance, seen, undecided, stopped := b.Streamer.Watch(s), 0, 0, false
	return func() (hits []Hit, _ int) {
		stopped = stopped || strings.Contains(s.Text.Raw()[seen:], "\x00")
		if !stopped {
			seen = len(s.Text.Raw())
			hits, undecided = advance()
		}
		return hits, undecided
	}
}

var variableStart = regexp.MustCompile(`^(?:[A-Za-z_][\w.]*=|--[a-z]|-[A-Za-z]\x00)`)

// variablesAsLines puts a line break for each NUL between a name=value and the next name or option.
func variablesAsLines(text string) string {
	const longestName = 256
	lines, end := []byte(text), -1
	for entry := range strings.SplitSeq(text, "\x00") {
		end += len(entry) + 1
		if end < len(text) && strings.Index(entry, "=") > 0 && variableStart.MatchString(text[end+1:min(len(text), end+longestName)]) {
			lines[end] = '\n'
		}
	}
	return string(lines)
}
