package engine

import (
	"context"
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/judge"
)

// withheld stands in for a text that could not be redacted.
const withheld = "[withheld]"

var everyStage = []decision.Stage{decision.StageInput, decision.StageOutput, decision.StageToolResult, decision.StageToolCall}

// conceals reports whether what the rule finds is kept from models. That holds
// in shadow mode too, and for secrets and personal data that a rule blocks,
// since a blocked message comes back as history.
func (r *rule) conceals() bool {
	findsValues := r.builtin.Private && r.builtin.Reads != detect.Structure
	return !r.Shadow && !r.defuses && (r.Action.Masks() || findsValues && r.Action.Replaces())
}

// concealed returns the text without what the rules keep from models.
func (ev *evaluation) concealed() string {
	if ev.incomplete {
		return withheld
	}
	view := *ev
	view.hits = concealing(ev.hits, func(r *rule) {
		r.enforced = true
		if r.Action != decision.ActionRedact {
			r.Action, r.Replacement = decision.ActionRedact, nil
		}
	})
	return view.redacted()
}

// concealing returns the hits that are kept from models, each under an adjusted copy of its rule.
func concealing(all []hit, adjust func(*rule)) (hits []hit) {
	copies := map[*rule]*rule{}
	for _, h := range all {
		if !h.rule.conceals() {
			continue
		}
		if copies[h.rule] == nil {
			copies[h.rule] = h.rule.variant()
			adjust(copies[h.rule])
		}
		hits = append(hits, hit{h.Hit, copies[h.rule]})
	}
	return hits
}

// Redact returns a text as a model may see it under the rules of the stages. It
// blocks nothing, asks no judge, and withholds a text that it cannot check.
func (e *Engine) Redact(ctx context.Context, text string, stages ...decision.Stage) string {
	for _, stage := range stages {
		if text == "" || !slices.ContainsFunc(e.rules, func(r *rule) bool { return r.conceals() && r.Covers(stage) }) {
			continue
		}
		ev := e.newEvaluation(&decision.Message{Stage: stage, Text: text, Only: decision.StageMasks})
		if ev.run(ctx, fastStages) != nil {
			return withheld
		}
		text = ev.concealed()
	}
	return text
}

// RedactTurn is Redact for a turn, under the rules for its role and then those
// of any further stages. A system turn counts as output, where it could surface.
func (e *Engine) RedactTurn(ctx context.Context, turn decision.Turn, further ...decision.Stage) decision.Turn {
	redact := func(text string, own decision.Stage) string {
		others := slices.DeleteFunc(slices.Clone(further), func(stage decision.Stage) bool { return stage == own })
		return e.Redact(ctx, e.Redact(ctx, text, own), others...)
	}
	switch turn.Role {
	case "user":
		turn.Text = redact(turn.Text, decision.StageInput)
	case "tool":
		turn.Text = redact(turn.Text, decision.StageToolResult)
	default:
		turn.Text = redact(turn.Text, decision.StageOutput)
	}
	turn.ToolCalls = slices.Clone(turn.ToolCalls)
	for i, call := range turn.ToolCalls {
		turn.ToolCalls[i].Arguments = redact(call.Arguments, decision.StageToolCall)
	}
	return turn
}

// shownToJudge returns as much of the message as any batch needs. The text is
// redacted as its receiver will get it, or the judge would pass words that it
// never saw. The context is redacted by the rules of every scope.
func (ev *evaluation) shownToJudge(ctx context.Context, batches []*batch) decision.Message {
	e, m := ev.engine, ev.message
	shown := decision.Message{Stage: m.Stage, Text: ev.concealed(), ToolName: e.Redact(ctx, m.ToolName, everyStage...), Images: m.Images}
	exchanges := 0
	for _, q := range batches {
		exchanges = max(exchanges, q.exchanges)
		if q.withSystemPrompt && shown.SystemPrompt == "" {
			shown.SystemPrompt = e.Redact(ctx, m.SystemPrompt, everyStage...)
		}
	}
	for _, turn := range judge.Recent(m.History, m.Stage, exchanges) {
		shown.History = append(shown.History, e.RedactTurn(ctx, turn, everyStage...))
	}
	return shown
}
