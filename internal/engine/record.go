package engine

import (
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/mask"
)

// excerpt returns the text around the first finding that is not itself private,
// and where each finding lies in it. It shows nothing that the rule set redacts.
func (ev *evaluation) excerpt(listed []hit) (string, []decision.ExcerptSpan) {
	first := slices.IndexFunc(listed, func(h hit) bool { return !h.rule.builtin.Private })
	if first < 0 {
		return "", nil
	}
	x := mask.NewExcerpt(ev.text, ev.markup.FromSource(listed[first].Start), ev.markup.FromSource(listed[first].End))
	for _, h := range ev.hits {
		if h.rule.builtin.Private {
			x.HidePrivate(h.Hit)
		} else if h.rule.Action.Masks() && !h.Unsure && !h.rule.builtin.Markup {
			x.Hide(h.Start, h.End, h.placeholder)
		}
	}
	text, locate := x.Strict()
	var spans []decision.ExcerptSpan
	for i, h := range listed {
		if start, end := locate(ev.markup.FromSource(h.Start), ev.markup.FromSource(h.End)); start < end {
			spans = append(spans, decision.ExcerptSpan{Finding: i, Start: start, End: end})
		}
	}
	return text, spans
}
