package minhash

import (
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

// batchSize is how many units a signer reads at once.
const batchSize = 256

// A signer slides the windows over a folded text, which may grow between calls.
type signer struct {
	offset int
	packed uint64
	// The latest shingle's hash, and by unit the least of the latest two and of the latest four.
	last         uint32
	units        int
	pairs, quads [32]uint32
	previous     [windowSizes]signature
}

// A batch holds the windows of one stretch of text, by size.
type batch [windowSizes]windows

// windows lists each window whose signature differs from the one before it.
type windows struct {
	list  [batchSize]window
	count int
}

func (w *windows) all() []window { return w.list[:w.count] }

func hashShingle(packed uint64) uint32 {
	return (uint32(packed)&(1<<shingleWidth-1) ^ 0x2545F491) * 0x9E3779B1
}

func sign(first, second uint32) signature { return signature(first)<<32 | signature(second) }

func (s signature) parts() (first, second signature) { return s >> 32, s & (1<<32 - 1) }

// fill reads on in text. The first few windows of a text reach back past its start.
func (s *signer) fill(text string, b *batch) {
	i, packed, last, at := s.offset, s.packed, s.last, s.units
	lastWide, lastMedium, wides, mediums := s.previous[wide], s.previous[medium], 0, 0
	for i < len(text) && at < s.units+batchSize {
		if c := text[i]; c < utf8.RuneSelf {
			i++
			if asciiCodes[c] == 0 {
				continue
			}
			packed = packed<<LetterBits | uint64(asciiCodes[c])
		} else if r := fold.HanAt(text, i); r != 0 {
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
		hash := hashShingle(packed)
		pair := min(hash, last)
		quad := min(pair, s.pairs[(at-2)&31])
		s.pairs[at&31], s.quads[at&31] = pair, quad
		nextWide, nextMedium := sign(s.quads[(at-wideDistance)&31], quad), sign(s.pairs[(at-mediumDistance)&31], pair)
		// A repeat is written and then overwritten, which takes no branch.
		b[wide].list[uint8(wides)] = window{nextWide, int32(i), int32(at)}
		b[medium].list[uint8(mediums)] = window{nextMedium, int32(i), int32(at)}
		b[narrow].list[uint8(at-s.units)] = window{sign(hashShingle(packed>>shingleWidth), hash), int32(i), int32(at)}
		if nextWide != lastWide {
			wides++
		}
		if nextMedium != lastMedium {
			mediums++
		}
		last, lastWide, lastMedium, at = hash, nextWide, nextMedium, at+1
	}
	b[wide].count, b[medium].count, b[narrow].count = wides, mediums, at-s.units
	s.offset, s.packed, s.last, s.units, s.previous[wide], s.previous[medium] = i, packed, last, at, lastWide, lastMedium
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
