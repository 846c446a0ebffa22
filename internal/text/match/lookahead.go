package match

import (
	"regexp/syntax"
	"unicode/utf8"
)

// A runeFilter is exact for ASCII, and may hold other runes that were not added.
// With one at each choice, a machine passes over a list of fifty words in a
// step or two, in place of trying each.
type runeFilter [filterBits / 64]uint64

const filterBits, sharedBits = 512, filterBits - utf8.RuneSelf

func filterBit(r rune) uint {
	if uint32(r) < utf8.RuneSelf {
		return uint(r)
	}
	return utf8.RuneSelf + uint(uint32(r)%sharedBits)
}

func (f *runeFilter) has(bit uint) bool { return f[bit/64%uint(len(f))]&(1<<(bit%64)) != 0 }

func (f *runeFilter) add(ranges []rune) {
	const enoughToFillIt = 2 * filterBits
	for i, added := 0, 0; i < len(ranges) && added < enoughToFillIt; i += 2 {
		for r := ranges[i]; r <= ranges[i+1] && added < enoughToFillIt; r, added = r+1, added+1 {
			f[filterBit(r)/64] |= 1 << (filterBit(r) % 64)
		}
		if added == enoughToFillIt {
			copy(f[utf8.RuneSelf/64:], everyRune[:])
		}
	}
}

var everyRune = func() (f runeFilter) {
	for i := range f {
		f[i] = ^uint64(0)
	}
	return f
}()

// lookAhead gives each choice its filter.
func (re *Regex) lookAhead() {
	for pc := range re.program {
		if op := re.program[pc].op; op == syntax.InstAlt || op == syntax.InstAltMatch {
			re.addAhead(new(runeFilter), uint32(pc))
		}
	}
}

// addAhead adds what can be consumed first from pc, or every rune if nothing need be.
func (re *Regex) addAhead(f *runeFilter, pc uint32) {
	switch inst := &re.program[pc]; inst.op {
	case syntax.InstMatch:
		*f = everyRune
	case syntax.InstAlt, syntax.InstAltMatch:
		if inst.ahead == nil {
			inst.ahead = &everyRune // for a loop that comes back here without consuming
			own := new(runeFilter)
			re.addAhead(own, inst.out)
			re.addAhead(own, inst.arg)
			inst.ahead = own
		}
		for i := range f {
			f[i] |= inst.ahead[i]
		}
	case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
		re.addAhead(f, inst.out)
	default:
		f.add(inst.runes.ranges)
	}
}
