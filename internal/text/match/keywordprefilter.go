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
			hash, last = extendHash(hash, char), char
			s.words[hash>>s.shift] |= prefixBits(hash)
		}
	}
	s.words[hash>>s.shift] |= endBits(hash)
	s.cutsWords = s.cutsWords || !wholeWord && last != skipped && last < utf8.RuneSelf
}

// filter appends the offsets of the block's probes that could start a keyword.
//
// All probes take one step at a time. Their words are fetched in a loop of its own,
// so that cache misses overlap, and the common outcomes take no branch.
func (s *keywordPrefilter) filter(k *canonicalBlock, starts []int) []int {
	steps, probes, words, shift := k.steps, k.probes, s.words, s.shift&63
	rounds := mostSteps
	if s.cutsWords {
		rounds = longestStep
	}
	for round := 0; round < rounds && len(probes) > 0; round++ {
		found := k.found[:len(probes)]
		for i := range probes {
			p := &probes[i]
			next := steps[int(p.first)+round]
			p.hash = p.hash*next.times + next.plus
			found[i] = words[p.hash>>shift]
		}
		alive := 0
		for i, word := range found {
			p := probes[i]
			lacksPrefix := prefixBits(p.hash) &^ word
			if lacksPrefix|endBits(p.hash)&^word == 0 || p.hash == unknown.plus {
				starts = append(starts, int(p.offset))
				continue
			}
			probes[alive] = p
			alive += oneIf(lacksPrefix == 0)
		}
		probes = probes[:alive]
	}
	for _, p := range probes {
		starts = append(starts, int(p.offset))
	}
	return starts
}

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
