package train

import "github.com/moderatord/moderatord/internal/classify"

// A vocabulary numbers the features of the training set.
type vocabulary struct {
	kinds    classify.Features
	concepts classify.Concepts
	indexes  map[uint64]int32
	// These three are indexed by a feature's number.
	hashes     []uint64
	conceptual []bool
	counts     []int32
	// texts saves extracting a text again for each output.
	texts map[string]*encoded
}

// encoded is a text as the optimizer reads it.
type encoded struct {
	// features holds numbers from the vocabulary, word after word.
	features []int32
	words    []wordFeatures
}

// wordFeatures says where in a text's features a word's two kinds end.
type wordFeatures struct {
	lexicalEnd, end int32
	opens           bool
}

func newVocabulary(kinds classify.Features, concepts classify.Concepts) *vocabulary {
	return &vocabulary{kinds: kinds, concepts: concepts, indexes: map[uint64]int32{}, texts: map[string]*encoded{}}
}

func (v *vocabulary) encode(text string) *encoded {
	if e, known := v.texts[text]; known {
		return e
	}
	e := &encoded{features: make([]int32, 0, len(text)), words: make([]wordFeatures, 0, len(text)/3)}
	for token := range classify.Extract(text, v.kinds, v.concepts) {
		e.features = v.appendNumbers(e.features, token.Lexical, false)
		lexicalEnd := len(e.features)
		e.features = v.appendNumbers(e.features, token.Conceptual, true)
		e.words = append(e.words, wordFeatures{int32(lexicalEnd), int32(len(e.features)), token.Opens})
	}
	v.texts[text] = e
	return e
}

func (v *vocabulary) appendNumbers(numbers []int32, hashes []uint64, conceptual bool) []int32 {
	for _, hash := range hashes {
		number, known := v.indexes[hash]
		if !known {
			number = int32(len(v.hashes))
			v.indexes[hash] = number
			v.hashes, v.conceptual, v.counts = append(v.hashes, hash), append(v.conceptual, conceptual), append(v.counts, 0)
		}
		v.counts[number]++
		numbers = append(numbers, number)
	}
	return numbers
}

// prune forgets the features that occur once, if there are more than a model
// keeps. They are most of a large vocabulary, and would only slow each step.
func (v *vocabulary) prune(most int) {
	if len(v.hashes) <= most {
		return
	}
	renumbered, kept := make([]int32, len(v.hashes)), int32(0)
	for old, count := range v.counts {
		renumbered[old] = -1
		if count > 1 {
			renumbered[old], v.hashes[kept], v.conceptual[kept], v.counts[kept] = kept, v.hashes[old], v.conceptual[old], count
			kept++
		}
	}
	v.hashes, v.conceptual, v.counts, v.indexes = v.hashes[:kept], v.conceptual[:kept], v.counts[:kept], nil
	for _, e := range v.texts {
		all, from := e.features, int32(0)
		e.features = e.features[:0]
		keepUpTo := func(end int32) int32 {
			for ; from < end; from++ {
				if number := renumbered[all[from]]; number >= 0 {
					e.features = append(e.features, number)
				}
			}
			return int32(len(e.features))
		}
		for i, w := range e.words {
			e.words[i] = wordFeatures{keepUpTo(w.lexicalEnd), keepUpTo(w.end), w.opens}
		}
	}
}
