package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/mask"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/dsml"
)

// An excerpt's size, in characters of the message.
const excerptContext, longestExcerptHit = 40, 120

// builtinMask owns the hits that no record may show, whatever the rules say.
var builtinMask = &rule{Rule: &ruleset.Rule{}, index: -1}

// Excerpt returns the text around d's first finding, for an audit record. The
// whole message is masked first, so that cutting cannot leave half of a secret
// unrecognised. What the rule set redacts is masked too.
func (e *Engine) Excerpt(m decision.Message, d decision.Decision) string {
	if len(d.Findings) == 0 {
		return ""
	}
	start := skipForward(m.Text, 0, d.Findings[0].Start)
	from := skipBack(m.Text, start, excerptContext)
	to := skipForward(m.Text, start, min(d.Findings[0].End-d.Findings[0].Start, longestExcerptHit)+excerptContext)

	var excerpt strings.Builder
	if from > 0 {
		excerpt.WriteString("…")
	}
	for _, r := range merge(append(privateHits(m.Text), e.redactedHits(m, d)...)) {
		if start, end := max(r.Start, from), min(r.End, to); start < end {
			excerpt.WriteString(m.Text[from:start] + shorten(r.placeholder(m.Text[start:end])))
			from = end
		}
	}
	excerpt.WriteString(m.Text[from:to])
	if to < len(m.Text) {
		excerpt.WriteString("…")
	}
	return excerpt.String()
}

// privateHits finds secrets and personal data in every way of reading text.
func privateHits(text string) []hit {
	all := readings(text)
	if prose, removed, _ := dsml.Parse(text); len(removed) > 0 {
		all = append(all, reading{prose, newMarkup(removed).origin})
	}
	var hits []hit
	for _, r := range all {
		for _, found := range mask.Hits(r.text) {
			hits = append(hits, hit{r.trace(found), builtinMask})
		}
	}
	return hits
}

// redactedHits finds the spans again, since a decision lists only some.
func (e *Engine) redactedHits(m decision.Message, d decision.Decision) []hit {
	if d.FindingsOmitted == 0 && !slices.ContainsFunc(d.Findings, func(f decision.Finding) bool { return f.Action == decision.ActionRedact }) {
		return nil
	}
	ev := e.newEvaluation(&m)
	if ev.run(context.Background(), false) != nil {
		return nil
	}
	return slices.DeleteFunc(ev.distinctHits(), func(h hit) bool { return h.rule.Action != decision.ActionRedact || h.Unsure || h.isMarkup() })
}
