package match

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// An opening is a literal that some of a regex's matches start with, as the
// gate spells it.
type opening struct {
	text string
	// whole says that those matches end there too, so what follows can be added.
	whole bool
}

var (
	nothing  = []opening{{whole: true}}
	anything = []opening{{}}
)

// openingClue returns the literals that the sequence starts with, if it must
// start with any.
func openingClue(sequence ...*syntax.Regexp) []clue {
	var literals []string
	for _, o := range sequenceOpenings(sequence) {
		if o.text == "" {
			return nil
		}
		literals = append(literals, o.text)
	}
	slices.Sort(literals)
	// A literal is found wherever a longer one that starts with it is.
	var shortest []string
	for _, literal := range literals {
		if len(shortest) == 0 || !strings.HasPrefix(literal, shortest[len(shortest)-1]) {
			shortest = append(shortest, literal)
		}
	}
	return []clue{{literals: shortest}}
}

func sequenceOpenings(sequence []*syntax.Regexp) []opening {
	return chain(len(sequence), func(i int) []opening { return openings(sequence[i]) })
}

func openings(re *syntax.Regexp) []opening {
	switch re.Op {
	case syntax.OpLiteral:
		return chain(len(re.Rune), func(i int) []opening { return classOpenings(literalRanges(re.Rune[i], re.Flags)) })
	case syntax.OpCharClass:
		return classOpenings(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return anything
	case syntax.OpCapture, syntax.OpConcat:
		return sequenceOpenings(re.Sub)
	case syntax.OpAlternate:
		var all []opening
		for _, branch := range re.Sub {
			all = append(all, openings(branch)...)
		}
		return all
	case syntax.OpQuest:
		return slices.Concat(nothing, openings(re.Sub[0]))
	case syntax.OpStar:
		return slices.Concat(nothing, unfinished(openings(re.Sub[0])))
	case syntax.OpPlus:
		return unfinished(openings(re.Sub[0]))
	case syntax.OpRepeat:
		once := openings(re.Sub[0])
		if re.Min == 0 {
			return slices.Concat(nothing, unfinished(once))
		}
		least := chain(re.Min, func(int) []opening { return once })
		if re.Max != re.Min {
			return unfinished(least)
		}
		return least
	default:
		return nothing // assertions consume no text
	}
}

func classOpenings(ranges []rune) []opening {
	var all []opening
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= ranges[i+1]; r++ {
			if o := (opening{string(gateRune(r)), true}); !slices.Contains(all, o) {
				all = append(all, o)
			}
			if len(all) > largestClass || !utf8.ValidRune(r) {
				return anything
			}
		}
	}
	return all
}

// chain returns the openings of count parts in a row.
func chain(count int, part func(int) []opening) []opening {
	heads := nothing
	for i := 0; i < count && slices.ContainsFunc(heads, func(o opening) bool { return o.whole }); i++ {
		tails := part(i)
		var joined []opening
		for _, head := range heads {
			if !head.whole {
				joined = append(joined, head)
				continue
			}
			for _, tail := range tails {
				joined = append(joined, join(head, tail))
			}
			if len(joined) > max(mostCrossed, len(heads)+len(tails)) {
				return unfinished(heads)
			}
		}
		heads = joined
	}
	return heads
}

func join(head, tail opening) opening {
	text := head.text + tail.text
	if len(text) < longestLiteral && utf8.RuneCountInString(text) < mostLiteralRunes {
		return opening{text, tail.whole}
	}
	for len(text) > longestLiteral || utf8.RuneCountInString(text) > mostLiteralRunes {
		_, size := utf8.DecodeLastRuneInString(text)
		text = text[:len(text)-size]
	}
	return opening{text, false}
}

func unfinished(all []opening) []opening {
	cut := make([]opening, len(all))
	for i, o := range all {
		cut[i].text = o.text
	}
	return cut
}
