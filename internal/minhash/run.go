package minhash

// Run is a stretch of a message in which one text's shingles come thick, which
// is what "together" means here. Each of them earns credit, each other shingle
// costs one, and the run is over when its credit is spent. A chance shingle so
// makes a run of a few characters, and a copy one that outlasts its edits.
type Run struct {
	// Start and End are offsets. End stays at the height of the credit, so
	// chance shingles after a copy do not lengthen it.
	Start, End int32
	// Shingles counts the text's shingles in the run, repeats too.
	Shingles int32

	last, credit, height int32
}

// Pace says how thick the shingles of a run must come.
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
	if r.credit >= r.height {
		r.height, r.End = r.credit, int32(s.End)
	}
}

// leeway is how many characters of a possible copy a stream may show. It spans
// a chance run, so ordinary text is not held, and stays under the 32 that a
// watcher may let escape even if a copy's first word was changed.
const leeway = 24

// Releasable returns how much of text a stream may show, if no copy that is
// still undecided starts before earliest.
func Releasable(text string, earliest int) int {
	n := 0
	for i := range text[earliest:] {
		n++
		if n > leeway {
			return earliest + i
		}
	}
	return len(text)
}
