package train

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/moderatord/moderatord/internal/classify"
)

const (
	// channels is the most columns that an output has: chat and tool results.
	channels = 2
	// Concepts learn faster than words, since they carry over to unseen text.
	conceptBoost = 1.5
	// channelShare slows what is learned for one channel alone.
	channelShare = 0.4
	// softness spreads a step over the windows that are nearly the best.
	softness = 1.5
	decay    = 0.002
	// A step is skipped if its slope is smaller than leastSlope.
	leastSlope = 0.005
	// A sample whose error was below easyError is seen less often, down to leastChance.
	easyError, leastChance = 0.15, 0.2
)

// An optimizer fits one output's weights by logistic loss on each sample's best
// passage, with AdaGrad.
type optimizer struct {
	*Output
	vocabulary *vocabulary
	random     *rand.Rand
	parameters []parameter
	windows    classify.Windows

	// For the words of the current sample:
	points, forward []float64
	// active holds the features that counted, and bounds where each word's start.
	active   []int32
	bounds   []int
	passages []passage
}

// A passage is a sentence or block, by the indexes of its words.
type passage struct {
	start, end int
	points     float64
}

// A parameter is one feature's weight in each channel, and their steps so far.
type parameter struct {
	weight  [channels]float32
	squares [channels]float32
}

// A visit is a sample with the size of its error when it was last seen.
type visit struct {
	*sample
	lastError float64
}

// fit learns from the samples outside a fold. It stops early, with weights that are of no use, if ctx ends.
func fit(ctx context.Context, output *Output, v *vocabulary, samples []sample, without int) []parameter {
	o := optimizer{Output: output, vocabulary: v, random: rand.New(rand.NewPCG(2, 2)), parameters: make([]parameter, len(v.hashes))}
	var visits []visit
	for i, s := range samples {
		if without == noFold || s.fold != without {
			visits = append(visits, visit{sample: &samples[i], lastError: 1})
		}
	}
	for epoch := 0; epoch < output.Epochs && ctx.Err() == nil; epoch++ {
		o.random.Shuffle(len(visits), func(i, j int) { visits[i], visits[j] = visits[j], visits[i] })
		for i := range visits {
			// A light or easy sample is seen less often, which is quicker than smaller steps.
			v := &visits[i]
			chance := min(1, v.weight*min(1, max(leastChance, v.lastError/easyError)))
			if len(v.words) == 0 || o.random.Float64() >= chance {
				continue
			}
			if output.Unit == classify.Sliding {
				v.lastError = o.stepSliding(v.sample, v.weight/chance)
			} else {
				v.lastError = o.stepWhole(v.sample, v.weight/chance)
			}
		}
	}
	return o.parameters
}

// weigh adds up the weights of one word as a Scanner would, but for dropout.
func (o *optimizer) weigh(s *sample, word, channel int, once bool) float64 {
	from := int32(0)
	if word == 0 {
		o.points, o.active, o.bounds = o.points[:0], o.active[:0], append(o.bounds[:0], 0)
	} else {
		from = s.words[word-1].end
	}
	if o.random.Float64() < o.Dropout {
		from = s.words[word].lexicalEnd
	}
	var total float32
	for _, feature := range s.features[from:s.words[word].end] {
		if weight := o.parameters[feature].weight[channel]; weight <= 0 || !once || !o.windows.Repeats(word, uint32(feature)+1) {
			total += weight
			o.active = append(o.active, feature)
		}
	}
	o.bounds = append(o.bounds, len(o.active))
	return float64(total)
}

// slope is the derivative of a sample's loss by the points of its best passage.
func slope(s *sample, points float64) float64 {
	return 1/(1+math.Exp(classify.EvenOdds-points)) - float64(bit(s.Positive))
}

// stepSliding shares a step among the words by their chance of being in the
// passage, as labels say only that a text has one. It returns the size of the error.
func (o *optimizer) stepSliding(s *sample, weight float64) float64 {
	const precision = 1024
	channel, once := o.channel(s.Stage), o.vocabulary.kinds&classify.CountOnce != 0
	best, first, last := math.MinInt, 0, 0
	o.windows.Reset(o.Window)
	for i := range s.words {
		points := o.weigh(s, i, channel, once) - o.Toll
		o.points = append(o.points, points)
		if sum, start := o.windows.Add(i, int(points*precision), i); sum > best {
			best, first, last = sum, start, i
		}
	}
	step := slope(s, float64(best)/precision)
	if math.Abs(step) < leastSlope {
		return 0
	}
	first, last = max(0, first-o.Window/2), min(len(s.words)-1, last+o.Window/2)

	// forward sums the odds of the windows that end at a word, and after those
	// of their continuations: their product covers all that hold the word.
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
			o.update(i, i+1, channel, weight*step*share)
		}
		after = 1 + o.points[i]*after
	}
	return math.Abs(step)
}

// stepWhole learns from every sentence or block of a negative. Those of a
// positive share one step, by their chance of being the passage.
func (o *optimizer) stepWhole(s *sample, weight float64) float64 {
	channel := o.channel(s.Stage)
	o.passages = o.passages[:0]
	best, start, sum := math.Inf(-1), 0, 0.0
	for i := range s.words {
		sum += o.weigh(s, i, channel, false)
		if end := i + 1; end == len(s.words) || o.Unit.Ends(end-start, o.Window, s.words[end].opens) {
			points := sum * classify.Scale(end-start)
			o.passages, best, start, sum = append(o.passages, passage{start, end, points}), max(best, points), end, 0
		}
	}
	odds := func(p passage) float64 { return math.Exp((p.points - best) / softness) }
	total := 0.0
	for _, p := range o.passages {
		total += odds(p)
	}
	for _, p := range o.passages {
		step := slope(s, p.points)
		if s.Positive {
			step = slope(s, best) * odds(p) / total
		}
		if math.Abs(step) >= leastSlope {
			o.update(p.start, p.end, channel, weight*step*classify.Scale(p.end-p.start))
		}
	}
	return math.Abs(slope(s, best))
}

// update moves the weights of the features of some words.
func (o *optimizer) update(start, end, channel int, slope float64) {
	for _, feature := range o.active[o.bounds[start]:o.bounds[end]] {
		p := &o.parameters[feature]
		rate := o.LearningRate
		if o.vocabulary.conceptual[feature] {
			rate *= conceptBoost
		}
		gradient := slope + decay*float64(p.weight[channel])
		p.squares[channel] += float32(gradient * gradient)
		shared := float32(rate * gradient / math.Sqrt(1+float64(p.squares[0]+p.squares[1])))
		own := float32(channelShare * rate * gradient / math.Sqrt(1+float64(p.squares[channel])))
		p.weight[0] -= shared
		p.weight[1] -= shared
		p.weight[channel] -= own
	}
}
