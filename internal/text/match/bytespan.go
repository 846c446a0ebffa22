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
	shortest, _ := matchLength(re)
	found := byteSpan{length: int(min(shortest, longestSpan)), bytes: firstBytes(appendRanges(nil, re))}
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
