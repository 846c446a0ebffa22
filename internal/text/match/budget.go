// Package match finds keywords and regular expressions in a text, in time
// that is linear in the text's length.
//
// Both matchers also work on a text that is still growing, and then report the
// earliest offset at which a match could yet begin. Compiled sets are immutable
// and safe for concurrent use; cursors are not. Offsets count bytes.
package match

// A step is one state of one partial match at one character: about 10 ns.
// Ordinary rule sets take a few steps a byte.
const (
	stepsPerByte = 256
	baseSteps    = 4 << 20
)

// Budget bounds the work that all matchers together spend on one text. Once it
// is exhausted they stop early, so their results must not be trusted.
type Budget struct{ left int }

// NewBudget returns the budget for a text of the given size in bytes.
func NewBudget(size int) *Budget { return &Budget{left: baseSteps + size*stepsPerByte} }

// Grow adds the allowance for size more bytes, unless the budget is exhausted.
func (b *Budget) Grow(size int) {
	if !b.Exhausted() {
		b.left += size * stepsPerByte
	}
}

// Spend charges work done outside this package.
func (b *Budget) Spend(steps int) { b.left -= steps }

// Exhausted reports whether a matcher had to stop early.
func (b *Budget) Exhausted() bool { return b.left < 0 }

// Match is one occurrence of a keyword or a regex.
type Match struct {
	// Index is the keyword's or regex's place in its set.
	Index      int
	Start, End int
	// ValueStart and ValueEnd span a regex's group named "value" if that took
	// part in the match, and otherwise the whole match.
	ValueStart, ValueEnd int
}
