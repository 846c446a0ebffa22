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
	slots []row
}

// A row is a byte for each column, then the low half of its feature's hash. A
// byte is the weight plus 128, so that many can be summed in one addition.
type row [2]uint64

const (
	zeroWeight  = 128
	zeroWeights = 0x8080808080808080
)

func (r *row) weight(column int) int { return int(uint8(r[column>>3&1]>>(column&7*8))) - zeroWeight }

func (r *row) set(column int, weight byte) { r[column>>3] ^= uint64(weight) << (column & 7 * 8) }

// within maps the high half of a hash to a number below n, and keeps their order.
func within(hash uint64, n int) int { return int(hash >> 32 * uint64(n) >> 32) }

func (t *weightTable) place(hash uint64, seed uint16) int {
	return within((hash^uint64(seed)*0x9E3779B97F4A7C15)*0xD6E8FEB86659FD93, len(t.slots))
}

// getAll looks up many hashes in one loop, so that their cache misses overlap.
func (t *weightTable) getAll(hashes []uint64, rows []row) {
	rows = rows[:len(hashes)]
	for i, hash := range hashes {
		slot := &t.slots[t.place(hash, t.seeds[within(hash, len(t.seeds))])]
		// found is all ones if the slot is this hash's, and otherwise 0.
		found := uint64(int64(slot[1]>>32^hash&(1<<32-1)-1) >> 63)
		rows[i] = row{slot[0]&found ^ zeroWeights, slot[1]&found ^ zeroWeights}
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
			for c := range f.Columns {
				e.row.set(firstColumn+c, f.Weights[i*len(f.Columns)+c])
			}
			entries = append(entries, e)
		}
		firstColumn += len(f.Columns)
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.hash, b.hash) })
	merged := entries[:0]
	for _, e := range entries {
		if n := len(merged); n > 0 && merged[n-1].hash == e.hash {
			merged[n-1].row[0] |= e.row[0]
			merged[n-1].row[1] |= e.row[1]
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

func newWeightTable(files []*File) (*weightTable, error) {
	entries := merge(files)
	t := &weightTable{seeds: make([]uint16, len(entries)/3+1), slots: make([]row, len(entries)*5/4+64)}
	var buckets [][]entry
	for start, end := 0, 0; start < len(entries); start = end {
		for end < len(entries) && within(entries[end].hash, len(t.seeds)) == within(entries[start].hash, len(t.seeds)) {
			end++
		}
		buckets = append(buckets, entries[start:end])
	}
	// The largest buckets go first, while most slots are free.
	slices.SortFunc(buckets, func(a, b []entry) int { return len(b) - len(a) })
	taken, places := make([]bool, len(t.slots)), []int(nil)
	// Real hashes need a few tries each. The budget stops a file of made-up ones.
	budget := 100*len(entries) + 1<<16
	for _, bucket := range buckets {
		seed := &t.seeds[within(bucket[0].hash, len(t.seeds))]
		for places = places[:0]; len(places) < len(bucket); budget-- {
			if budget == 0 {
				return nil, errors.New("the model file's hashes are not those of words; train it again")
			}
			if at := t.place(bucket[len(places)].hash, *seed); !taken[at] {
				taken[at], places = true, append(places, at)
				continue
			}
			for _, at := range places {
				taken[at] = false
			}
			*seed, places = *seed+1, places[:0]
		}
		for i, e := range bucket {
			t.slots[places[i]] = row{e.row[0], e.row[1] | e.hash<<32}
		}
	}
	return t, nil
}

// sums adds up rows, with 16 bits for each column.
type sums [4]uint64

func sum(rows []row) sums {
	const evenBytes = 0x00FF00FF00FF00FF
	var a, b, c, d uint64
	for i := range rows {
		r := &rows[i]
		a, b, c, d = a+r[0]&evenBytes, b+r[0]>>8&evenBytes, c+r[1]&evenBytes, d+r[1]>>8&evenBytes
	}
	return sums{a, b, c, d}
}

// A lane is where in sums one column is.
type lane struct{ word, shift uint8 }

func laneOf(column int) lane { return lane{uint8(column>>3*2 + column&1), uint8(column & 6 * 8)} }

// at returns a column's sum, which still holds zeroWeight for each row.
func (s *sums) at(l lane) int { return int(uint16(s[l.word&3] >> (l.shift & 63))) }
