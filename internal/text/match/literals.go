package match

import (
	"cmp"
	"math"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// requirements are the literals that every match of a regex holds. They say
// where in a text the regex is worth trying.
type requirements struct {
	// anchor is the set that the search starts from. It is nil if a match need hold no literal at all.
	anchor *literalSet
	// also lists further sets of literals; a match holds one of each.
	also [][]string
	// longest bounds a match, in bytes.
	longest int
}

// A literalSet holds alternatives: every match contains one of them.
type literalSet struct {
	literals []string
	// lead bounds, in runes, the part of the match that comes before the literal.
	lead int
	// leadParts holds what can match there. For an anchor, leadRunes holds their runes.
	leadParts []*syntax.Regexp
	leadRunes runeSet
}

const (
	unbounded = math.MaxInt32
	// Longer or more literals would grow the prefilter and hardly sharpen it.
	longestLiteral   = 9
	mostLiteralRunes = 6
	mostCrossed      = 32
	largestClass     = 12
	mostExtraSets    = 2
	// However far back a match could start, the walk there seldom outlasts a clause.
	longestLead = 24
	// A set that turns up more often than this per character of text rules out little.
	usefulFrequency = 0.025
)

func findRequirements(re *syntax.Regexp) requirements {
	candidates := literalSetsIn(re)
	if len(candidates) == 0 {
		return requirements{}
	}
	anchor := cheapest(candidates)
	anchor.leadRunes, anchor.leadParts = newRuneSet(appendRanges(nil, anchor.leadParts...)), nil
	_, longest := matchLength(re)
	found := requirements{anchor: &anchor, longest: int(min(longest*utf8.UTFMax, unbounded))}
	slices.SortStableFunc(candidates, func(a, b literalSet) int { return cmp.Compare(a.frequency(), b.frequency()) })
	for _, c := range candidates {
		if len(found.also) < mostExtraSets && c.frequency() < usefulFrequency && !slices.Equal(c.literals, anchor.literals) {
			found.also = append(found.also, c.literals)
		}
	}
	return found
}

// literalSetsIn returns sets that each hold for every match of re.
func literalSetsIn(re *syntax.Regexp) []literalSet {
	switch re.Op {
	case syntax.OpCapture, syntax.OpPlus:
		return literalSetsIn(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min == 0 {
			return nil
		}
		return append(prefixSet(re), literalSetsIn(re.Sub[0])...)
	case syntax.OpAlternate:
		var either literalSet
		for _, branch := range re.Sub {
			candidates := literalSetsIn(branch)
			if len(candidates) == 0 {
				return nil
			}
			best := cheapest(candidates)
			either.literals = append(either.literals, best.literals...)
			either.lead, either.leadParts = max(either.lead, best.lead), append(either.leadParts, best.leadParts...)
		}
		return []literalSet{either}
	case syntax.OpConcat:
		var found []literalSet
		var lead int64
		for i, part := range re.Sub {
			candidates := append(prefixSet(re.Sub[i:]...), literalSetsIn(part)...)
			if len(candidates) > 0 {
				best := cheapest(candidates)
				best.lead, best.leadParts = int(min(lead+int64(best.lead), unbounded)), slices.Concat(re.Sub[:i], best.leadParts)
				found = append(found, best)
			}
			_, longest := matchLength(part)
			lead += longest
		}
		return found
	default:
		return prefixSet(re)
	}
}

func cheapest(candidates []literalSet) literalSet {
	return slices.MinFunc(candidates, func(a, b literalSet) int { return cmp.Compare(a.cost(), b.cost()) })
}

// cost estimates how much of an ordinary text the set leaves to be tried.
func (c literalSet) cost() float64 { return c.frequency() * float64(4+min(c.lead, longestLead)) }

// frequency estimates how many of the literals ordinary text holds per character.
func (c literalSet) frequency() float64 {
	total := 0.0
	for _, literal := range c.literals {
		share := 1.0
		for _, r := range literal {
			switch {
			case r == ' ':
				share *= 0.25
			case strings.ContainsRune("etaoinsr", r):
				share *= 0.12
			case strings.ContainsRune("hldcuy", r):
				share *= 0.08
			case r >= 'a' && r <= 'z':
				share *= 0.03
			case r < utf8.RuneSelf:
				share *= 0.02
			case strings.ContainsRune("的一是了我你不在有这个好人", r):
				share *= 0.02
			default:
				share *= 0.002
			}
		}
		total += share
	}
	return total
}

// matchLength bounds a match of re, in runes.
func matchLength(re *syntax.Regexp) (shortest, longest int64) {
	switch re.Op {
	case syntax.OpLiteral:
		return int64(len(re.Rune)), int64(len(re.Rune))
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return 1, 1
	}
	for i, part := range re.Sub {
		least, most := matchLength(part)
		if re.Op == syntax.OpAlternate && i > 0 {
			shortest, longest = min(shortest, least), max(longest, most)
		} else {
			shortest, longest = shortest+least, longest+most
		}
	}
	switch re.Op {
	case syntax.OpStar, syntax.OpQuest:
		shortest = 0
	case syntax.OpRepeat:
		shortest, longest = shortest*int64(re.Min), longest*int64(re.Max)
	}
	if repeatsForever(re) {
		return shortest, unbounded
	}
	return shortest, min(longest, unbounded)
}

func repeatsForever(re *syntax.Regexp) bool {
	return re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Max < 0
}

// appendRanges adds the runes that a match of any of parts can hold.
func appendRanges(ranges []rune, parts ...*syntax.Regexp) []rune {
	for _, re := range parts {
		switch re.Op {
		case syntax.OpLiteral:
			for _, r := range re.Rune {
				ranges = append(ranges, literalRanges(r, re.Flags)...)
			}
		case syntax.OpCharClass:
			ranges = append(ranges, re.Rune...)
		case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
			ranges = append(ranges, 0, unicode.MaxRune)
		default:
			ranges = appendRanges(ranges, re.Sub...)
		}
	}
	return ranges
}
