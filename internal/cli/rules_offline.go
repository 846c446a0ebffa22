package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/offline/evaluate"
	"github.com/moderatord/moderatord/internal/ruleset"
)

type rulesTestCommand struct {
	File    string   `arg:"" help:"The rule set, in YAML or JSON."`
	JSON    bool     `help:"Print the result as JSON."`
	Against []string `placeholder:"FILE" sep:"none" help:"Show which entries fire most on these messages: lines, JSON Lines or CSV."`
	corpusFlags
	modelFlags
}

// testResult is what --json prints.
type testResult struct {
	Valid    bool            `json:"valid"`
	Name     string          `json:"name"`
	Revision string          `json:"revision"`
	Bases    []decision.Base `json:"bases,omitempty"`
	Rules    int             `json:"rules"`
	Examples int             `json:"examples"`
	Problems []testProblem   `json:"problems"`
	Notes    []string        `json:"notes"`
	Against  *summary        `json:"against,omitempty"`
}

type testProblem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Rule    string `json:"rule"`
	Message string `json:"message"`
	Code    string `json:"code"`
}

func (c *rulesTestCommand) Run(ctx context.Context, t *terminal) error {
	result, err := c.test(ctx, t)
	if problems, refused := errors.AsType[ruleset.Problems](err); c.JSON && (refused || err == nil) {
		for _, problem := range problems {
			result.Problems = append(result.Problems,
				testProblem{problem.File, problem.Line, problem.Rule, problem.Message.English, problem.Message.Code})
		}
		return errors.Join(t.printJSON(result), err)
	}
	if err != nil {
		return err
	}
	line := fmt.Sprintf("%s is valid, as revision %s%s. Rules: %d, examples: %d.",
		result.Name, result.Revision, describeBases(result.Bases), result.Rules, result.Examples)
	if err := t.report(false, result, line, result.Notes...); err != nil || result.Against == nil {
		return err
	}
	return printTally(t, result.Against)
}

func (c *rulesTestCommand) test(ctx context.Context, t *terminal) (testResult, error) {
	result := testResult{Problems: []testProblem{}, Notes: []string{}}
	_, options, err := c.load()
	if err != nil {
		return result, err
	}
	// With no models at hand, everything else can still be tested.
	options.Offline = len(options.Models) == 0
	compiled, err := compileFile(c.File, options)
	if err != nil {
		return result, err
	}
	result.Name, result.Revision, result.Bases = compiled.Name(), compiled.Revision(), compiled.Bases()
	result.Notes = append(result.Notes, i18n.Strings(compiled.Notes().Texts())...)
	for _, rule := range compiled.RuleSet().Rules {
		result.Rules++
		result.Examples += len(rule.Examples)
	}
	err = inFile(c.File, compiled.RunExamples(ctx))
	result.Valid = err == nil
	if !result.Valid || len(c.Against) == 0 {
		return result, err
	}
	var tally evaluate.Tally
	b := &batch{terminal: t, paths: c.Against, options: c.corpusOptions()}
	err = b.run(ctx, compiled, func(r *evaluate.Result) error { tally.Add(r); return nil })
	result.Against = newSummary(&tally)
	return result, err
}
