package classify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// Concepts maps the words and phrases that mean one thing, in any language, to
// one feature, so that what is learned of one holds for the rest.
//
// It is a trie that is read backwards from a phrase's last token: a value is a
// concept's number, plus continues if a longer phrase ends the same way.
type Concepts struct{ phrases table }

const (
	longestPhrase = 8
	continues     = 1 << 8

	// The first two concepts are built in.
	conceptStop, conceptComma, firstListedConcept = 1, 2, 3
)

// ParseConcepts reads lines of the form "name: phrase, phrase". Lines with the
// same name add up, and # starts a comment line.
func ParseConcepts(source string) (Concepts, error) {
	numbers, values := map[string]uint16{}, map[uint64]uint16{}
	for i, line := range strings.Split(source, "\n") {
		line = strings.TrimSpace(fold.Full.Fold(line))
		if line == "" || line[0] == '#' {
			continue
		}
		name, phrases, ok := strings.Cut(line, ":")
		if !ok {
			return Concepts{}, fmt.Errorf("line %d: want \"name: phrase, phrase\"", i+1)
		}
		name = strings.TrimSpace(name)
		if numbers[name] == 0 {
			numbers[name] = uint16(firstListedConcept + len(numbers))
		}
		if numbers[name] >= continues {
			return Concepts{}, fmt.Errorf("line %d: more than %d concepts", i+1, continues-firstListedConcept)
		}
		for phrase := range strings.SplitSeq(strings.ReplaceAll(phrases, "、", ","), ",") {
			if err := addPhrase(values, phrase, numbers[name]); err != nil {
				return Concepts{}, fmt.Errorf("line %d: %q %w", i+1, strings.TrimSpace(phrase), err)
			}
		}
	}
	// Most lookups miss, and a sparse table lets them miss at once.
	phrases := newTable(8 * len(values))
	for _, hash := range slices.Sorted(maps.Keys(values)) {
		if !phrases.put(hash, values[hash]) {
			return Concepts{}, fmt.Errorf("two of the %d phrases share a hash; add or remove any phrase", len(values))
		}
	}
	return Concepts{phrases}, nil
}

func addPhrase(values map[uint64]uint16, phrase string, concept uint16) error {
	var hashes []uint64
	var z tokenizer
	for t, ok := z.next(phrase, true); ok; t, ok = z.next(phrase, true) {
		hashes = append(hashes, t.hash)
	}
	if len(hashes) == 0 {
		return nil
	}
	if len(hashes) > longestPhrase {
		return fmt.Errorf("has %d words or characters, the limit is %d", len(hashes), longestPhrase)
	}
	slices.Reverse(hashes)
	key := hashes[0]
	for _, hash := range hashes[1:] {
		values[key] |= continues
		key = mix(key, hash)
	}
	if earlier := values[key] &^ continues; earlier != 0 && earlier != concept {
		return fmt.Errorf("is already under another name")
	}
	values[key] |= concept
	return nil
}

// ending returns the longest phrase that ends with the newest of the tokens.
func (c Concepts) ending(recent *[longestPhrase]uint64, newest uint) (concept uint8, length uint) {
	key := recent[newest%longestPhrase]
	switch {
	case key == stopHash:
		return conceptStop, 1
	case key == commaHash:
		return conceptComma, 1
	case len(c.phrases) <= slotSize:
		return 0, 0
	}
	for n := uint(1); n <= longestPhrase; n++ {
		value := c.phrases.get(key)
		if uint8(value) != 0 {
			concept, length = uint8(value), n
		}
		if value&continues == 0 {
			break
		}
		key = mix(key, recent[(newest-n)%longestPhrase])
	}
	return concept, length
}

// Phrases splits the start of a text into tokens, keeping a concept's together.
func (c Concepts) Phrases(text string) []string {
	const most = 30
	text = fold.Full.Fold(text)
	features := newExtractor(0, c)
	var z tokenizer
	var tokenStarts, starts []int
	for t, ok := z.next(text, true); ok && len(starts) < most; t, ok = z.next(text, true) {
		features.lexical(nil, text, t)
		_, length := c.ending(&features.recent, features.position)
		tokenStarts = append(tokenStarts, t.start)
		start := tokenStarts[max(0, len(tokenStarts)-max(1, int(length)))]
		for len(starts) > 0 && starts[len(starts)-1] >= start {
			starts = starts[:len(starts)-1]
		}
		starts = append(starts, start)
	}
	starts = append(starts, z.offset)
	phrases := make([]string, len(starts)-1)
	for i := range phrases {
		phrases[i] = text[starts[i]:starts[i+1]]
	}
	return phrases
}
