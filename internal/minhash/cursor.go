package minhash

import (
	"cmp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

// What the work costs, in a budget's steps. Only a text made to repeat what
// thousands of known texts share can use a budget up.
const queryCost, candidateCost = 100, 10

// Cursor finds copies in a text that is still growing.
type Cursor struct {
	index  *Index
	signer signer
	likely []window
	// complete says that the text will not grow.
	complete bool
	// compared says how far the text has been compared with each candidate so far.
	compared map[*knownText]int
	// open holds the comparisons that have reached the text's end.
	open  []*comparison
	spare *comparison
	// found waits until no open comparison can give a closer match.
	found []Match
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// Cursor returns a cursor at the start of a text.
func (x *Index) Cursor() *Cursor { return &Cursor{index: x, compared: map[*knownText]int{}} }

// Advance reads what is new in text, which is the whole text so far, and yields
// the copies that no further text can change. Every other copy starts at or
// after the offset that it returns, or else has had no signature found so far.
func (c *Cursor) Advance(text string, budget *match.Budget, yield func(Match)) (undecided int) {
	c.open = slices.DeleteFunc(c.open, func(open *comparison) bool { return c.proceed(open, text, budget) })
	b, _ := batches.Get().(*batch)
	for c.signer.offset < len(text) && !budget.Exhausted() {
		c.signer.fill(text, b)
		c.likely = c.likely[:0]
		for size := range windowSizes {
			c.likely = c.index.buckets.filters[size].appendLikely(c.likely, b, size)
		}
		slices.SortFunc(c.likely, func(a, b window) int { return int(a.end - b.end) })
		for _, w := range c.likely {
			c.lookUp(w, text, budget)
		}
	}
	batches.Put(b)

	undecided = len(text)
	if !c.complete {
		undecided = unitsBack(text, signatureReach)
	}
	for _, open := range c.open {
		undecided = min(undecided, open.undecided())
	}
	settled := len(c.open) == 0
	for _, m := range c.found {
		settled = settled && m.End <= undecided
	}
	if settled && len(c.found) > 0 {
		for _, m := range closest(c.found) {
			yield(m)
		}
		c.found = nil
	}
	for _, m := range c.found {
		undecided = min(undecided, m.Start)
	}
	return undecided
}

// lookUp compares the text around w with each known text that has its signature.
func (c *Cursor) lookUp(w window, text string, budget *match.Budget) {
	if budget.Exhausted() {
		return
	}
	candidates := c.index.buckets.query(w.signature)
	budget.Spend(queryCost + candidateCost*len(candidates))
	for _, candidate := range candidates {
		known, _ := candidate.(*knownText)
		if int(w.end) <= c.compared[known] || budget.Exhausted() {
			continue
		}
		next := c.spare
		if next == nil {
			next = new(comparison)
		}
		c.spare = nil
		next.begin(known, c.index.threshold, text[:w.end], c.compared[known])
		budget.Spend(len(known.folded))
		if !c.proceed(next, text, budget) {
			c.open = append(c.open, next)
		}
	}
}

// proceed carries a comparison on through text, and reports whether it is over.
func (c *Cursor) proceed(next *comparison, text string, budget *match.Budget) (over bool) {
	from := next.shingler.End
	over = next.read(text, c.complete, func(m Match) { c.found = append(c.found, m) })
	budget.Spend(next.shingler.End - from)
	c.compared[next.known] = next.shingler.End
	if over {
		c.spare = next
	}
	return over
}

// signatureReach is how many units into an edited copy its first signature has nearly always been found.
const signatureReach = 44

// unitsBack returns the offset from which the end of text has count units. It
// stops early in a long stretch of punctuation, which keeps the work bounded.
func unitsBack(text string, count int) int {
	const mostBytesPerUnit = 12
	offset, floor := len(text), max(0, len(text)-count*mostBytesPerUnit)
	for offset > floor && count > 0 {
		if offset >= fold.HanSize && fold.HanAt(text, offset-fold.HanSize) != 0 {
			offset, count = offset-fold.HanSize, count-1
			continue
		}
		r, size := utf8.DecodeLastRuneInString(text[:offset])
		if code, _ := encode(r); code != 0 {
			count--
		}
		offset -= size
	}
	return offset
}

// closest keeps one match for each passage, and returns them in order.
func closest(matches []Match) (kept []Match) {
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End, a.Index-b.Index) })
	for _, m := range matches {
		if len(kept) == 0 {
			kept = append(kept, m)
			continue
		}
		last := &kept[len(kept)-1]
		shared, whole := min(last.End, m.End)-m.Start, max(last.End, m.End)-last.Start
		if 2*shared < whole {
			kept = append(kept, m)
			continue
		}
		// The span covers both, so that a redaction leaves no part of either.
		start, end := last.Start, last.Start+whole
		if m.Score > last.Score {
			*last = m
		}
		last.Start, last.End = start, end
	}
	return kept
}
