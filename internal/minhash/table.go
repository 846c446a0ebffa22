package minhash

import (
	"math/bits"
	"math/rand/v2"
)

// Table maps shingles to numbers. It is several times faster than a map for a
// shingle that it lacks, as it does most.
type Table struct {
	slots []slot
	// filter has sixteen bits for each slot, and stays in the processor's cache.
	filter []uint64
	shift  int
	// multiplier is random, so that no text can be made to collide.
	multiplier uint64
}

type slot struct {
	fingerprint uint32
	value       int32
}

// fingerprint is exact for shingles of up to 32 bits. Longer ones that meet in a
// slot are confused once in four billion times.
func fingerprint(shingle uint64) uint32 { return uint32(shingle) ^ uint32(shingle>>32*golden>>32) }

// golden spreads a key over a hash's upper bits.
const golden = 0x9E3779B97F4A7C15

// NewTable returns a table with room for size shingles.
func NewTable(size int) *Table {
	t := new(Table)
	t.Reset(size)
	return t
}

// Reset empties the table, and leaves it with room for size shingles.
func (t *Table) Reset(size int) {
	order := max(4, bits.Len(uint(size+size/2)))
	t.slots, t.filter = append(t.slots[:0], make([]slot, 1<<order)...), append(t.filter[:0], make([]uint64, 1<<(order-2))...)
	t.shift, t.multiplier = 64-order-4, rand.Uint64()|1
}

func (t *Table) hash(shingle uint64) uint64 {
	high, low := bits.Mul64(shingle, t.multiplier)
	return (high ^ low) * t.multiplier >> (t.shift & 63)
}

func (t *Table) mayHave(shingle uint64) bool {
	hash := t.hash(shingle)
	return t.filter[hash>>6]&(1<<(hash&63)) != 0
}

func (t *Table) find(shingle uint64) *slot {
	for i := t.hash(shingle) >> 4; ; i = (i + 1) & uint64(len(t.slots)-1) {
		if s := &t.slots[i]; s.value == 0 || s.fingerprint == fingerprint(shingle) {
			return s
		}
	}
}

// Get returns the shingle's number, or 0.
func (t *Table) Get(shingle uint64) int32 {
	if !t.mayHave(shingle) {
		return 0
	}
	return t.find(shingle).value
}

// Add gives the shingle a number, which must not be 0, unless it has one. It
// returns the number that the shingle then has.
func (t *Table) Add(shingle uint64, value int32) int32 {
	s := t.find(shingle)
	if s.value == 0 {
		*s = slot{fingerprint(shingle), value}
		hash := t.hash(shingle)
		t.filter[hash>>6] |= 1 << (hash & 63)
	}
	return s.value
}
