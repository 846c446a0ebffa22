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
	// idleUpTo is the greatest weight of a word that would change nothing.
	idleUpTo    int
	lane        lane
	whole, once bool
	index       int
	*column
	// open is the passage being built. For a sliding window, that is the best
	// one since the sum was last at zero, if it has reached a level.
	open Passage
	// words and total are those of the current sentence or block.
	words, total int
	highest      float64
}

func (c *scorer) reset(col *column, index int, once bool) {
	c.progress = progress{column: col, index: index, lane: laneOf(index), whole: col.Unit != Sliding, once: once, idleUpTo: col.toll}
	if c.whole {
		c.idleUpTo = math.MinInt
	}
	c.windows.Reset(col.Window)
}

// repeated returns the weight of a word's features that the window already holds.
func (c *scorer) repeated(position int, hashes []uint64, rows []row) (total int) {
	for i := range rows {
		if weight := rows[i].weight(c.index); weight > 0 && c.windows.Repeats(position, uint32(hashes[i])) {
			total += weight
		}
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
	c.idleUpTo = math.MinInt
	if _, building := c.windows.earliest(); !building && c.open.Level == 0 {
		c.idleUpTo = c.toll
	}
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
