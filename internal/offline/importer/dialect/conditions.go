package dialect

import (
	"cmp"
	"slices"
)

// asExceptions reads (?<!A)X(?!B) as X, except in AX and in XB. An exception
// drops every hit that it overlaps, so this is exact only where X can overlap
// neither itself nor what is looked at. Otherwise core is nil.
func asExceptions(tree *node) (core *node, exceptions []*node) {
	items := tree.parts(opSeq)
	var looks []*node
	for _, behind := range []bool{true, false} {
		items = facing(items, !behind)
		for len(items) > 0 && items[0].op == opLook && items[0].negative && items[0].behind == behind {
			looks, items = append(looks, items[0]), items[1:]
		}
		items = facing(items, !behind)
	}
	core = seq(items...)
	if len(looks) == 0 || !apart(core) {
		return nil, nil
	}
	for _, look := range looks {
		seen := look.subs[0]
		// A later X inside the .* of X(?!.*B) has the same B ahead of it.
		if gap, rest := afterGap(seen); gap != nil && !look.behind {
			seen = rest
		}
		if seen.nullable() || seen.has(opAnchor) || seen.has(opLook) || seen.alphabet().meets(core.alphabet()) {
			return nil, nil
		}
		exceptions = append(exceptions, beside(core, look.subs[0], look.behind))
	}
	return core, exceptions
}

// afterGap splits .*X, with any set for the dot. Without one, gap is nil.
func afterGap(n *node) (gap, rest *node) {
	items := n.parts(opSeq)
	if len(items) == 0 || items[0].op != opRepeat || items[0].min > 0 || items[0].max != unbounded || items[0].subs[0].op != opSet {
		return nil, n
	}
	return items[0], seq(items[1:]...)
}

// apart reports whether no two matches of n can share a character of a text.
func apart(n *node) bool {
	phrases, ok := n.phrases()
	for i, a := range phrases {
		for j, b := range phrases {
			for shift := range a {
				if (i != j || shift > 0) && fit(a[shift:], b) {
					return false
				}
			}
		}
	}
	return ok && !n.nullable()
}

func fit(a, b phrase) bool {
	for i := range min(len(a), len(b)) {
		if !a[i].meets(b[i]) {
			return false
		}
	}
	return true
}

// conditions are what ^(?=A)(?!B)C asks of one place in a text.
type conditions struct {
	anchored         bool
	wanted, unwanted []*node
	rest             *node
}

// untempered reads ^((?!X).)*$, the usual way to say "without X", as ^(?!.*X).*$.
// The second also looks for X at the end, so X must not be able to start there.
func untempered(tree *node) *node {
	items := tree.parts(opSeq)
	if len(items) != 3 || items[0] != textStart || items[1].op != opRepeat || items[2] != textEnd && items[2] != pythonEnd {
		return tree
	}
	loop, turn := items[1], items[1].subs[0].parts(opSeq)
	if len(turn) != 2 || turn[0].op != opLook || !turn[0].negative || turn[0].behind || turn[1].op != opSet {
		return tree
	}
	unwanted, dot := turn[0].subs[0], turn[1]
	if unwanted.nullable() || unwanted.first(false).meets(one('\n')) {
		return tree
	}
	anywhere := seq(repeat(dot, 0, unbounded, false), unwanted)
	return seq(textStart, look(anywhere, false, true), repeat(dot, loop.min, loop.max, false), items[2])
}

func conditionsOf(tree *node) (c conditions) {
	items := untempered(tree).parts(opSeq)
	for ; len(items) > 0; items = items[1:] {
		switch item := items[0]; {
		case item == textStart:
			c.anchored = true
		case item.op != opLook || item.behind:
			c.rest = seq(items...)
			return c
		case item.negative:
			c.unwanted = append(c.unwanted, item.subs[0])
		default:
			c.wanted = append(c.wanted, item.subs[0])
		}
	}
	c.rest = seq()
	return c
}

// together returns one pattern for the wanted conditions and the rest, or nil.
// Several must be words that stand anywhere, as in (?=.*A)(?=.*B).*$.
func (c conditions) together() *node {
	const mostWords = 4
	switch {
	case len(c.wanted) == 0:
		return c.rest
	case len(c.wanted) == 1 && c.rest.always():
		return c.wanted[0]
	case len(c.wanted) > mostWords:
		return nil
	}
	gap, _ := afterGap(c.wanted[0])
	isGap := func(n *node) bool { return n != nil && gap != nil && slices.Equal(n.alphabet(), gap.alphabet()) }
	var words []*node
	for _, wanted := range c.wanted {
		own, word := afterGap(wanted)
		if !isGap(own) || !word.alphabet().within(gap.alphabet()) {
			return nil
		}
		words = append(words, word)
	}
	ending := c.rest
	if own, end := afterGap(ending); ending.always() ||
		ending.op == opRepeat && ending.min == 1 && ending.subs[0].op == opSet && isGap(ending) {
		ending = seq()
	} else if !isGap(own) || end != textEnd && end != pythonEnd {
		return nil
	}
	if !apart(alt(words...)) {
		return nil
	}
	if c.anchored {
		return seq(gap, inAnyOrder(words, gap), ending)
	}
	return seq(inAnyOrder(words, gap), ending)
}

func inAnyOrder(words []*node, gap *node) *node {
	if len(words) == 1 {
		return words[0]
	}
	var orders []*node
	for i, word := range words {
		orders = append(orders, seq(word, gap, inAnyOrder(slices.Concat(words[:i], words[i+1:]), gap)))
	}
	return alt(orders...)
}

func (t *translator) forbidConditions(tree *node) error {
	c := conditionsOf(tree)
	wanted := c.together()
	if wanted == nil || !c.anchored && len(c.unwanted) > 0 {
		return errLookaround
	}
	if c.anchored && wanted.always() {
		return t.add(&t.result.Require, seq(textStart, alt(c.unwanted...)))
	}
	if c.anchored {
		wanted = seq(textStart, wanted)
	}
	// A hit and an exception both start the text, so they overlap unless one is empty.
	reachesEnd := slices.ContainsFunc(wanted.parts(opSeq), func(n *node) bool { return n == textEnd || n == pythonEnd })
	if t.Language == JavaScript && wanted.nullable() {
		t.caveat(CaveatEmpty)
	}
	if slices.ContainsFunc(c.unwanted, (*node).nullable) || len(c.unwanted) > 0 && wanted.nullable() && !reachesEnd {
		return errLookaround
	}
	return cmp.Or(t.add(&t.result.Except, atStart(c.unwanted)...), t.add(&t.result.Regex, wanted))
}

func (t *translator) requireConditions(tree *node) error {
	c := conditionsOf(tree)
	if !c.anchored {
		if wanted := c.together(); wanted != nil && len(c.unwanted) == 0 {
			return t.add(&t.result.Require, wanted)
		}
		return errLookaround
	}
	if !c.rest.always() || len(c.wanted)+len(c.unwanted) == 0 {
		c.wanted = append(c.wanted, c.rest)
	}
	return cmp.Or(t.add(&t.result.Require, atStart(c.wanted)...), t.add(&t.result.Regex, atStart(c.unwanted)...))
}

func atStart(trees []*node) (anchored []*node) {
	for _, tree := range trees {
		anchored = append(anchored, seq(textStart, tree))
	}
	return anchored
}
