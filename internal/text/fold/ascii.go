package fold

// These functions work on eight bytes at once, as one number.

import (
	"encoding/binary"
	"math/bits"
)

const ones, highBits = 0x0101010101010101, 0x8080808080808080

// EightAt returns the bytes at an offset, with the first lowest.
func EightAt(text string, i int) uint64 { return binary.LittleEndian.Uint64([]byte(text[i : i+8])) }

// Between sets the high bit of each byte that is from first to last, which are ASCII.
func Between(eight uint64, first, last byte) uint64 {
	low := eight &^ highBits
	return (low + uint64(0x80-first)*ones) &^ (low + uint64(0x7F-last)*ones) &^ eight & highBits
}

// AllBetween reports whether every byte is from first to last.
func AllBetween(eight uint64, first, last byte) bool { return Between(eight, first, last) == highBits }

func hasCapital(text string) bool {
	i := 0
	for i+8 <= len(text) && Between(EightAt(text, i), 'A', 'Z') == 0 {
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
		binary.LittleEndian.PutUint64(text, eight|Between(eight, 'A', 'Z')>>2)
	}
	for i, b := range text {
		if b-'A' <= 'Z'-'A' {
			text[i] += 'a' - 'A'
		}
	}
}

// afterWord marks what surely ends a word, however that is read: not a digit, an apostrophe or a sign such as @.
var afterWord = func() (ends [256]bool) {
	for _, b := range []byte(" \t\r\n.,;:?\"()[]{}<>=/") {
		ends[b] = true
	}
	return ends
}()

// ShortWord returns the word of up to eight letters from a to z at an offset, with its last
// letter in the highest byte. The size is 0 if there is none, or if the text ends within nine bytes.
//
// Most words are such. A loop over their letters would mispredict its end each time.
func ShortWord(text string, i int) (letters uint64, size int) {
	if i+9 > len(text) {
		return 0, 0
	}
	eight := EightAt(text, i)
	size = bits.TrailingZeros64(Between(eight, 'a', 'z')^highBits) >> 3
	if !afterWord[text[i+size]] {
		return 0, 0
	}
	return eight << ((64 - 8*size) & 63), size
}

// hashShortWord is the FNV-1a hash, from 0, of what ShortWord returns. The zeros before the letters leave it at 0.
func hashShortWord(letters uint64) uint64 {
	hash := letters & 0xFF * fnvPrime
	hash = (hash ^ letters>>8&0xFF) * fnvPrime
	hash = (hash ^ letters>>16&0xFF) * fnvPrime
	hash = (hash ^ letters>>24&0xFF) * fnvPrime
	hash = (hash ^ letters>>32&0xFF) * fnvPrime
	hash = (hash ^ letters>>40&0xFF) * fnvPrime
	hash = (hash ^ letters>>48&0xFF) * fnvPrime
	return (hash ^ letters>>56) * fnvPrime
}
