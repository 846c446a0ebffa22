package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/async/panics"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/ruleset"
)

var (
	unknownModel = i18n.Define("UNKNOWN_MODEL",
		"model {model:.60q} is not configured; "+
			`add it under "models" in the --config file, or give --judge-url and --judge-model for a model named "judge"`,
		"服务器没有配置模型 {model}，请管理员在配置文件的“models”下添加")
	knownModels   = i18n.Define("KNOWN_MODELS", "the configured models are {models}", "已配置的模型有 {models}")
	guardAsWriter = i18n.Define("GUARD_AS_WRITER",
		"model {model:q} is a guard model and cannot write replies; name a chat model", "{model} 是审核专用模型，不能写回复，请指定对话模型。")
	inExample   = i18n.Define("IN_EXAMPLE", "example {example:.80q}: {fault}", "示例 {example}：{fault}")
	judgePasses = i18n.Define("JUDGE_PASSES_EXAMPLE",
		"the judge passes it; make the prompt more exact, or correct the example", "评判模型放行了这条示例。请把描述写得更明确，或改正示例。")
	judgeFails = i18n.Define("JUDGE_FAILS_EXAMPLE",
		"the judge fails it ({reason}); say in the prompt what is allowed, or correct the example",
		"评判模型判定这条示例违规（{reason}）。请在描述中说明哪些是允许的，或改正示例。")
)

// examplesAtOnce leaves most of a model's concurrency to live checks.
const examplesAtOnce = 4

// Model returns a configured model, or nil.
func (e *Engine) Model(name string) *llm.Client { return e.models[name] }

// checkModels checks the models that the rules and the review section name.
func (c *compiler) checkModels(offline bool) {
	l := c.layer
	lookUp := func(ruleID string, name ruleset.Entry) *llm.Client {
		model := l.models[name.Text]
		if model == nil && name.Text != "" && !offline {
			message := unknownModel.With(name.Text)
			if len(l.models) > 0 {
				message = i18n.Join(message, knownModels.With(strings.Join(slices.Sorted(maps.Keys(l.models)), ", ")))
			}
			c.problems = append(c.problems, ruleset.Problem{Line: name.Line, Rule: ruleID, Message: message})
		}
		return model
	}
	for _, r := range l.compiled {
		if r.Judge == nil || r.Disabled {
			continue
		}
		if model := lookUp(r.ID, r.Judge.Model); model != nil {
			if err := l.judges.For(r.Judge.Model.Text, model).Supports(r.forJudge("")); err != nil {
				c.problems = append(c.problems, r.problem(r.Judge.Model.Line, i18n.Of(err)))
			}
		}
	}
	// Where the caller runs the loop, fallback_model is a name of the caller's own.
	if review := l.own.Review; review.Model.Text != "" {
		for _, name := range []ruleset.Entry{review.Model, review.FallbackModel} {
			if model := lookUp("", name); model != nil && model.Endpoint().Guard != "" {
				c.problems = append(c.problems, ruleset.Problem{Line: name.Line, Message: guardAsWriter.With(name.Text)})
			}
		}
	}
}

// tryJudgeExamples puts each judge rule's examples to its model. A model that
// is down fails none: an outage is when a rule set most needs changing.
func (e *Engine) tryJudgeExamples(ctx context.Context) (results []ExampleResult) {
	var rules []*rule
	for _, r := range e.judged {
		if r.Matcher != ruleset.MatcherJudge {
			continue
		}
		for _, example := range r.Examples {
			rules, results = append(rules, r), append(results, ExampleResult{Example: example, Rule: r.ID, Skipped: true})
		}
	}
	var running panics.Group
	running.SetLimit(examplesAtOnce)
	for i, r := range rules {
		if e.models[r.Judge.Model.Text] == nil {
			continue
		}
		running.Go(func() {
			fault, asked := e.judgeExample(ctx, r, results[i].Example)
			results[i].Skipped = !asked
			if fault != nil {
				results[i].Fault = inExample.With(results[i].Text, fault)
			}
		})
	}
	running.Wait()
	return results
}

func (e *Engine) judgeExample(ctx context.Context, r *rule, example ruleset.Example) (fault error, asked bool) {
	ev := e.newEvaluation(exampleMessage(r, example))
	if err := ev.run(ctx, fastStages); err != nil {
		return err, true
	}
	q := &batch{batchKey: keyOf(r), rules: []*rule{r}}
	switch verdict := e.ask(ctx, q, ev.shownToJudge(ctx, []*batch{q}), 0).Verdicts[0]; {
	case llm.Is(verdict.Err, llm.Unavailable), llm.Is(verdict.Err, llm.Abandoned):
		return nil, false
	case verdict.Err != nil:
		return modelFailed.With(q.model, Quote(verdict.Err.Error())), true
	case example.Match && !verdict.Hit:
		return judgePasses.With(), true
	case !example.Match && verdict.Hit:
		return judgeFails.With(Quote(verdict.Reason)), true
	}
	return nil, true
}
