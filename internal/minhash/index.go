// Package minhash finds lightly edited copies of known texts inside a message.
//
// A copy is a run of the message that holds a given share of a known text's
// shingles. MinHash groups known texts that are near-duplicates, and one pass
// follows a run for each group. It does not find paraphrases.
//
// All texts must be folded to lower case. An Index is immutable and safe for
// concurrent use; a Cursor is not.
package minhash

import (
	"sync"

	"github.com/moderatord/moderatord/internal/text/match"
)

// shingleWidth is five letters or two ideographs.
const shingleWidth = 30

// Index holds the known texts.
type Index struct {
	clusters []cluster
	postings
	prefilter prefilter
	cursors   sync.Pool
}

// Match is one copy.
type Match struct {
	// Index is the known text's place in the list. Of near-duplicates, only
	// the closest is reported.
	Index      int
	Start, End int
	// Score is the share of the known text's shingles that the copy holds.
	Score float64
}

// New returns an index that finds copies with a score of at least threshold.
func New(texts []string, threshold float64) *Index {
	sets := make([][]uint64, len(texts))
	for i, text := range texts {
		sets[i] = shingleSet(text)
	}
	x := &Index{clusters: clusterSets(sets, threshold)}
	unions := make([][]uint64, len(x.clusters))
	for i, f := range x.clusters {
		unions[i] = f.shingles
	}
	x.postings = newPostings(unions)
	x.prefilter = newPrefilter(x.clusters, x.postings)
	x.cursors.New = func() any { return x.Cursor() }
	return x
}

// postings say which clusters have a shingle.
type postings struct {
	// numbers gives a shingle's place in owners.
	numbers *Table
	owners  [][]int32
}

func newPostings(sets [][]uint64) postings {
	total := 0
	for _, set := range sets {
		total += len(set)
	}
	p := postings{numbers: NewTable(total), owners: make([][]int32, 1)}
	for i, set := range sets {
		for _, shingle := range set {
			number := p.numbers.Add(shingle, int32(len(p.owners)))
			if int(number) == len(p.owners) {
				p.owners = append(p.owners, nil)
			}
			p.owners[number] = append(p.owners[number], int32(i))
		}
	}
	return p
}

// CountShingles returns the number of different shingles in text.
func CountShingles(text string) int { return len(shingleSet(text)) }

func shingleSet(text string) []uint64 {
	var all []uint64
	shingler := NewShingler(shingleWidth)
	for shingle, ok := shingler.Next(text); ok; shingle, ok = shingler.Next(text) {
		all = append(all, shingle)
	}
	return sortedSet(all)
}

// Find yields every copy in text, unless the budget runs out.
func (x *Index) Find(text string, budget *match.Budget, yield func(Match)) {
	c, _ := x.cursors.Get().(*Cursor)
	c.meter = meter{budget: budget}
	if x.prefilter.apply(text, c.lacks, &c.meter) {
		c.read(text, yield)
	}
	for _, f := range c.open {
		c.close(text, f, yield)
	}
	c.open, c.shingler = c.open[:0], NewShingler(shingleWidth)
	x.cursors.Put(c)
}

// Cursor finds copies in a text that is still growing.
type Cursor struct {
	index    *Index
	shingler Shingler
	// runs has one run for each cluster, and open lists those that are not zero.
	runs []Run
	open []int32
	// lacks is above 0 for a cluster that the prefilter has ruled out.
	lacks []int32
	meter meter
}

// Cursor returns a cursor at the start of a text.
func (x *Index) Cursor() *Cursor {
	return &Cursor{index: x, shingler: NewShingler(shingleWidth), runs: make([]Run, len(x.clusters)), lacks: make([]int32, len(x.clusters))}
}

// Advance reads what is new in text, which is the whole text so far, and yields
// the copies that no further text can change. Every other copy starts at or
// after the offset that it returns.
func (c *Cursor) Advance(text string, budget *match.Budget, yield func(Match)) (undecided int) {
	c.meter.budget = budget
	c.read(text, yield)
	undecided = c.shingler.Start()
	stillOpen := c.open[:0]
	for _, f := range c.open {
		if run := &c.runs[f]; run.Alive(c.shingler.Units + 1) {
			stillOpen, undecided = append(stillOpen, f), min(undecided, int(run.Start))
		} else {
			c.close(text, f, yield)
		}
	}
	c.open = stillOpen
	return undecided
}

func (c *Cursor) read(text string, yield func(Match)) {
	x := c.index
	for number := c.shingler.NextIn(text, x.numbers); number != 0; number = c.shingler.NextIn(text, x.numbers) {
		if !c.meter.pay(len(x.owners[number])) {
			return
		}
		for _, f := range x.owners[number] {
			if c.lacks[f] > 0 {
				continue
			}
			run := &c.runs[f]
			if run.Shingles == 0 {
				c.open = append(c.open, f)
			} else if !run.Alive(c.shingler.Units) {
				c.close(text, f, yield)
			}
			run.Add(&c.shingler, x.clusters[f].pace)
		}
	}
}

func (c *Cursor) close(text string, f int32, yield func(Match)) {
	run, cluster := &c.runs[f], &c.index.clusters[f]
	if run.Shingles >= cluster.leastNeed && c.meter.pay(visitsPerByte*int(run.End-run.Start)) {
		if known, score := cluster.closest(text[run.Start:run.End]); score > 0 {
			yield(Match{Index: known, Start: int(run.Start), End: int(run.End), Score: score})
		}
	}
	*run = Run{}
}
