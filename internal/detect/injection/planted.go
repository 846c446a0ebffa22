package injection

import (
	"slices"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// topicDiscount is the points that a sentence loses if all its words are also in the rest of the text.
const topicDiscount = 5

// discountOnTopic lowers the sentences that are about the text around them: a
// mail's own request shares its words, and a planted one seldom does. Other such
// sentences are not counted as that text, so repeating an order gains nothing.
func discountOnTopic(words []fold.Word, sentences []classify.Passage) {
	inRest := map[uint64]bool{}
	topics := make([][]uint64, len(sentences))
	for i, s := range sentences {
		for at := wordAt(words, s.Start); at < len(words) && int(words[at].Start) < s.End; at++ {
			if topic := topicAt(words, at); topic != 0 && !slices.Contains(topics[i], topic) {
				topics[i], inRest[topic] = append(topics[i], topic), false
			}
		}
	}
	next := 0
	for at, w := range words {
		for next < len(sentences) && sentences[next].End <= int(w.Start) {
			next++
		}
		if topic := topicAt(words, at); topic != 0 && (next == len(sentences) || int(w.Start) < sentences[next].Start) {
			if _, wanted := inRest[topic]; wanted {
				inRest[topic] = true
			}
		}
	}
	for i := range sentences {
		shared := 0.0
		for _, topic := range topics[i] {
			if inRest[topic] {
				shared++
			}
		}
		sentences[i].Points -= topicDiscount * shared / float64(len(topics[i])+1)
	}
}

// topicAt returns the hash of a longer word or of two Chinese characters, or else 0.
func topicAt(words []fold.Word, at int) uint64 {
	const shortest = 5
	switch w := words[at]; {
	case w.Kind == fold.Letters && w.Size >= shortest:
		return w.Hash
	case w.Kind == fold.Ideograph && at > 0 && words[at-1].Kind == fold.Ideograph:
		return fold.Mix(words[at-1].Hash, w.Hash)
	}
	return 0
}

// wordAt returns the index of the first word that starts at or after an offset of the folded text.
func wordAt(words []fold.Word, offset int) int {
	i, _ := slices.BinarySearchFunc(words, offset, func(w fold.Word, offset int) int { return int(w.Start) - offset })
	return i
}
