package engine

import (
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/mask"
)

// excerpt returns the text around the first finding, for the record. It shows
// nothing that the rule set redacts.
func (ev *evaluation) excerpt(first hit) string {
	var redacted []detect.Hit
	for _, h := range ev.hits {
		if h.rule.Action == decision.ActionRedact && !h.Unsure && !h.rule.builtin.Markup {
			h.Label = &detect.Label{Placeholder: h.placeholder(ev.text[h.Start:h.End])}
			redacted = append(redacted, h.Hit)
		}
	}
	start, end := ev.markup.InProse(first.Start), ev.markup.InProse(first.End)
	return mask.Excerpt(ev.text, start, end, redacted...)
}
