package match

import (
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// A canonicalBlock is a block of text in canonical form: without separators and
// repeats, and with each digit read as the letter that it can stand for. Every
// disguise of a keyword has the keyword's canonical form, so the prefilter hashes that.
type canonicalBlock struct {
	// steps ends with an unknown one, for whatever follows the block.
	steps  []step
	probes []probe
	// found is scratch space for the prefilter.
	found []uint64
}

// A step extends a hash by one canonical character, or by a whole ASCII word at once.
type step struct{ times, plus uint64 }

// unknown could be anything, so a probe that takes it passes.
var unknown = step{0, 1}

// A probe follows the steps from a place where a word or an ideograph starts.
type probe struct {
	hash          uint64
	first, offset int32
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

// extendHash is linear, which lets a word be one step.
func extendHash(hash uint64, char rune) uint64 { return (hash + uint64(char)) * golden }

// blockSize is how much text is filtered at once, small enough to stay in the cache.
const blockSize = 1024

var canonicalBlocks = sync.Pool{New: func() any {
	const size = blockSize + 1
	return &canonicalBlock{make([]step, size), make([]probe, size), make([]uint64, size)}
}}

// findStarts appends, in order, the offsets in one block of text at which a keyword
// could start, in this text or any that continues it. It returns the block's end.
func (s *KeywordSet) findStarts(text string, from int, starts []int) (_ []int, end int) {
	k, _ := canonicalBlocks.Get().(*canonicalBlock)
	starts, end = s.canonicalize(k, text, from, starts)
	if s.phonetic {
		for _, p := range k.probes {
			starts = append(starts, int(p.offset))
		}
	} else {
		starts = s.prefilter.filter(k, starts)
	}
	canonicalBlocks.Put(k)
	slices.Sort(starts)
	return starts, end
}

// canonicalize fills k from a block of text, and appends the separators that open a keyword.
func (s *KeywordSet) canonicalize(k *canonicalBlock, text string, pos int, starts []int) (_ []int, end int) {
	steps, probes := k.steps[:0], k.probes[:0]
	last, inWord := skipped, kindBefore(text, pos)&wordPart != 0
	for block := text[:min(len(text), pos+blockSize)]; pos < len(block); {
		start, b := pos, block[pos]
		char, isWord := rune(canonicalASCII[b]), false
		switch {
		case b < utf8.RuneSelf && char == skipped:
			if s.firstChars[b] {
				starts = append(starts, pos)
			}
			pos, inWord = pos+1, false
			continue
		case b < utf8.RuneSelf:
			pos, isWord = pos+1, char != ambiguous
		default:
			char = fold.HanAt(text, pos)
			if char != 0 && !isStroke(char) {
				pos += fold.HanSize
				break
			}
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

		p, next := probe{first: int32(len(steps)), offset: int32(start)}, step{golden, extendHash(0, char)}
		repeat := char == last
		if repeat {
			p.hash, next = next.plus, step{1, 0} // a repeat counts only for the probe that starts at it
		}
		last = char
		if char == ambiguous || repeat && char >= utf8.RuneSelf {
			next = unknown
		} else if char < utf8.RuneSelf && !s.prefilter.cutsWords {
			for ; pos < len(block) && rune(canonicalASCII[block[pos]]) > ambiguous; pos++ {
				char = rune(canonicalASCII[block[pos]])
				if char != last {
					next, last = step{next.times * golden, extendHash(next.plus, char)}, char
				}
			}
			if pos-start > longestStep {
				next = unknown
			}
		}
		steps = append(steps, next)
		if !inWord || !isWord || s.insideWords {
			probes = append(probes, p)
		}
		inWord = isWord
	}
	k.steps, k.probes = append(steps, unknown), probes
	return starts, pos
}
