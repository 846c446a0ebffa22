package classify

import (
	"encoding/binary"
	"math/bits"
)

// A table maps hashes to two bytes: the concepts, and the weights of format 1.
// It is read in place from a model file, and has
// a power of two of slots: a 16-bit check of the hash, zero when the
// slot is empty, and then the value. Probing is linear.
type table []byte

const (
	slotSize = 4
	// longestProbe keeps a lookup quick whatever a model file holds.
	longestProbe = 12
)

// newTable returns a table with at least that many slots.
func newTable(slots int) table {
	size := slotSize
	for size < slots*slotSize {
		size *= 2
	}
	return make(table, size)
}

func (t table) valid() bool { return len(t) >= slotSize && len(t)&(len(t)-1) == 0 }

func check(hash uint64) uint16 { return max(1, uint16(hash>>48)) }

// get returns zero for a hash that is not there.
func (t table) get(hash uint64) uint16 {
	for probe := range uint64(longestProbe) {
		if slot := binary.LittleEndian.Uint32(t[(hash+probe)*slotSize&uint64(len(t)-1):]); ends(slot, hash) {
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
		switch binary.LittleEndian.Uint16(slot) {
		case want:
			return false
		case 0:
			binary.LittleEndian.PutUint32(slot, uint32(want)|uint32(value)<<16)
			return true
		}
	}
	return false
}

// A packedTable answers as its table does, from a copy without the empty slots.
// That is a fifth of the size, and stays in the cache.
type packedTable struct {
	table  table
	groups []slotGroup
	// slots starts with an empty one.
	slots []uint32
}

// A slotGroup says which of 32 slots are taken, and how many before them are.
type slotGroup struct{ taken, before uint32 }

func (t table) packed() *packedTable {
	p := &packedTable{table: t, groups: make([]slotGroup, len(t)/slotSize/32+1), slots: []uint32{0}}
	for at := range len(t) / slotSize {
		group := &p.groups[at/32]
		if at%32 == 0 {
			group.before = uint32(len(p.slots) - 1)
		}
		if slot := binary.LittleEndian.Uint32(t[at*slotSize:]); slot != 0 {
			group.taken, p.slots = group.taken|1<<(at%32), append(p.slots, slot)
		}
	}
	return p
}

// first returns the slot at which the search for a hash begins.
func (p *packedTable) first(hash uint64) uint32 {
	at := hash & uint64(len(p.table)/slotSize-1)
	group := p.groups[at/32]
	upToHere := group.taken << (31 - at%32)
	return p.slots[(group.before+uint32(bits.OnesCount32(upToHere)))*(upToHere>>31)]
}

// ends reports whether the search for a hash ends at a slot. Whether that is
// empty or the hash's own is hard to predict. That it is one of the two is not.
func ends(slot uint32, hash uint64) bool { return uint64(slot)*uint64(uint16(slot)^check(hash)) == 0 }
