package classify

import (
	"iter"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// Features is a set of kinds of feature. Their values are part of the model format.
type Features uint16

// The kinds of feature. A Chinese character counts as a word.
const (
	// Words are single words.
	Words Features = 1 << iota
	// Pairs are two adjacent words.
	Pairs
	// Triples are three adjacent words.
	Triples
	// Skips are two words with one between them.
	Skips
	// Stems are the first five letters of longer words.
	Stems
	// Subwords are runs of four letters, which survive misspelling.
	Subwords
	// ConceptPairs are concepts, alone and with each one shortly before them.
	ConceptPairs
	// ConceptTriples are three concepts close together.
	ConceptTriples
	// ClosePairs tell the concept pairs that are a few words apart from the rest.
	ClosePairs
	// CountOnce lets a feature add to a window only once, so that a page about
	// a subject does not add up by repeating its words.
	CountOnce

	allFeatures = CountOnce<<1 - 1
)

// FeatureNames gives each kind its name in a recipe.
var FeatureNames = map[string]Features{
	"words": Words, "pairs": Pairs, "triples": Triples, "skips": Skips, "stems": Stems,
	"subwords": Subwords, "concept_pairs": ConceptPairs, "concept_triples": ConceptTriples,
	"close_pairs": ClosePairs, "count_once": CountOnce,
}

const (
	stemLength, subwordLength = 5, 4
	// A concept combines with up to conceptMemory earlier ones of its
	// sentence, if they are within conceptReach tokens.
	conceptMemory, conceptReach = 5, 12
	closeReach                  = 3
	// mostFeatures is more than one token can have.
	mostFeatures = 64
)

// Extract yields the two groups of features of each token, for training.
func Extract(text string, kinds Features, concepts Concepts) iter.Seq2[[]uint64, []uint64] {
	return func(yield func(lexical, conceptual []uint64) bool) {
		var lexical, conceptual [mostFeatures]uint64
		var z tokenizer
		folded, e := fold.Full.Fold(text), newExtractor(kinds, concepts)
		for t, ok := z.next(folded, true); ok && yield(e.lexical(lexical[:0], folded, t), e.conceptual(conceptual[:0])); {
			t, ok = z.next(folded, true)
		}
	}
}

// An extractor turns each token of a text into hashed features, which depend
// only on that token and those before it.
type extractor struct {
	kinds    Features
	concepts Concepts

	position uint
	recent   [longestPhrase]uint64
	// seen holds the latest concepts, newest first.
	seen  [conceptMemory]mention
	count int
}

type mention struct {
	concept  uint8
	position uint
}

// newExtractor starts as if after a full stop.
func newExtractor(kinds Features, concepts Concepts) extractor {
	e := extractor{kinds: kinds, concepts: concepts, count: 1}
	e.recent[0], e.seen[0].concept = stopHash, conceptStop
	return e
}

// lexical appends the features that are made of the words themselves. It must
// be called for every token, before conceptual.
func (e *extractor) lexical(out []uint64, text string, t token) []uint64 {
	previous, beforeThat := e.recent[e.position%longestPhrase], e.recent[(e.position-1)%longestPhrase]
	e.position++
	e.recent[e.position%longestPhrase] = t.hash
	if e.kinds&Words != 0 {
		out = append(out, t.hash)
	}
	pair := mix(previous, t.hash)
	if e.kinds&Pairs != 0 {
		out = append(out, pair)
	}
	if e.kinds&Triples != 0 {
		out = append(out, mix(pair, beforeThat))
	}
	if e.kinds&Skips != 0 {
		out = append(out, mix(beforeThat+uint64(Skips), t.hash))
	}
	if !t.word {
		return out
	}
	word := text[t.start:t.end]
	if e.kinds&Stems != 0 && len(word) >= stemLength {
		out = append(out, mix(uint64(Stems), pack(word[:stemLength])))
	}
	if e.kinds&Subwords != 0 {
		for i := 0; i+subwordLength <= len(word); i++ {
			out = append(out, mix(uint64(Subwords), pack(word[i:i+subwordLength])))
		}
	}
	return out
}

func pack(s string) (packed uint64) {
	for i := range len(s) {
		packed = packed<<8 | uint64(s[i])
	}
	return packed
}

// conceptual appends the features of the concept, if any, that the latest token ends.
func (e *extractor) conceptual(out []uint64) []uint64 {
	if e.kinds&(ConceptPairs|ConceptTriples) == 0 {
		return out
	}
	concept, length := e.concepts.ending(&e.recent, e.position)
	if concept == 0 {
		return out
	}
	if concept == conceptStop {
		e.seen[0], e.count = mention{conceptStop, e.position}, 1
		return out
	}
	// A phrase takes the place of the shorter ones inside it.
	before := e.position - min(length, e.position)
	earlier := e.seen[:e.count]
	for len(earlier) > 0 && earlier[0].position > before {
		earlier = earlier[1:]
	}
	for len(earlier) > 0 && before-earlier[len(earlier)-1].position > conceptReach {
		earlier = earlier[:len(earlier)-1]
	}
	if concept != conceptComma {
		out = e.combine(out, concept, earlier, before)
	}
	e.count = 1 + copy(e.seen[1:], earlier)
	e.seen[0] = mention{concept, e.position}
	return out
}

func (e *extractor) combine(out []uint64, concept uint8, earlier []mention, before uint) []uint64 {
	const alone, adjacent, near, triple = 0, 1 << 24, 2 << 24, 3 << 24
	feature := func(shape uint64, first, second uint8) uint64 {
		return mix(uint64(ConceptPairs), shape|uint64(first)<<16|uint64(second)<<8|uint64(concept))
	}
	if e.kinds&ConceptPairs != 0 {
		out = append(out, feature(alone, 0, 0))
		if len(earlier) > 0 && before-earlier[0].position <= 1 {
			out = append(out, feature(adjacent, 0, earlier[0].concept))
		}
		for _, m := range earlier {
			if m.concept < firstListedConcept {
				continue
			}
			out = append(out, feature(near, 0, m.concept))
			if e.kinds&ClosePairs != 0 && before-m.position <= closeReach {
				out = append(out, feature(near, 1, m.concept))
			}
		}
	}
	if e.kinds&ConceptTriples != 0 {
		for i, second := range earlier[:min(len(earlier), 3)] {
			for _, first := range earlier[i+1 : min(len(earlier), i+3)] {
				out = append(out, feature(triple, first.concept, second.concept))
			}
		}
	}
	return out
}
