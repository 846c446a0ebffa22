package secrets

import (
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// clauses lets Chinese punctuation end a value. Folding would turn it into
// ASCII, which a password may hold, so the detector inside reads a copy of the
// text with 、 in its place: that has the same size, and does not fold.
type clauses struct{ detect.Streamer }

const (
	clauseMarks = "，；（）！？"
	clauseEnd   = "、"
)

// Find implements detect.Detector.
func (c clauses) Find(s *detect.Subject) []detect.Hit {
	raw := s.Text.Raw()
	if marked := markClauses(raw, 0); marked != raw {
		s = &detect.Subject{Text: fold.NewText(marked), Budget: s.Budget}
	}
	return c.Streamer.Find(s)
}

// Watch implements detect.Streamer.
func (c clauses) Watch(s *detect.Subject) detect.Watcher {
	marked := &detect.Subject{Text: fold.NewText(""), Budget: s.Budget}
	return &clauseWatcher{Watcher: c.Streamer.Watch(marked), original: s.Text, marked: marked.Text}
}

type clauseWatcher struct {
	detect.Watcher
	original, marked *fold.Text
}

func (w *clauseWatcher) Advance() (hits []detect.Hit, undecided int) {
	w.marked.Append(markClauses(w.original.Raw(), len(w.marked.Raw())))
	return w.Watcher.Advance()
}

// markClauses returns text from an offset on. It leaves the marks that end no
// value, so most prose is not copied.
func markClauses(text string, from int) string {
	var marked []byte
	for i := from; ; i++ {
		next := strings.IndexByte(text[i:], clauseMarks[0])
		if next < 0 {
			break
		}
		i += next
		mark, _ := utf8.DecodeRuneInString(text[i:])
		if couldEndValue(text[:i]) && strings.ContainsRune(clauseMarks, mark) {
			if marked == nil {
				marked = []byte(text[from:])
			}
			copy(marked[i-from:], clauseEnd)
		}
	}
	if marked == nil {
		return text[from:]
	}
	return string(marked)
}

// couldEndValue reports whether text ends in a few characters that are not Chinese.
func couldEndValue(text string) bool {
	for range shortestValue {
		r, size := utf8.DecodeLastRuneInString(text)
		if size == 0 || r >= '\u4E00' && r <= '\u9FFF' {
			return false
		}
		text = text[:len(text)-size]
	}
	return true
}
