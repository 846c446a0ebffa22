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
	// CountOnce lets a feature add to a sliding window only once, so that a
	// page about a subject does not add up by repeating its words.
	CountOnce
	// ChineseTriples are the triples that end in a Chinese character.
	ChineseTriples
	// SentenceStarts reads each line and each value in JSON or HTML as if a full
	// stop came before it. Every model of format 2 has it.
	SentenceStarts

	allFeatures = SentenceStarts<<1 - 1
)

// FeatureNames gives each kind its name in a recipe.
var FeatureNames = map[string]Features{
	"words": Words, "pairs": Pairs, "triples": Triples, "chinese_triples": ChineseTriples, "skips": Skips, "stems": Stems,
	"subwords": Subwords, "concept_pairs": ConceptPairs, "concept_triples": ConceptTriples,
	"close_pairs": ClosePairs, "count_once": CountOnce,
}

const stemLength, subwordLength = 5, 4

// Token is the features of one word, for training.
type Token struct {
	Lexical, Conceptual []uint64
	Opens               bool
}

// Extract yields the features of each word of a text. A Token is valid until the next.
func Extract(text string, kinds Features, concepts Concepts) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		t := fold.NewText(text)
		defer t.Release()
		words, _ := t.Words()
		folded, e, tracker := t.View(fold.Full).Text, newExtractor(kinds), newTracker(kinds, concepts)
		var token Token
		for _, w := range words {
			token.Lexical = e.lexical(token.Lexical[:0], folded, w)
			token.Conceptual, token.Opens = tracker.conceptual(token.Conceptual[:0], &e, w), w.Opens
			if !yield(token) {
				return
			}
		}
	}
}

// An extractor turns each word of a text into hashed features, which depend
// only on that word and those before it.
type extractor struct {
	kinds    Features
	position uint
	recent   [longestPhrase]uint64
}

// newExtractor starts as if after a full stop.
func newExtractor(kinds Features) extractor {
	return extractor{kinds: kinds, recent: [longestPhrase]uint64{fold.StopHash}}
}

// lexical appends the features that are made of the words themselves. It must
// be called for every word, in order.
func (e *extractor) lexical(out []uint64, text string, w fold.Word) []uint64 {
	if w.Opens && e.kinds&SentenceStarts != 0 {
		e.recent[e.position%longestPhrase], e.recent[(e.position-1)%longestPhrase] = fold.StopHash, 0
	}
	previous, beforeThat := e.recent[e.position%longestPhrase], e.recent[(e.position-1)%longestPhrase]
	e.position++
	e.recent[e.position%longestPhrase] = w.Hash
	if e.kinds&Words != 0 {
		out = append(out, w.Hash)
	}
	pair := fold.Mix(previous, w.Hash)
	if e.kinds&Pairs != 0 {
		out = append(out, pair)
	}
	if e.kinds&Triples != 0 || e.kinds&ChineseTriples != 0 && w.Kind == fold.Ideograph {
		out = append(out, fold.Mix(pair, beforeThat))
	}
	if e.kinds&Skips != 0 {
		out = append(out, fold.Mix(beforeThat+uint64(Skips), w.Hash))
	}
	if w.Kind != fold.Letters {
		return out
	}
	word := text[w.Start:w.End()]
	if e.kinds&Stems != 0 && len(word) >= stemLength {
		out = append(out, fold.Mix(uint64(Stems), pack(word[:stemLength])))
	}
	if e.kinds&Subwords != 0 {
		for i := 0; i+subwordLength <= len(word); i++ {
			out = append(out, fold.Mix(uint64(Subwords), pack(word[i:i+subwordLength])))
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
