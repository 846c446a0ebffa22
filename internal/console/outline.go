package console

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/console/splice"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect/builtins"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// sampleSize is how many words stand for a list.
const sampleSize = 40

// An outline is what the forms show of a draft.
type outline struct {
	// Readable is false if the YAML is too broken for forms.
	Readable bool `json:"readable"`
	// Name is what the document calls itself.
	Name    string       `json:"name"`
	Extends string       `json:"extends"`
	Mode    ruleset.Mode `json:"mode"`
	// Notice and Strikes may be inherited.
	Notice  string        `json:"notice"`
	Strikes strikes       `json:"strikes"`
	Rules   []ruleOutline `json:"rules,omitempty"`
	// Inherited are the base's rules as they are written, for a merge.
	Inherited []any     `json:"inherited,omitempty"`
	Problems  []problem `json:"problems,omitempty"`
	Notes     []problem `json:"notes,omitempty"`
	// Files are those that the document names.
	Files []string `json:"files,omitempty"`
	// Models are those that a judge rule may name.
	Models []string `json:"models,omitempty"`
}

// strikes has its times in seconds.
type strikes struct {
	Limit  int     `json:"limit"`
	Within float64 `json:"within"`
	Ban    float64 `json:"ban"`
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

func (e editor) compile(ctx context.Context, d draft) (*engine.Engine, error) {
	return e.rules.CompileDraft(access.From(ctx).Sees, d.Name, d.source())
}

func (e editor) outline(ctx context.Context, d draft) (outline, error) {
	o := outline{Models: slices.Sorted(maps.Keys(e.models))}
	if err := checkSize(d); err != nil {
		return o, err
	}
	var own *ruleset.RuleSet
	compiled, err := e.compile(ctx, d)
	problems, hasProblems := errors.AsType[ruleset.Problems](err)
	switch {
	case err == nil:
		own, o.Notes = compiled.Own(), outlineProblems(compiled.Notes())
	case hasProblems, errors.Is(err, catalog.ErrBaseNotAllowed):
		own, _ = ruleset.Parse(d.source(), builtins.Catalogue())
		if !hasProblems {
			problems = ruleset.Problems{{Line: own.Extends.Line, Message: i18n.Of(err)}}
		}
		o.Problems = outlineProblems(problems)
	default:
		return o, err
	}

	// What cannot be read is among the problems.
	tree, _ := splice.Read(d.Source)
	_, isMapping := tree.(map[string]any)
	o.Readable, o.Files = isMapping && own.Mode != "", ruleset.FilesOf(d.source(), builtins.Catalogue())
	o.Name, o.Extends, o.Mode = own.Name, own.Extends.Text, own.Mode

	base, inherited := e.inheritance(ctx, d.Name, o.Extends)
	whole := ruleset.Extend(own, base).Set
	o.Notice, o.Strikes = whole.Notice, strikes{whole.Strikes.Limit, whole.Strikes.Within.Seconds(), whole.Strikes.Ban.Seconds()}
	for _, r := range inherited {
		o.Inherited = append(o.Inherited, r.Written)
	}
	o.Rules = withOwnRules(inherited, own.Rules, writtenRules(tree))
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
	compiled, err := e.compile(ctx, d)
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
