package classify

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// Concepts maps the words and phrases that mean one thing, in any language, to
// one feature, so that what is learned of one holds for the rest.
//
// It is a trie that is read backwards from a phrase's last word: a value is a
// concept's number, plus continues if a longer phrase ends the same way.
type Concepts struct {
	phrases table
	filter  slotFilter
	// salt keeps these concepts' features apart from those of other files.
	salt uint64
}

func conceptsOf(phrases table) Concepts { return Concepts{phrases: phrases, filter: phrases.filter()} }

// For returns the concepts as they are in a file whose first column has that name.
func (c Concepts) For(column string) Concepts {
	c.salt = uint64(crc32.ChecksumIEEE([]byte(column))) << 16
	return c
}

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
	return conceptsOf(phrases), nil
}

func addPhrase(values map[uint64]uint16, phrase string, concept uint16) error {
	words, _ := fold.NewText(phrase).Words()
	if len(words) == 0 {
		return nil
	}
	if len(words) > longestPhrase {
		return fmt.Errorf("has %d words or characters, the limit is %d", len(words), longestPhrase)
	}
	slices.Reverse(words)
	key := words[0].Hash
	for _, w := range words[1:] {
		values[key] |= continues
		key = fold.Mix(key, w.Hash)
	}
	if earlier := values[key] &^ continues; earlier != 0 && earlier != concept {
		return fmt.Errorf("is already under another name")
	}
	values[key] |= concept
	return nil
}

// A phraseEnd is the longest phrase that ends with a word, and how many words it has.
type phraseEnd struct{ concept, length uint8 }

// A probe reads the trie backwards from one word.
type probe struct {
	key  uint64
	word uint8
}

// phraseSearch is the result of Concepts.find for a batch, and its scratch space.
type phraseSearch struct {
	ends [batchWords]phraseEnd
	// found has the words that end a phrase.
	found  wordSet
	probes [batchWords]probe
}

// find looks for phrases in the extractor's batch. All probes take one step at a time.
func (c Concepts) find(e *extractor) {
	search := &e.phrases
	search.ends, search.found = [batchWords]phraseEnd{}, wordSet{}
	alive := search.begin(e.words, c.filter)
	for length := uint8(1); length <= longestPhrase && alive > 0 && len(c.phrases) > slotSize; length++ {
		alive = search.extend(search.lookUp(c.phrases, alive, length), e, c.filter, length)
	}
}

// Each of the next three returns how many probes are left.

func (s *phraseSearch) begin(words []fold.Word, filter slotFilter) (alive int) {
	for i := range words {
		s.probes[uint8(alive)] = probe{words[i].Hash, uint8(i)}
		alive += filter.mayHave(words[i].Hash)
	}
	return alive
}

func (s *phraseSearch) lookUp(phrases table, count int, length uint8) (alive int) {
	for _, p := range s.probes[:count] {
		value := phrases.get(p.key)
		if uint8(value) != 0 {
			s.ends[p.word] = phraseEnd{uint8(value), length}
			s.found.add(p.word, 1)
		}
		s.probes[uint8(alive)] = p
		alive += int(value / continues & 1)
	}
	return alive
}

func (s *phraseSearch) extend(count int, e *extractor, filter slotFilter, length uint8) (alive int) {
	for _, p := range s.probes[:count] {
		p.key = fold.Mix(p.key, e.back(p.word, uint16(length)))
		s.probes[uint8(alive)] = p
		alive += filter.mayHave(p.key)
	}
	return alive
}

// endAt returns the phrase that find found to end with a word, unless that is a stop or a comma.
func (e *extractor) endAt(word uint8) phraseEnd {
	switch e.words[word].Hash {
	case fold.StopHash:
		return phraseEnd{conceptStop, 1}
	case fold.CommaHash:
		return phraseEnd{conceptComma, 1}
	}
	return e.phrases.ends[word]
}

// Phrases splits the start of a text into words, and keeps those of a concept together.
func (c Concepts) Phrases(text string) []string {
	const most = 30
	t := fold.NewText(text)
	defer t.Release()
	words, _ := t.Words()
	words, text = words[:min(len(words), most)], t.View(fold.Full).Text
	var e extractor
	e.reset(0)
	e.remember(words)
	c.find(&e)
	var starts []int
	for i := range words {
		start := int(words[max(0, i+1-max(1, int(e.endAt(uint8(i)).length)))].Start)
		for len(starts) > 0 && starts[len(starts)-1] >= start {
			starts = starts[:len(starts)-1]
		}
		starts = append(starts, start)
	}
	phrases := make([]string, len(starts))
	for i, start := range starts {
		end := words[len(words)-1].End()
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		phrases[i] = text[start:end]
	}
	return phrases
}
