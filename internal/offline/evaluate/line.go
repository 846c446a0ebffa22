package evaluate

import (
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/mask"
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

// NewLine describes a result.
func NewLine(r *Result) Line { return newLineAt(r, r.focus()) }

// focus is the first finding, or else the start of the text.
func (r *Result) focus() corpus.Span {
	const opening = 60
	if found := r.Decision.Findings; len(found) > 0 {
		return corpus.Span{Start: found[0].Start, End: found[0].End}
	}
	return corpus.Span{End: opening}
}

func newLineAt(r *Result, focus corpus.Span) Line {
	characters := []rune(r.Text)
	offset := func(at int) int { return len(string(characters[:min(at, len(characters))])) }
	return Line{
		File: r.File, Line: r.Line, Verdict: r.Decision.Verdict, Errors: i18n.Strings(r.Decision.Errors),
		Findings: append([]decision.Finding{}, r.Decision.Findings...),
		// The words that a rule redacts stay in view: the reader has to judge them.
		Excerpt: mask.NewExcerpt(r.Text, offset(focus.Start), offset(focus.End)).String(),
	}
}
