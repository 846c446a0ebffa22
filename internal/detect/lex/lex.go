// Package lex holds the small tests on bytes and words that detectors share.
//
// Its letters and digits are those of ASCII, which is what folding leaves of
// their other forms.
package lex

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// IsDigit reports whether b is 0 to 9.
func IsDigit(b byte) bool { return b >= '0' && b <= '9' }

// IsUpper reports whether b is A to Z.
func IsUpper(b byte) bool { return b >= 'A' && b <= 'Z' }

// IsLower reports whether b is a to z.
func IsLower(b byte) bool { return b >= 'a' && b <= 'z' }

// IsLetter reports whether b is a letter of either case.
func IsLetter(b byte) bool { return IsUpper(b &^ 0x20) }

// IsAlnum reports whether b is a letter or a digit.
func IsAlnum(b byte) bool { return IsDigit(b) || IsLetter(b) }

// HasAnyPrefix reports whether s starts with one of the prefixes.
func HasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}

// HasAnySuffix reports whether s ends in one of the suffixes.
func HasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(p string) bool { return strings.HasSuffix(s, p) })
}

// ContainsAny reports whether s holds one of the parts.
func ContainsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(s, p) })
}

// Set is a set of words.
type Set map[string]bool

// SetOf returns the words of a list, split at white space.
func SetOf(words string) Set {
	set := Set{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// ByWord turns lists of words, split at white space, into a map from each word to its list's key.
func ByWord[K comparable](lists map[K]string) map[string]K {
	keys := map[string]K{}
	for key, words := range lists {
		for word := range strings.FieldsSeq(words) {
			keys[word] = key
		}
	}
	return keys
}

// HasAny reports whether one of the words is in the set.
func (s Set) HasAny(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return s[word] })
}

// NextDigit returns the first offset from i that holds a digit, or else the text's end.
func NextDigit(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		if found := fold.Between(fold.EightAt(text, i), '0', '9'); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && !IsDigit(text[i]) {
		i++
	}
	return min(i, len(text))
}

// LookUp returns the entry for a word of any case in a map of lower-case words,
// without allocating.
func LookUp[V any](m map[string]V, word string) (entry V, ok bool) {
	var lower [32]byte
	if len(word) > len(lower) {
		return entry, false
	}
	for i := range len(word) {
		lower[i] = word[i]
		if IsUpper(word[i]) {
			lower[i] |= 0x20
		}
	}
	entry, ok = m[string(lower[:len(word)])]
	return entry, ok
}

// HasFold reports whether a word of any case is in a set of lower-case words.
func (s Set) HasFold(word string) bool {
	_, ok := LookUp(s, word)
	return ok
}

// Class is a set of bytes.
type Class [256]bool

// ClassOf reads a class as a regex writes it between brackets, such as "a-z_-".
func ClassOf(ranges string) *Class {
	var class Class
	for i := 0; i < len(ranges); i++ {
		first, last := ranges[i], ranges[i]
		if i+2 < len(ranges) && ranges[i+1] == '-' {
			last = ranges[i+2]
			i += 2
		}
		for b := int(first); b <= int(last); b++ {
			class[b] = true
		}
	}
	return &class
}

// HasAll reports whether every byte of s is in the class.
func (c *Class) HasAll(s string) bool { return c.Prefix(s) == len(s) }

// Count returns how many bytes of s are in the class.
func (c *Class) Count(s string) (n int) {
	for _, b := range []byte(s) {
		if c[b] {
			n++
		}
	}
	return n
}

// Prefix returns how many bytes at the start of s are in the class.
func (c *Class) Prefix(s string) int {
	n := 0
	for n < len(s) && c[s[n]] {
		n++
	}
	return n
}

// Suffix returns how many bytes at the end of s are in the class, up to limit.
func (c *Class) Suffix(s string, limit int) int {
	n := 0
	for n < min(len(s), limit) && c[s[len(s)-1-n]] {
		n++
	}
	return n
}
