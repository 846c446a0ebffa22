package fold

// These functions work on eight bytes at once, as one number.

import "encoding/binary"

const ones, highBits = 0x0101010101010101, 0x8080808080808080

func eightAt(text string, i int) uint64 { return binary.LittleEndian.Uint64([]byte(text[i : i+8])) }

// between sets the high bit of each byte that is from first to last, which are ASCII.
func between(eight uint64, first, last byte) uint64 {
	low := eight &^ highBits
	return (low + uint64(0x80-first)*ones) &^ (low + uint64(0x7F-last)*ones) &^ eight & highBits
}

func allPrintable(eight uint64) bool { return between(eight, ' ', '~') == highBits }

func hasCapital(text string) bool {
	i := 0
	for i+8 <= len(text) && between(eightAt(text, i), 'A', 'Z') == 0 {
		i += 8
	}
	for i < len(text) && text[i]-'A' > 'Z'-'A' {
		i++
	}
	return i < len(text)
}

// LowerASCII turns A to Z into a to z, in place.
func LowerASCII(text []byte) {
	for ; len(text) >= 8; text = text[8:] {
		eight := binary.LittleEndian.Uint64(text)
		binary.LittleEndian.PutUint64(text, eight|between(eight, 'A', 'Z')>>2)
	}
	for i, b := range text {
		if b-'A' <= 'Z'-'A' {
			text[i] += 'a' - 'A'
		}
	}
}
