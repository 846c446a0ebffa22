package engine

import (
	"context"
	"errors"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/dsml"
	"github.com/moderatord/moderatord/internal/text/match"
	"github.com/moderatord/moderatord/internal/text/offsets"
	"github.com/moderatord/moderatord/internal/text/read"
)

// A stage is one step in the work on a message. If it fails, the message is blocked.
type stage func(*evaluation, context.Context) error

// stages come before resolve, which makes the decision and its record's
// excerpt from the hits that they found.
func stages() []stage { return []stage{(*evaluation).read, (*evaluation).scan, (*evaluation).escalate} }

// fastStages ask no model.
var fastStages = []stage{(*evaluation).read, (*evaluation).scan}

// Check decides a message. It returns an error if ctx ends first or if a tool
// call's arguments nest too deeply (jsondoc.ErrTooDeep), and never a verdict
// from only some of the rules.
func (e *Engine) Check(ctx context.Context, m decision.Message) (decision.Decision, error) {
	_, d, err := e.check(ctx, &m, time.Time{})
	return d, err
}

func (e *Engine) check(ctx context.Context, m *decision.Message, firstAsked time.Time) (*evaluation, decision.Decision, error) {
	ev := e.newEvaluation(m)
	ev.firstAsked, ev.exempt = firstAsked, e.skips(m)
	if e.set.Mode != ruleset.ModeOff {
		if err := ev.run(ctx, stagesFor(m.Only)); err != nil {
			return nil, decision.Decision{}, err
		}
	}
	d := ev.resolve()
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
	// exempt says that no text rule applies, as for a trusted user.
	exempt bool

	// text is the message without its DSML markup. Hits point into it.
	text   string
	markup offsets.Map
	calls  []dsml.Call
	// call is set for a tool call.
	call *detect.Call
	// asReply is set for a call whose text is also checked as output.
	asReply *decision.Message
	reader  *read.Reader
	// malformed says that a call's arguments are not JSON.
	malformed bool
	// subject and the budgets are here to save their allocations. Rules that only
	// report have a budget of their own, since their running out must not block the message.
	subject           detect.Subject
	acting, reporting match.Budget
	// pseudonymizer is made when the first value needs it.
	pseudonymizer *decision.Pseudonymizer

	hits   []hit
	errors []i18n.Text
	// failed says that a check which could have blocked did not run.
	failed bool
	// incomplete says that something to conceal from models may have been missed.
	incomplete bool

	judgeCalls []decision.JudgeCall
	// shownTexts are those that judges were shown, and so could quote.
	shownTexts []string
	// firstAsked starts the judges' timeouts, for a reply and its calls together.
	firstAsked time.Time
}

func (e *Engine) newEvaluation(m *decision.Message) *evaluation {
	return &evaluation{engine: e, message: m, text: m.Text}
}

// A refusal is a stage's error that leaves no decision to make: the caller gets it.
type refusal struct{ error }

// run goes through the stages until one fails. It returns only a refusal's
// error or that of ctx: any other becomes part of the decision.
func (ev *evaluation) run(ctx context.Context, stages []stage) error {
	for _, step := range stages {
		err := step(ev, ctx)
		if refused, ok := errors.AsType[refusal](err); ok {
			return refused.error
		}
		if err != nil {
			ev.fail(err)
			break
		}
	}
	return ctx.Err()
}

// fail blocks the message because it could not be checked.
func (ev *evaluation) fail(cause error) {
	ev.errors, ev.failed = append(ev.errors, i18n.Of(cause)), true
}
