// Package minhash finds lightly edited copies of known texts inside a message.
//
// A copy is a run of the message that holds a given share of a known text's
// shingles. MinHash signatures of the message's windows look up candidates in an
// LSH index, and each candidate's share is then counted exactly. So a score is
// never an estimate, but a copy near the threshold is now and then missed.
// Paraphrases are not found.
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
	buckets   buckets
	threshold float64
	cursors   sync.Pool
}

type knownText struct {
	folded string
	index  int
}

// Match is one copy.
type Match struct {
	// Index is the known text's place in the list. Of the texts that one
	// passage copies, only the closest is reported.
	Index      int
	Start, End int
	// Score is the share of the known text's shingles that the copy holds.
	Score float64
}

// New returns an index that finds copies with a score of at least threshold.
func New(texts []string, threshold float64) *Index {
	known, seen := make([]knownText, 0, len(texts)), make(map[string]bool, len(texts))
	for i, text := range texts {
		if !seen[text] {
			known, seen[text] = append(known, knownText{text, i}), true
		}
	}
	x := &Index{buckets: newBuckets(choosePostings(known, threshold), known), threshold: threshold}
	x.cursors.New = func() any { return x.Cursor() }
	return x
}

// Find yields every copy in text, unless the budget runs out.
func (x *Index) Find(text string, budget *match.Budget, yield func(Match)) {
	c, _ := x.cursors.Get().(*Cursor)
	c.complete = true
	c.Advance(text, budget, yield)
	clear(c.compared)
	*c = Cursor{index: x, compared: c.compared, spare: c.spare, likely: c.likely}
	x.cursors.Put(c)
}
