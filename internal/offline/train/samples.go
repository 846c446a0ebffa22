package train

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// A sample is an example as one output learns from it.
type sample struct {
	Example
	*encoded
	weight float64
	// derived marks a copy made for training, which says nothing of error rates.
	derived bool
	fold    int
}

// baseSamples cuts each positive to its labelled part, and varies what the recipe says to.
func (t *Trainer) baseSamples(vary []Variation) []sample {
	random := rand.New(rand.NewPCG(4, 4))
	samples := make([]sample, len(t.examples))
	for i, e := range t.examples {
		s := sample{Example: e, fold: t.folds.of(e)}
		s.Text = cmp.Or(e.Passage, e.Text)
		for _, v := range vary {
			if len(v.Sources) == 0 || slices.Contains(v.Sources, e.Source) {
				s.Text = v.Match.ReplaceAllStringFunc(s.Text, func(string) string { return expand(v.With, nil, random) })
			}
		}
		samples[i] = s
	}
	return samples
}

// samples returns those that the output learns from, with their labels and weights.
func (o *Output) samples(all []sample, concepts classify.Concepts) (samples []sample) {
	for _, s := range all {
		chat, label := s.Stage != decision.StageToolResult, o.Sources[s.Source].ChatAs
		switch {
		case chat && label != "":
			s.Positive = label == "positive"
		case chat && o.Stages == ToolResults, s.Positive && !o.finds(s.Category):
			continue
		}
		s.weight = o.weight(s.Source, s.Positive)
		if s.weight > 0 {
			samples = append(samples, s)
		}
	}
	if o.AroundPatterns {
		return o.balance(aroundPatterns(samples))
	}
	samples = o.balance(samples)
	derived := salted(samples, concepts, o.Salt)
	if o.Plant {
		derived = append(planted(samples), derived...)
	}
	return append(samples, derived...)
}

// finds compares categories as package corpus reads them, in any case and script.
func (o *Output) finds(category string) bool {
	same := func(own string) bool { return fold.Full.Fold(own) == fold.Full.Fold(category) }
	return len(o.Categories) == 0 || slices.ContainsFunc(o.Categories, same)
}

// balance scales down the sources that have more examples of a label than the output allows.
func (o *Output) balance(samples []sample) []sample {
	type key struct {
		source   Source
		positive bool
	}
	counts := map[key]float64{}
	for _, s := range samples {
		counts[key{s.Source, s.Positive}]++
	}
	for i, s := range samples {
		most := o.Balance.Negative
		if s.Positive {
			most = o.Balance.Positive
		}
		if most > 0 {
			samples[i].weight *= min(1, most/counts[key{s.Source, s.Positive}])
		}
	}
	return samples
}
