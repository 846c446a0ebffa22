package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/dsml"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

var (
	markupFound  = i18n.Define("TOOL_CALL_MARKUP", "tool-call markup in the reply", "含有工具调用标记")
	tooManyCalls = i18n.Define("TOO_MANY_TOOL_CALLS",
		"the reply has {count} tool calls and the limit is {limit}", "回复里有 {count} 个工具调用，上限是 {limit}。")
)

var markupLabel = &detect.Label{Entry: "DSML", Category: "dsml", Reason: markupFound.With()}

// stripsMarkup reports whether rules see a reply without its markup. A rule set
// in shadow mode does too, so that it reports what it would have done.
func (e *Engine) stripsMarkup() bool {
	return slices.ContainsFunc(e.markupRules, func(r *rule) bool { return !r.Shadow && r.Action != decision.ActionFlag })
}

func (ev *evaluation) removeMarkup() {
	if len(ev.engine.markupRules) == 0 {
		return
	}
	prose, removed, calls := dsml.Parse(ev.text)
	for _, r := range ev.engine.markupRules {
		for _, span := range removed {
			ev.hits = append(ev.hits, hit{detect.Hit{Start: span.Start, End: span.End, Label: markupLabel, Score: 1}, r})
		}
	}
	if ev.engine.stripsMarkup() {
		ev.text, ev.markup = prose, dsml.Offsets(removed)
	}
	if slices.ContainsFunc(ev.engine.markupRules, (*rule).acts) {
		ev.calls = calls
		if len(calls) > decision.MaxToolCalls {
			ev.fail(tooManyCalls.With(len(calls), decision.MaxToolCalls))
		}
	}
}

// checkCalls decides each call that was parsed from a reply.
func (e *Engine) checkCalls(ctx context.Context, reply *evaluation) ([]decision.ToolCall, error) {
	var calls []decision.ToolCall
	for _, call := range reply.calls {
		m := *reply.message
		m.Stage, m.ToolName, m.Text = decision.StageToolCall, call.Name, call.Arguments
		if m.Only == decision.SideRules {
			m.Only = 0 // a call that was left in the reasoning is run like any other
		}
		ev, d, err := e.check(ctx, &m, reply.firstAsked)
		if errors.Is(err, jsondoc.ErrTooDeep) {
			// The model is at fault here, not the caller.
			m.Text = "{}"
			ev = e.newEvaluation(&m)
			ev.fail(err)
			d = ev.resolve()
		} else if err != nil {
			return nil, err
		}
		reply.firstAsked = cmp.Or(reply.firstAsked, ev.firstAsked)
		calls = append(calls, decision.ToolCall{Name: call.Name, Arguments: e.restored(&m, ev.redacted()), Decision: d})
	}
	return calls, nil
}
