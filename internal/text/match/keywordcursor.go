package match

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// KeywordCursor finds a set's keywords in a text that is still growing.
type KeywordCursor struct {
	set *KeywordSet
	pos int
	// partials are in order of their starts.
	partials, next []partial
	found          []Match
	// starts[taken:] are the offsets from pos to filtered where a keyword could start.
	starts          []int
	taken, filtered int

	// text is the view so far.
	text string
	// complete says that the text will not grow.
	complete bool
}

// Advance reads what is new in text, which is the whole view so far, and yields
// the matches that no further text can change. Every other match starts at or
// after the offset that it returns.
func (c *KeywordCursor) Advance(text string, budget *Budget, yield func(Match)) (undecided int) {
	c.text = text
	for start := -1; !budget.Exhausted(); {
		if start < c.pos {
			start = c.nextStart()
		}
		if len(c.partials) == 0 {
			c.pos = start
		}
		if c.pos == len(text) || c.awaitsContext() {
			break
		}
		r, size := utf8.DecodeRuneInString(text[c.pos:])
		ch := character{r, kindOf(r)}
		c.next = c.next[:0]
		c.emit(ch, budget, yield)
		for i := range c.partials {
			c.extend(c.partials[i], ch)
		}
		budget.left -= len(c.partials) * len(c.next)
		if c.pos == start {
			c.begin(ch)
		}
		c.partials, c.next = c.next, c.partials
		c.pos += size
	}
	if len(c.partials) > 0 {
		return int(c.partials[0].start)
	}
	return c.pos
}

// awaitsContext reports whether it takes more text to tell a match from code.
func (c *KeywordCursor) awaitsContext() bool {
	return !c.complete && hidesWhatFollows(c.text[c.pos:]) &&
		slices.ContainsFunc(c.partials, func(w partial) bool { return w.marks&likeCode != 0 })
}

// nextStart returns the first offset from pos at which a keyword could start, or
// else the text's end.
func (c *KeywordCursor) nextStart() int {
	for {
		for ; c.taken < len(c.starts); c.taken++ {
			if c.starts[c.taken] >= c.pos {
				return c.starts[c.taken]
			}
		}
		if c.filtered == len(c.text) {
			return c.filtered
		}
		c.starts, c.filtered = c.set.findStarts(c.text, c.filtered, c.starts[:0])
		c.taken = 0
	}
}

// begin starts the partial matches that open with ch.
func (c *KeywordCursor) begin(ch character) {
	w := partial{start: int32(c.pos), state: state{marks: atBreak}}
	before := kindBefore(c.text, c.pos)
	if before&wordPart != 0 && ch.kind&wordPart != 0 {
		w.marks |= startsInsideWord
	}
	if before == apostrophe && ch.kind == letter && kindBefore(c.text, c.pos-1)&wordPart != 0 {
		w.marks |= tight // the s of "it's" is no letter spelled out
	}
	c.consume(w, ch)
}

// extend carries w over ch in every way that it can be read.
func (c *KeywordCursor) extend(w partial, ch character) {
	if w.marks&syllableEnd != 0 {
		return
	}
	c.consume(w, ch)
	switch {
	case !c.set.loose:
	case ch.kind&separator != 0:
		if w.gap < longestGap && c.set.nodes[w.node].children&^wordBreakBit != 0 {
			w.gap++
			w.gapKinds |= ch.kind
			c.keep(w)
		}
	case w.gap == 0 && repeats(w.last, ch):
		w.marks = w.marks&^(doubled|twice) | stretched | c.pairMarks(w)
		if w.marks&atBreak == 0 {
			c.arrive(w)
		}
	}
}

// pairMarks returns the marks for a repeat that makes exactly two of a letter.
func (c *KeywordCursor) pairMarks(w partial) marks {
	var before byte
	if c.pos >= 2 {
		before = c.text[c.pos-2]
	}
	typed := c.text[c.pos]
	switch {
	case w.lastKind != letter || typed != c.text[c.pos-1] || typed == before:
		return 0
	case doublesInSpelling(rune(before), w.last):
		return twice | doubled
	}
	return twice
}

