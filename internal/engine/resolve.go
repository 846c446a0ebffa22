package engine

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
)

// action returns what a hit does, or in shadow would do, at a stage.
func (h hit) action(stage decision.Stage) decision.Action {
	switch {
	case h.Unsure:
		return decision.ActionFlag
	case h.rule.Action == decision.ActionRewrite && stage == decision.StageToolCall:
		return decision.ActionBlock // a notice is no use as arguments
	}
	return h.rule.Action
}

func (h hit) replaces() bool { return h.rule.enforced && !h.Unsure && h.rule.Action.Replaces() }

func (h hit) redacts() bool {
	return h.rule.enforced && !h.Unsure && h.rule.Action.Masks() && h.End > h.Start
}

func inTextOrder(a, b hit) int {
	return cmp.Or(a.Start-b.Start, a.rule.index-b.rule.index, b.End-a.End, cmp.Compare(a.Entry, b.Entry))
}

// resolve turns the hits into a decision.
func (ev *evaluation) resolve() decision.Decision {
	m := ev.message
	d := decision.Decision{
		Verdict: decision.VerdictAllow, Text: m.Text, Pseudonyms: m.Pseudonyms,
		RuleSet: ev.engine.name, Revision: ev.engine.revision, Bases: ev.engine.bases, Errors: ev.errors, JudgeCalls: ev.judgeCalls,
	}
	hits := ev.distinctHits()
	winner := decidingHit(hits)
	switch {
	case winner >= 0 && hits[winner].replaces() && (!ev.failed || hits[winner].action(m.Stage) == decision.ActionBlock):
		d.Verdict, d.Replaced = decision.VerdictRewrite, true
		if hits[winner].action(m.Stage) == decision.ActionBlock {
			d.Verdict = decision.VerdictBlock
		}
		d.Text = ev.engine.noticeFor(hits[winner].rule, m, d.Verdict)
	case ev.failed:
		d.Verdict, d.Replaced, d.Text = decision.VerdictBlock, true, ev.engine.notice(m, decision.VerdictBlock)
	case winner >= 0:
		d.Verdict, d.Text = decision.VerdictRewrite, ev.redacted()
	}
	if d.Replaced {
		d.Rejected = ev.concealed()
	} else if restored := ev.engine.restored(m, d.Text); restored != d.Text {
		d.Verdict, d.Text = decision.VerdictRewrite, restored
	}
	if ev.pseudonymizer != nil {
		d.Pseudonyms = ev.pseudonymizer.All
	}
	listed := listedHits(hits, winner)
	counter := &codePoints{text: m.Text}
	for _, h := range listed {
		d.Findings = append(d.Findings, ev.finding(h, counter))
	}
	d.FindingsOmitted = len(hits) - len(listed)
	d.Excerpt, d.ExcerptSpans = ev.excerpt(listed)
	return d
}

// distinctHits returns the hits in order, with spans in the original text, and
// without those that a second view or reading of the text found again.
func (ev *evaluation) distinctHits() []hit {
	if len(ev.hits) == 0 {
		return nil
	}
	hits := slices.Clone(ev.hits)
	for i, h := range hits {
		if !h.rule.builtin.Markup { // such a hit points into the reply already
			hits[i].Start, hits[i].End = ev.markup.Span(h.Start, h.End)
		}
	}
	slices.SortFunc(hits, inTextOrder)
	type kind struct {
		rule   *rule
		label  *detect.Label
		unsure bool
	}
	ends := map[kind]int{}
	return slices.DeleteFunc(hits, func(h hit) bool {
		k := kind{h.rule, h.Label, h.Unsure}
		if end, seen := ends[k]; seen && h.End <= end {
			return true
		}
		ends[k] = h.End
		return false
	})
}

// decidingHit returns the index of the hit that replaces the message, or else
// of the first that redacts it, or else -1.
func decidingHit(hits []hit) int {
	winner := -1
	for i, h := range hits {
		if h.replaces() && (winner < 0 || outranks(h.rule, hits[winner].rule)) {
			winner = i
		}
	}
	if winner < 0 {
		return slices.IndexFunc(hits, hit.redacts)
	}
	return winner
}

func outranks(a, b *rule) bool {
	return cmp.Or(a.Severity.Rank()-b.Severity.Rank(), b.index-a.index) > 0
}

// listedHits returns those that become findings, with the winner first.
func listedHits(hits []hit, winner int) []hit {
	listed := make([]hit, 0, min(len(hits), decision.MaxFindings))
	if winner >= 0 {
		listed = append(listed, hits[winner])
	}
	owed := rulesOwedAFinding(hits, winner)
	for i := 0; i < len(hits) && len(listed) < cap(listed); i++ {
		if i != winner && (owed[hits[i].rule] || len(listed)+len(owed) < cap(listed)) {
			delete(owed, hits[i].rule)
			listed = append(listed, hits[i])
		}
	}
	return listed
}

// rulesOwedAFinding keeps a place for each rule where not all hits are listed.
// Otherwise a hundred trivial hits would hide a later one from alerts and counts.
func rulesOwedAFinding(hits []hit, winner int) map[*rule]bool {
	if len(hits) <= decision.MaxFindings {
		return nil
	}
	owed := map[*rule]bool{}
	for _, h := range hits {
		if winner < 0 || h.rule != hits[winner].rule {
			owed[h.rule] = true
		}
	}
	return owed
}

func (ev *evaluation) finding(h hit, counter *codePoints) decision.Finding {
	start := counter.before(h.Start)
	return decision.Finding{
		RuleID: h.rule.ID, Entry: h.Entry, Category: cmp.Or(h.rule.Category, h.Category),
		Severity: h.rule.Severity, Action: h.action(ev.message.Stage), Score: h.Score,
		Reason: h.Reason.English, ReasonCode: h.Reason.Code, ReasonArgs: h.Reason.Args,
		Shadow: !h.rule.enforced, Path: ev.path(h),
		Start: start, End: start + utf8.RuneCountInString(counter.text[h.Start:h.End]),
	}
}

// codePoints turns byte offsets into code points, reading the text once while they rise.
type codePoints struct {
	text          string
	offset, count int
}

func (c *codePoints) before(offset int) int {
	if offset < c.offset {
		c.offset, c.count = 0, 0
	}
	c.count += utf8.RuneCountInString(c.text[c.offset:offset])
	c.offset = offset
	return c.count
}
