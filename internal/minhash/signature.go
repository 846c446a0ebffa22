package minhash

import (
	"iter"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// A signature is the MinHash of a window of text in two parts: the least hash
// among the window's first few shingles, then the least among its last few. Two
// shingles from different words rarely meet by chance, and edits between them
// change nothing.
type signature uint64

// A window is a signature and the offset at which the text behind it ends.
type window struct {
	signature signature
	end       int32
	// unit counts the units before its last.
	unit int32
}

// Windows come in three sizes. A wider one matches less by chance, and the
// narrower ones serve short texts.
const (
	// wide has two parts of four shingles, and medium two parts of two.
	wide = iota
	medium
	// narrow is two shingles side by side.
	narrow
	windowSizes
)

// How many shingles after its first part a window's second part starts.
const wideDistance, mediumDistance = 16, 6

const (
	// batchSize is how many units a signer reads at once.
	batchSize = 256
	// history is how many earlier units a window and the one before it can reach.
	history = wideDistance + 1
)

// A signer slides the windows over a folded text, which may grow between calls.
type signer struct {
	offset, units int
	packed        uint64
	// The latest entries of a batch's lists.
	hashes, pairs, quads [history]uint32
}

// A batch holds the windows that end in one stretch of text. Each step of making
// them is a short loop over all its units, with no branch to mispredict.
type batch struct {
	// before counts the units of earlier batches.
	before, count int
	packed        [batchSize]uint64
	ends          [batchSize]int32
	// earlier is the hash of the shingle before each unit's own.
	earlier [batchSize]uint32
	// After the history: the hash of each unit's shingle, and the least of the latest two and of the latest four.
	hashes, pairs, quads [history + batchSize]uint32
}

// parts returns the two parts of each unit's signature.
func (b *batch) parts(size int) (first, second *[batchSize]uint32) {
	from := func(list *[history + batchSize]uint32, back int) *[batchSize]uint32 {
		return (*[batchSize]uint32)(list[history-back:])
	}
	switch size {
	case wide:
		return from(&b.quads, wideDistance), from(&b.quads, 0)
	case medium:
		return from(&b.pairs, mediumDistance), from(&b.pairs, 0)
	}
	return &b.earlier, from(&b.hashes, 0)
}

// window returns the one that ends with a unit, and reports whether it says more than the one before.
func (b *batch) window(size, unit int) (w window, isNew bool) {
	first, second := b.parts(size)
	w = window{sign(first[unit], second[unit]), b.ends[unit], int32(b.before + unit)}
	switch last := history + unit - 1; size {
	case wide:
		return w, w.signature != sign(b.quads[last-wideDistance], b.quads[last])
	case medium:
		return w, w.signature != sign(b.pairs[last-mediumDistance], b.pairs[last])
	}
	return w, true
}

func (b *batch) windows(size int) iter.Seq[window] {
	return func(yield func(window) bool) {
		for unit := range b.count {
			if w, isNew := b.window(size, unit); isNew && !yield(w) {
				return
			}
		}
	}
}

func hashShingle(packed uint64) uint32 {
	return (uint32(packed)&(1<<shingleWidth-1) ^ 0x2545F491) * 0x9E3779B1
}

func sign(first, second uint32) signature { return signature(first)<<32 | signature(second) }

func (s signature) parts() (first, second signature) { return s >> 32, s & (1<<32 - 1) }

// fill reads on in text. The first few windows of a text reach back past its start.
func (s *signer) fill(text string, b *batch) {
	b.before, b.count = s.units, s.pack(text, b)
	s.units += b.count
	copy(b.hashes[:], s.hashes[:])
	copy(b.pairs[:], s.pairs[:])
	copy(b.quads[:], s.quads[:])
	last := s.hashes[history-1]
	for i, packed := range b.packed[:b.count] {
		hash := hashShingle(packed)
		pair := min(hash, last)
		b.earlier[i] = hashShingle(packed >> shingleWidth)
		b.hashes[history+i], b.pairs[history+i], b.quads[history+i] = hash, pair, min(pair, b.pairs[history+i-2])
		last = hash
	}
	copy(s.hashes[:], b.hashes[b.count:])
	copy(s.pairs[:], b.pairs[b.count:])
	copy(s.quads[:], b.quads[b.count:])
}

// pack notes, for each of the next units, its end and the bits of the text up to it.
func (s *signer) pack(text string, b *batch) (count int) {
	i, packed := s.offset, s.packed
	for uint(i) < uint(len(text)) && uint(count) < batchSize {
		if c := text[i]; c < utf8.RuneSelf {
			// A space is written and then overwritten.
			code, longer, size := asciiCodes[c], packed<<LetterBits, 0
			if code != 0 {
				packed, size = longer|uint64(code), 1
			}
			i++
			b.packed[count], b.ends[count] = packed, int32(i)
			count += size
			continue
		}
		if r := fold.HanAt(text, i); r != 0 {
			i, packed = i+fold.HanSize, packed<<IdeographBits|uint64(ideographCode(r))
		} else {
			r, size := utf8.DecodeRuneInString(text[i:])
			code, bits := encode(r)
			i += size
			if code == 0 {
				continue
			}
			packed = packed<<bits | code
		}
		b.packed[count], b.ends[count] = packed, int32(i)
		count++
	}
	s.offset, s.packed = i, packed
	return count
}

// firstWhole returns, for each size, how many units of text its first whole window takes.
func firstWhole(text string) (units [windowSizes]int) {
	size := 0
	for bits := range UnitSizes(text) {
		if size >= 2*shingleWidth {
			break
		}
		if size < shingleWidth {
			units[wide]++
		}
		units[narrow], size = units[narrow]+1, size+int(bits)
	}
	if size < 2*shingleWidth {
		units[narrow]++
	}
	return [...]int{wide: units[wide] + wideDistance + 3, medium: units[wide] + mediumDistance + 1, narrow: units[narrow]}
}
