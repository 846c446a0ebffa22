package classify

import (
	"math"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// A scorer turns one column's weight for each word into passages.
type scorer struct {
	progress
	windows Windows
}

// progress is the part of a scorer that is cleared for each text.
type progress struct {
	// least is the smallest sum of a sliding window that is of any interest.
	least int
	// busy says that a sliding window or its passage is open.
	busy        bool
	lane        int
	whole, once bool
	*column
	// open is the passage being built. For a sliding window, that is the best
	// one since the sum was last at zero, if it has reached a level.
	open Passage
	// words and total are those of the current sentence or block.
	words, total int
	highest      float64
}

func (c *scorer) reset(col *column, lane int, leastPoints float64, once bool) {
	c.progress = progress{column: col, lane: lane, whole: col.Unit != Sliding, once: once}
	c.least = max(1, int(leastPoints*PerPoint))
	c.windows.Reset(col.Window)
}

func (c *scorer) weight(total lanes) int { return total.at(c.lane) - laneZero }

// read scores a batch, and appends the passages that end in it.
func (c *scorer) read(b *batch, peaks lanes, passages []Passage) []Passage {
	if c.whole {
		for i, w := range b.words {
			passages = c.addToWhole(w, c.weight(b.totals[uint8(i)]), passages)
		}
		return passages
	}
	from := 0
	if !c.busy && peaks.at(c.lane) < laneZero {
		if b.last {
			return passages
		}
		from = c.tail(b.totals[:len(b.words)])
	}
	for i, until := from, 0; i < len(b.words); i++ {
		if !c.busy && i >= until {
			i, until = c.nextStretch(b.totals[:len(b.words)], i)
			if i == until {
				break
			}
		}
		weight := c.weight(b.totals[i]) - c.toll
		if weight <= 0 && !c.busy {
			continue
		}
		if c.once {
			weight -= c.repeated(b, i)
		}
		previous := b.previous
		if i > 0 {
			previous = b.words[i-1]
		}
		passages = c.slide(b.before+i, previous, b.words[i], weight, passages)
	}
	return passages
}

// tail is for a batch in which no run of words adds up to c.least. It returns the first word that the next
// batch could still make part of a passage: the one from which the rest has the largest sum.
func (c *scorer) tail(totals []lanes) int {
	first, largest := len(totals), 0
	for i, sum := len(totals)-1, 0; i >= 0 && sum > largest-c.least; i-- {
		sum += c.weight(totals[i]) - c.toll
		if sum > largest {
			first, largest = i, sum
		}
	}
	return first
}

// nextStretch passes over the words that can be in no passage, which is nearly all
// of ordinary text. It adds weights with no limit on length and with every repeat,
// so no window has a larger sum. It returns the first stretch in which that bound
// becomes of interest, or else the one that the next batch could continue.
func (c *scorer) nextStretch(totals []lanes, from int) (start, end int) {
	bound, start, toll, least := 0, from, c.toll, c.least
	for end = from; end < len(totals) && bound < least; end++ {
		bound = max(0, bound+c.weight(totals[end])-toll)
		if bound == 0 {
			start = end + 1
		}
	}
	return start, end
}

// repeated returns the weight of a word's features that the window already holds.
func (c *scorer) repeated(b *batch, word int) (total int) {
	for next := b.firstFeature(word); next != 0; {
		f := &b.features[next-1]
		if weight := int(int8(f.weights >> (8 * c.lane))); weight > 0 && c.windows.Repeats(b.before+word, uint32(f.hash)) {
			total += weight
		}
		next = f.next
	}
	return total
}

func (c *scorer) slide(position int, previous, w fold.Word, weight int, passages []Passage) []Passage {
	// A pair of words is weighed at the second, so a passage starts a word early.
	if previous.Hash == fold.StopHash || w.Opens {
		previous = w
	}
	sum, start := c.windows.Add(position, weight, int(previous.Start))
	points := float64(sum) / PerPoint
	c.highest = max(c.highest, points)
	if points >= c.Levels.Wide && c.Levels.Wide > 0 {
		c.extend(points, weight, start, w.End())
	} else if sum <= 0 {
		passages = c.finish(passages)
	}
	_, building := c.windows.earliest()
	c.busy = building || c.open.Level != 0
	return passages
}

// extend keeps the best window or, once one is sure, all the sure ones.
func (c *scorer) extend(points float64, weight, start, end int) {
	switch level := c.Levels.Of(points); {
	case c.open.Level == Sure:
		if level == Sure && weight > 0 {
			c.open.End = end
		}
		c.open.Points = max(c.open.Points, points)
	case points > c.open.Points:
		c.open = Passage{Start: start, End: end, Points: points, Level: level}
	}
}

func (c *scorer) addToWhole(w fold.Word, weight int, passages []Passage) []Passage {
	if c.Unit.Ends(c.words, c.Window, w.Opens) {
		passages = c.finish(passages)
	}
	// The span leaves out the symbols at either end, which belong to the markup around it.
	if c.words == 0 || c.open.End == 0 {
		c.open.Start = int(w.Start)
	}
	if w.Kind != fold.Symbol {
		c.open.End = w.End()
	}
	c.words, c.total = c.words+1, c.total+weight
	return passages
}

// finish closes the open passage.
func (c *scorer) finish(passages []Passage) []Passage {
	if c.whole && c.total > 0 && c.open.End > 0 {
		c.open.Points = float64(c.total) / PerPoint * Scale(c.words)
		c.open.Level, c.highest = c.Levels.Of(c.open.Points), max(c.highest, c.open.Points)
	}
	if c.open.Level != 0 && c.Levels.Wide > 0 {
		c.open.Column = c.Name
		passages = append(passages, c.open)
	}
	c.open, c.words, c.total = Passage{}, 0, 0
	return passages
}

// undecided returns the earliest start of a passage that is still being built.
func (c *scorer) undecided() int {
	earliest := math.MaxInt
	if start, building := c.windows.earliest(); building {
		earliest = start
	}
	if c.open.Level != 0 || c.words > 0 {
		earliest = min(earliest, c.open.Start)
	}
	return earliest
}
