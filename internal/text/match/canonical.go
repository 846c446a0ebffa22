package match

import (
	"math/bits"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/fold"
)

const (
	// blockSize is how much text is filtered at once, small enough to stay in the cache.
	blockSize = blockSlots - 1
	// blockSlots is a power of two, so that a mask can stand in for a bounds check.
	blockSlots = 1024
)

// A canonicalBlock is a block of text in canonical form: without separators and
// repeats, and with each digit read as the letter that it can stand for. Every
// disguise of a keyword has the keyword's canonical form, so the prefilter hashes that.
type canonicalBlock struct {
	// steps ends with an unknown one, for whatever follows the block.
	steps                 [blockSlots]step
	probes                [blockSlots]probe
	stepCount, probeCount uint
	// passed is scratch space for the prefilter.
	passed [blockSlots]int32
}

// A step extends a hash by one canonical character, or by a whole ASCII word at once.
type step struct {
	// bits is how far the hash rotates to make room for chars.
	chars, bits uint64
}

// unknown could be anything, so a probe that takes it passes.
var unknown = step{bits: unknownBits}

const unknownBits, asciiBits, wideBits = 1, 8, 24

func stepOf(char rune) step {
	if char < utf8.RuneSelf {
		return step{uint64(char) << (64 - asciiBits), asciiBits}
	}
	return step{uint64(char) << (64 - wideBits), wideBits}
}

func (s step) extend(hash uint64) uint64 { return bits.RotateLeft64(hash, -int(s.bits)) ^ s.chars }

func (s step) then(next step) step { return step{next.extend(s.chars), s.bits + next.bits} }

// A probe follows the steps from a place where a word or an ideograph starts.
type probe struct {
	hash uint64
	// next is the index of the step to take.
	next   uint32
	offset int32
}

// The canonical form of a separator, and of a symbol such as $ that may also be a letter.
const (
	skipped   rune = 0
	ambiguous rune = 1
)

// canonicalASCII has skipped for every other byte.
var canonicalASCII = func() (chars [256]uint8) {
	for r := range rune(utf8.RuneSelf) {
		switch isSeparator := classify(r)&separator != 0; {
		case isSeparator && standsFor[r] != "":
			chars[r] = uint8(ambiguous)
		case isSeparator:
		case standsFor[r] != "":
			chars[r] = standsFor[r][0]
		case r == 'l': // 1 stands for both
			chars[r] = 'i'
		default:
			chars[r] = uint8(r)
		}
	}
	return chars
}()

func canonical(r rune) rune {
	if r < utf8.RuneSelf {
		return rune(canonicalASCII[r])
	}
	if kindOf(r)&separator != 0 {
		return skipped
	}
	return r
}

var canonicalBlocks = sync.Pool{New: func() any { return new(canonicalBlock) }}

// findStarts appends, in order, the offsets in one block of text at which a keyword
// could start, in this text or any that continues it. It returns the block's end.
func (s *KeywordSet) findStarts(text string, from int, starts []int) (_ []int, end int) {
	k, _ := canonicalBlocks.Get().(*canonicalBlock)
	starts, end = s.canonicalize(k, text, from, starts)
	if !s.phonetic {
		starts = s.prefilter.filter(k, starts)
	}
	for _, p := range k.probes[:k.probeCount] {
		starts = append(starts, int(p.offset))
	}
	canonicalBlocks.Put(k)
	slices.Sort(starts)
	return starts, end
}

