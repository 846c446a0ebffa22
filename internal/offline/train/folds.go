package train

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
)

const (
	defaultFolds = 4
	// noFold is the fold of an example that is never left out.
	noFold = -1
)

// folds divides the examples into the parts that are left out in turn. It keeps
// sources whole where it can, since a model flatters its own sources.
type folds struct {
	count int
	// bySource is nil if single texts are dealt out.
	bySource map[Source]int
}

func newFolds(groups [][]Source, examples []Example) folds {
	if len(groups) == 0 {
		groups = dealSources(examples)
	}
	if len(groups) == 0 {
		return folds{count: defaultFolds}
	}
	f := folds{count: len(groups), bySource: map[Source]int{}}
	for fold, sources := range groups {
		for _, source := range sources {
			f.bySource[source] = fold
		}
	}
	return f
}

func (f folds) of(e Example) int {
	if f.bySource == nil {
		return int(crc32.ChecksumIEEE([]byte(e.Text)) % defaultFolds)
	}
	if fold, listed := f.bySource[e.Source]; listed {
		return fold
	}
	return noFold
}

// dealSources deals out the sources, most positives first. It returns nil
// unless every group gets both labels.
func dealSources(examples []Example) [][]Source {
	counts := map[Source][2]int{}
	for _, e := range examples {
		count := counts[e.Source]
		count[bit(e.Positive)]++
		counts[e.Source] = count
	}
	sources := slices.SortedFunc(maps.Keys(counts), func(a, b Source) int {
		return cmp.Or(counts[b][1]-counts[a][1], counts[b][0]-counts[a][0], cmp.Compare(a, b))
	})
	groups := make([][]Source, defaultFolds)
	var labels [defaultFolds][2]int
	for i, source := range sources {
		fold := i % defaultFolds
		groups[fold] = append(groups[fold], source)
		labels[fold][0] += counts[source][0]
		labels[fold][1] += counts[source][1]
	}
	if slices.ContainsFunc(labels[:], func(count [2]int) bool { return count[0] == 0 || count[1] == 0 }) {
		return nil
	}
	return groups
}
