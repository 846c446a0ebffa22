package classify

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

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
		folded, e, tracker := t.View(fold.Full).Text, new(extractor), newTracker(kinds, concepts)
		e.reset(kinds)
		var token Token
		for i, w := range words {
			e.read(folded, words[i:i+1])
			lexical := len(e.features)
			tracker.read(e)
			hashes := token.Lexical[:0]
			for _, f := range e.features {
				hashes = append(hashes, f.hash)
			}
			token = Token{hashes[:lexical], hashes[lexical:], w.Opens}
			if !yield(token) {
				return
			}
		}
	}
}

// batchWords is how many words are read at once. Each step is a short loop over
// a batch, with few branches to mispredict and many cache misses overlapping.
const batchWords = 256

// A wordSet has a bit for each word of a batch.
type wordSet [batchWords / 64]uint64

func (s *wordSet) add(word uint8, bit int) { s[word/64] |= uint64(bit) << (word % 64) }

func (s *wordSet) all(yield func(uint8) bool) {
	for i, rest := range s {
		for ; rest != 0; rest &= rest - 1 {
			if !yield(uint8(64*i + bits.TrailingZeros64(rest))) {
				return
			}
		}
	}
}

// A feature belongs to the word of a batch that completes it.
type feature struct {
	hash uint64
	// weights has a signed byte for each lane, once the feature has been looked up.
	weights uint64
	// next is 1 + the index of the same word's next feature, or 0.
	next uint16
	word uint8
}

// An extractor turns the words of a text into hashed features, batch by batch.
// A word's features depend only on it and on those before it.
type extractor struct {
	kinds Features
	// words is the batch, and before counts the words of earlier ones.
	words    []fold.Word
	before   int
	features []feature
	// history has the hashes of the batch, after the last few of earlier ones and
	// with a full stop before each sentence. at says where in it each word is.
	history [4 * batchWords]uint64
	at      [batchWords]uint16
	end     int
	// marks has the words that open a sentence, and the stops and commas.
	marks   wordSet
	phrases phraseSearch
}

// reset starts as if after a full stop.
func (e *extractor) reset(kinds Features) {
	e.kinds, e.words, e.before, e.end = kinds, nil, 0, longestPhrase
	clear(e.history[:longestPhrase])
	e.history[longestPhrase-1] = fold.StopHash
}

// back returns the hash that comes n places before a word of the batch.
func (e *extractor) back(word uint8, n uint16) uint64 {
	return e.history[(e.at[word]-n)%uint16(len(e.history))]
}

// read takes the next batch, and makes the features of the words themselves.
func (e *extractor) read(text string, words []fold.Word) {
	e.remember(words)
	const mostPerWord = 4
	all, n := slices.Grow(e.features[:0], mostPerWord*len(words))[:mostPerWord*len(words)], 0
	has := func(kind Features) int { return oneIf(e.kinds&kind != 0) }
	singles, pairs, triples, chineseTriples, stems := has(Words), has(Pairs), has(Triples), has(ChineseTriples), has(Stems)
	for i := range words {
		// A feature that is not wanted is overwritten by the next.
		w, out, added := &words[i], (*[mostPerWord]feature)(all[n:]), 0
		add := func(hash uint64, wanted int) {
			f := &out[added&(mostPerWord-1)]
			f.hash, f.word = hash, uint8(i)
			added += wanted
		}
		pair := fold.Mix(e.back(uint8(i), 1), w.Hash)
		add(w.Hash, singles)
		add(pair, pairs)
		if w.Kind == fold.Ideograph {
			add(fold.Mix(pair, e.back(uint8(i), 2)), triples|chineseTriples)
		} else if triples != 0 {
			add(fold.Mix(pair, e.back(uint8(i), 2)), 1)
		}
		if w.Kind == fold.Letters && int(w.Start)+stemLength <= len(text) {
			add(fold.Mix(uint64(Stems), packStem(text[w.Start:])), stems&oneIf(w.Size >= stemLength))
		}
		n += added
	}
	e.features = all[:n]
	for i := range len(words) * has(Skips) {
		e.features = append(e.features, feature{hash: fold.Mix(e.back(uint8(i), 2)+uint64(Skips), words[i].Hash), word: uint8(i)})
	}
	if e.kinds&Subwords != 0 {
		e.addSubwords(text)
	}
}

func (e *extractor) remember(words []fold.Word) {
	e.before, e.words = e.before+len(e.words), words
	end := copy(e.history[:], e.history[e.end-longestPhrase:e.end])
	e.marks = wordSet{}
	for i := range words {
		w := &words[i]
		if w.Opens || w.Kind == fold.Symbol {
			e.marks.add(uint8(i), oneIf(w.Opens || w.Hash == fold.StopHash || w.Hash == fold.CommaHash))
			if w.Opens && e.kinds&SentenceStarts != 0 {
				e.history[end], e.history[end+1] = 0, fold.StopHash
				end += 2
			}
		}
		e.history[end], e.at[uint8(i)] = w.Hash, uint16(end)
		end++
	}
	e.end = end
}

func (e *extractor) addSubwords(text string) {
	for i, w := range e.words {
		for at := int(w.Start); w.Kind == fold.Letters && at+subwordLength <= w.End(); at++ {
			e.features = append(e.features, feature{hash: fold.Mix(uint64(Subwords), uint64(packSubword(text[at:]))), word: uint8(i)})
		}
	}
}

func packSubword(s string) uint32 { return binary.BigEndian.Uint32([]byte(s[:subwordLength])) }
func packStem(s string) uint64    { return uint64(packSubword(s))<<8 | uint64(s[stemLength-1]) }

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
