package minhash

import (
	"iter"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// A shingle is the last few letters, digits or ideographs of a text, packed
// into one integer. An ideograph says more than a letter, and gets more bits.
const (
	LetterBits    = 6
	IdeographBits = 15
)

// Shingler cuts a folded text into shingles, skipping punctuation and spacing.
// The text may grow between calls.
type Shingler struct {
	// End is the offset reached: after Next, the end of the shingle.
	End int
	// Units counts the characters read that were not skipped, and Bits their bits.
	Units, Bits int

	width  int
	packed uint64
	recent [8]unit
}

type unit struct{ start, bitsBefore int32 }

// NewShingler returns a shingler for shingles of width bits, at most 48.
func NewShingler(width int) Shingler { return Shingler{width: width} }

var asciiCodes = func() (codes [utf8.RuneSelf]uint8) {
	for i, c := range "abcdefghijklmnopqrstuvwxyz0123456789" {
		codes[c] = uint8(i + 1)
	}
	return codes
}()

// UnitSizes yields the bits of each letter, digit and ideograph in a folded text.
func UnitSizes(text string) iter.Seq[uint8] {
	return func(yield func(uint8) bool) {
		for _, r := range text {
			if code, bits := encode(r); code != 0 && !yield(uint8(bits)) {
				return
			}
		}
	}
}

// Next returns the next shingle of text, or false at the end.
func (s *Shingler) Next(text string) (shingle uint64, ok bool) { return s.seek(text, nil) }

// NextIn passes on to the next shingle that is in table and returns its number,
// or 0 at the end.
func (s *Shingler) NextIn(text string, table *Table) int32 {
	for shingle, ok := s.seek(text, table); ok; shingle, ok = s.seek(text, table) {
		if number := table.find(shingle).value; number != 0 {
			return number
		}
	}
	return 0
}

// seek returns the next shingle that table, if there is one, may have. It is the
// hot loop, and so keeps its state in locals.
func (s *Shingler) seek(text string, table *Table) (shingle uint64, ok bool) {
	i, units, total, packed := s.End, s.Units, s.Bits, s.packed
	mask := uint64(1)<<s.width - 1
	for !ok && i < len(text) {
		start := i
		code, bits := uint64(0), LetterBits
		if b := text[i]; b < utf8.RuneSelf {
			code = uint64(asciiCodes[b])
			i++
		} else if r := fold.HanAt(text, i); r != 0 {
			code, bits, i = uint64(ideographCode(r)), IdeographBits, i+fold.HanSize
		} else {
			r, size := utf8.DecodeRuneInString(text[i:])
			code, bits = encode(r)
			i += size
		}
		if code == 0 {
			continue
		}
		s.recent[units&7] = unit{int32(start), int32(total)}
		units, total, packed = units+1, total+bits, packed<<(bits&63)|code
		ok = total >= s.width && (table == nil || table.mayHave(packed&mask))
	}
	s.End, s.Units, s.Bits, s.packed = i, units, total, packed
	return packed & mask, ok
}

// encode returns 0 for a character that is skipped.
func encode(r rune) (code uint64, bits int) {
	const firstIdeographic = 0x2E80
	switch {
	case r < utf8.RuneSelf:
		return uint64(asciiCodes[r]), LetterBits
	case r >= 0x4E00 && r <= 0x9FFF, r >= firstIdeographic && unicode.IsLetter(r):
		return uint64(ideographCode(r)), IdeographBits
	case unicode.IsLetter(r) || unicode.IsDigit(r):
		return uint64(r)%(1<<LetterBits-1) + 1, LetterBits
	}
	return 0, 0
}

func ideographCode(r rune) uint32 { return uint32(r)%(1<<IdeographBits-1) + 1 }

// CountShingles returns the number of different shingles in text, up to most.
func CountShingles(text string, most int) int {
	seen, shingler := make([]uint64, 0, most), NewShingler(shingleWidth)
	for shingle, ok := shingler.Next(text); ok && len(seen) < most; shingle, ok = shingler.Next(text) {
		if !slices.Contains(seen, shingle) {
			seen = append(seen, shingle)
		}
	}
	return len(seen)
}

// Start returns where the latest shingle starts. No later one starts before it.
func (s *Shingler) Start() int {
	if s.Units == 0 {
		return s.End
	}
	return int(s.recent[(s.Units-s.Length())&7].start)
}

// Length returns the number of characters in the latest shingle.
func (s *Shingler) Length() int {
	n := 1
	for n < s.Units && s.Bits-int(s.recent[(s.Units-n)&7].bitsBefore) < s.width {
		n++
	}
	return n
}
