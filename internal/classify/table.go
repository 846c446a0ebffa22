package classify

import "math/bits"

// A table maps hashes to two bytes: the concepts, and the weights of format 1.
// It is read in place from a model file, and has a power of two of slots: a 16-bit
// check of the hash, zero when the slot is empty, and then the value. Probing is linear.
type table []byte

const (
	slotSize = 4
	// longestProbe keeps a lookup quick whatever a model file holds.
	longestProbe = 12
)

// newTable returns a table with at least that many slots.
func newTable(slots int) table { return make(table, slotSize<<bits.Len(uint(max(slots, 1)-1))) }

func (t table) valid() bool { return len(t) >= slotSize && len(t)&(len(t)-1) == 0 }

func check(hash uint64) uint16 { return max(1, uint16(hash>>48)) }

// get returns zero for a hash that is not there.
func (t table) get(hash uint64) uint16 {
	for probe := range uint64(longestProbe) {
		at := (hash + probe) * slotSize & uint64(len(t)-1)
		if slot := le.Uint32(t[at : at+slotSize : at+slotSize]); uint16(slot) == check(hash) || slot == 0 {
			return uint16(slot >> 16)
		}
	}
	return 0
}

// put reports whether the hash found a slot of its own.
func (t table) put(hash uint64, value uint16) bool {
	want, mask := check(hash), uint64(len(t)-1)
	for probe := range uint64(longestProbe) {
		slot := t[(hash+probe)*slotSize&mask:]
		switch le.Uint16(slot) {
		case want:
			return false
		case 0:
			le.PutUint32(slot, uint32(want)|uint32(value)<<16)
			return true
		}
	}
	return false
}

// A slotFilter has a bit for each slot of a table that is taken. It stays in the cache, and rules out most hashes.
type slotFilter []uint64

func (t table) filter() slotFilter {
	f := make(slotFilter, max(1, len(t)/slotSize/64))
	for at := range 64 * len(f) {
		if t.valid() && le.Uint16(t[at*slotSize%len(t):]) != 0 {
			f[at/64] |= 1 << (at % 64)
		}
	}
	return f
}

// mayHave returns 0 or 1.
func (f slotFilter) mayHave(hash uint64) int {
	return int(f[hash/64&uint64(len(f)-1)] >> (hash % 64) & 1)
}
