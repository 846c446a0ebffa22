package train

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/moderatord/moderatord/internal/classify"
)

// problems collects all that is wrong with a recipe.
type problems []error

func (p *problems) within(name string, value, low, high float64) {
	if !(value >= low && value <= high) {
		*p = append(*p, fmt.Errorf("%s %v is outside %v to %v", name, value, low, high))
	}
}

func oneOf[S ~string](p *problems, name string, value S, choices ...S) {
	if !slices.Contains(choices, value) {
		*p = append(*p, fmt.Errorf("%s %q is not one of %q", name, value, choices))
	}
}

func (r *Recipe) validate() error {
	var p problems
	p.within("the number of features", float64(len(r.Features)), 1, float64(len(classify.FeatureNames)))
	for _, name := range r.Features {
		oneOf(&p, "feature", name, slices.Sorted(maps.Keys(classify.FeatureNames))...)
	}
	p.within("max_weights", float64(r.MaxWeights), 1, 500_000)
	if slices.ContainsFunc(r.Vary, func(v Variation) bool { return v.Match == nil }) {
		p = append(p, errors.New("each entry of vary needs a match"))
	}
	names, columns := map[string]bool{"": true}, 0
	for _, o := range r.Outputs {
		if names[o.Name] {
			p = append(p, errors.New("each output needs a name of its own"))
		}
		names[o.Name], columns = true, columns+len(o.columns())
		o.validate(&p)
	}
	p.within("the number of columns", float64(columns), 1, classify.MostColumns)
	return errors.Join(p...)
}

func (o *Output) validate(p *problems) {
	oneOf(p, "stages", o.Stages, Separate, Shared, ToolResults)
	oneOf(p, "unit", o.Unit, classify.Sliding, classify.Sentence, classify.Block)
	p.within("window", float64(o.Window), 1, classify.LongestWindow-1)
	p.within("toll", o.Toll, 0.02, 2)
	p.within("epochs", float64(o.Epochs), 1, 1000)
	p.within("learning_rate", o.LearningRate, 0.001, 1)
	p.within("salt", float64(o.Salt), 0, 20)
	p.within("dropout", o.Dropout, 0, 0.9)
	p.within("balance", min(o.Balance.Positive, o.Balance.Negative), 0, 1e9)
	for _, l := range []Limits{o.Input, o.ToolResult} {
		p.within("wide_rate", l.WideRate, 0, 1)
		p.within("unsure_rate", l.UnsureRate, 0, 1)
		p.within("sure_rate", l.SureRate, 0, l.UnsureRate)
		p.within("lookalike_rate", l.LookalikeRate, 0, 1)
		p.within("long_text", l.LongText, 0, 1000)
		p.within("sure", l.Sure, 0, 1000)
		p.within("unsure", l.Unsure, 0, cmp.Or(l.Sure, 1000))
		p.within("wide", l.Wide, 0, cmp.Or(l.Unsure, l.Sure, 1000))
	}
	for _, source := range slices.Sorted(maps.Keys(o.Sources)) {
		p.within(string(source)+": positive", o.weight(source, true), 0, 100)
		p.within(string(source)+": negative", o.weight(source, false), 0, 100)
		oneOf(p, string(source)+": chat_as", cmp.Or(o.Sources[source].ChatAs, "negative"), "positive", "negative")
	}
}
