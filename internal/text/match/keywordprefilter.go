package match

import (
	"math/bits"
	"math/rand/v2"
	"unicode/utf8"
)

// A keywordPrefilter rules out nearly every place in a text as the start of a
// keyword without touching the trie, which for a long list does not fit in the
// cache. It is a Bloom filter of the keywords' canonical forms and their prefixes.
type keywordPrefilter struct {
	words []uint64
	shift uint8
	// cutsWords says that a keyword can start or end inside a word of the text.
	cutsWords bool
}

const (
	// A probe that survives mostSteps steps, or meets a word of over longestStep
	// bytes, is handed to the trie. The filter therefore needs only the first
	// longestPrefix canonical characters of a keyword.
	mostSteps, longestStep = 4, 16
	longestPrefix          = mostSteps*longestStep + 1
)

// A hash picks one word, and in it the bits that say that some keyword starts
// this way, or ends here. A table of masks is quicker than computing the bits.
var prefixMasks, endMasks = randomMasks(2), randomMasks(4)

const maskCount = 1024

func randomMasks(ones int) (masks [maskCount]uint64) {
	rng := rand.New(rand.NewPCG(uint64(ones), golden))
	for i := range masks {
		for bits.OnesCount64(masks[i]) < ones {
			masks[i] |= 1 << rng.IntN(64)
		}
	}
	return masks
}

// spread lets every bit of a hash count in all of them.
func spread(hash uint64) uint64 { return (hash ^ hash>>37) * golden }

func prefixBits(hash uint64) uint64 { return prefixMasks[hash>>28%maskCount] }
func endBits(hash uint64) uint64    { return endMasks[hash>>18%maskCount] }

// newKeywordPrefilter returns an empty prefilter for about the given number of prefixes.
func newKeywordPrefilter(prefixes int) keywordPrefilter {
	const prefixesPerWord = 6
	order := max(8, bits.Len(uint(prefixes/prefixesPerWord)))
	return keywordPrefilter{words: make([]uint64, 1<<order), shift: uint8(64 - order)}
}

// add takes a folded keyword.
func (s *keywordPrefilter) add(keyword string, wholeWord bool) {
	var hash uint64
	last, depth := skipped, 0
	for _, r := range keyword {
		char := canonical(r)
		if char == ambiguous {
			wholeWord = false
			break
		}
		if char == last && char >= utf8.RuneSelf {
			// A repeated character in the text goes to the trie anyway. Marking the
			// end of a keyword such as 人人 would send every single 人 there too.
			return
		}
		if char != skipped && char != last {
			depth++
			if depth > longestPrefix {
				return
			}
			hash, last = stepOf(char).extend(hash), char
			s.words[spread(hash)>>s.shift] |= prefixBits(spread(hash))
		}
	}
	s.words[spread(hash)>>s.shift] |= endBits(spread(hash))
	s.cutsWords = s.cutsWords || !wholeWord && last != skipped && last < utf8.RuneSelf
}

// filter appends the offsets of the block's probes that could be a keyword, and
// leaves in the block those that are still the start of one after the last round.
func (s *keywordPrefilter) filter(k *canonicalBlock, starts []int) []int {
	rounds := mostSteps
	if s.cutsWords {
		rounds = longestStep
	}
	for ; rounds > 0 && k.probeCount > 0; rounds-- {
		for _, offset := range k.passed[:s.advance(k)] {
			starts = append(starts, int(offset))
		}
	}
	return starts
}

// advance has every probe take a step, and returns how many have passed. It takes
// no branch on what it reads, so that its cache misses overlap.
func (s *keywordPrefilter) advance(k *canonicalBlock) (passed uint) {
	words, shift, alive := s.words, s.shift&63, uint(0)
	for _, p := range k.probes[:k.probeCount] {
		next := k.steps[p.next%blockSlots]
		p.hash, p.next = next.extend(p.hash), p.next+1
		hash := spread(p.hash)
		lacks := ^words[hash>>shift]
		if next.bits == unknownBits {
			lacks = 0
		}
		k.passed[passed%blockSlots], k.probes[alive%blockSlots] = p.offset, p
		prefix := prefixBits(hash) & lacks
		ends := uint(oneIf(prefix|endBits(hash)&lacks == 0))
		passed, alive = passed+ends, alive+uint(oneIf(prefix == 0))-ends
	}
	k.probeCount = alive
	return passed
}

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
