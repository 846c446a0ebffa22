package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/moderatord/moderatord/internal/async/panics"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/judge"
	"github.com/moderatord/moderatord/internal/ruleset"
)

var errNoModel = errors.New(
	`it is not configured; add it under "models" in the --config file, or give --judge-url and --judge-model for a model named "judge"`)

// A batch is the rules that one call to a model decides.
type batch struct {
	batchKey
	rules []*rule
	// suspected has the categories of each builtin's unsure hits.
	suspected map[*rule][]string
	answer    judge.Answer
}

type batchKey struct {
	model            string
	settings         judge.Settings
	exchanges        int
	withSystemPrompt bool
	// A rule on trial is asked apart: its prompt could sway the other verdicts,
	// or make the provider refuse the call.
	enforced bool
}

func keyOf(r *rule) batchKey {
	j := r.Judge
	settings := judge.Settings{Method: judge.Method(j.Method), Template: j.Template, Language: j.Language, Timeout: j.Timeout}
	return batchKey{j.Model.Text, settings, j.Context, j.WithSystemPrompt, r.enforced}
}

// forJudge returns the rule as a judge reads it at a stage.
func (r *rule) forJudge(stage decision.Stage) judge.Rule {
	return judge.Rule{
		ID: r.ID, Prompt: r.Judge.Prompt, Dimension: judge.Dimension(r.Judge.Dimension),
		Categories: r.Judge.Categories, PassControversial: r.Judge.PassControversial,
		Rewrite: r.Matcher == ruleset.MatcherJudge && r.Action == decision.ActionRewrite && r.enforced && stage != decision.StageToolCall,
	}
}

// escalate is the stage that adds models' verdicts to the hits of the fast rules.
func (ev *evaluation) escalate(ctx context.Context) error {
	batches := ev.batches()
	if len(batches) == 0 {
		return nil
	}
	if err := decision.BeginWait(ctx); err != nil {
		return refusal{err}
	}
	e, shown := ev.engine, ev.shownToJudge(ctx, batches)
	ev.shownTexts = append(decision.TextsOf(shown.History...), shown.Text, shown.ToolName, shown.SystemPrompt)
	if ev.firstAsked.IsZero() {
		ev.firstAsked = time.Now()
	}
	spent := time.Since(ev.firstAsked)
	var asking panics.Group
	for _, q := range batches {
		asking.Go(func() { q.answer = e.ask(ctx, q, shown, spent) })
	}
	asking.Wait()

	rewritable := rewritesSuffice(batches)
	aligned := ev.align(shown.Text)
	for _, q := range batches {
		ev.judgeCalls = append(ev.judgeCalls, q.answer.Call)
		for i, r := range q.rules {
			switch verdict := q.answer.Verdicts[i]; {
			case verdict.Err != nil:
				ev.judgeFailed(r, verdict.Err)
			case verdict.Matches != nil:
				ev.addMatches(r, verdict.Matches, aligned)
			case r.Matcher == ruleset.MatcherBuiltin:
				ev.settleUnsure(r, verdict)
			case verdict.Hit:
				if !rewritable {
					verdict.Rewrite = ""
				}
				ev.judgeHit(ctx, r, verdict)
			}
		}
	}
	return ctx.Err()
}

// batches returns the calls that the message needs: none once the fast rules
// have decided it, or in shadow mode would have.
func (ev *evaluation) batches() []*batch {
	e := ev.engine
	if len(e.judged) == 0 || ev.failed || ev.exempt || slices.ContainsFunc(ev.hits, func(h hit) bool {
		return !h.rule.Shadow && !h.Unsure && h.rule.Action.Replaces()
	}) {
		return nil
	}
	var batches []*batch
	for _, r := range e.judged {
		var suspected []string
		for _, h := range ev.hits {
			if r.isUnsureOf(h) && !slices.Contains(suspected, h.Category) {
				suspected = append(suspected, h.Category)
			}
		}
		covers := r.Covers(ev.message.Stage) || ev.asReply != nil && r.Covers(decision.StageOutput)
		if !covers || r.Matcher == ruleset.MatcherBuiltin && suspected == nil {
			continue
		}
		key := keyOf(r)
		at := slices.IndexFunc(batches, func(q *batch) bool { return q.batchKey == key })
		if at < 0 {
			at, batches = len(batches), append(batches, &batch{batchKey: key, suspected: map[*rule][]string{}})
		}
		batches[at].rules, batches[at].suspected[r] = append(batches[at].rules, r), suspected
	}
	return batches
}

func (e *Engine) ask(ctx context.Context, q *batch, shown decision.Message, spent time.Duration) judge.Answer {
	question := judge.Question{Settings: q.settings, Revision: e.Version(), Message: shown, Spent: spent}
	question.Optional = !slices.ContainsFunc(q.rules, (*rule).acts)
	question.Message.History = judge.Recent(shown.History, shown.Stage, q.exchanges)
	if !q.withSystemPrompt {
		question.Message.SystemPrompt = ""
	}
	for _, r := range q.rules {
		asked := r.forJudge(shown.Stage)
		asked.Suspected = q.suspected[r]
		question.Rules = append(question.Rules, asked)
	}
	model := e.models[q.model]
	if model == nil {
		unasked := judge.Verdict{Err: errNoModel}
		return judge.Answer{Verdicts: slices.Repeat([]judge.Verdict{unasked}, len(q.rules)), Call: decision.JudgeCall{Model: q.model}}
	}
	return e.judges.For(q.model, model).Ask(ctx, question)
}

// rewritesSuffice reports whether a judge's rewrite answers every rule that
// stands against the message. It was written for one call's rules, and only a
// rewrite rule settles for it.
func rewritesSuffice(batches []*batch) bool {
	var writer *batch
	for _, q := range batches {
		for i, r := range q.rules {
			verdict := q.answer.Verdicts[i]
			switch {
			case !r.acts():
			case verdict.Err != nil && r.Judge.OnError != ruleset.OnErrorAllow:
				return false
			case verdict.Hit && (r.Action != decision.ActionRewrite || writer != nil && writer != q):
				return false
			case verdict.Hit:
				writer = q
			}
		}
	}
	return true
}
