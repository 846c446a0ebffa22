package classify

import (
	"cmp"
	"errors"
	"slices"
)

// A weightTable holds every column's weight for each feature. It is a perfect
// hash table (hash and displace): a hash picks a bucket, whose small seed picks
// the only slot that can hold it. So a lookup has no loop and no branch to
// mispredict, and touches one line of the large array.
type weightTable struct {
	seeds []uint16
	rows  []row
}

// A row is a signed byte for each column, then the low half of its feature's hash.
type row [mostMerged + 4]byte

func (r *row) check() []byte { return r[mostMerged:] }

// within maps the high half of a hash to a number below n, and keeps their order.
func within(hash uint64, n int) int { return int(hash >> 32 * uint64(n) >> 32) }

func place(hash uint64, seed uint16, slots int) int {
	return int(uint64(uint32(hash)*(uint32(seed)*0x3C6EF372+1)) * uint64(slots) >> 32)
}

// lookUp gives each feature its weights in eight columns, from the given one on.
func (t *weightTable) lookUp(features []feature, firstColumn int) {
	seeds, rows := t.seeds, t.rows
	for i := range features {
		f := &features[i]
		f.weights = uint64(place(f.hash, seeds[within(f.hash, len(seeds))], len(rows)))
	}
	// The rows are fetched in a short loop of their own, so that many cache misses overlap.
	firstColumn &= 7
	for i := range features {
		f := &features[i]
		r := &rows[f.weights]
		weights := le.Uint64(r[firstColumn:])
		if le.Uint32(r.check()) != uint32(f.hash) {
			weights = 0
		}
		f.weights = weights
	}
}

type entry struct {
	hash uint64
	row  row
}

// merge returns one entry for each hash of the files, in order.
func merge(files []*File) []entry {
	var entries []entry
	firstColumn := 0
	for _, f := range files {
		for i, hash := range f.Hashes {
			e := entry{hash: hash}
			copy(e.row[firstColumn:], f.Weights[i*len(f.Columns):][:len(f.Columns)])
			le.PutUint32(e.row.check(), uint32(hash))
			entries = append(entries, e)
		}
		firstColumn += len(f.Columns)
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.hash, b.hash) })
	merged := entries[:0]
	for _, e := range entries {
		if n := len(merged); n > 0 && merged[n-1].hash == e.hash {
			for c, weight := range e.row {
				merged[n-1].row[c] |= weight
			}
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

func newWeightTable(files []*File) (*weightTable, error) {
	entries := merge(files)
	t := &weightTable{seeds: make([]uint16, len(entries)/3+1), rows: make([]row, len(entries)*5/4+64)}
	var groups [][]entry
	for start, end := 0, 0; start < len(entries); start = end {
		for end < len(entries) && within(entries[end].hash, len(t.seeds)) == within(entries[start].hash, len(t.seeds)) {
			end++
		}
		groups = append(groups, entries[start:end])
	}
	// The largest buckets go first, while most slots are free.
	slices.SortFunc(groups, func(a, b []entry) int { return len(b) - len(a) })
	taken, places := make([]bool, len(t.rows)), []int(nil)
	// Real hashes need a few tries each. The budget stops a file of made-up ones.
	budget := 100*len(entries) + 1<<16
	for _, group := range groups {
		seed := &t.seeds[within(group[0].hash, len(t.seeds))]
		for places = places[:0]; len(places) < len(group); budget-- {
			if budget == 0 {
				return nil, errors.New("the model file's hashes are not those of words; train it again")
			}
			if at := place(group[len(places)].hash, *seed, len(t.rows)); !taken[at] {
				taken[at], places = true, append(places, at)
				continue
			}
			for _, at := range places {
				taken[at] = false
			}
			*seed, places = *seed+1, places[:0]
		}
		for i, e := range group {
			t.rows[places[i]] = e.row
		}
	}
	return t, nil
}
