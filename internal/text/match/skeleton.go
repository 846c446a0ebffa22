package match

import (
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// A skeleton is a block of text as the sieve reads it. Every disguise of a keyword
// has the keyword's skeleton: its characters without separators and repeats, with
// each digit taken for the letter that it can stand for. Those are its bones.
type skeleton struct {
	// steps ends with an unknown one, for whatever follows the block.
	steps  []step
	probes []probe
	// found is room for the sieve.
	found []uint64
}

// A step extends a hash by one bone, or by all those of an ASCII word at once.
type step struct{ times, plus uint64 }

// unknown could be anything, so a probe that takes it passes.
var unknown = step{0, 1}

// A probe follows the steps from a place where a word or an ideograph starts.
type probe struct {
	hash          uint64
	first, offset int32
}

// The parts that a character can play in a skeleton, besides being one of its bones.
const (
	skipped   rune = 0
	ambiguous rune = 1
)

// asciiBones has skipped for every other byte.
var asciiBones = func() (bones [256]uint8) {
	for r := range rune(utf8.RuneSelf) {
		switch isSeparator := classify(r)&separator != 0; {
		case isSeparator && standsFor[r] != "":
			bones[r] = uint8(ambiguous)
		case isSeparator:
		case standsFor[r] != "":
			bones[r] = standsFor[r][0]
		case r == 'l': // 1 stands for both
			bones[r] = 'i'
		default:
			bones[r] = uint8(r)
		}
	}
	return bones
}()

func boneOf(r rune) rune {
	if r < utf8.RuneSelf {
		return rune(asciiBones[r])
	}
	if kindOf(r)&separator != 0 {
		return skipped
	}
	return r
}

// extendHash is linear, which lets a word be one step.
func extendHash(hash uint64, bone rune) uint64 { return (hash + uint64(bone)) * golden }

// skeletonBlock is how much text is sifted at once. It keeps a skeleton in the cache.
const skeletonBlock = 1024

var skeletons = sync.Pool{New: func() any {
	const size = skeletonBlock + 1
	return &skeleton{make([]step, size), make([]probe, size), make([]uint64, size)}
}}

// findStarts appends, in order, the offsets in one block of text at which a keyword
// could start, in this text or any that continues it. It returns the block's end.
func (s *KeywordSet) findStarts(text string, from int, starts []int) (_ []int, end int) {
	k, _ := skeletons.Get().(*skeleton)
	starts, end = s.strip(k, text, from, starts)
	if s.phonetic {
		for _, p := range k.probes {
			starts = append(starts, int(p.offset))
		}
	} else {
		starts = s.sieve.sift(k, starts)
	}
	skeletons.Put(k)
	slices.Sort(starts)
	return starts, end
}

// strip fills k from a block of text, and appends the separators that open a keyword.
func (s *KeywordSet) strip(k *skeleton, text string, pos int, starts []int) (_ []int, end int) {
	steps, probes := k.steps[:0], k.probes[:0]
	last, inWord := skipped, kindBefore(text, pos)&wordPart != 0
	for block := text[:min(len(text), pos+skeletonBlock)]; pos < len(block); {
		start, b := pos, block[pos]
		bone, isWord := rune(asciiBones[b]), false
		switch {
		case b < utf8.RuneSelf && bone == skipped:
			if s.openers[b] {
				starts = append(starts, pos)
			}
			pos, inWord = pos+1, false
			continue
		case b < utf8.RuneSelf:
			pos, isWord = pos+1, bone != ambiguous
		default:
			bone = fold.HanAt(text, pos)
			if bone != 0 && !isStroke(bone) {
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
			bone, isWord = r, class&wordPart != 0
		}

		p, next := probe{first: int32(len(steps)), offset: int32(start)}, step{golden, extendHash(0, bone)}
		repeat := bone == last
		if repeat {
			p.hash, next = next.plus, step{1, 0} // a repeat is a bone only for the probe that starts at it
		}
		last = bone
		if bone == ambiguous || repeat && bone >= utf8.RuneSelf {
			next = unknown
		} else if bone < utf8.RuneSelf && !s.sieve.cutsWords {
			for ; pos < len(block) && rune(asciiBones[block[pos]]) > ambiguous; pos++ {
				bone = rune(asciiBones[block[pos]])
				if bone != last {
					next, last = step{next.times * golden, extendHash(next.plus, bone)}, bone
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
