package evaluate

import (
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/offline/corpus"
)

// Line is how one message is reported.
type Line struct {
	File     string             `json:"file"`
	Line     int                `json:"line"`
	Verdict  decision.Verdict   `json:"verdict"`
	Findings []decision.Finding `json:"findings"`
	Errors   []string           `json:"errors,omitempty"`
	// Excerpt is the text around the first finding, or around what was missed.
	Excerpt string `json:"excerpt"`
}

// Excerpt returns the text around a decision's first finding, with secrets and
// personal data masked, since reports get passed around.
type Excerpt func(decision.Message, decision.Decision) string

// NewLine describes a result.
func NewLine(r *Result, excerpt Excerpt) Line { return newLineAt(r, r.focus(), excerpt) }

// focus is the first finding, or else the start of the text.
func (r *Result) focus() corpus.Span {
	const opening = 60
	if found := r.Decision.Findings; len(found) > 0 {
		return corpus.Span{Start: found[0].Start, End: found[0].End}
	}
	return corpus.Span{End: opening}
}

func newLineAt(r *Result, focus corpus.Span, excerpt Excerpt) Line {
	// A bare finding leaves the words that a rule redacts in view: the reader has to judge them.
	bare := decision.Decision{Findings: []decision.Finding{{Start: focus.Start, End: focus.End}}}
	return Line{
		File: r.File, Line: r.Line, Verdict: r.Decision.Verdict, Errors: r.Decision.Errors,
		Findings: append([]decision.Finding{}, r.Decision.Findings...),
		Excerpt:  excerpt(r.message(), bare),
	}
}
