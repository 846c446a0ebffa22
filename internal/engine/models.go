package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/judge"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/panics"
	"github.com/moderatord/moderatord/internal/ruleset"
)

const (
	howToAddModel = `add it under "models" in the --config file, or give --judge-url and --judge-model for a model named "judge"`
	// examplesAtOnce leaves most of a model's concurrency to live checks.
	examplesAtOnce = 4
)

// Model returns a configured model, or nil.
func (e *Engine) Model(name string) *llm.Client { return e.models[name] }

// addJudges finds the rules that ask a model, and checks the models that they
// and the review section name.
func (c *compiler) addJudges(options Options) {
	e := c.engine
	e.models, e.judges = options.Models, cmp.Or(options.Judges, &judge.Pool{})
	lookUp := func(ruleID string, name ruleset.Entry) *llm.Client {
		model := e.models[name.Text]
		if model == nil && name.Text != "" && !options.Offline {
			message := fmt.Sprintf("model %.60q is not configured; %s", name.Text, howToAddModel)
			if len(e.models) > 0 {
				message += "; the configured models are " + strings.Join(slices.Sorted(maps.Keys(e.models)), ", ")
			}
			c.problems = append(c.problems, ruleset.Problem{Line: name.Line, Rule: ruleID, Message: message})
		}
		return model
	}
	for _, r := range e.rules {
		if r.Judge == nil {
			continue
		}
		e.judged = append(e.judged, r)
		if model := lookUp(r.ID, r.Judge.Model); model != nil {
			if err := e.judges.For(r.Judge.Model.Text, model).Supports(r.forJudge("")); err != nil {
				c.problems = append(c.problems, r.problem(r.Judge.Model.Line, "%v", err))
			}
		}
	}
	// Where the caller runs the loop, fallback_model is a name of the caller's own.
	if review := e.set.Review; review.Model.Text != "" {
		for _, name := range []ruleset.Entry{review.Model, review.FallbackModel} {
			if model := lookUp("", name); model != nil && model.Endpoint().Guard != "" {
				c.problems = append(c.problems, ruleset.Problem{
					Line: name.Line, Message: fmt.Sprintf("model %q is a guard model and cannot write replies; name a chat model", name.Text),
				})
			}
		}
	}
}

// judgeNote says what will not be checked for want of a model.
func (e *Engine) judgeNote(r *rule) string {
	if r.Judge == nil || e.models[r.Judge.Model.Text] != nil {
		return ""
	}
	return fmt.Sprintf("model %q is not configured here, so its name is not checked and no example is put to it", r.Judge.Model.Text)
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
			if fault != "" {
				results[i].Fault = fmt.Sprintf("example %.80q: %s", results[i].Text, fault)
			}
		})
	}
	running.Wait()
	return results
}

func (e *Engine) judgeExample(ctx context.Context, r *rule, example ruleset.Example) (fault string, asked bool) {
	ev := e.newEvaluation(exampleMessage(r, example))
	if err := ev.run(ctx, fastStages); err != nil {
		return err.Error(), true
	}
	q := &batch{batchKey: keyOf(r), rules: []*rule{r}}
	switch verdict := e.ask(ctx, q, ev.shownToJudge(ctx, []*batch{q}), 0).Verdicts[0]; {
	case llm.Is(verdict.Err, llm.Unavailable), llm.Is(verdict.Err, llm.Abandoned):
		return "", false
	case verdict.Err != nil:
		return fmt.Sprintf("model %q: %s", q.model, Quote(verdict.Err.Error())), true
	case example.Match && !verdict.Hit:
		return "the judge passes it; make the prompt more exact, or correct the example", true
	case !example.Match && verdict.Hit:
		return fmt.Sprintf("the judge fails it (%s); say in the prompt what is allowed, or correct the example", Quote(verdict.Reason)), true
	}
	return "", true
}
