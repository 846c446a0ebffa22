package engine

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/moderatord/moderatord/internal/async/panics"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/ruleset"
)

var (
	exampleUnchecked = i18n.Define("EXAMPLE_UNCHECKED",
		"example {example:.80q} cannot be checked: {cause}", "无法检查示例 {example}：{cause}")
	exampleMissed = i18n.Define("EXAMPLE_MISSED",
		"the rule does not hit its match example {example:.80q}; widen the rule or correct the example",
		"规则没有命中示例 {example}。请放宽规则，或改正示例。")
	exampleHit = i18n.Define("EXAMPLE_HIT",
		"entry {entry:.80q} hits the pass example {example:.80q}; narrow the rule, or add an exception",
		"{entry} 命中了应当放行的示例 {example}。请收窄规则，或添加例外。")
	inExample   = i18n.Define("IN_EXAMPLE", "example {example:.80q}: {fault}", "示例 {example}：{fault}")
	judgePasses = i18n.Define("JUDGE_PASSES_EXAMPLE",
		"the judge passes it; make the prompt more exact, or correct the example", "评判模型放行了这条示例。请把描述写得更明确，或改正示例。")
	judgeFails = i18n.Define("JUDGE_FAILS_EXAMPLE",
		"the judge fails it ({reason}); say in the prompt what is allowed, or correct the example",
		"评判模型判定这条示例违规（{reason}）。请在描述中说明哪些是允许的，或改正示例。")
)

// examplesAtOnce leaves most of a model's concurrency to live checks.
const examplesAtOnce = 4

// ExampleResult is how one example fared.
type ExampleResult struct {
	ruleset.Example
	Rule string
	// Fault is nil unless the example failed.
	Fault error
	// Skipped says that its judge could not be asked.
	Skipped bool
}

// RunExamples returns the failures of TryExamples as ruleset.Problems.
func (e *Engine) RunExamples(ctx context.Context) error {
	results, err := e.TryExamples(ctx)
	if err != nil {
		return err
	}
	return failures(results).Err()
}

// Recheck returns what a change to its base may have broken: the rules that drop
// one which is gone, and the examples that fail. It asks no judge.
func (e *Engine) Recheck(ctx context.Context) ruleset.Problems {
	return slices.Concat(e.unmatched, failures(e.tryExamples(ctx, false)))
}

func failures(results []*ExampleResult) (problems ruleset.Problems) {
	for _, result := range results {
		if result.Fault != nil {
			problems = append(problems, ruleset.Problem{Line: result.Line, Rule: result.Rule, Message: i18n.Of(result.Fault)})
		}
	}
	return problems
}

// TryExamples tries each rule's examples at the first stage of its scope,
// whatever the rule set's mode. It fails only if ctx ends.
func (e *Engine) TryExamples(ctx context.Context) ([]*ExampleResult, error) {
	results := e.tryExamples(ctx, true)
	return results, ctx.Err()
}

func (e *Engine) tryExamples(ctx context.Context, askJudges bool) (results []*ExampleResult) {
	var asking panics.Group
	asking.SetLimit(examplesAtOnce)
	for _, r := range e.rules {
		for _, example := range r.Examples {
			result := &ExampleResult{Example: example, Rule: r.ID}
			results = append(results, result)
			switch {
			case ctx.Err() != nil:
			case r.Matcher != ruleset.MatcherJudge:
				result.Fault = e.exampleFault(ctx, r, example)
			case askJudges && e.models[r.Judge.Model.Text] != nil:
				asking.Go(func() { result.Fault, result.Skipped = e.judgeExample(ctx, r, example) })
			default:
				result.Skipped = true
			}
		}
	}
	asking.Wait()
	return results
}

func (e *Engine) exampleFault(ctx context.Context, r *rule, example ruleset.Example) error {
	ev := e.newEvaluation(exampleMessage(r, example))
	err := ev.run(ctx, fastStages)
	found := slices.IndexFunc(ev.hits, func(h hit) bool { return h.rule == r && !h.Unsure })
	shown := example.ToolName + example.Text
	switch {
	case err != nil:
		return exampleUnchecked.With(shown, err)
	case example.Match && found < 0:
		return exampleMissed.With(shown)
	case !example.Match && found >= 0:
		return exampleHit.With(ev.hits[found].Entry, shown)
	}
	return nil
}

// judgeExample skips an example if the model is down: an outage is when a rule set most needs changing.
func (e *Engine) judgeExample(ctx context.Context, r *rule, example ruleset.Example) (fault error, skipped bool) {
	ev := e.newEvaluation(exampleMessage(r, example))
	if err := ev.run(ctx, fastStages); err != nil {
		return inExample.With(example.Text, err), false
	}
	q := &batch{batchKey: keyOf(r), rules: []*rule{r}}
	switch verdict := e.ask(ctx, q, ev.shownToJudge(ctx, []*batch{q}), 0).Verdicts[0]; {
	case llm.Is(verdict.Err, llm.Unavailable), llm.Is(verdict.Err, llm.Abandoned):
		return nil, true
	case verdict.Err != nil:
		fault = modelFailed.With(q.model, Quote(verdict.Err.Error()))
	case verdict.Hit == example.Match:
		return nil, false
	case example.Match:
		fault = judgePasses.With()
	default:
		fault = judgeFails.With(Quote(verdict.Reason))
	}
	return inExample.With(example.Text, fault), false
}

func exampleMessage(r *rule, example ruleset.Example) *decision.Message {
	m := &decision.Message{Stage: r.Scope[0], Text: example.Text, ToolName: example.ToolName, SystemPrompt: example.SystemPrompt}
	if m.Stage == decision.StageToolCall && m.Text != "" && !json.Valid([]byte(m.Text)) {
		arguments, _ := json.Marshal(map[string]string{"command": m.Text}) // a map of strings always encodes
		m.Text = string(arguments)
	}
	return m
}
