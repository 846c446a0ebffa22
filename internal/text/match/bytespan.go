package match

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A byteSpan says that a match starts with at least length bytes of one set. It
// spares the machine the short numbers and words of a text, which a regex for
// long ones would otherwise try one by one.
type byteSpan struct {
	length int
	bytes  [256]bool
}

// longestSpan bounds the work at one offset.
const longestSpan = 16

func findByteSpan(re *syntax.Regexp) byteSpan {
	found := byteSpan{length: shortestMatch(re), bytes: firstBytes(appendRanges(nil, re))}
	if slices.Contains(found.bytes[utf8.RuneSelf:], true) {
		for b := utf8.RuneSelf; !utf8.RuneStart(byte(b)); b++ {
			found.bytes[b] = true
		}
	}
	return found
}

// firstBytes returns the bytes that the runes of some ranges start with.
func firstBytes(ranges []rune) (set [256]bool) {
	for i := 0; i < len(ranges); i += 2 {
		// UTF-8 keeps the order of runes in their first bytes.
		first, last := int(string(ranges[i])[0]), int(string(ranges[i+1])[0])
		if !utf8.ValidRune(ranges[i]) {
			first = 0xED
		}
		for b := first; b <= last; b++ {
			set[b] = utf8.RuneStart(byte(b))
		}
	}
	return set
}

// shortestMatch counts runes, up to longestSpan.
func shortestMatch(re *syntax.Regexp) (total int) {
	switch re.Op {
	case syntax.OpLiteral:
		total = len(re.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		total = 1
	case syntax.OpAlternate:
		total = longestSpan
		for _, branch := range re.Sub {
			total = min(total, shortestMatch(branch))
		}
	case syntax.OpRepeat:
		total = re.Min * shortestMatch(re.Sub[0])
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range re.Sub {
			total += shortestMatch(part)
		}
	}
	return min(total, longestSpan)
}

// earliestStart returns pos, or a later offset if no match can start before that,
// in this text or any that continues it.
func (r *byteSpan) earliestStart(text string, pos int) int {
	for i := min(pos+r.length, len(text)) - 1; i > pos; i-- {
		if !r.bytes[text[i]] {
			for i++; i < len(text) && !utf8.RuneStart(text[i]); {
				i++
			}
			return i
		}
	}
	return pos
}
