package minhash

// Run is a stretch of a message that is dense in one text's shingles, found as in
// X-drop alignment: each of them earns credit, each other shingle costs one, and the
// run ends when its credit is spent. So it outlasts edits, but not unrelated text.
type Run struct {
	// Start and End are offsets. End stays where the credit peaked, so
	// chance shingles after a copy do not lengthen it.
	Start, End int32
	// Shingles counts the text's shingles in the run, repeats too.
	Shingles int32

	last, credit, peak int32
}

// Pace says how dense a run must be.
type Pace struct {
	// Gain is the credit for one shingle.
	Gain int32
	// LongestGap caps the credit.
	LongestGap int32
}

// openingCredit carries a run over a slip in its first word.
const openingCredit = 6

// Alive reports whether the shingle that ends at the given count of units
// could be part of the run.
func (r *Run) Alive(units int) bool { return r.Shingles > 0 && int32(units)-r.last-1 <= r.credit }

// Add takes in the shingler's latest shingle. The run must be alive or zero.
func (r *Run) Add(s *Shingler, pace Pace) {
	if r.Shingles == 0 {
		r.Start, r.credit = int32(s.Start()), openingCredit
	} else {
		r.credit -= int32(s.Units) - r.last - 1
	}
	r.Shingles++
	r.last = int32(s.Units)
	r.credit = min(r.credit+pace.Gain, pace.LongestGap)
	if r.credit >= r.peak {
		r.peak, r.End = r.credit, int32(s.End)
	}
}

// shownOfCopy is how many characters of a possible copy a stream may show. Runs that
// arise by chance are shorter, so ordinary text is not held back. detect.Watcher
// allows 32, which leaves room for a copy whose first word was changed.
const shownOfCopy = 24

// Releasable returns how much of text a stream may show, if no copy that is
// still undecided starts before earliest.
func Releasable(text string, earliest int) int {
	n := 0
	for i := range text[earliest:] {
		n++
		if n > shownOfCopy {
			return earliest + i
		}
	}
	return len(text)
}
