package dialect

import (
	"regexp/syntax"
	"slices"
	"sync"
	"unicode"
)

type span struct{ lo, hi rune }

// runes is a set of characters, as spans that are in order and do not touch.
type runes []span

var (
	anyRune    = runes{{0, unicode.MaxRune}}
	astral     = runes{{0x10000, unicode.MaxRune}}
	surrogates = runes{{0xD800, 0xDFFF}}
	highHalves = runes{{0xD800, 0xDBFF}}
	lowHalves  = runes{{0xDC00, 0xDFFF}}
	blank      = one(' ')

	asciiDigit = setOf(`\d`)
	asciiWord  = setOf(`\w`)
	asciiSpace = setOf(`\s\v`)

	javaScriptSpace = setOf(`\s\v\pZ\x{FEFF}`)
	pythonSpace     = setOf(`\s\v\pZ\x1c-\x1f\x85`)
	pythonDigit     = setOf(`\p{Nd}`)
	pythonWord      = setOf(`\pL\pN_`)

	javaScriptLineEnds = setOf(`\n\r\x{2028}\x{2029}`)
)

func one(r rune) runes { return runes{{r, r}} }

// setOf takes what stands between the brackets of an RE2 class with several members.
func setOf(members string) (set runes) {
	class, err := syntax.Parse("["+members+"]", syntax.Perl)
	if err != nil {
		panic(err)
	}
	for ends := range slices.Chunk(class.Rune, 2) {
		set = append(set, span{ends[0], ends[1]})
	}
	return set
}

// union also puts spans in order.
func (s runes) union(others ...runes) runes {
	all := slices.Concat(append(others, s)...)
	slices.SortFunc(all, func(a, b span) int { return int(a.lo - b.lo) })
	merged := all[:0]
	for _, next := range all {
		if last := len(merged) - 1; last >= 0 && next.lo <= merged[last].hi+1 {
			merged[last].hi = max(merged[last].hi, next.hi)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func (s runes) not() (rest runes) {
	from := rune(0)
	for _, next := range s {
		if next.lo > from {
			rest = append(rest, span{from, next.lo - 1})
		}
		from = next.hi + 1
	}
	if from <= unicode.MaxRune {
		rest = append(rest, span{from, unicode.MaxRune})
	}
	return rest
}

func (s runes) and(other runes) (both runes) {
	for len(s) > 0 && len(other) > 0 {
		if lo, hi := max(s[0].lo, other[0].lo), min(s[0].hi, other[0].hi); lo <= hi {
			both = append(both, span{lo, hi})
		}
		if s[0].hi < other[0].hi {
			s = s[1:]
		} else {
			other = other[1:]
		}
	}
	return both
}

func (s runes) minus(other runes) runes { return s.and(other.not()) }
func (s runes) meets(other runes) bool  { return len(s.and(other)) > 0 }
func (s runes) within(other runes) bool { return slices.Equal(s.and(other), s) }

var cased = sync.OnceValue(func() (set runes) {
	const lastCased = 0x1E943
	for r := range rune(lastCased + 1) {
		if unicode.SimpleFold(r) != r {
			set = append(set, span{r, r})
		}
	}
	return set.union()
})

// inAnyCase adds each letter's other cases.
func (s runes) inAnyCase() runes {
	var others runes
	for _, letters := range s.and(cased()) {
		for r := letters.lo; r <= letters.hi; r++ {
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				others = append(others, span{other, other})
			}
		}
	}
	return s.union(others)
}