func repeats(last rune, ch character) bool {
	if ch.kind == digit {
		return ch.r < utf8.RuneSelf && strings.ContainsRune(standsFor[ch.r], last)
	}
	return ch.r == last
}

// consume takes ch as the keyword's next character: as itself, as a stand-in
// for a letter, or by its sound.
func (c *KeywordCursor) consume(w partial, ch character) {
	set := c.set
	if to := set.child(w.node, ch.r); to != 0 {
		if next, ok := w.stepTo(to, ch); ok {
			if ch.kind&(letter|ideograph) != 0 {
				next.letters = min(next.letters+1, enoughLetters)
			}
			c.arrive(next)
		}
	}
	if !set.loose {
		return
	}
	if ch.r < utf8.RuneSelf {
		for _, r := range standsFor[ch.r] {
			if to := set.child(w.node, r); to != 0 {
				c.standIn(w, to, character{r, letter}, ch)
			}
		}
	} else if set.phonetic && w.marks&atBreak != 0 {
		for _, reading := range fold.Readings(ch.r) {
			c.consumeSound(w, reading, ch)
		}
	}
}

func (c *KeywordCursor) standIn(w partial, to int32, meant, typed character) {
	next, ok := w.stepTo(to, meant)
	isOr := strings.HasSuffix(c.text[:c.pos+1], "||")
	if !ok || typed.r == '!' && w.node == 0 || isOr {
		return
	}
	if w.node == 0 && kindBefore(c.text, c.pos)&wordPart != 0 {
		next.marks |= startsInsideWord
	}
	switch {
	case typed.kind == digit:
		next.marks |= digitForLetter
	case typed.r == '!':
		next.marks |= symbolForLetter | exclaimed
	case w.node == 0: // "$hit" may be a variable
		next.marks |= symbolForLetter | likeCode
	default:
		next.marks |= symbolForLetter
	}
	c.arrive(next)
}

func (c *KeywordCursor) consumeSound(w partial, reading string, ch character) {
	to := w.node
	for _, r := range reading {
		to = c.set.child(to, r)
		if to == 0 {
			return
		}
	}
	if next, ok := w.stepTo(to, ch); ok {
		next.marks |= bySound | syllableEnd
		next.letters = enoughLetters
		c.arrive(next)
	}
}

// arrive keeps w, and its twin past a word break if the keyword has one here.
func (c *KeywordCursor) arrive(w partial) {
	c.keep(w)
	if c.set.nodes[w.node].children&wordBreakBit != 0 {
		w.node = c.set.child(w.node, wordBreak)
		w.marks = w.marks&^syllableEnd | atBreak
		c.keep(w)
	}
}

// keep adds w unless a partial match that started no later is in the same state.
func (c *KeywordCursor) keep(w partial) {
	for i := range c.next {
		if c.next[i].node == w.node && c.next[i].state == w.state {
			return
		}
	}
	c.next = append(c.next, w)
}

// emit yields the keywords that end before the given character.
func (c *KeywordCursor) emit(following character, budget *Budget, yield func(Match)) {
	c.found = c.found[:0]
	for i := range c.partials {
		w := &c.partials[i]
		for at := c.set.nodes[w.node].ending; at != 0 && w.gap == 0; at = c.set.endings[at].next {
			end := &c.set.endings[at]
			budget.left -= 1 + len(c.found)
			if !w.completes(end, following) || slices.ContainsFunc(c.found, func(m Match) bool { return m.Index == int(end.keyword) }) {
				continue
			}
			start := int(w.start)
			if w.marks&likeCode != 0 && besideCode(c.text, start, c.pos) {
				continue
			}
			c.found = append(c.found, Match{int(end.keyword), start, c.pos, start, c.pos})
			yield(c.found[len(c.found)-1])
		}
	}
}
