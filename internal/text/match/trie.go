package match

import (
	"math/bits"
	"unicode/utf8"
)

// A trie maps rune sequences to the keywords spelled that way. Its edges live
// in one hash table, which suits an alphabet of thousands: one probe a
// character, and 12 bytes an edge.
type trie struct {
	nodes []node
	// roots holds the root's edges for the commoner runes, by rune.
	roots []int32
	edges []edge
	shift int
	// endings is a pool of linked lists. Entry 0 ends a list.
	endings []ending
}

type node struct {
	// children has childBit set for each edge, so most misses need no probe.
	children uint32
	ending   int32
}

type edge struct {
	from int32
	r    rune
	to   int32
}

type ending struct {
	next    int32
	keyword int32
	// length counts the keyword's characters, up to 255.
	length    uint8
	wholeWord bool
	phonetic  bool
}

const (
	// wordBreak is the edge for a keyword's own white space and for the end of
	// a syllable. Following it consumes nothing.
	wordBreak    rune = -2
	wordBreakBit      = 1 << 31
	// golden spreads a key over a hash's upper bits.
	golden = 0x9E3779B97F4A7C15
)

func childBit(r rune) uint32 {
	if r == wordBreak {
		return wordBreakBit
	}
	return 1 << (uint32(r) % 31)
}

func newTrie(keywords int) trie {
	// A table for all of Chinese takes 160 KB, which only a long list repays.
	rootRunes := utf8.RuneSelf
	if keywords >= 256 {
		rootRunes = 0xA000
	}
	t := trie{nodes: make([]node, 1), roots: make([]int32, rootRunes), endings: make([]ending, 1)}
	t.resize(16)
	return t
}

// child returns 0, the root, if there is no such edge.
func (t *trie) child(from int32, r rune) int32 {
	if from == 0 && uint(r) < uint(len(t.roots)) {
		return t.roots[r]
	}
	if t.nodes[from].children&childBit(r) == 0 {
		return 0
	}
	return t.slot(from, r).to
}

func (t *trie) slot(from int32, r rune) *edge {
	for i := (uint64(from)<<32 | uint64(uint32(r))) * golden >> t.shift; ; i = (i + 1) & uint64(len(t.edges)-1) {
		if e := &t.edges[i]; e.to == 0 || e.from == from && e.r == r {
			return e
		}
	}
}

func (t *trie) resize(size int) {
	old := t.edges
	t.edges, t.shift = make([]edge, size), 64-bits.TrailingZeros(uint(size))
	for _, e := range old {
		if e.to != 0 {
			*t.slot(e.from, e.r) = e
		}
	}
}

func (t *trie) insert(path []rune, end ending) {
	at := int32(0)
	for _, r := range path {
		next := t.child(at, r)
		if next == 0 {
			next = t.addChild(at, r)
		}
		at = next
	}
	end.next = t.nodes[at].ending
	t.nodes[at].ending = int32(len(t.endings))
	t.endings = append(t.endings, end)
}

func (t *trie) addChild(from int32, r rune) int32 {
	if len(t.nodes)*4 > len(t.edges)*3 {
		t.resize(2 * len(t.edges))
	}
	to := int32(len(t.nodes))
	t.nodes = append(t.nodes, node{})
	t.nodes[from].children |= childBit(r)
	if from == 0 && uint(r) < uint(len(t.roots)) {
		t.roots[r] = to
	} else {
		*t.slot(from, r) = edge{from, r, to}
	}
	return to
}
