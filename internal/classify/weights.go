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
	buckets []bucket
	rows    []row
}

// A bucket's filter has two bits for each of its hashes. Buckets stay in the
// cache, so most of the features that have no weights cost no miss.
type bucket struct{ seed, filter uint16 }

func filterBits(hash uint64) uint16 { return 1<<(hash&15) | 1<<(hash>>4&15) }

// A row is a signed byte for each column, then the low half of its feature's hash.
type row [2]uint64

func (r *row) weight(column int) int { return int(int8(r[column>>3&1] >> (column & 7 * 8))) }

func (r *row) set(column int, weight byte) { r[column>>3] ^= uint64(weight) << (column & 7 * 8) }

// within maps the high half of a hash to a number below n, and keeps their order.
func within(hash uint64, n int) int { return int(hash >> 32 * uint64(n) >> 32) }

func place(hash uint64, seed uint16, slots int) int {
	return within((hash^uint64(seed)*0x9E3779B97F4A7C15)*0xD6E8FEB86659FD93, slots)
}

// lookUp returns, in place, the features that have weights, with their rows.
func (t *weightTable) lookUp(features []feature) []feature {
	buckets, rows, n := t.buckets, t.rows, 0
	for i := range features {
		f := features[i]
		b := buckets[within(f.hash, len(buckets))]
		features[n] = feature{hash: f.hash, row: uint32(b.seed), word: f.word}
		n += oneIf(filterBits(f.hash)&^b.filter == 0)
	}
	features, n = features[:n], 0
	for i := range features {
		f := features[i]
		at := place(f.hash, uint16(f.row), len(rows))
		features[n] = feature{hash: f.hash, row: uint32(at), word: f.word}
		n += oneIf(uint32(rows[at][1]>>32) == uint32(f.hash))
	}
	return features[:n]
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
	t := &weightTable{buckets: make([]bucket, len(entries)/3+1), rows: make([]row, len(entries)*5/4+64)}
	var groups [][]entry
	for start, end := 0, 0; start < len(entries); start = end {
		for end < len(entries) && within(entries[end].hash, len(t.buckets)) == within(entries[start].hash, len(t.buckets)) {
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
		b := &t.buckets[within(group[0].hash, len(t.buckets))]
		for places = places[:0]; len(places) < len(group); budget-- {
			if budget == 0 {
				return nil, errors.New("the model file's hashes are not those of words; train it again")
			}
			if at := place(group[len(places)].hash, b.seed, len(t.rows)); !taken[at] {
				taken[at], places = true, append(places, at)
				continue
			}
			for _, at := range places {
				taken[at] = false
			}
			b.seed, places = b.seed+1, places[:0]
		}
		for i, e := range group {
			b.filter |= filterBits(e.hash)
			t.rows[places[i]] = row{e.row[0], e.row[1] | e.hash<<32}
		}
	}
	return t, nil
}

// sums adds up rows, all columns in three additions. A column has 16 bits, in which zero is 0x8000.
type sums [3]uint64

var zeroSums = sums{0x8000800080008000, 0x8000800080008000, 0x8000800080008000}

func (s *sums) add(r *row) {
	const signs, evenBytes, bias = 0x8080808080808080, 0x00FF00FF00FF00FF, 0x0080008000800080
	low, high := r[0]^signs, uint64(uint32(r[1]^signs))
	s[0] += low&evenBytes - bias
	s[1] += low>>8&evenBytes - bias
	s[2] += (high|high<<24)&evenBytes - bias
}

// A lane is where in sums one column is.
type lane struct{ word, shift uint8 }

func laneOf(column int) lane {
	if column < 8 {
		return lane{uint8(column & 1), uint8(column & 6 * 8)}
	}
	return lane{2, uint8(column&1*32 + column&2*8)}
}

func (s *sums) at(l lane) int { return int(uint16(s[l.word]>>(l.shift&63))) - 0x8000 }
