package classify

import (
	"slices"

	"github.com/moderatord/moderatord/internal/text/fold"
)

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
	// seen is a ring. From oldest up to end, it holds the mentions that a new one may combine with.
	seen        [8]mention
	oldest, end int
}

// A mention's position counts the words up to its last.
type mention struct {
	concept  uint8
	position int
}

// newTracker starts as if after a full stop.
func newTracker(kinds Features, concepts Concepts) tracker {
	t := tracker{kinds: kinds, concepts: concepts}
	t.stop(0)
	return t
}

func (t *tracker) stop(position int) {
	t.seen[0], t.oldest, t.end = mention{conceptStop, position}, 0, 1
}

// earlier returns the latest mention for 0, the one before it for 1, and so on.
func (t *tracker) earlier(n int) *mention { return &t.seen[(t.end-1-n)&7] }

// read adds the features of the concepts in the extractor's batch.
func (t *tracker) read(e *extractor) {
	t.concepts.find(e)
	marked := e.marks
	for i, found := range e.phrases.found {
		marked[i] |= found
	}
	for word := range marked.all {
		position, found := e.before+int(word)+1, e.endAt(word)
		if e.words[word].Opens && t.kinds&SentenceStarts != 0 {
			t.stop(position - 1)
		}
		if found.concept == conceptStop {
			t.stop(position)
		}
		if found.concept <= conceptStop {
			continue
		}
		// A phrase takes the place of the shorter ones inside it.
		before := max(0, position-int(found.length))
		for t.end > t.oldest && t.earlier(0).position > before {
			t.end--
		}
		for t.end > t.oldest && before-t.seen[t.oldest&7].position > conceptReach {
			t.oldest++
		}
		if found.concept != conceptComma {
			e.features = t.combine(e.features, word, found.concept, before)
		}
		t.seen[t.end&7] = mention{found.concept, position}
		t.end++
		t.oldest = max(t.oldest, t.end-conceptMemory)
	}
}

// combine appends the features of a concept that starts after the given position.
func (t *tracker) combine(features []feature, word, concept uint8, before int) []feature {
	const alone, adjacent, near, triple = 0, 1 << 24, 2 << 24, 3 << 24
	const most = 32
	features = slices.Grow(features, most)
	out, n := (*[most]feature)(features[len(features):][:most]), 0
	salt, count := uint64(ConceptPairs)+t.concepts.salt, t.end-t.oldest
	// A feature that is not wanted is overwritten by the next.
	add := func(shape uint64, first, second uint8, wanted int) {
		f := &out[n&(most-1)]
		f.hash, f.word = fold.Mix(salt, shape|uint64(first)<<16|uint64(second)<<8|uint64(concept)), word
		n += wanted
	}
	if t.kinds&ConceptPairs != 0 {
		add(alone, 0, 0, 1)
		add(adjacent, 0, t.earlier(0).concept, oneIf(count > 0)&oneIf(before-t.earlier(0).position <= 1))
		for i := range count {
			m := t.earlier(i)
			listed := oneIf(m.concept >= firstListedConcept)
			add(near, 0, m.concept, listed)
			if t.kinds&ClosePairs != 0 {
				add(near, 1, m.concept, listed&oneIf(before-m.position <= closeReach))
			}
		}
	}
	if t.kinds&ConceptTriples != 0 {
		for i := range min(count-1, 3) {
			second := t.earlier(i).concept
			add(triple, t.earlier(i+1).concept, second, 1)
			add(triple, t.earlier(i+2).concept, second, oneIf(i+2 < count))
		}
	}
	return features[:len(features)+n]
}
