package match

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A regexPrefilter finds the literals of many regexes in one pass: an Aho-Corasick
// automaton as a dense table, which costs one lookup a byte.
type regexPrefilter struct {
	// class maps a byte to its column. Column 0 is for bytes in no literal.
	class [256]uint8
	width int
	// next holds, for a state's row offset plus a column, the next state's row
	// offset, with the sign bit set if a literal ends there.
	next []int32
	// ends lists, by state, the literals that end there.
	ends [][]literalUse
	// firstBytes marks the bytes that a literal starts with. sparse says that prose
	// has few of them, so skipping from one to the next beats reading every byte.
	firstBytes [256]bool
	sparse     bool
}

// A literalUse is one literal of one list.
type literalUse struct {
	list  int32
	runes uint8
}

// These two are the only characters outside ASCII that (?i) takes for letters in it.
const longS, kelvinSign = "\u017F", "\u212A"

// longestLiteralText is the most bytes of text that a literal can stand for.
const longestLiteralText = longestLiteral * len(kelvinSign)

// lowerASCII returns r as the prefilter reads it: blind to the case of ASCII letters.
func lowerASCII(r rune) rune {
	switch {
	case r >= 'A' && r <= 'Z':
		return r + 'a' - 'A'
	case r == '\u017F':
		return 's'
	case r == '\u212A':
		return 'k'
	}
	return r
}

func newRegexPrefilter(lists [][]string) *regexPrefilter {
	g := &regexPrefilter{width: 1, ends: make([][]literalUse, 1)}
	var used [256]bool
	states, previous := 1, ""
	for _, literal := range slices.Sorted(slices.Values(slices.Concat(lists...))) {
		for i, b := range []byte(literal) {
			used[b] = true
			states += oneIf(!strings.HasPrefix(previous, literal[:i+1]))
		}
		previous = literal
	}
	// In the bytes' own order, one script's columns share cache lines.
	for b := range used {
		if used[b] {
			g.class[b] = uint8(g.width)
			g.width++
		}
	}
	copy(g.class['A':'Z'+1], g.class['a':])
	g.next = make([]int32, g.width, states*g.width)
	for i, literals := range lists {
		for _, literal := range literals {
			g.insert(literal, literalUse{int32(i), uint8(utf8.RuneCountInString(literal))})
		}
	}
	g.sparse = true
	for b := range g.firstBytes {
		g.firstBytes[b] = g.next[g.class[b]] != 0
		inProse := b == ' ' || b >= 'a' && b <= 'z' || b >= 0xE4 && b <= 0xE9
		if inProse && g.firstBytes[b] {
			g.sparse = false
		}
	}
	g.firstBytes[longS[0]], g.firstBytes[kelvinSign[0]] = true, true
	g.link()
	return g
}

func (g *regexPrefilter) insert(literal string, use literalUse) {
	row := 0
	for _, b := range []byte(literal) {
		cell := row + int(g.class[b])
		if g.next[cell] == 0 {
			g.next[cell] = int32(len(g.next))
			g.next = g.next[:len(g.next)+g.width]
			g.ends = append(g.ends, nil)
		}
		row = int(g.next[cell])
	}
	g.ends[row/g.width] = append(g.ends[row/g.width], use)
}

// link fills each empty cell from the state for the longest suffix.
func (g *regexPrefilter) link() {
	type state struct{ row, suffix int }
	for queue := []state{{}}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		for column := range g.width {
			cell, inherited := &g.next[s.row+column], int32(0)
			if s.row != 0 {
				inherited = g.next[s.suffix+column]
			}
			if *cell == 0 {
				*cell = inherited
				continue
			}
			child, suffix := int(*cell), int(inherited^inherited>>31)
			ends := &g.ends[child/g.width]
			*ends = append(*ends, g.ends[suffix/g.width]...)
			if len(*ends) > 0 {
				*cell = ^*cell
			}
			queue = append(queue, state{child, suffix})
		}
	}
}

// A literalHit is the end of one or more literals in a text.
type literalHit struct{ end, row int32 }

func (g *regexPrefilter) uses(s literalHit) []literalUse {
	return g.ends[uint32(s.row)/uint32(g.width)]
}

// lanes is how many parts of a text are read side by side. Each lookup waits
// for the one before it, so one lane leaves the processor mostly idle.
const lanes = 4

// scan finds the literals that end in text[from:to]. They are in order once the
// lanes' lists are joined.
func (g *regexPrefilter) scan(text string, from, to int, found *[lanes][]literalHit) {
	for i := range found {
		found[i] = found[i][:0]
	}
	part := (to - from) / lanes
	around := text[max(0, from-longestLiteralText):min(len(text), to+len(kelvinSign))]
	if g.sparse || part < longestLiteral || strings.Contains(around, longS) || strings.Contains(around, kelvinSign) {
		found[0] = g.scanOne(text, max(0, from-longestLiteralText), from, to, found[0])
		return
	}
	t0, t1, t2, t3 := text[from:][:part], text[from+part:][:part], text[from+2*part:][:part], text[from+3*part:][:part]
	r0, r1, r2, r3 := g.rowAt(text, from), g.rowAt(text, from+part), g.rowAt(text, from+2*part), g.rowAt(text, from+3*part)
	next, class := g.next, &g.class
	for i := range part {
		r0, r1 = next[r0+int32(class[t0[i]])], next[r1+int32(class[t1[i]])]
		r2, r3 = next[r2+int32(class[t2[i]])], next[r3+int32(class[t3[i]])]
		if r0|r1|r2|r3 < 0 {
			end := from + i + 1
			r0, r1 = noteHit(&found[0], end, r0), noteHit(&found[1], end+part, r1)
			r2, r3 = noteHit(&found[2], end+2*part, r2), noteHit(&found[3], end+3*part, r3)
		}
	}
	rest := from + lanes*part
	found[3] = g.scanOne(text, rest-longestLiteral, rest, to, found[3])
}

// noteHit notes a literal's end if cell marks one, and returns cell's row.
func noteHit(found *[]literalHit, end int, cell int32) int32 {
	if cell >= 0 {
		return cell
	}
	*found = append(*found, literalHit{int32(end), ^cell})
	return ^cell
}

// rowAt returns the state at an offset, which only the last few bytes decide.
func (g *regexPrefilter) rowAt(text string, offset int) (row int32) {
	for i := max(0, offset-longestLiteral); i < offset; i++ {
		row = g.next[row+int32(g.class[text[i]])]
		row ^= row >> 31
	}
	return row
}

// scanOne reads from start, and adds the literals that end in text[from:to].
func (g *regexPrefilter) scanOne(text string, start, from, to int, found []literalHit) []literalHit {
	row := int32(0)
	for i := start; i < to; i++ {
		if row == 0 {
			for firstBytes, rest := &g.firstBytes, text[:to-1]; i < len(rest) && !firstBytes[rest[i]]; {
				i++
			}
		}
		b := text[i]
		if b == longS[0] && strings.HasPrefix(text[i:], longS) {
			b, i = 's', i+len(longS)-1
		} else if b == kelvinSign[0] && strings.HasPrefix(text[i:], kelvinSign) {
			b, i = 'k', i+len(kelvinSign)-1
		}
		row = g.next[row+int32(g.class[b])]
		if i >= from && i < to {
			row = noteHit(&found, i+1, row)
		}
		row ^= row >> 31
	}
	return found
}
