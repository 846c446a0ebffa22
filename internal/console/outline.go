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
	Notice   string           `json:"notice"`
	Strikes  strikes          `json:"strikes"`
	Rules    []ruleOutline    `json:"rules,omitempty"`
	Problems ruleset.Problems `json:"problems,omitempty"`
	Notes    ruleset.Problems `json:"notes,omitempty"`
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

func (e editor) compile(ctx context.Context, d draft) (*engine.Engine, error) {
	return e.rules.CompileDraft(access.From(ctx).Sees, d.Name, d.source())
}

func (e editor) outline(ctx context.Context, d draft) (outline, error) {
	o := outline{Models: slices.Sorted(maps.Keys(e.models))}
	if err := ruleset.CheckSize(d.Source); err != nil {
		return o, err
	}
	compiled, err := e.compile(ctx, d)
	var own *ruleset.RuleSet
	switch {
	case err == nil:
		own, o.Notes = compiled.Own(), compiled.Notes()
	case errors.As(err, &o.Problems):
		own, _ = ruleset.Parse(d.source(), builtins.Catalogue())
	case errors.Is(err, catalog.ErrBaseNotAllowed):
		own, _ = ruleset.Parse(d.source(), builtins.Catalogue())
		o.Problems = ruleset.Problems{{Line: own.Extends.Line, Message: i18n.Of(err)}}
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
	o.Rules = withOwnRules(inherited, own.Rules, writtenRules(tree))
	return o, nil
}

type exampleResult struct {
	Line    int    `json:"line"`
	Rule    string `json:"rule"`
	Text    string `json:"text"`
	Match   bool   `json:"match"`
	Skipped bool   `json:"skipped"`
	// Message is nil unless the example failed.
	Message *i18n.Text `json:"message"`
}

func (e editor) examples(ctx context.Context, d draft) ([]exampleResult, error) {
	compiled, err := e.compile(ctx, d)
	if err != nil {
		return nil, err
	}
	tried, err := compiled.TryExamples(ctx)
	results := make([]exampleResult, len(tried))
	for i, r := range tried {
		results[i] = exampleResult{Line: r.Line, Rule: r.Rule, Text: r.ToolName + r.Text, Match: r.Match, Skipped: r.Skipped}
		if r.Fault != nil {
			results[i].Message = new(i18n.Of(r.Fault))
		}
	}
	slices.SortStableFunc(results, func(a, b exampleResult) int { return a.Line - b.Line })
	return results, err
}
