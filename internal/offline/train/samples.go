package train

import "github.com/moderatord/moderatord/internal/classify"

// A sample is an example as the optimizer reads it.
type sample struct {
	Example
	weight float64
	// derived marks a copy made for training, which says nothing of error rates.
	derived bool
	fold    int
	// features holds indexes into the vocabulary, token after token.
	features []int32
	tokens   []tokenFeatures
}

// tokenFeatures says where in a sample's features a token's two kinds end.
type tokenFeatures struct{ lexicalEnd, end int32 }

// A vocabulary numbers the features of the training set.
type vocabulary struct {
	indexes    map[uint64]int32
	hashes     []uint64
	conceptual []bool
}

func (v *vocabulary) appendIndexes(indexes []int32, hashes []uint64, conceptual bool) []int32 {
	for _, hash := range hashes {
		index, known := v.indexes[hash]
		if !known {
			index = int32(len(v.hashes))
			v.indexes[hash], v.hashes, v.conceptual = index, append(v.hashes, hash), append(v.conceptual, conceptual)
		}
		indexes = append(indexes, index)
	}
	return indexes
}

func (v *vocabulary) encode(s *sample, kinds classify.Features, concepts classify.Concepts) {
	for lexical, conceptual := range classify.Extract(s.Text, kinds, concepts) {
		s.features = v.appendIndexes(s.features, lexical, false)
		lexicalEnd := len(s.features)
		s.features = v.appendIndexes(s.features, conceptual, true)
		s.tokens = append(s.tokens, tokenFeatures{int32(lexicalEnd), int32(len(s.features))})
	}
}
