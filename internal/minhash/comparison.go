package minhash

import "math"

// A comparison follows the runs of one known text's shingles through a part of
// the message, and counts each run's share of them exactly.
type comparison struct {
	known *knownText
	// shingles numbers the known text's from 1. It has size of them, and a copy holds need.
	shingles   Table
	size, need int32
	seen       []bool
	pace       Pace

	shingler Shingler
	run      Run
	// signed is where the window ends that made the text a candidate.
	signed int
}

// begin prepares a comparison for a signature at the end of text. It starts far
// enough back to meet the start of a copy, but not before floor.
func (c *comparison) begin(known *knownText, threshold float64, text string, floor int) {
	c.known, c.size, c.run, c.signed = known, 0, Run{}, len(text)
	c.shingles.Reset(len(known.folded))
	own := NewShingler(shingleWidth)
	for shingle, ok := own.Next(known.folded); ok; shingle, ok = own.Next(known.folded) {
		c.size = max(c.size, c.shingles.Add(shingle, c.size+1))
	}
	const roundingSlack = 1e-9
	c.need = max(1, int32(math.Ceil(threshold*float64(c.size)-roundingSlack)))
	c.pace = Pace{Gain: 3, LongestGap: max(32, c.size/2)}
	// Ordinary prose shares a quarter of its shingles with any text this long.
	const longText = 3000
	if c.size > longText {
		c.pace.Gain = 1
	}
	c.shingler = NewShingler(shingleWidth)
	c.shingler.End = floor + unitsBack(text[floor:], own.Units*3/2+2*openingCredit)
}

// read yields the copies that end in text, and reports whether the comparison is over.
func (c *comparison) read(text string, complete bool, yield func(Match)) (over bool) {
	for {
		shingle, ok := c.shingler.Next(text)
		if !ok {
			if complete {
				c.close(text, yield)
			}
			return complete
		}
		if c.shingles.Get(shingle) != 0 {
			c.run.Add(&c.shingler, c.pace)
		} else if !c.run.Alive(c.shingler.Units + 1) {
			c.close(text, yield)
			if c.shingler.End >= c.signed {
				return true
			}
		}
	}
}

func (c *comparison) close(text string, yield func(Match)) {
	run := c.run
	c.run = Run{}
	if run.Shingles < c.need {
		return
	}
	c.seen = append(c.seen[:0], make([]bool, c.size+1)...)
	count, passage, shingler := int32(0), text[run.Start:run.End], NewShingler(shingleWidth)
	for number := shingler.NextIn(passage, &c.shingles); number != 0; number = shingler.NextIn(passage, &c.shingles) {
		if !c.seen[number] {
			c.seen[number], count = true, count+1
		}
	}
	if count >= c.need {
		yield(Match{Index: c.known.index, Start: int(run.Start), End: int(run.End), Score: float64(count) / float64(c.size)})
	}
}

// undecided returns where a copy that the comparison may yet find starts.
func (c *comparison) undecided() int {
	if c.run.Shingles > 0 {
		return int(c.run.Start)
	}
	return c.shingler.Start()
}
