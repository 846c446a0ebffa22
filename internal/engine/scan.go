package engine

import (
	"context"
	"slices"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/grow"
	"github.com/moderatord/moderatord/internal/text/match"
)

type hit struct {
	detect.Hit
	rule *rule
}

var errBudget = i18n.Define("WORK_BUDGET_EXHAUSTED",
	"matching ran out of its work budget for this text; simplify the rule set's regexes", "匹配这段文字的计算量超出了上限，请简化规则集里的正则。").With()

// scan is the stage that collects the detectors' hits.
func (ev *evaluation) scan(ctx context.Context) error {
	ev.acting = *match.NewBudget(len(ev.message.Text))
	ev.reporting = ev.acting
	for p := range ev.passes {
		if err := ev.scanPass(ctx, &p); err != nil {
			return err
		}
	}
	if ev.acting.Exhausted() {
		ev.incomplete = true
		return errBudget
	}
	if ev.reporting.Exhausted() {
		ev.errors, ev.incomplete = append(ev.errors, errBudget), ev.engine.set.Mode == ruleset.ModeShadow
	}
	return nil
}

func (ev *evaluation) scanPass(ctx context.Context, p *pass) error {
	if !slices.ContainsFunc(p.sources, func(s *source) bool { return s.readsAt(p.level) }) {
		return nil
	}
	subject := &ev.subject
	*subject = detect.Subject{Text: fold.NewText(p.Text), Stage: p.message.Stage, SystemPrompt: p.message.SystemPrompt, Call: p.call}
	defer subject.Text.Release()
	if p.HasJSON() {
		subject.IsSyntax = p.IsSyntax
	}
	for _, s := range p.sources {
		if !s.readsAt(p.level) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		subject.Budget = &ev.reporting
		if s.acts {
			subject.Budget = &ev.acting
		}
		for _, found := range s.detector.Find(subject) {
			if owner := s.owner(found); owner != nil && owner.appliesTo(p.message) {
				ev.add(hit{p.trace(found), owner})
			}
		}
	}
	return nil
}

// trace maps a hit's span to the message.
func (p *pass) trace(found detect.Hit) detect.Hit {
	found.Start, found.End = p.Span(found.Start, found.End)
	if p.origin != nil {
		found.Start, found.End = p.origin(found.Start, found.End)
	}
	return found
}

// add lets a hit take the place of a recent one that it only lengthens. In a run
// such as 哈哈哈… a keyword hits again at every character.
func (ev *evaluation) add(h hit) {
	const recent = 16
	for i := max(0, len(ev.hits)-recent); i < len(ev.hits); i++ {
		if old := &ev.hits[i]; old.Start == h.Start && old.End < h.End && old.Label == h.Label && old.rule == h.rule && old.Unsure == h.Unsure {
			*old = h
			return
		}
	}
	ev.hits = grow.Append(ev.hits, h)
}

// owner returns nil for the hit of an inherited rule that was dropped.
func (s *source) owner(found detect.Hit) *rule {
	if s.rule != nil {
		return s.rule
	}
	return s.members[found.Owner]
}
