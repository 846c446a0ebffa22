package detect

import (
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

// Keywords is a detector made of keywords that read one view.
type Keywords struct {
	mode  fold.Mode
	set   *match.KeywordSet
	label func(index int) *Label
}

// NewKeywords returns a detector for views in the given mode. It asks label
// what a hit on the keyword with that index is.
func NewKeywords(mode fold.Mode, keywords []match.Keyword, label func(index int) *Label) *Keywords {
	return &Keywords{mode: mode, set: match.NewKeywordSet(keywords, mode), label: label}
}

// Find implements Detector.
func (k *Keywords) Find(s *Subject) []Hit {
	var hits []Hit
	view := s.Text.View(k.mode)
	k.set.Find(view.Text, s.Budget, func(m match.Match) {
		hits = append(hits, ExactHit(view, m.Start, m.End, k.label(m.Index)))
	})
	return hits
}

// Watch implements Streamer.
func (k *Keywords) Watch(s *Subject) Watcher {
	cursor := k.set.Cursor()
	return func() (hits []Hit, undecided int) {
		view := s.Text.View(k.mode)
		undecided = cursor.Advance(view.Text, s.Budget, func(m match.Match) {
			hits = append(hits, ExactHit(view, m.Start, m.End, k.label(m.Index)))
		})
		return hits, view.Origin(undecided)
	}
}
