package detect

import (
	"fmt"

	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

// Pattern is a regex, with what its matches mean. If the regex has a group
// named "value", a hit spans only that.
type Pattern struct {
	Regex *match.Regex
	Label *Label
	// Refine, if set, yields the spans that are real hits, each at or after
	// the match's start. It gets the view that was matched, and may read all
	// of it before the match but only Lookahead bytes after it.
	Refine    func(view string, m match.Match, yield func(start, end int))
	Lookahead int
}

// MustCompile compiles a regex that ships with the program. It minds case.
func MustCompile(pattern string) *match.Regex {
	re, err := match.CompileRegex(pattern, true)
	if err != nil {
		panic(fmt.Sprintf("built-in pattern %s: %v", pattern, err))
	}
	return re
}

// Patterns is a detector made of regexes that read one view.
type Patterns struct {
	mode     fold.Mode
	patterns []Pattern
	set      *match.RegexSet
}

// NewPatterns returns a detector for views in the given mode.
func NewPatterns(mode fold.Mode, patterns []Pattern) *Patterns {
	return &Patterns{mode: mode, patterns: patterns, set: RegexSet(patterns)}
}

// RegexSet returns the patterns' regexes as a set.
func RegexSet(patterns []Pattern) *match.RegexSet {
	regexes := make([]*match.Regex, len(patterns))
	for i, p := range patterns {
		regexes[i] = p.Regex
	}
	return match.NewRegexSet(regexes)
}

// In returns the same patterns for views in another mode.
func (p *Patterns) In(mode fold.Mode) *Patterns {
	return &Patterns{mode: mode, patterns: p.patterns, set: p.set}
}

// Find implements Detector.
func (p *Patterns) Find(s *Subject) []Hit {
	var hits []Hit
	view := s.Text.View(p.mode)
	p.set.Find(view.Text, s.Budget, func(m match.Match) { hits = p.appendHits(hits, view, m) })
	return hits
}

func (p *Patterns) appendHits(hits []Hit, view *fold.View, m match.Match) []Hit {
	pattern := &p.patterns[m.Index]
	if pattern.Refine == nil {
		return append(hits, ExactHit(view, m.ValueStart, m.ValueEnd, pattern.Label))
	}
	// Cutting the view makes a stream's answer the same as a whole text's.
	visible := view.Text[:min(len(view.Text), m.End+pattern.Lookahead)]
	pattern.Refine(visible, m, func(start, end int) { hits = append(hits, ExactHit(view, start, end, pattern.Label)) })
	return hits
}

// ExactHit returns the hit for a span of a view.
func ExactHit(view *fold.View, start, end int, label *Label) Hit {
	start, end = view.Span(start, end)
	return Hit{Start: start, End: end, Label: label, Score: 1}
}

// Watch implements Streamer.
func (p *Patterns) Watch(s *Subject) Watcher {
	cursor := p.set.Cursor()
	var waiting []match.Match // those whose lookahead has not arrived
	return func() (hits []Hit, undecided int) {
		view := s.Text.View(p.mode)
		undecided = cursor.Advance(view.Text, s.Budget, func(m match.Match) { waiting = append(waiting, m) })
		stillWaiting := waiting[:0]
		for _, m := range waiting {
			if m.End+p.patterns[m.Index].Lookahead < len(view.Text) {
				hits = p.appendHits(hits, view, m)
			} else {
				stillWaiting, undecided = append(stillWaiting, m), min(undecided, m.Start)
			}
		}
		waiting = stillWaiting
		return hits, view.Origin(undecided)
	}
}
