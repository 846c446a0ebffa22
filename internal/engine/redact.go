package engine

import (
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/read"
)

// merge joins overlapping hits. The longest names the placeholder.
func merge(hits []hit) []hit {
	slices.SortFunc(hits, inTextOrder)
	return detect.Merge(hits, func(h *hit) *detect.Hit { return &h.Hit })
}

// placeholder returns what stands in for the hidden text.
func (h hit) placeholder(hidden string) string {
	if h.rule.Replacement != nil {
		return *h.rule.Replacement
	}
	return h.StandIn(hidden)
}

// where returns a copy of the hits that pass a test.
func where(hits []hit, keep func(hit) bool) []hit {
	return slices.DeleteFunc(slices.Clone(hits), func(h hit) bool { return !keep(h) })
}

// redacted returns the message without its markup and after every redaction,
// whether or not another rule blocks it.
func (ev *evaluation) redacted() string {
	hits := where(ev.hits, func(h hit) bool { return h.redacts() && !h.rule.builtin.Markup })
	if len(hits) == 0 {
		return ev.text
	}
	w := ev.reader.Writer()
	forGood := merge(where(hits, func(h hit) bool { return h.rule.Action != decision.ActionPseudonymize }))
	for _, h := range merge(hits) {
		w.Add(read.Mask{Start: h.Start, End: h.End, StandIn: ev.pseudonymize(h, forGood)})
	}
	return w.Flush(len(ev.text))
}
