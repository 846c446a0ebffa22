// Package train fits the models of package classify to labelled texts.
package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/decision"
)

// Trainer holds the features of some examples, which are extracted once for all
// outputs and folds. The same recipe and examples, in any order, give the same
// bytes on one kind of processor.
type Trainer struct {
	outputs    []Output
	maxWeights int
	examples   []Example
	folds      folds
	vocabulary *vocabulary
	// samples is indexed as outputs is.
	samples [][]sample
	// heldOut holds, once they are fitted, the models that have not seen each fold.
	heldOut []*classify.File
	// levels is indexed as the columns are.
	levels []classify.Levels
}

// New prepares the examples for training by a recipe from ReadRecipe.
func New(recipe Recipe, examples []Example) (*Trainer, error) {
	concepts, err := recipe.readConcepts()
	if err != nil {
		return nil, err
	}
	t := &Trainer{outputs: recipe.Outputs, maxWeights: recipe.MaxWeights, vocabulary: newVocabulary(recipe.kinds(), concepts)}
	t.examples = slices.SortedFunc(slices.Values(examples), func(a, b Example) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Text, b.Text), cmp.Compare(a.Stage, b.Stage),
			cmp.Compare(a.Category, b.Category), bit(a.Positive)-bit(b.Positive), bit(a.Lookalike)-bit(b.Lookalike),
			cmp.Compare(a.Passage, b.Passage))
	})
	t.folds = newFolds(recipe.Groups, t.examples)
	all := t.baseSamples(recipe.Vary)
	for i := range t.outputs {
		samples := t.outputs[i].samples(all, concepts)
		if !slices.ContainsFunc(samples, func(s sample) bool { return s.Positive }) ||
			!slices.ContainsFunc(samples, func(s sample) bool { return !s.Positive }) {
			return nil, fmt.Errorf("training %s needs both positive and negative examples", t.outputs[i].Name)
		}
		for j := range samples {
			samples[j].encoded = t.vocabulary.encode(samples[j].Text)
		}
		t.samples = append(t.samples, samples)
	}
	t.vocabulary.prune(recipe.MaxWeights)
	return t, nil
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Train returns the file of a model that has seen every example. Levels that
// the recipe does not fix come from cross-validation.
func (t *Trainer) Train(ctx context.Context) ([]byte, error) {
	file, err := t.fitWithout(ctx, noFold)
	if err != nil {
		return nil, err
	}
	return t.withLevels(ctx, file)
}

// CrossValidate visits each fold's examples, as they were read, with the file
// of a model that has not seen them.
func (t *Trainer) CrossValidate(ctx context.Context, visit func(model []byte, unseen []Example) error) error {
	if err := t.fitFolds(ctx); err != nil {
		return err
	}
	for fold, file := range t.heldOut {
		model, err := t.withLevels(ctx, file)
		if err != nil {
			return err
		}
		unseen := slices.DeleteFunc(slices.Clone(t.examples), func(e Example) bool { return t.folds.of(e) != fold })
		if err := visit(model, unseen); err != nil {
			return err
		}
	}
	return nil
}

func (t *Trainer) fitFolds(ctx context.Context) error {
	for fold := len(t.heldOut); fold < t.folds.count; fold++ {
		file, err := t.fitWithout(ctx, fold)
		if err != nil {
			return err
		}
		t.heldOut = append(t.heldOut, file)
	}
	return nil
}

// fitWithout returns a model that has not seen a fold, and has no levels yet.
func (t *Trainer) fitWithout(ctx context.Context, fold int) (*classify.File, error) {
	fitted := make([][]parameter, len(t.outputs))
	var fitting sync.WaitGroup
	for i, samples := range t.samples {
		fitting.Go(func() { fitted[i] = fit(ctx, &t.outputs[i], t.vocabulary, samples, fold) })
	}
	fitting.Wait()
	return t.quantize(fitted), ctx.Err()
}

// columns returns the output's columns, in the order of the channels that train them.
func (o *Output) columns() []classify.Column {
	column := func(chat, toolResult bool) classify.Column {
		return classify.Column{
			Name: o.Name, Unit: o.Unit, Window: o.Window, Toll: o.Toll, Chat: chat, ToolResult: toolResult, LongText: o.limits(chat).LongText,
		}
	}
	if o.Stages == Separate {
		return []classify.Column{column(true, false), column(false, true)}
	}
	return []classify.Column{column(o.Stages == Shared, true)}
}

// channel returns the index of the output's column that reads a stage.
func (o *Output) channel(stage decision.Stage) int {
	return bit(o.Stages == Separate && stage == decision.StageToolResult)
}

// quantize returns a file of the features with the largest weights.
func (t *Trainer) quantize(fitted [][]parameter) *classify.File {
	file := &classify.File{Features: t.vocabulary.kinds, Concepts: t.vocabulary.concepts}
	type source struct{ output, channel int }
	var sources []source
	for i := range t.outputs {
		for channel, column := range t.outputs[i].columns() {
			file.Columns, sources = append(file.Columns, column), append(sources, source{i, channel})
		}
	}
	type entry struct {
		hash    uint64
		size    float64
		weights [classify.MostColumns]byte
	}
	var entries []entry
	for feature, hash := range t.vocabulary.hashes {
		e := entry{hash: hash}
		for c, from := range sources {
			if weight := fitted[from.output][feature].weight[from.channel]; weight != 0 {
				stored := min(max(math.Round(float64(weight)*classify.PerPoint), -math.MaxInt8), math.MaxInt8)
				e.weights[c], e.size = byte(int8(stored)), max(e.size, math.Abs(stored))
			}
		}
		if e.size > 0 {
			// Of two equal weights, the commoner feature is more likely to be met again.
			e.size *= math.Sqrt(float64(t.vocabulary.counts[feature]))
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.hash, b.hash)) })
	entries = entries[:min(len(entries), t.maxWeights)]
	// In this order the file shows nothing but the weights, and loads quickest.
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.hash, b.hash) })
	for _, e := range entries {
		file.Hashes, file.Weights = append(file.Hashes, e.hash), append(file.Weights, e.weights[:len(sources)]...)
	}
	return file
}
