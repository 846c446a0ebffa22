package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/moderator"
	"github.com/moderatord/moderatord/internal/text/pseudonym"
)

// decideTurn decides a user's turn or a tool's result. It is recorded unless it is history that stays as it is.
func (e *Exchange) decideTurn(ctx context.Context, j *job) (result, error) {
	parts := values(j.targets)
	p, r, err := e.decideParts(ctx, j.message, parts)
	if err == nil && p.Replaced && j.splittable && len(parts) > 1 {
		p, r, err = e.replaceLaterParts(ctx, p, parts)
	}
	if err != nil || !j.fresh && p.Verdict == decision.VerdictAllow {
		return r, err
	}
	p.Fresh = j.canBlock
	d, err := e.checks.Record(ctx, p)
	j.turn.Decision = &d
	return r, err
}

// decideParts decides a message's parts as one text. Servers put a line break between
// parts or nothing, so where the second reading finds more, the parts become one.
func (e *Exchange) decideParts(ctx context.Context, m decision.Message, parts []string) (moderator.Pending, result, error) {
	p, r, err := e.decideText(ctx, m, strings.Join(parts, "\n"))
	if err != nil || len(parts) < 2 || p.Replaced {
		return p, r, err
	}
	fragment := m
	fragment.Only = max(m.Only, decision.FragmentRules)
	joined, _, err := e.decideText(ctx, fragment, strings.Join(parts, ""))
	if err == nil && (joined.Replaced || enforced(joined.Decision) > enforced(p.Decision)) {
		return e.decideText(ctx, m, strings.Join(parts, ""))
	}
	if r.texts != nil {
		r.texts = Split(p.Text, parts, "\n")
	}
	return p, r, err
}

// replaceLaterParts lets a blocked turn through without the parts that are to blame, if
// the first is not among them. Bots append a group's chat to their user's message in this way.
func (e *Exchange) replaceLaterParts(ctx context.Context, whole moderator.Pending, parts []string) (moderator.Pending, result, error) {
	m, fragment := whole.Message, whole.Message
	fragment.Only = decision.FragmentRules
	notices := map[int]string{}
	for i := 1; i < len(parts); i++ {
		_, r, err := e.decideText(ctx, fragment, parts[i])
		if err != nil {
			return whole, r, err
		}
		if r.replaced {
			notices[i] = r.texts[0]
		}
	}
	blocked := resultOf(whole.Decision)
	// A judge does not say which part it means.
	if len(notices) == 0 && len(whole.JudgeCalls) > 0 && len(whole.Errors) == 0 {
		for i := 1; i < len(parts); i++ {
			notices[i] = blocked.texts[0]
		}
	}
	if len(notices) == 0 {
		return whole, blocked, nil
	}
	kept := slices.Clone(parts)
	for i := range notices {
		kept[i] = ""
	}
	rest, r, err := e.decideParts(ctx, m, kept)
	if err != nil || rest.Replaced {
		return rest, r, err
	}
	if r.texts != nil {
		clear(kept)
		copy(kept, r.texts)
	}
	for i, notice := range notices {
		kept[i] += notice
	}
	r.texts, whole.Verdict, whole.Replaced = kept, decision.VerdictRewrite, false
	return whole, r, nil
}

var tooLarge = i18n.Define("TEXT_NOT_CHECKED", "the text is {size} bytes, and the limit is {limit}", "文本有 {size} 字节，上限是 {limit} 字节")

// decideText blocks a text that is too long to check. Masks alone have no limit.
func (e *Exchange) decideText(ctx context.Context, m decision.Message, text string) (moderator.Pending, result, error) {
	m.Text = text
	// The caller got the model's earlier text with its values, and the rules might not know one without the words around it.
	if m.Only == decision.AllMasks && m.Stage != decision.StageInput {
		m.Text = pseudonym.Hide(text, m.Pseudonyms)
	}
	if len(text) > e.maxTextBytes && m.Only <= decision.FragmentRules {
		p, r := e.refuseText(m)
		return p, r, nil
	}
	p, err := e.checks.Decide(ctx, m)
	// A tool may repeat a value too. This comes after the check, which would take the placeholders for typed ones.
	if m.Stage == decision.StageToolResult && !p.Replaced {
		p.Text = pseudonym.Hide(p.Text, m.Pseudonyms)
	}
	if len(m.Pseudonyms) > 0 && p.Text != text && p.Verdict == decision.VerdictAllow {
		p.Verdict = decision.VerdictRewrite
	}
	r := resultOf(p.Decision)
	if r.texts != nil && !r.replaced {
		r.pseudonyms = addedPseudonyms(m, p.Decision)
	}
	return p, r, err
}

func (e *Exchange) refuseText(m decision.Message) (moderator.Pending, result) {
	rules, cause := e.checks.Rules(), tooLarge.With(len(m.Text), e.maxTextBytes)
	d := decision.Decision{
		Verdict: decision.VerdictAllow, RuleSet: rules.Name(), Revision: rules.Revision(), Bases: rules.Bases(), Errors: []i18n.Text{cause},
	}
	if e.enforces() {
		subject := "text"
		if m.Stage == decision.StageToolResult {
			subject = "tool result"
		}
		d.Verdict, d.Replaced, d.Text = decision.VerdictBlock, true, fmt.Sprintf("This %s was blocked. It is too long: %s.", subject, cause)
	}
	r := resultOf(d)
	r.incomplete = false // it will be no shorter the next time
	return moderator.Pending{Decision: d, Message: m}, r
}

// withheld stands for a text that has no notice.
const withheld = "[withheld]"

func resultOf(d decision.Decision) result {
	r := result{replaced: d.Replaced, incomplete: len(d.Errors) > 0}
	switch {
	case d.Replaced && strings.TrimSpace(d.Text) == "": // some servers refuse an empty turn
		r.texts = []string{withheld}
	case d.Verdict != decision.VerdictAllow:
		r.texts = []string{d.Text}
	}
	return r
}

// enforced counts the findings that changed a text.
func enforced(d decision.Decision) int {
	count := d.FindingsOmitted
	for _, f := range d.Findings {
		if !f.Shadow && f.Action != decision.ActionFlag {
			count++
		}
	}
	return count
}

// Split divides the masked form of parts, which were joined by a separator, among them again.
// The parts from the first changed one to the last become one, and leave the others empty.
func Split(masked string, parts []string, separator string) []string {
	texts, first, last := make([]string, len(parts)), 0, len(parts)-1
	for ; first < last && strings.HasPrefix(masked, parts[first]+separator); first++ {
		texts[first], masked = parts[first], masked[len(parts[first]+separator):]
	}
	for ; first < last && strings.HasSuffix(masked, separator+parts[last]); last-- {
		texts[last], masked = parts[last], masked[:len(masked)-len(separator+parts[last])]
	}
	texts[first] = masked
	return texts
}
