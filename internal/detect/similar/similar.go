// Package similar finds lightly edited copies of an operator's known texts.
package similar

import (
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/minhash"
	"github.com/moderatord/moderatord/internal/text/fold"
)

var (
	closeCopy = i18n.Define("CLOSE_COPY", "close copy of known text {number}", "与第 {number} 条已知文本高度相似")
	tooShort  = i18n.Define("KNOWN_TEXT_TOO_SHORT",
		"it has {count} letters, digits or Chinese characters, "+
			"and needs {letters} letters or {han} Chinese characters not to match ordinary talk; give more of the text, or list it under keywords",
		"这段文字太短，会误伤日常对话。至少需要 {han} 个汉字或 {letters} 个字母，否则请改用关键词。")
	repetitive = i18n.Define("KNOWN_TEXT_REPETITIVE",
		"it only repeats a few characters, and would match ordinary talk; give more of the text, or list it under keywords",
		"这段文字只是几个字的重复，会误伤日常对话。请写得更完整，或改用关键词。")
)

const category = "similar"

// Most of a shorter text turns up in innocent prose.
const (
	leastLetters    = 24
	leastIdeographs = 8
	leastShingles   = 7
)

// CheckText returns an error, with the remedy, if text is too short to use.
func CheckText(text string) error {
	folded := fold.Full.Fold(text)
	size, units := 0, 0
	for bits := range minhash.UnitSizes(folded) {
		size, units = size+1, units+1
		if bits == minhash.IdeographBits {
			size += leastLetters/leastIdeographs - 1
		}
	}
	if size < leastLetters {
		return tooShort.With(units, leastLetters, leastIdeographs)
	}
	if minhash.CountShingles(folded, leastShingles) < leastShingles {
		return repetitive.With()
	}
	return nil
}

type detector struct {
	index *minhash.Index
	texts []string
}

// New returns a detector for passages that hold at least threshold of a text's
// shingles. Each text should have passed CheckText, or be empty.
func New(texts []string, threshold float64) detect.Streamer {
	folded := make([]string, len(texts))
	for i, text := range texts {
		folded[i] = fold.Full.Fold(text)
	}
	return &detector{index: minhash.New(folded, threshold), texts: texts}
}

// opening keeps a long known text from swelling every record that names it.
func opening(text string) string {
	const longestEntry = 120
	if runes := []rune(text); len(runes) > longestEntry {
		return string(runes[:longestEntry]) + "…"
	}
	return text
}

func (d *detector) Find(s *detect.Subject) []detect.Hit {
	var hits []detect.Hit
	view := s.Text.View(fold.Full)
	d.index.Find(view.Text, s.Budget, func(m minhash.Match) { hits = append(hits, d.hit(view, m)) })
	return hits
}

func (d *detector) hit(view *fold.View, m minhash.Match) detect.Hit {
	label := &detect.Label{Entry: opening(d.texts[m.Index]), Category: category, Reason: closeCopy.With(m.Index + 1)}
	hit := detect.ExactHit(view, m.Start, m.End, label)
	hit.Score = m.Score
	return hit
}

func (d *detector) Watch(s *detect.Subject) detect.Watcher {
	cursor := d.index.Cursor()
	return func() (hits []detect.Hit, undecided int) {
		view := s.Text.View(fold.Full)
		earliest := cursor.Advance(view.Text, s.Budget, func(m minhash.Match) { hits = append(hits, d.hit(view, m)) })
		return hits, minhash.Releasable(s.Text.Raw(), view.Origin(earliest))
	}
}
