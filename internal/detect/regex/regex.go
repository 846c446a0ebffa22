// Package regex runs the regexes of a rule set: those that must not match, and
// those that must.
package regex

import (
	"slices"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

// New returns a detector that tries patterns on the text as typed and, with
// normalize, on its normalized view too. Both may give the same hit.
func New(patterns []detect.Pattern, normalize bool) detect.Streamer {
	typed := detect.NewPatterns(fold.Raw, patterns)
	if !normalize {
		return typed
	}
	return &typedOrFolded{detect.All{typed, typed.In(fold.Normalized)}}
}

type typedOrFolded struct{ detect.All }

func (d *typedOrFolded) Find(s *detect.Subject) []detect.Hit {
	if s.Text.View(fold.Normalized).Text == s.Text.Raw() {
		return d.All[0].Find(s)
	}
	return d.All.Find(s)
}

// Require returns a detector that hits once, with an empty span, for each
// pattern that does not match the text as typed.
func Require(patterns []detect.Pattern) detect.Func {
	set := detect.RegexSet(patterns)
	return func(s *detect.Subject) []detect.Hit {
		hits := make([]detect.Hit, len(patterns))
		for i, pattern := range patterns {
			hits[i] = detect.Hit{Label: pattern.Label, Score: 1}
		}
		set.Find(s.Text.Raw(), s.Budget, func(m match.Match) { hits[m.Index].Label = nil })
		return slices.DeleteFunc(hits, func(hit detect.Hit) bool { return hit.Label == nil })
	}
}
