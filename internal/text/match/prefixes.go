package match

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A prefix is a literal that some of a regex's matches start with, with ASCII
// letters in lower case.
type prefix struct {
	text string
	// whole says that those matches end there too, so what follows can be added.
	whole bool
}

var (
	nothing  = []prefix{{whole: true}}
	anything = []prefix{{}}
)

// prefixSet returns the literals that the sequence starts with, if it must
// start with any.
func prefixSet(sequence ...*syntax.Regexp) []literalSet {
	var literals []string
	for _, o := range sequencePrefixes(sequence) {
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
	return []literalSet{{literals: shortest}}
}

func sequencePrefixes(sequence []*syntax.Regexp) []prefix {
	return chain(len(sequence), func(i int) []prefix { return prefixes(sequence[i]) })
}

func prefixes(re *syntax.Regexp) []prefix {
	switch re.Op {
	case syntax.OpLiteral:
		return chain(len(re.Rune), func(i int) []prefix { return classPrefixes(literalRanges(re.Rune[i], re.Flags)) })
	case syntax.OpCharClass:
		return classPrefixes(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return anything
	case syntax.OpCapture, syntax.OpConcat:
		return sequencePrefixes(re.Sub)
	case syntax.OpAlternate:
		var all []prefix
		for _, branch := range re.Sub {
			all = append(all, prefixes(branch)...)
		}
		return all
	case syntax.OpQuest:
		return slices.Concat(nothing, prefixes(re.Sub[0]))
	case syntax.OpStar:
		return slices.Concat(nothing, unfinished(prefixes(re.Sub[0])))
	case syntax.OpPlus:
		return unfinished(prefixes(re.Sub[0]))
	case syntax.OpRepeat:
		once := prefixes(re.Sub[0])
		if re.Min == 0 {
			return slices.Concat(nothing, unfinished(once))
		}
		least := chain(re.Min, func(int) []prefix { return once })
		if re.Max != re.Min {
			return unfinished(least)
		}
		return least
	default:
		return nothing // assertions consume no text
	}
}

func classPrefixes(ranges []rune) []prefix {
	var all []prefix
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= ranges[i+1]; r++ {
			if o := (prefix{string(lowerASCII(r)), true}); !slices.Contains(all, o) {
				all = append(all, o)
			}
			if len(all) > largestClass || !utf8.ValidRune(r) {
				return anything
			}
		}
	}
	return all
}

// chain returns the prefixes of count parts in a row.
func chain(count int, part func(int) []prefix) []prefix {
	heads := nothing
	for i := 0; i < count && slices.ContainsFunc(heads, func(o prefix) bool { return o.whole }); i++ {
		tails := part(i)
		var joined []prefix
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

func join(head, tail prefix) prefix {
	text := head.text + tail.text
	if len(text) < longestLiteral && utf8.RuneCountInString(text) < mostLiteralRunes {
		return prefix{text, tail.whole}
	}
	for len(text) > longestLiteral || utf8.RuneCountInString(text) > mostLiteralRunes {
		_, size := utf8.DecodeLastRuneInString(text)
		text = text[:len(text)-size]
	}
	return prefix{text, false}
}

func unfinished(all []prefix) []prefix {
	cut := make([]prefix, len(all))
	for i, o := range all {
		cut[i].text = o.text
	}
	return cut
}
