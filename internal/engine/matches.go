package engine

import (
	"slices"
	"sort"
	"strings"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/judge"
)

var classified = i18n.Define("CLASSIFIED", "model {model:q} rates it as {label}", "模型 {model} 将其判为 {label}")

// addMatches adds a hit for each span that a classifier has found. For a
// builtin they take the place of its unsure hits, and keep their labels.
func (ev *evaluation) addMatches(r *rule, matches []judge.Match, shown alignment) {
	unsure := where(ev.hits, r.isUnsureOf)
	slices.SortFunc(unsure, inTextOrder)
	ev.hits = slices.DeleteFunc(ev.hits, r.isUnsureOf)
	for _, m := range matches {
		start, end := shown.origin(m.Start, m.End)
		label := detect.Label{Entry: r.Judge.Model.Text, Category: r.judgeCategory()}
		for len(unsure) > 1 && unsure[0].End <= start {
			unsure = unsure[1:]
		}
		if len(unsure) > 0 {
			label = *unsure[0].Label
		}
		label.Reason = classified.With(r.Judge.Model.Text, m.Label)
		ev.hits = append(ev.hits, hit{detect.Hit{Start: start, End: end, Label: &label, Score: m.Score}, r})
	}
}

// An alignment maps spans of the text that judges were shown, which has
// placeholders in it, back to the message.
type alignment struct {
	// kept are the stretches that both texts have, in order.
	kept []stretch
	// length is the message's.
	length int
}

type stretch struct{ shown, original, length int }

// align finds the text between the concealed hits in what was shown. It comes
// before any verdict, since one can add hits.
func (ev *evaluation) align(shown string) alignment {
	concealed := where(ev.hits, func(h hit) bool { return h.rule.conceals() && !h.Unsure && !h.rule.builtin.Markup })
	a, from, cursor := alignment{length: len(ev.text)}, 0, 0
	for _, h := range append(merge(concealed), hit{Hit: detect.Hit{Start: len(ev.text), End: len(ev.text)}}) {
		between := ev.text[from:h.Start]
		at := strings.Index(shown[cursor:], between)
		if at < 0 {
			break // spans from here on run to the message's end
		}
		if between != "" {
			a.kept = append(a.kept, stretch{cursor + at, from, len(between)})
		}
		from, cursor = h.End, cursor+at+len(between)
	}
	return a
}

// origin widens a span that starts or ends in a placeholder to all that it hides.
func (a alignment) origin(start, end int) (from, to int) {
	if i := sort.Search(len(a.kept), func(i int) bool { return a.kept[i].shown > start }); i > 0 {
		s := a.kept[i-1]
		from = s.original + min(start-s.shown, s.length)
	}
	to = a.length
	if i := sort.Search(len(a.kept), func(i int) bool { return a.kept[i].shown+a.kept[i].length >= end }); i < len(a.kept) {
		s := a.kept[i]
		to = s.original + max(end-s.shown, 0)
	}
	return from, to
}
