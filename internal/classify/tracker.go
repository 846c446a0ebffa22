package classify

import "github.com/moderatord/moderatord/internal/text/fold"

const (
	// A concept combines with up to conceptMemory earlier ones of its
	// sentence, if they are within conceptReach words.
	conceptMemory, conceptReach = 5, 12
	closeReach                  = 3
)

// A tracker follows the concepts of one model file through a text, and makes features of them.
type tracker struct {
	kinds    Features
	concepts Concepts
	// seen holds the latest concepts, newest first.
	seen  [conceptMemory]mention
	count int
}

type mention struct {
	concept  uint8
	position uint
}

// newTracker starts as if after a full stop.
func newTracker(kinds Features, concepts Concepts) tracker {
	return tracker{kinds: kinds, concepts: concepts, seen: [conceptMemory]mention{{concept: conceptStop}}, count: 1}
}

// conceptual appends the features of the concept, if any, that w ends. The extractor has just read w.
func (t *tracker) conceptual(out []uint64, e *extractor, w fold.Word) []uint64 {
	position := e.position
	if w.Opens && t.kinds&SentenceStarts != 0 {
		t.seen[0], t.count = mention{conceptStop, position - 1}, 1
	}
	concept, length := t.concepts.ending(&e.recent, position)
	if concept == 0 {
		return out
	}
	if concept == conceptStop {
		t.seen[0], t.count = mention{conceptStop, position}, 1
		return out
	}
	// A phrase takes the place of the shorter ones inside it.
	before := position - min(length, position)
	earlier := t.seen[:t.count]
	for len(earlier) > 0 && earlier[0].position > before {
		earlier = earlier[1:]
	}
	for len(earlier) > 0 && before-earlier[len(earlier)-1].position > conceptReach {
		earlier = earlier[:len(earlier)-1]
	}
	if concept != conceptComma {
		out = t.combine(out, concept, earlier, before)
	}
	t.count = 1 + copy(t.seen[1:], earlier)
	t.seen[0] = mention{concept, position}
	return out
}

func (t *tracker) combine(out []uint64, concept uint8, earlier []mention, before uint) []uint64 {
	const alone, adjacent, near, triple = 0, 1 << 24, 2 << 24, 3 << 24
	feature := func(shape uint64, first, second uint8) uint64 {
		return fold.Mix(uint64(ConceptPairs)+t.concepts.salt, shape|uint64(first)<<16|uint64(second)<<8|uint64(concept))
	}
	if t.kinds&ConceptPairs != 0 {
		out = append(out, feature(alone, 0, 0))
		if len(earlier) > 0 && before-earlier[0].position <= 1 {
			out = append(out, feature(adjacent, 0, earlier[0].concept))
		}
		for _, m := range earlier {
			if m.concept < firstListedConcept {
				continue
			}
			out = append(out, feature(near, 0, m.concept))
			if t.kinds&ClosePairs != 0 && before-m.position <= closeReach {
				out = append(out, feature(near, 1, m.concept))
			}
		}
	}
	if t.kinds&ConceptTriples != 0 {
		for i, second := range earlier[:min(len(earlier), 3)] {
			for _, first := range earlier[i+1 : min(len(earlier), i+3)] {
				out = append(out, feature(triple, first.concept, second.concept))
			}
		}
	}
	return out
}
