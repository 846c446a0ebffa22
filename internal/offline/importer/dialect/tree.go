package dialect

import "slices"

type op int

const (
	opSet op = iota
	opSeq
	opAlt
	opRepeat
	// opAnchor is an empty match that RE2 has.
	opAnchor
	opLook
)

const unbounded = -1

// A node is part of a pattern. Nodes are shared, and never changed.
type node struct {
	op   op
	subs []*node

	set runes
	// typed is the character that a set stands for in any case, or 0.
	typed rune
	// outer marks a set that only shows what does not stand beside a hit.
	outer bool

	min, max int
	lazy     bool

	text string

	behind, negative bool
}

var (
	textStart = anchor(`^`)
	textEnd   = anchor(`$`)
	// hitStart and hitEnd part a hit from the text that was only looked at.
	hitStart = anchor("")
	hitEnd   = anchor("")
)

func anchor(text string) *node { return &node{op: opAnchor, text: text} }
func oneOf(set runes) *node    { return &node{op: opSet, set: set} }

func repeat(sub *node, least, most int, lazy bool) *node {
	switch {
	case most == 0:
		return seq()
	case least == 1 && most == 1:
		return sub
	}
	return &node{op: opRepeat, subs: []*node{sub}, min: least, max: most, lazy: lazy}
}

func look(sub *node, behind, negative bool) *node {
	return &node{op: opLook, subs: []*node{sub}, behind: behind, negative: negative}
}

func seq(subs ...*node) *node { return joined(opSeq, subs) }
func alt(subs ...*node) *node { return joined(opAlt, subs) }

func joined(kind op, subs []*node) *node {
	var flat []*node
	for _, sub := range subs {
		flat = append(flat, sub.parts(kind)...)
	}
	if len(flat) == 1 {
		return flat[0]
	}
	return &node{op: kind, subs: flat}
}

// parts returns a sequence's items or an alternation's branches. Any other
// node is its own only part.
func (n *node) parts(kind op) []*node {
	if n.op == kind {
		return n.subs
	}
	return []*node{n}
}

func (n *node) has(kind op) bool {
	return n.op == kind || slices.ContainsFunc(n.subs, func(sub *node) bool { return sub.has(kind) })
}

func (n *node) zeroWidth() bool { return n.op == opAnchor || n.op == opLook }

// nullable reports whether n may match without consuming anything.
func (n *node) nullable() bool { return n.matchesEmpty(true) }

// always reports whether n matches at every place in every text.
func (n *node) always() bool { return n.matchesEmpty(false) }

func (n *node) matchesEmpty(testsPass bool) bool {
	switch n.op {
	case opSet:
		return false
	case opSeq:
		return !slices.ContainsFunc(n.subs, func(sub *node) bool { return !sub.matchesEmpty(testsPass) })
	case opAlt:
		return slices.ContainsFunc(n.subs, func(sub *node) bool { return sub.matchesEmpty(testsPass) })
	case opRepeat:
		return n.min == 0 || n.subs[0].matchesEmpty(testsPass)
	}
	return testsPass || n == hitStart || n == hitEnd
}

// first returns the characters that a match can begin with, or end with.
func (n *node) first(backward bool) runes {
	if n.op == opSet || n.zeroWidth() {
		return n.set
	}
	var sets []runes
	for _, sub := range facing(n.subs, backward) {
		sets = append(sets, sub.first(backward))
		if n.op == opSeq && !sub.nullable() {
			break
		}
	}
	return runes{}.union(sets...)
}

// alphabet returns every character that n mentions.
func (n *node) alphabet() runes {
	var sets []runes
	for _, sub := range n.subs {
		sets = append(sets, sub.alphabet())
	}
	return n.set.union(sets...)
}

// facing returns items in the order in which a look in one direction meets them.
func facing[T any](items []T, backward bool) []T {
	if backward {
		items = slices.Clone(items)
		slices.Reverse(items)
	}
	return items
}

// A phrase is a text with a choice of characters at each place.
type phrase []runes

const (
	mostPhrases   = 256
	longestPhrase = 64
)

// phrases lists all that n matches, if that is a short list.
func (n *node) phrases() (all []phrase, ok bool) {
	switch n.op {
	case opSet:
		return []phrase{{n.set}}, true
	case opAlt:
		for _, sub := range n.subs {
			more, ok := sub.phrases()
			all = append(all, more...)
			if !ok || len(all) > mostPhrases {
				return nil, false
			}
		}
		return all, true
	case opSeq:
		all = []phrase{nil}
		for _, sub := range n.subs {
			tails, ok := sub.phrases()
			all, ok = extend(all, tails, ok)
			if !ok {
				return nil, false
			}
		}
		return all, true
	case opRepeat:
		once, ok := n.subs[0].phrases()
		if n.max == unbounded || n.max > longestPhrase {
			return nil, false
		}
		for count, current := 0, []phrase{nil}; ok && len(all) <= mostPhrases; count++ {
			if count >= n.min {
				all = append(all, current...)
			}
			if count == n.max {
				return all, true
			}
			current, ok = extend(current, once, ok)
		}
	}
	return nil, false
}

func extend(heads, tails []phrase, ok bool) (all []phrase, _ bool) {
	if !ok || len(heads)*len(tails) > mostPhrases {
		return nil, false
	}
	for _, head := range heads {
		for _, tail := range tails {
			if len(head)+len(tail) > longestPhrase {
				return nil, false
			}
			all = append(all, slices.Concat(head, tail))
		}
	}
	return all, true
}
