package console

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/moderatord/moderatord/internal/console/splice"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect/builtins"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
)

var conflictLeft = i18n.Define("EDIT_CONFLICT",
	"two editors changed these lines; keep the right ones, and delete the three marker lines", "你们都修改了这几行。请保留正确的内容，并删除三行标记。")

// sampleSize is how many words stand for a list.
const sampleSize = 40

// An outline is what the forms show of a draft.
type outline struct {
	// Readable is false if the YAML is too broken for forms.
	Readable bool          `json:"readable"`
	Mode     ruleset.Mode  `json:"mode,omitempty"`
	Rules    []ruleOutline `json:"rules,omitempty"`
	Problems []problem     `json:"problems,omitempty"`
	Notes    []problem     `json:"notes,omitempty"`
	// Files are those that the document names.
	Files []string `json:"files,omitempty"`
	// Models are those that a judge rule may name.
	Models   []string          `json:"models,omitempty"`
	Builtins []ruleset.Builtin `json:"builtins"`
}

// A ruleOutline has its defaults filled in.
type ruleOutline struct {
	ID       string            `json:"id"`
	Line     int               `json:"line"`
	Matcher  ruleset.Matcher   `json:"matcher"`
	Builtin  string            `json:"builtin"`
	Scope    []decision.Stage  `json:"scope"`
	Action   decision.Action   `json:"action"`
	Severity decision.Severity `json:"severity"`
	Shadow   bool              `json:"shadow"`
	Keywords words             `json:"keywords"`
	// Written is the rule as its author wrote it.
	Written map[string]any `json:"written"`
}

type words struct {
	Count  int      `json:"count"`
	Sample []string `json:"sample"`
}

func sample(all []string) words {
	return words{len(all), append([]string{}, all[:min(len(all), sampleSize)]...)}
}

type problem struct {
	Line int    `json:"line"`
	Rule string `json:"rule"`
	// Message is nil for an example that did not fail.
	Message *i18n.Text `json:"message"`
}

func outlineProblems(problems ruleset.Problems) (outlined []problem) {
	for _, p := range problems {
		outlined = append(outlined, problem{p.Line, p.Rule, &p.Message})
	}
	return outlined
}

func (e editor) outline(_ context.Context, d draft) (outline, error) {
	o := outline{Models: slices.Sorted(maps.Keys(e.options.Models)), Builtins: builtins.Catalogue()}
	if err := checkSize(d); err != nil {
		return o, err
	}
	if line := conflictLine(d.Source); line > 0 {
		o.Problems = []problem{{Line: line, Message: new(conflictLeft.With())}}
		return o, nil
	}
	var set *ruleset.RuleSet
	compiled, err := engine.Compile("draft", d.source(), e.options)
	if problems, ok := errors.AsType[ruleset.Problems](err); ok {
		set, _ = ruleset.Parse(d.source(), builtins.Catalogue())
		o.Problems = outlineProblems(problems)
	} else if err != nil {
		return o, err
	} else {
		set, o.Notes = compiled.Own(), outlineProblems(compiled.Notes())
	}

	// What cannot be read is among the problems.
	tree, _ := splice.Read(d.Source)
	document, readable := tree.(map[string]any)
	written, _ := document["rules"].([]any)
	o.Readable, o.Mode, o.Files = readable && set.Mode != "", set.Mode, ruleset.FilesOf(d.source(), builtins.Catalogue())
	for i, r := range set.Rules {
		fields := map[string]any{}
		if i < len(written) {
			if mapping, ok := written[i].(map[string]any); ok {
				fields = mapping
			}
		}
		scope := append([]decision.Stage{}, r.Scope...)
		o.Rules = append(o.Rules, ruleOutline{
			r.ID, r.Line, r.Matcher, r.Builtin.Name, scope, r.Action, r.Severity, r.Shadow, sample(r.Keywords), fields,
		})
	}
	return o, nil
}

type exampleResult struct {
	problem
	Text    string `json:"text"`
	Match   bool   `json:"match"`
	Skipped bool   `json:"skipped"`
}

// examples gives a message only for those that fail.
func (e editor) examples(ctx context.Context, d draft) ([]exampleResult, error) {
	compiled, err := engine.Compile("draft", d.source(), e.options)
	if err != nil {
		return nil, err
	}
	tried, err := compiled.TryExamples(ctx)
	results := make([]exampleResult, len(tried))
	for i, r := range tried {
		results[i] = exampleResult{problem{Line: r.Line, Rule: r.Rule}, r.ToolName + r.Text, r.Match, r.Skipped}
		if r.Fault != nil {
			results[i].Message = new(i18n.Of(r.Fault))
		}
	}
	slices.SortStableFunc(results, func(a, b exampleResult) int { return a.Line - b.Line })
	return results, err
}
