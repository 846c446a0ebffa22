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

// clues say where in a text a regex is worth trying.
type clues struct {
	// anchor is absent if a match need hold no literal at all.
	anchor *clue
	// also lists further sets of literals; a match holds one of each.
	also [][]string
	// longest bounds a match, in bytes.
	longest int
}

// A clue is a set of literals, one of which every match holds.
type clue struct {
	literals []string
	// lead bounds, in runes, the part of the match that comes before the literal.
	lead int
	// leadParts holds what can match there. For an anchor, leadRunes holds their runes.
	leadParts []*syntax.Regexp
	leadRunes runeSet
}

const (
	unbounded = math.MaxInt32
	// Longer or more literals would grow the gate and hardly sharpen it.
	longestLiteral   = 9
	mostLiteralRunes = 6
	mostCrossed      = 32
	largestClass     = 12
	mostExtraClues   = 2
	// A clue that turns up more often than this, a character, rules out little.
	usefulFrequency = 0.025
)

func findClues(re *syntax.Regexp) clues {
	candidates := cluesIn(re)
	if len(candidates) == 0 {
		return clues{}
	}
	anchor := cheapest(candidates)
	anchor.leadRunes, anchor.leadParts = newRuneSet(appendRanges(nil, anchor.leadParts...)), nil
	found := clues{anchor: &anchor, longest: int(min(int64(longestMatch(re))*utf8.UTFMax, unbounded))}
	slices.SortStableFunc(candidates, func(a, b clue) int { return cmp.Compare(a.frequency(), b.frequency()) })
	for _, c := range candidates {
		if len(found.also) < mostExtraClues && c.frequency() < usefulFrequency && !slices.Equal(c.literals, anchor.literals) {
			found.also = append(found.also, c.literals)
		}
	}
	return found
}

// cluesIn returns clues that each hold for every match of re.
func cluesIn(re *syntax.Regexp) []clue {
	switch re.Op {
	case syntax.OpCapture, syntax.OpPlus:
		return cluesIn(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min == 0 {
			return nil
		}
		return append(openingClue(re), cluesIn(re.Sub[0])...)
	case syntax.OpAlternate:
		var either clue
		for _, branch := range re.Sub {
			candidates := cluesIn(branch)
			if len(candidates) == 0 {
				return nil
			}
			best := cheapest(candidates)
			either.literals = append(either.literals, best.literals...)
			either.lead, either.leadParts = max(either.lead, best.lead), append(either.leadParts, best.leadParts...)
		}
		return []clue{either}
	case syntax.OpConcat:
		var found []clue
		var lead int64
		for i, part := range re.Sub {
			candidates := append(openingClue(re.Sub[i:]...), cluesIn(part)...)
			if len(candidates) > 0 {
				best := cheapest(candidates)
				best.lead, best.leadParts = int(min(lead+int64(best.lead), unbounded)), slices.Concat(re.Sub[:i], best.leadParts)
				found = append(found, best)
			}
			lead += int64(longestMatch(part))
		}
		return found
	default:
		return openingClue(re)
	}
}

func cheapest(candidates []clue) clue {
	return slices.MinFunc(candidates, func(a, b clue) int { return cmp.Compare(a.cost(), b.cost()) })
}

// cost estimates how much of an ordinary text the clue leaves to be tried.
func (c clue) cost() float64 { return c.frequency() * float64(4+min(c.lead, 60)) }

// frequency estimates how often, a character, ordinary text holds a literal.
func (c clue) frequency() float64 {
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

// longestMatch bounds a match of re, in runes.
func longestMatch(re *syntax.Regexp) int {
	var total int64
	switch re.Op {
	case syntax.OpLiteral:
		return len(re.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return 1
	case syntax.OpAlternate:
		for _, branch := range re.Sub {
			total = max(total, int64(longestMatch(branch)))
		}
	default:
		for _, part := range re.Sub {
			total += int64(longestMatch(part))
		}
	}
	if repeatsForever(re) {
		return unbounded
	} else if re.Op == syntax.OpRepeat {
		total *= int64(re.Max)
	}
	return int(min(total, unbounded))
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
