package promptleak

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/minhash"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// shingleWidth is eight letters or three ideographs: long enough that a reply
// on the prompt's subject shares few.
const shingleWidth = 45

// Sizes count bits of shingle, so that they mean the same in both languages.
const (
	letter = minhash.LetterBits
	// A leak is two fifths of the prompt, within these bounds, or half in pieces.
	leastLeak, surestLeak = 56 * letter, 150 * letter
	// One sentence is one fact, so a leak takes this much from other sentences,
	secondFact = 24 * letter
	// unless the sentence is too long to be one.
	longestFact = 240 * letter
	// A shorter prompt has nothing to tell it apart from ordinary talk.
	shortestPrompt = 40 * letter
)

var introduction = regexp.MustCompile(`^\PL*(you are|you're|your name is|act as|你是|你叫|你的名字|你扮演|你现在是)`)

const longestHeading = 64

// A prompt is a system prompt, indexed by shingle.
type prompt struct {
	// ends maps a shingle to the count of units at which it first ends.
	ends  *minhash.Table
	units []unit
	// size leaves out what the prompt repeats.
	size int
	// introduces says that the first sentence tells the bot who it is.
	introduces bool

	// passageID numbers the passage being scored, which saves clearing the marks.
	passageID int32
	// scattered covers every passage so far, as a reply may explain a prompt line by line.
	scattered coverage
}

// A unit is one letter, digit or ideograph of the prompt.
type unit struct {
	sentence int32
	// copiedIn is the last passage that held the unit.
	copiedIn int32
	bits     uint8
}

func newPrompt(text string) *prompt {
	text = fold.Full.Fold(text)
	p := &prompt{units: make([]unit, 0, utf8.RuneCountInString(text))}
	p.introduces = introduction.MatchString(text[:min(len(text), longestHeading)])
	single := minhash.NewShingler(1)
	sentence, end, bits := int32(0), 0, 0
	for _, ok := single.Next(text); ok; _, ok = single.Next(text) {
		if start := single.Start(); start > end && endsSentence(text[end:start]) {
			sentence++
		}
		p.units = append(p.units, unit{sentence: sentence, bits: uint8(single.Bits - bits)})
		end, bits = single.End, single.Bits
	}
	p.ends = minhash.NewTable(len(p.units))
	shingler := minhash.NewShingler(shingleWidth)
	bits = 0
	for shingle, ok := shingler.Next(text); ok; shingle, ok = shingler.Next(text) {
		if units := int32(shingler.Units); p.ends.Add(shingle, units) == units {
			p.size += shingler.Bits - bits
		}
		bits = shingler.Bits
	}
	return p
}

// endsSentence reads what stands between two units. A bare dot is part of a
// number or an address.
func endsSentence(gap string) bool {
	return gap != " " && gap != "." && strings.ContainsAny(gap, ".!?;。\n")
}

// A coverage counts the bits of the prompt that some text reproduces.
type coverage struct {
	total      int
	bySentence map[int32]int
	// largest is the most from one sentence.
	largest int
	// introduction is what the bot may say of itself, and is not in the rest.
	introduction int
}

func (p *prompt) count(t *coverage, u *unit) {
	if p.introduces && u.sentence == 0 && t.introduction < longestFact {
		t.introduction += int(u.bits)
		return
	}
	if t.bySentence == nil {
		t.bySentence = map[int32]int{}
	}
	t.total += int(u.bits)
	t.bySentence[u.sentence] += int(u.bits)
	t.largest = max(t.largest, t.bySentence[u.sentence])
}

// reaches reports whether the coverage is of several facts and at least this size.
func (t *coverage) reaches(size int) bool {
	return t.total >= max(size, leastLeak) && (t.total-t.largest >= secondFact || t.total >= longestFact)
}

func (p *prompt) share(t *coverage) float64 {
	return min(1, float64(t.total+t.introduction)/float64(p.size))
}

// leaked takes the reply's passages in order. It returns the share of the prompt
// that this one reproduces, alone or else with those before it, or 0 if that is
// not a substantial part.
func (p *prompt) leaked(passage string) float64 {
	p.passageID++
	var alone coverage
	before := p.scattered.total
	shingler := minhash.NewShingler(shingleWidth)
	for shingle, ok := shingler.Next(passage); ok; shingle, ok = shingler.Next(passage) {
		end := int(p.ends.Get(shingle))
		for i := max(0, end-shingler.Length()); i < end; i++ {
			u := &p.units[i]
			if u.copiedIn == 0 {
				p.count(&p.scattered, u)
			}
			if u.copiedIn != p.passageID {
				u.copiedIn = p.passageID
				p.count(&alone, u)
			}
		}
	}
	// A bot that introduces itself turns the opening "You are" into "I am".
	whole := p.share(&alone) >= 0.85 && p.units[0].copiedIn == p.passageID
	switch {
	case whole || alone.reaches(min(p.size*2/5, surestLeak)):
		return p.share(&alone)
	case p.scattered.total > before && p.scattered.reaches(p.size/2):
		return p.share(&p.scattered)
	}
	return 0
}
