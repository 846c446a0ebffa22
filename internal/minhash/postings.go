package minhash

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

const (
	// A posting takes about 45 bytes. A list shares mostPostings among its texts, but each gets leastPerText.
	mostPostings, leastPerText = 400_000, 12
	// A text with fewer wide windows than enoughPerText is also filed under narrower ones.
	enoughPerText = 16
	// Lists of scams hold thousands of variants of one text, and a copy need not be compared
	// with them all. A signature takes mostSharers texts, and then only those that have no other.
	mostSharers = 2
)

// A counter estimates how often each key has been added, up to 255.
type counter []uint8

func newCounter(keys int) counter { return make(counter, 1<<min(max(bits.Len(uint(keys)), 12), 24)) }

func (c counter) at(key signature) *uint8 { return &c[key.hash()&uint64(len(c)-1)] }

func (c counter) add(key signature) {
	if count := c.at(key); *count < math.MaxUint8 {
		*count++
	}
}

var logs = func() (table [256]float64) {
	for i := range table {
		table[i] = math.Log2(float64(i) + 1)
	}
	return table
}()

// A chooser picks the signatures under which each known text is filed.
type chooser struct {
	// shingles and signatures count over all texts, which stand in for the language of the messages.
	shingles, signatures counter
	postings             []posting
	// filed counts the postings by signature.
	filed counter

	batch   batch
	choices [windowSizes][]choice
	// taken holds the signatures and shingles of the current text's postings.
	taken map[signature]bool
}

type choice struct {
	signature signature
	// from is the unit at which the signature first ends a window.
	from int
	cost float64
}

func choosePostings(texts []knownText, threshold float64) []posting {
	size := 0
	for _, t := range texts {
		size += len(t.folded)
	}
	perText := max(leastPerText, mostPostings/max(1, len(texts)))
	c := &chooser{
		shingles: newCounter(size / 2), signatures: newCounter(4 * size), filed: newCounter(4 * size),
		postings: make([]posting, 0, min(size, perText*len(texts))), taken: map[signature]bool{},
	}
	for _, t := range texts {
		c.count(t.folded)
	}
	// A signature needs two shingles to survive, so a low threshold takes more of them.
	const usualThreshold = 0.65
	enough := min(perText, int(enoughPerText*math.Pow(usualThreshold/min(max(threshold, 0.1), usualThreshold), 3)))
	for i := range int32(len(texts)) {
		c.list(texts[i].folded)
		first := len(c.postings)
		// Wide windows overlap, so in a short text one edit spoils most of them.
		wides := min(perText, (2*len(c.choices[wide])+2)/3)
		mediums := min(max(0, enough-wides), len(c.choices[medium]))
		// Narrow windows are often common phrases, which a long list cannot afford many of.
		narrows := min(enough, perText*2/3) - wides - mediums
		for size, count := range [...]int{wide: wides, medium: mediums, narrow: narrows} {
			c.file(i, size, count, mostSharers)
		}
		for _, sharers := range []int{mostSharers, math.MaxInt} {
			for size := 0; size < windowSizes && len(c.postings) == first; size++ {
				c.file(i, size, 2, sharers)
			}
		}
	}
	return c.postings
}

func (c *chooser) count(text string) {
	for s := (signer{}); s.offset < len(text); {
		s.fill(text, &c.batch)
		for size := range windowSizes {
			for w := range c.batch.windows(size) {
				c.signatures.add(w.signature)
			}
		}
		for w := range c.batch.windows(narrow) {
			_, shingle := w.signature.parts()
			c.shingles.add(shingle)
		}
	}
}

// list fills c.choices with the windows that lie wholly in text.
func (c *chooser) list(text string) {
	first := firstWhole(text)
	for size := range c.choices {
		c.choices[size] = c.choices[size][:0]
	}
	var s signer
	for s.offset < len(text) {
		s.fill(text, &c.batch)
		for size := range c.choices {
			for w := range c.batch.windows(size) {
				// Only the last of the windows that start too early lasts until the first whole one.
				if int(w.unit) < first[size] {
					c.choices[size] = c.choices[size][:0]
				}
				c.choices[size] = append(c.choices[size], choice{signature: w.signature, from: max(int(w.unit), first[size]-1)})
			}
		}
	}
	for size, choices := range c.choices {
		if s.units < first[size] {
			c.choices[size] = choices[:0]
			continue
		}
		// A signature that many windows in a row have is likelier to outlast an edit nearby.
		for i, end := len(choices)-1, s.units; i >= 0; i-- {
			choices[i].cost, end = -logs[min(end-choices[i].from, 255)]/2, choices[i].from
		}
	}
}

// file posts text under count of its choices. It prefers signatures that are
// rare, and that share no shingle, so that one edit spoils only one of them.
func (c *chooser) file(text int32, size, count, sharers int) {
	if count <= 0 {
		return
	}
	choices := c.choices[size]
	for i, o := range choices {
		const signatureWeight = 5
		first, second := o.signature.parts()
		choices[i].cost += logs[*c.shingles.at(first)] + logs[*c.shingles.at(second)] + signatureWeight*logs[*c.signatures.at(o.signature)]
	}
	// One of the first few leads, so that a stream meets a copy early.
	const opening = 6
	byCost := func(a, b choice) int { return cmp.Compare(a.cost, b.cost) }
	slices.SortStableFunc(choices[:min(opening, len(choices))], byCost)
	slices.SortStableFunc(choices[min(1, len(choices)):], byCost)
	clear(c.taken)
	for _, mayOverlap := range []bool{false, true} {
		for i := 0; i < len(choices) && count > 0; i++ {
			next := choices[i].signature
			first, second := next.parts()
			if c.taken[next] || !mayOverlap && (c.taken[first] || c.taken[second]) || int(*c.filed.at(next)) >= sharers {
				continue
			}
			c.taken[next], c.taken[first], c.taken[second] = true, true, true
			c.filed.add(next)
			c.postings, count = append(c.postings, posting{next, text, uint8(size)}), count-1
		}
	}
}
