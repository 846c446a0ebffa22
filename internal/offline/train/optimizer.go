package train

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/moderatord/moderatord/internal/classify"
)

const (
	// Chat and tool results each have their own weights.
	chat, toolResult, channels = 0, 1, 2
	// Concepts learn faster than words, since they carry over to unseen text.
	conceptBoost = 1.5
	// channelShare slows what is learned for one channel alone.
	channelShare = 0.4
	// softness spreads a step over the windows that are nearly the best.
	softness = 1.5
	decay    = 0.002
)

// An optimizer fits weights by logistic loss on each sample's best window, with
// AdaGrad. Labels say only that a text has a passage, not where, so a step is
// shared among the tokens by their chance of being in it.
type optimizer struct {
	recipe     *Recipe
	vocabulary *vocabulary
	random     *rand.Rand
	parameters []parameter
	once       bool

	// For the tokens of the current sample:
	points, forward []float64
	// active holds the features that counted, and bounds where each token's start.
	active []int32
	bounds []int
}

// A parameter is one feature's weight in each channel, and their steps so far.
type parameter struct {
	weight  [channels]float32
	squares [channels]float32
}

// fit stops early, with weights that are of no use, if ctx ends.
func fit(ctx context.Context, recipe *Recipe, v *vocabulary, samples []*sample) []parameter {
	o := optimizer{recipe: recipe, vocabulary: v, random: rand.New(rand.NewPCG(2, 2)), parameters: make([]parameter, len(v.hashes))}
	o.once = recipe.kinds()&classify.CountOnce != 0
	for epoch := 0; epoch < recipe.Epochs && ctx.Err() == nil; epoch++ {
		o.random.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
		for _, s := range samples {
			o.step(s)
		}
	}
	return o.parameters
}

// score weighs each token as a Scanner would, but for dropout, and returns the best window.
func (o *optimizer) score(s *sample) (points float64, first, last int) {
	const precision = 1024
	c := classify.ChannelOf(s.Stage)
	o.points, o.active, o.bounds = o.points[:0], o.active[:0], append(o.bounds[:0], 0)
	w, best, from := classify.Windows{Length: o.recipe.Window}, math.MinInt, int32(0)
	for i, t := range s.tokens {
		if o.random.Float64() < o.recipe.Dropout {
			from = t.lexicalEnd
		}
		total := float32(-o.recipe.Toll)
		for _, feature := range s.features[from:t.end] {
			if weight := o.parameters[feature].weight[c]; weight <= 0 || !o.once || !w.Repeats(uint32(feature)+1) {
				total += weight
				o.active = append(o.active, feature)
			}
		}
		from = t.end
		o.points, o.bounds = append(o.points, float64(total)), append(o.bounds, len(o.active))
		if sum, start := w.Add(int(total*precision), i); sum > best {
			best, first, last = sum, start, i
		}
	}
	return float64(best) / precision, first, last
}

func (o *optimizer) step(s *sample) {
	points, first, last := o.score(s)
	slope := 1 / (1 + math.Exp(classify.EvenOdds-points))
	if s.Positive {
		slope--
	}
	if math.Abs(slope) < 0.005 || len(s.tokens) == 0 {
		return
	}
	first, last = max(0, first-o.recipe.Window/2), min(len(s.tokens)-1, last+o.recipe.Window/2)

	// forward sums the odds of the windows that end at a token, and after those
	// of their continuations: their product covers all that hold the token.
	o.forward = o.forward[:0]
	ending, total := 0.0, 0.0
	for i := first; i <= last; i++ {
		o.points[i] = math.Exp(min(max(o.points[i]/softness, -20), 2.5))
		ending = o.points[i] * (1 + ending)
		o.forward, total = append(o.forward, ending), total+ending
	}
	after := 1.0
	for i := last; i >= first; i-- {
		if share := o.forward[i-first] * after / total; share > 0.02 {
			o.update(o.active[o.bounds[i]:o.bounds[i+1]], classify.ChannelOf(s.Stage), slope*s.weight*share)
		}
		after = 1 + o.points[i]*after
	}
}

func (o *optimizer) update(features []int32, c int, slope float64) {
	for _, feature := range features {
		p := &o.parameters[feature]
		rate := o.recipe.LearningRate
		if o.vocabulary.conceptual[feature] {
			rate *= conceptBoost
		}
		gradient := slope + decay*float64(p.weight[c])
		p.squares[c] += float32(gradient * gradient)
		shared := float32(rate * gradient / math.Sqrt(1+float64(p.squares[chat]+p.squares[toolResult])))
		own := float32(channelShare * rate * gradient / math.Sqrt(1+float64(p.squares[c])))
		p.weight[chat] -= shared
		p.weight[toolResult] -= shared
		p.weight[c] -= own
	}
}
