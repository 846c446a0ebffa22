package engine

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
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
)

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
	return slices.Concat(e.unmatched, failures(e.tryFastExamples(ctx)))
}

func failures(results []ExampleResult) (problems ruleset.Problems) {
	for _, result := range results {
		if result.Fault != nil {
			problems = append(problems, ruleset.Problem{Line: result.Line, Rule: result.Rule, Message: i18n.Of(result.Fault)})
		}
	}
	return problems
}

// TryExamples tries each rule's examples at the first stage of its scope,
// whatever the rule set's mode. It fails only if ctx ends.
func (e *Engine) TryExamples(ctx context.Context) ([]ExampleResult, error) {
	results := slices.Concat(e.tryJudgeExamples(ctx), e.tryFastExamples(ctx))
	return results, ctx.Err()
}

func (e *Engine) tryFastExamples(ctx context.Context) (results []ExampleResult) {
	for _, r := range e.rules {
		if r.Matcher == ruleset.MatcherJudge {
			continue
		}
		for _, example := range r.Examples {
			if ctx.Err() != nil {
				return nil
			}
			results = append(results, ExampleResult{Example: example, Rule: r.ID, Fault: e.exampleFault(ctx, r, example)})
		}
	}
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

func exampleMessage(r *rule, example ruleset.Example) *decision.Message {
	m := &decision.Message{Stage: r.Scope[0], Text: example.Text, ToolName: example.ToolName, SystemPrompt: example.SystemPrompt}
	if m.Stage == decision.StageToolCall && m.Text != "" && !json.Valid([]byte(m.Text)) {
		arguments, _ := json.Marshal(map[string]string{"command": m.Text}) // a map of strings always encodes
		m.Text = string(arguments)
	}
	return m
}
