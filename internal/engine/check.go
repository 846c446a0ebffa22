package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/dsml"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
	"github.com/moderatord/moderatord/internal/text/match"
)

// Check decides a message. It returns an error if ctx ends first or if a tool
// call's arguments nest too deeply (jsondoc.ErrTooDeep), and never a verdict
// from only some of the rules.
func (e *Engine) Check(ctx context.Context, m decision.Message) (decision.Decision, error) {
	_, d, err := e.check(ctx, &m, time.Time{})
	return d, err
}

// Catches reports whether the fast rules would change a message. It asks no judge.
func (e *Engine) Catches(ctx context.Context, m decision.Message) bool {
	ev := e.newEvaluation(&m)
	return e.set.Mode != ruleset.ModeOff && (ev.run(ctx, e.skips(&m)) != nil || ev.failed || decidingHit(ev.hits) >= 0)
}

func (e *Engine) check(ctx context.Context, m *decision.Message, firstAsked time.Time) (*evaluation, decision.Decision, error) {
	ev := e.newEvaluation(m)
	ev.firstAsked = firstAsked
	if e.set.Mode != ruleset.ModeOff {
		if err := ev.run(ctx, e.skips(m)); err != nil {
			return nil, decision.Decision{}, err
		}
	}
	if err := ev.askJudges(ctx); err != nil {
		return nil, decision.Decision{}, err
	}
	d := ev.decide()
	if !d.Replaced {
		var err error
		d.ToolCalls, err = e.checkCalls(ctx, ev)
		if err != nil {
			return nil, decision.Decision{}, err
		}
	}
	return ev, d, nil
}

// An evaluation is the work on one message.
type evaluation struct {
	engine  *Engine
	message *decision.Message
	// text is the message without its DSML markup. Hits point into it.
	text   string
	markup markup
	calls  []dsml.Call
	// arguments is set for a tool call that could be read.
	arguments *jsondoc.Document

	hits []hit
	// Rules that only report have a budget of their own, since their running
	// out must not block the message.
	acting, reporting *match.Budget
	errors            []string
	// failed says that a check which could have blocked did not run.
	failed bool

	judgeCalls []decision.JudgeCall
	// heard holds the texts that judges were shown.
	heard []string
	// firstAsked starts the judges' timeouts, for a reply and its calls together.
	firstAsked time.Time
}

type hit struct {
	detect.Hit
	rule *rule
}

func (e *Engine) newEvaluation(m *decision.Message) *evaluation {
	size := len(m.Text)
	return &evaluation{engine: e, message: m, text: m.Text, acting: match.NewBudget(size), reporting: match.NewBudget(size)}
}

// run collects the hits of the fast rules.
func (ev *evaluation) run(ctx context.Context, trusted bool) error {
	sources := ev.engine.sources[ev.message.Stage]
	if trusted {
		sources = nil
	}
	switch ev.message.Stage {
	case decision.StageToolCall:
		if err := ev.scanCall(ctx, sources); err != nil {
			return err
		}
	case decision.StageToolResult:
		for _, r := range readings(ev.text) {
			ev.scan(ctx, r, sources)
		}
	case decision.StageOutput:
		ev.removeMarkup()
		if len(ev.calls) > 0 && strings.TrimSpace(ev.text) == "" {
			// A reply that only calls tools owes a require rule no prose.
			sources = slices.DeleteFunc(slices.Clone(sources), func(s *source) bool {
				return s.rule != nil && s.rule.Matcher == ruleset.MatcherRequire
			})
		}
		fallthrough
	default:
		ev.scan(ctx, reading{text: ev.text}, sources)
	}
	const tooMuchWork = "matching ran out of its work budget for this text; simplify the rule set's regexes"
	if ev.acting.Exhausted() {
		ev.fail(tooMuchWork)
	} else if ev.reporting.Exhausted() {
		ev.errors = append(ev.errors, tooMuchWork)
	}
	return ctx.Err()
}

// fail blocks the message because it could not be checked.
func (ev *evaluation) fail(reason string) {
	ev.errors, ev.failed = append(ev.errors, reason), true
}

func (ev *evaluation) budget(acts bool) *match.Budget {
	if acts {
		return ev.acting
	}
	return ev.reporting
}

func (ev *evaluation) scan(ctx context.Context, r reading, sources []*source) {
	subject := &detect.Subject{Text: fold.NewText(r.text), Stage: ev.message.Stage, SystemPrompt: ev.message.SystemPrompt}
	for _, s := range sources {
		if ctx.Err() != nil {
			return
		}
		subject.Budget = ev.budget(s.acts)
		for _, found := range s.detector.Find(subject) {
			if owner := ev.engine.owner(s, found); owner.Covers(subject.Stage) {
				ev.add(hit{r.trace(found), owner})
			}
		}
	}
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
	ev.hits = append(ev.hits, h)
}

func (e *Engine) owner(s *source, found detect.Hit) *rule {
	if s.rule != nil {
		return s.rule
	}
	return e.rules[found.Owner]
}
