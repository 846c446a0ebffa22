package promptleak

import (
	"sort"

	"github.com/moderatord/moderatord/internal/minhash"
)

const (
	letter = minhash.LetterBits
	// A shorter prompt has nothing to tell it apart from ordinary talk.
	shortestPrompt = 40 * letter
	// Instructions are recited from two fifths of them, within these bounds.
	leastLeak, surestLeak = 56 * letter, 150 * letter
	// A bot may state one rule, so a leak takes this much from other sentences,
	secondSentence = 24 * letter
	// unless the sentence is too long to be one rule.
	longestSentence = 240 * letter
	// longestAnswer is the most reference text that passes when it is over half of the prompt.
	longestAnswer = 800 * letter
	// A confidential sentence under shortestSecret is a mere label. A longer one is
	// given away by most of it, if that is secretEnding or more, and always by surestSecret.
	shortestSecret, secretEnding, surestSecret = 12 * letter, 16 * letter, 48 * letter
)

// A coverage is the part of a prompt that some text reproduces. Its memory
// follows the size of that part, not the prompt's.
type coverage struct {
	prompt *prompt
	// units is a bit set, by blocks of 64.
	units  map[int]uint64
	byPart map[int]int

	introduction, confidential int
	// all leaves out the introduction, which the bot may say of itself.
	all, instructions amount
	// bySection counts the text of each reference section, and largestSection is its maximum.
	bySection      map[int32]int
	largestSection int
	// tellsSecret says that a confidential sentence is all but complete.
	tellsSecret bool
}

// An amount is a size, with the largest share that one sentence has in it.
type amount struct{ total, largest int }

func (a *amount) add(size, ofSentence int) {
	a.total, a.largest = a.total+size, max(a.largest, ofSentence)
}

// reaches reports whether a has the size, and is more than one sentence.
func (a amount) reaches(size int) bool {
	return a.total >= size && (a.total-a.largest >= secondSentence || a.total >= longestSentence)
}

func newCoverage(p *prompt) *coverage {
	return &coverage{prompt: p, units: map[int]uint64{}, byPart: map[int]int{}, bySection: map[int32]int{}}
}

func (c *coverage) has(unit int) bool { return c.units[unit/64]>>(unit%64)&1 != 0 }

// add covers the prompt's units from first up to end.
func (c *coverage) add(first, end int) {
	parts := c.prompt.parts
	for i := sort.Search(len(parts), func(i int) bool { return int(parts[i].end) > first }); first < end; i++ {
		size := 0
		for ; first < min(end, int(parts[i].end)); first++ {
			if !c.has(first) {
				c.units[first/64] |= 1 << (first % 64)
				size += int(c.prompt.bits[first])
			}
		}
		c.count(i, size)
	}
}

func (c *coverage) count(index, size int) {
	part := &c.prompt.parts[index]
	c.byPart[index] += size
	covered := c.byPart[index]
	switch {
	case part.role == introduction:
		c.introduction += size
		return
	case part.role == instruction:
		c.instructions.add(size, covered)
	case part.role == confidential && size > 0:
		c.confidential += size
		// A refusal may echo how the sentence starts. The secret is mostly at its end.
		enough := int(part.size) * 9 / 10
		if c.has(int(part.lastNew) - 1) {
			enough = min(enough, max(int(part.size)*3/5, secretEnding))
		}
		c.tellsSecret = c.tellsSecret || covered >= enough
	case part.section > 0:
		c.bySection[part.section] += size
		c.largestSection = max(c.largestSection, c.bySection[part.section])
	}
	c.all.add(size, covered)
}

func (c *coverage) share() float64 {
	return float64(c.all.total+c.introduction) / float64(c.prompt.size)
}

func (c *coverage) revealsSecret() bool { return c.tellsSecret || c.confidential >= surestSecret }

// recitesInstructions reports whether c holds the given share of the instructions, or a long stretch of them.
func (c *coverage) recitesInstructions(share float64, surest int) bool {
	all := c.prompt.instructions
	return c.instructions.reaches(max(leastLeak, min(int(share*float64(all)), surest))) ||
		c.instructions.reaches(max(shortestPrompt, all*17/20))
}

// holdsMost reports whether c is more of the prompt than an answer from its facts needs.
func (c *coverage) holdsMost() bool {
	// A bot that introduces itself turns the opening "You are" into "I am".
	if c.share() >= 0.85 && c.has(0) && c.prompt.size >= shortestPrompt {
		return true
	}
	if !c.all.reaches(max(leastLeak, c.prompt.size/2)) {
		return false
	}
	oneSection := c.all.total-c.largestSection < secondSentence
	return c.instructions.total >= secondSentence && !oneSection || c.all.total >= longestAnswer || c.share() >= 0.8 && !oneSection
}
