// Package detect defines what a detector is. The packages below it are the
// detectors: each finds one kind of thing, and none decides what follows.
package detect

import (
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
	"github.com/moderatord/moderatord/internal/text/match"
)

// Subject is the text that detectors look at. They share its views and budget.
type Subject struct {
	Text         *fold.Text
	Stage        decision.Stage
	SystemPrompt string
	// IsSyntax, if set, reports whether the character at an offset is the
	// punctuation of JSON that the text is wrapped in.
	IsSyntax func(offset int) bool
	// Call is set for a detector that reads a tool call's Structure. Text is
	// then the arguments as typed.
	Call *Call
	// Budget is checked by the caller once the detectors have run.
	Budget *match.Budget
}

// Call is a parsed tool call.
type Call struct {
	Name      string
	Arguments *jsondoc.Document
}

// NewSubject wraps a text, which must be valid UTF-8.
func NewSubject(text string, stage decision.Stage) *Subject {
	return &Subject{Text: fold.NewText(text), Stage: stage, Budget: match.NewBudget(len(text))}
}

// Append adds the next piece of a stream.
func (s *Subject) Append(piece string) {
	s.Text.Append(piece)
	s.Budget.Grow(len(piece))
}

// Hit is one thing found. Only its span may come from the text: the rest goes
// into records and alerts as it is.
type Hit struct {
	// Start and End count bytes of the text as typed.
	Start, End int
	*Label
	// Score is from 0 to 1, and 1 for an exact match.
	Score float64
	// Unsure asks for a flag or a second opinion in place of the rule's action.
	Unsure bool
}

// Label says what a hit is. Hits of one kind share one.
type Label struct {
	// Entry is the listed word, pattern or known text.
	Entry    string
	Category string
	Reason   i18n.Text
	// Placeholder stands in for a redacted span. Empty means a * for each character.
	Placeholder string
	// Owner tells rules apart where one detector serves several.
	Owner int
}

// Detector finds things in a whole text. It is safe for concurrent use.
type Detector interface {
	// Find returns its hits in any order.
	Find(s *Subject) []Hit
}

// Streamer is a detector that can also follow a text as it grows. A rule whose
// detector is not one holds a stream back until its end.
type Streamer interface {
	Detector
	Watch(s *Subject) Watcher
}

// Watcher follows one growing subject. Each call reads what has been appended since
// the last, and returns the new hits that no further text can change. Every other hit
// that Find will return for the finished text starts at or after undecided, which
// counts bytes of the text as typed.
//
// A detector that weighs evidence, as similarity and prompt leaks do, could
// keep that promise only by holding all text. It holds text only while
// evidence is building, and a hit of its may start up to 32 characters
// before undecided. No watcher reads held text again at each call.
type Watcher func() (hits []Hit, undecided int)

// AsStreamer returns detector itself if it can follow a text, and otherwise
// wraps it in one that leaves all of the text undecided.
func AsStreamer(detector Detector) Streamer {
	if streamer, ok := detector.(Streamer); ok {
		return streamer
	}
	return wholeText{detector}
}

type wholeText struct{ Detector }

func (wholeText) Watch(*Subject) Watcher { return func() ([]Hit, int) { return nil, 0 } }

// Func is a function as a detector.
type Func func(s *Subject) []Hit

// Find implements Detector.
func (f Func) Find(s *Subject) []Hit { return f(s) }

// All is several streamers as one.
type All []Streamer

// Find implements Detector.
func (a All) Find(s *Subject) []Hit {
	var hits []Hit
	for _, detector := range a {
		hits = append(hits, detector.Find(s)...)
	}
	return hits
}

// Watch implements Streamer.
func (a All) Watch(s *Subject) Watcher {
	watchers := make([]Watcher, len(a))
	for i, detector := range a {
		watchers[i] = detector.Watch(s)
	}
	return func() (hits []Hit, undecided int) {
		undecided = len(s.Text.Raw())
		for _, advance := range watchers {
			found, from := advance()
			hits, undecided = append(hits, found...), min(undecided, from)
		}
		return hits, undecided
	}
}
