package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/grow"
	"github.com/moderatord/moderatord/internal/text/match"
	"github.com/moderatord/moderatord/internal/text/read"
)

type hit struct {
	detect.Hit
	rule *rule
}

// A pass is one reading of a message or of a part of it, and the detectors to run on it.
type pass struct {
	read.Reading
	level   read.Level
	sources []*source
	// message says which rules apply. A call that sends a message is also a reply.
	message *decision.Message
	call    *detect.Call
	// origin, if set, maps a span of the part to the message.
	origin func(start, end int) (int, int)
}

var errBudget = i18n.Define("WORK_BUDGET_EXHAUSTED",
	"matching ran out of its work budget for this text; simplify the rule set's regexes", "匹配这段文字的计算量超出了上限，请简化规则集里的正则。").With()

// scan is the stage that collects the detectors' hits.
func (ev *evaluation) scan(ctx context.Context) error {
	ev.acting = *match.NewBudget(len(ev.message.Text))
	ev.reporting = ev.acting
	if ev.call != nil {
		ev.scanCall(ctx)
	} else {
		sources := ev.sources(ev.message)
		if len(ev.calls) > 0 && strings.TrimSpace(ev.text) == "" {
			sources = withoutRequire(sources) // a reply that only calls tools owes no prose
		}
		ev.scanLevels(ctx, pass{sources: sources, message: ev.message}, ev.reader)
	}
	if err := ctx.Err(); err != nil {
		return err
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

func withoutRequire(sources []*source) []*source {
	return slices.DeleteFunc(slices.Clone(sources), (*source).isRequire)
}

// scanLevels makes the pass at each level of a text.
func (ev *evaluation) scanLevels(ctx context.Context, p pass, reader *read.Reader) {
	for p.level = range verbatim {
		if isNew(reader, p.level) {
			p.Reading = reader.At(p.level)
			ev.scanPass(ctx, p)
		}
	}
	// The format of a tool's JSON is the tool's own, so require reads its strings.
	p.level, p.Reading = verbatim, read.Reading{Text: reader.Typed()}
	if stage := p.message.Stage; stage == decision.StageToolCall || stage == decision.StageToolResult {
		p.Reading = reader.At(read.Coloured)
	}
	ev.scanPass(ctx, p)
}

// scanPass stops early if ctx ends.
func (ev *evaluation) scanPass(ctx context.Context, p pass) {
	if !slices.ContainsFunc(p.sources, func(s *source) bool { return s.readsAt(p.level) }) {
		return
	}
	subject := &ev.subject
	*subject = detect.Subject{Text: fold.NewText(p.Text), Stage: p.message.Stage, SystemPrompt: p.message.SystemPrompt, Call: p.call}
	defer subject.Text.Release()
	if p.HasJSON() {
		subject.IsSyntax = p.IsSyntax
	}
	for _, s := range p.sources {
		if !s.readsAt(p.level) || ctx.Err() != nil {
			continue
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
