// Package train fits the models of package classify to labelled texts.
package train

import (
	"cmp"
	"context"
	"errors"
	"hash/crc32"
	"maps"
	"slices"
	"sync"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// folds is the number of parts that are left out in turn to set thresholds.
const folds = 4

// Train fits a model. The same recipe and examples, in any order, give the same
// bytes on one kind of processor.
//
// Thresholds that the recipe does not fix come from cross-validation: by whole
// sources if there are enough of them, since a model flatters its own sources.
func Train(ctx context.Context, recipe Recipe, examples []Example) (*classify.Model, error) {
	if err := recipe.validate(); err != nil {
		return nil, err
	}
	concepts, err := recipe.readConcepts()
	if err != nil {
		return nil, err
	}
	t := trainer{recipe: &recipe, concepts: concepts, vocabulary: &vocabulary{indexes: map[uint64]int32{}}}
	if err := t.prepare(examples); err != nil {
		return nil, err
	}
	model := t.fitWithout(ctx, -1)
	negatives := sync.OnceValue(func() *negativeScores { return t.crossValidate(ctx) })
	for c, limits := range [channels]Limits{recipe.Input, recipe.ToolResult} {
		if limits.Sure == 0 || limits.Unsure == 0 {
			limits = calibrate(limits, negatives(), c)
		}
		model.SetThresholds(c, limits.Unsure, limits.Sure)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return model, nil
}

type trainer struct {
	recipe     *Recipe
	concepts   classify.Concepts
	vocabulary *vocabulary
	samples    []sample
}

func (t *trainer) prepare(examples []Example) error {
	positives := 0
	for _, e := range examples {
		if weight := t.recipe.weight(e); weight > 0 {
			t.samples = append(t.samples, sample{Example: e, weight: weight})
			positives += bit(e.Positive)
		}
	}
	if positives == 0 || positives == len(t.samples) {
		return errors.New("training needs both positive and negative examples")
	}
	slices.SortFunc(t.samples, func(a, b sample) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Text, b.Text), cmp.Compare(a.Stage, b.Stage),
			bit(a.Positive)-bit(b.Positive), bit(a.Lookalike)-bit(b.Lookalike))
	})
	assignFolds(t.samples)
	derived := salted(t.samples, t.concepts, t.recipe.Salt)
	if t.recipe.Plant {
		derived = append(planted(t.samples), derived...)
	}
	t.samples = append(t.samples, derived...)
	for i := range t.samples {
		t.vocabulary.encode(&t.samples[i], t.recipe.kinds(), t.concepts)
	}
	return nil
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// assignFolds deals out whole sources, most positives first, if every fold can
// have both labels that way, and otherwise single texts.
func assignFolds(samples []sample) {
	counts := map[string][2]int{}
	for _, s := range samples {
		count := counts[s.Source]
		count[bit(s.Positive)]++
		counts[s.Source] = count
	}
	sources := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b][1]-counts[a][1], counts[b][0]-counts[a][0], cmp.Compare(a, b))
	})
	foldOf := map[string]int{}
	var labels [folds][2]int
	for i, source := range sources {
		foldOf[source] = i % folds
		labels[i%folds][0] += counts[source][0]
		labels[i%folds][1] += counts[source][1]
	}
	bySource := !slices.ContainsFunc(labels[:], func(count [2]int) bool { return count[0] == 0 || count[1] == 0 })
	for i := range samples {
		s := &samples[i]
		s.fold = foldOf[s.Source]
		if !bySource {
			s.fold = int(crc32.ChecksumIEEE([]byte(s.Text)) % folds)
		}
	}
}

// fitWithout returns a model, with no thresholds yet, that has not seen one fold.
func (t *trainer) fitWithout(ctx context.Context, leftOut int) *classify.Model {
	var samples []*sample
	for i := range t.samples {
		if t.samples[i].fold != leftOut {
			samples = append(samples, &t.samples[i])
		}
	}
	var points [][channels]float32
	for _, p := range fit(ctx, t.recipe, t.vocabulary, samples) {
		points = append(points, p.weight)
	}
	return classify.New(t.recipe.kinds(), t.concepts, t.recipe.Window, t.recipe.Toll, points, t.vocabulary.hashes, t.recipe.MaxWeights)
}

// negativeScores holds the points of negatives under models that had not seen them.
type negativeScores [channels]struct{ ordinary, lookalike []float64 }

func (t *trainer) crossValidate(ctx context.Context) *negativeScores {
	var models [folds]*classify.Model
	var group sync.WaitGroup
	for leftOut := range models {
		group.Go(func() { models[leftOut] = t.fitWithout(ctx, leftOut) })
	}
	group.Wait()
	var scores negativeScores
	for _, s := range t.samples {
		if s.Positive || s.derived {
			continue
		}
		list := &scores[classify.ChannelOf(s.Stage)].ordinary
		if s.Lookalike {
			list = &scores[classify.ChannelOf(s.Stage)].lookalike
		}
		*list = append(*list, models[s.fold].Points(fold.Full.Fold(s.Text), s.Stage))
	}
	return &scores
}

// calibrate fills in the thresholds that limits leaves open. A channel with no
// negatives of its own takes the other's.
func calibrate(limits Limits, scores *negativeScores, c int) Limits {
	own := scores[c]
	if len(own.ordinary)+len(own.lookalike) == 0 {
		own = scores[1-c]
	}
	if limits.Sure == 0 {
		// Few negatives prove little, so a sure hit is never below even odds.
		limits.Sure = max(classify.EvenOdds, limits.Unsure, above(own.ordinary, limits.SureRate), above(own.lookalike, limits.LookalikeRate))
	}
	if limits.Unsure == 0 {
		limits.Unsure = min(limits.Sure, max(classify.EvenOdds/2, above(own.ordinary, limits.UnsureRate)))
	}
	return limits
}

// above returns the lowest threshold that at most the given share of the scores reach.
func above(scores []float64, share float64) float64 {
	allowed := int(share * float64(len(scores)))
	if allowed >= len(scores) {
		return 0
	}
	slices.Sort(scores)
	return scores[len(scores)-1-allowed] + 1.0/32
}
