package match

import (
	"cmp"
	"slices"
	"unicode/utf8"
)

// runeSet is a set of runes that answers for ASCII without a search.
type runeSet struct {
	ascii [2]uint64
	// ranges holds sorted, disjoint pairs of first and last rune.
	ranges []rune
}

// newRuneSet takes pairs of first and last rune, in any order.
func newRuneSet(ranges []rune) runeSet {
	set := runeSet{ranges: ranges}
	if !slices.IsSorted(ranges) {
		set.ranges = mergeRanges(ranges)
	}
	for i := 0; i < len(set.ranges) && set.ranges[i] < utf8.RuneSelf; i += 2 {
		for r := set.ranges[i]; r <= min(set.ranges[i+1], utf8.RuneSelf-1); r++ {
			set.ascii[r/64] |= 1 << (r % 64)
		}
	}
	return set
}

func mergeRanges(ranges []rune) []rune {
	pairs := slices.Collect(slices.Chunk(ranges, 2))
	slices.SortFunc(pairs, func(a, b []rune) int { return cmp.Compare(a[0], b[0]) })
	var merged []rune
	for _, pair := range pairs {
		if last := len(merged) - 1; last > 0 && pair[0] <= merged[last]+1 {
			merged[last] = max(merged[last], pair[1])
		} else {
			merged = append(merged, pair...)
		}
	}
	return merged
}

func (s *runeSet) has(r rune) bool {
	if uint32(r) < utf8.RuneSelf {
		return s.ascii[r>>6]&(1<<(r&63)) != 0
	}
	if len(s.ranges) == 2 {
		return r >= s.ranges[0] && r <= s.ranges[1]
	}
	i, found := slices.BinarySearch(s.ranges, r)
	return found || i%2 == 1
}