// canonicalize fills k from a block of text, and appends the separators that open a keyword.
func (s *KeywordSet) canonicalize(k *canonicalBlock, text string, pos int, starts []int) (_ []int, end int) {
	k.stepCount, k.probeCount = 0, 0
	wholeWords := !s.prefilter.cutsWords && s.roots[' '] == 0
	last, inWord := skipped, kindBefore(text, pos)&wordPart != 0
	for block := text[:min(len(text), pos+blockSize)]; pos < len(block); {
		start, b := pos, block[pos]
		if b >= utf8.RuneSelf {
			pos, last = k.addHan(block, pos, last)
		} else if b-'a' <= 'z'-'a' && wholeWords && !inWord {
			pos, last = k.addWords(block, pos, last)
		}
		if pos > start {
			inWord = block[pos-1]-'a' <= 'z'-'a'
			continue
		}
		char, isWord := rune(canonicalASCII[b]), false
		switch {
		case b < utf8.RuneSelf && char == skipped:
			if s.roots[b] != 0 {
				starts = append(starts, pos)
			}
			pos, inWord = pos+1, false
			continue
		case b < utf8.RuneSelf:
			pos, isWord = pos+1, char != ambiguous
		default:
			r, size := utf8.DecodeRuneInString(text[pos:])
			class := classify(r)
			pos += size
			if class&separator != 0 {
				inWord = false
				if s.child(0, r) != 0 {
					starts = append(starts, start)
				}
				continue
			}
			char, isWord = r, class&wordPart != 0
		}

		p, next := probe{offset: int32(start)}, stepOf(char)
		repeat := char == last
		if repeat {
			p.hash, next = next.chars, step{} // a repeat counts only for the probe that starts at it
		}
		last = char
		if char == ambiguous || repeat && char >= utf8.RuneSelf {
			next = unknown
		} else if char < utf8.RuneSelf && !s.prefilter.cutsWords {
			for ; pos < len(block) && rune(canonicalASCII[block[pos]]) > ambiguous; pos++ {
				char = rune(canonicalASCII[block[pos]])
				if char != last {
					next, last = next.then(stepOf(char)), char
				}
			}
			if pos-start > longestStep {
				next = unknown
			}
		}
		k.add(next, p, !inWord || !isWord || s.insideWords)
		inWord = isWord
	}
	k.add(unknown, probe{}, false)
	return starts, pos
}

// addHan is a shortcut for a run of Chinese characters. It returns where it stopped, and the last character.
func (k *canonicalBlock) addHan(block string, pos int, last rune) (int, rune) {
	steps, probes := k.stepCount, k.probeCount
	for {
		char := fold.HanAt(block, pos)
		if char == 0 || char == last || char <= '丿' && isStroke(char) {
			break
		}
		k.steps[steps%blockSlots] = step{uint64(char) << (64 - wideBits), wideBits}
		k.probes[probes%blockSlots] = probe{0, uint32(steps), int32(pos)}
		steps, probes, last, pos = steps+1, probes+1, char, pos+fold.HanSize
	}
	k.stepCount, k.probeCount = steps, probes
	return pos, last
}

// addWords is addHan for short words with one space between them, up to a repeated letter.
func (k *canonicalBlock) addWords(block string, pos int, last rune) (int, rune) {
	for last < utf8.RuneSelf {
		letters, size := fold.ShortWord(block, pos)
		letters -= fold.Between(letters, 'l', 'l') >> 7 * ('l' - 'i') // each l becomes an i
		// In previous, each letter's place has the one before it, so a repeat makes a byte of their XOR 0.
		padding := (64 - 8*size) & 63
		previous := letters<<8 | uint64(last)<<padding
		if size == 0 || fold.Between(letters^previous, 0, 0)>>padding != 0 {
			break
		}
		k.add(step{letters, asciiBits * uint64(size)}, probe{offset: int32(pos)}, true)
		last, pos = rune(letters>>(64-asciiBits)), pos+size
		if block[pos] != ' ' {
			break
		}
		pos++
	}
	return pos, last
}

func (k *canonicalBlock) add(next step, p probe, starts bool) {
	p.next = uint32(k.stepCount)
	k.steps[k.stepCount%blockSlots], k.probes[k.probeCount%blockSlots] = next, p
	k.stepCount++
	k.probeCount += uint(oneIf(starts))
}
