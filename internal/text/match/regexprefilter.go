package match

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/offsets"
)

// A regexPrefilter finds the literals of many regexes in one pass. A literal's
// first eight bytes are one number, and three tables, each asked less often
// than the last, say whether a text has it. They take a few dozen bytes for a
// literal where an automaton takes a thousand, so they stay in the cache.
type regexPrefilter struct {
	// lengths has a bit for each length of literal, by the hash of its first three
	// bytes. A literal of one byte is in single instead.
	lengths []uint8
	single  *[256]uint8
	// known has a bit for the hash of each literal.
	known []uint64
	// literals are in order of their hashes, and starts indexes them as it does known.
	literals []literal
	starts   []int32
}

// A literal is one of one list.
type literal struct {
	hash uint64
	list int32
}

const (
	keyBytes = 8
	// scanBlock is how much text the prefilter reads at once, which bounds its lists.
	scanBlock = 2048
)

// These two are the only characters outside ASCII that (?i) takes for letters in it.
const longS, kelvinSign = "\u017F", "\u212A"

// lowerASCII returns r as the prefilter reads it: blind to the case of ASCII letters.
func lowerASCII(r rune) rune {
	switch {
	case r >= 'A' && r <= 'Z':
		return r + 'a' - 'A'
	case r == '\u017F':
		return 's'
	case r == '\u212A':
		return 'k'
	}
	return r
}

// withASCIILetters puts s and k in place of those two, which hardly any text has.
func withASCIILetters(text string) (_ string, edits offsets.Map) {
	if !strings.Contains(text, longS) && !strings.Contains(text, kelvinSign) {
		return text, nil
	}
	var plain []byte
	copied := 0
	for at, r := range text {
		if r >= utf8.RuneSelf && lowerASCII(r) != r {
			plain, copied = append(append(plain, text[copied:at]...), byte(lowerASCII(r))), at+utf8.RuneLen(r)
			edits.Add(len(plain)-1, len(plain), at, copied)
		}
	}
	return string(plain) + text[copied:], edits
}

// hashKey hashes the first bytes of a key.
func hashKey(key uint64, length int) uint64 {
	return (key&(^uint64(0)>>((64-8*length)&63)) + uint64(length)<<56) * golden
}

// scale maps a hash to a number below n.
func scale(hash uint64, n int) int { return int(hash >> 32 * uint64(n) >> 32) }

// gramHash reads three bytes: its multiplier shifts the fourth out.
func gramHash(key uint64) uint { return uint(uint32(key) * 0x3779B100 >> 16) }

func knownBit(hash uint64) uint64 { return 1<<(hash>>26&63) | 1<<(hash>>32&63) }

func newRegexPrefilter(lists [][]string) *regexPrefilter {
	count := len(slices.Concat(lists...))
	g := &regexPrefilter{lengths: make([]uint8, 1<<min(max(bits.Len(uint(8*count)), 13), 16)), known: make([]uint64, count/2+16)}
	for list, texts := range lists {
		for _, text := range texts {
			var padded [keyBytes]byte
			length := copy(padded[:], text)
			key := binary.LittleEndian.Uint64(padded[:])
			g.addLength(key, length)
			g.literals = append(g.literals, literal{hashKey(key, length), int32(list)})
		}
	}
	slices.SortFunc(g.literals, func(a, b literal) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.list, b.list)) })
	g.literals, g.starts = slices.Compact(g.literals), make([]int32, len(g.known)+1)
	for _, l := range g.literals {
		at := scale(l.hash, len(g.known))
		g.known[at] |= knownBit(l.hash)
		g.starts[at+1]++
	}
	for i := range g.known {
		g.starts[i+1] += g.starts[i]
	}
	return g
}

func (g *regexPrefilter) addLength(key uint64, length int) {
	mask, bit := uint(len(g.lengths)-1), uint8(1)<<(length-1)
	switch length {
	case 1:
		g.single = cmp.Or(g.single, new([256]uint8))
		g.single[uint8(key)] = bit
	case 2:
		for third := range uint64(256) {
			g.lengths[gramHash(key|third<<16)&mask] |= bit
		}
	default:
		g.lengths[gramHash(key)&mask] |= bit
	}
}

// A literalBlock is the scratch space for one block of text.
type literalBlock struct {
	// lowered is the text as lowerASCII reads it, with room to read a key past its end.
	lowered [scanBlock + 2*keyBytes]byte
	// lengths has, for each offset, a bit for each length of literal that may start there.
	lengths [scanBlock + keyBytes]uint8
	// hits are in order.
	hits []literalHit
}

// A literalHit is where in a text a literal of a list starts.
type literalHit struct{ start, list int32 }

// scan finds the literals that start in one block of a text, which has been through withASCIILetters.
func (g *regexPrefilter) scan(text string, from int, b *literalBlock) {
	size, n := min(len(text)-from, scanBlock), copy(b.lowered[:scanBlock+keyBytes], text[from:])
	clear(b.lowered[n : n+keyBytes])
	fold.LowerASCII(b.lowered[:n])
	b.hits = b.hits[:0]
	g.markLengths(b, size)
	for first := 0; first < size; first += 8 {
		for marks := binary.LittleEndian.Uint64(b.lengths[first&(scanBlock-1):]); marks != 0; marks &= marks - 1 {
			bit := bits.TrailingZeros64(marks)
			offset := first + bit/8
			hash := hashKey(b.key(offset), bit%8+1)
			if at := scale(hash, len(g.known)); knownBit(hash)&^g.known[at] == 0 {
				b.addHits(from+offset, hash, g.literals[g.starts[at]:g.starts[at+1]])
			}
		}
	}
}

func (b *literalBlock) addHits(start int, hash uint64, literals []literal) {
	for _, l := range literals {
		if l.hash == hash {
			b.hits = append(b.hits, literalHit{int32(start), l.list})
		}
	}
}

// markLengths has the only loops over every byte, and they have no branch to mispredict.
func (g *regexPrefilter) markLengths(b *literalBlock, size int) {
	table, mask := g.lengths, uint(len(g.lengths)-1)
	_ = table[mask]
	for i := 0; i < size; i += 4 {
		key, out := b.key(i), (*[4]uint8)(b.lengths[i&(scanBlock-1):])
		out[0], out[1] = table[gramHash(key)&mask], table[gramHash(key>>8)&mask]
		out[2], out[3] = table[gramHash(key>>16)&mask], table[gramHash(key>>24)&mask]
	}
	if single := g.single; single != nil {
		for i, char := range b.lowered[:min(size, scanBlock)] {
			b.lengths[i] |= single[char]
		}
	}
	clear(b.lengths[size:][:keyBytes])
}

func (b *literalBlock) key(offset int) uint64 {
	return binary.LittleEndian.Uint64(b.lowered[offset&(scanBlock-1):][:keyBytes])
}
