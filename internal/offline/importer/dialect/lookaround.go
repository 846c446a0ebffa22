package dialect

import "slices"

// A lookaround goes away in one of two ways. Inside a pattern, a look at one
// character narrows the set that it looks at. At either end, the pattern
// consumes what it looked at, outside the group that marks the hit.

const mostWork = 1_000_000

func (t *translator) spend(work int) error {
	t.work += work
	if t.work > mostWork {
		return errLookaround
	}
	return nil
}

// resolve returns branches without lookarounds that together match where tree
// does. An inner tree is the body of a repeat, which cannot reach beyond itself.
func (t *translator) resolve(tree *node, inner bool) (done []*node, err error) {
	for pending := []*node{tree}; len(pending) > 0; {
		branch := pending[0]
		pending = pending[1:]
		if !branch.has(opLook) {
			done = append(done, branch)
			continue
		}
		const perStep = 100
		items := branch.parts(opSeq)
		if err := t.spend(perStep + len(items)); err != nil {
			return nil, err
		}
		simpler, err := t.simplify(items, inner)
		if err != nil {
			return nil, err
		}
		pending = append(simpler, pending...)
	}
	return done, nil
}

// simplify takes one step, and returns the branches that replace items.
func (t *translator) simplify(items []*node, inner bool) ([]*node, error) {
	for at, item := range items {
		if item.op == opLook {
			if seen := seenBy(items, at); seen >= 0 {
				return narrow(items, at, seen)
			}
			continue
		}
		if !item.has(opLook) {
			continue
		}
		if item.op == opRepeat && item.max != 1 {
			if bodies, err := t.resolve(item.subs[0], true); err == nil {
				return []*node{replaced(items, at, repeat(alt(bodies...), item.min, item.max, item.lazy))}, nil
			} else if item.max == unbounded {
				return nil, err
			}
		}
		return opened(items, at, false), nil
	}
	if inner {
		return nil, errLookaround
	}
	return t.consumeEdge(items, items[slices.IndexFunc(items, func(n *node) bool { return n.op == opLook })].behind)
}

// seenBy returns the index of the first item that a look has to pass, or -1.
func seenBy(items []*node, at int) int {
	step := 1
	if items[at].behind {
		step = -1
	}
	for i := at + step; i >= 0 && i < len(items); i += step {
		if !items[i].zeroWidth() {
			return i
		}
	}
	return -1
}

func replaced(items []*node, at int, with *node) *node {
	return seq(slices.Concat(items[:at], []*node{with}, items[at+1:])...)
}

// opened returns a branch for each way in which an item can begin, or end.
func opened(items []*node, at int, backward bool) (branches []*node) {
	item := items[at]
	ways := item.subs
	if item.op == opRepeat {
		more := repeat(item.subs[0], max(item.min-1, 0), max(item.max-1, unbounded), item.lazy)
		ways = []*node{seq(facing([]*node{item.subs[0], more}, backward)...)}
		if item.min == 0 {
			ways = facing(append(ways, seq()), item.lazy)
		}
	}
	for _, way := range ways {
		branches = append(branches, replaced(items, at, way))
	}
	return branches
}

// allowed returns the neighbours that a look at one character accepts.
func allowed(look *node) (set runes, single bool) {
	for _, way := range look.subs[0].parts(opAlt) {
		if way.op != opSet {
			return nil, false
		}
		set = set.union(way.set)
	}
	if look.negative {
		return set.not(), true
	}
	return set, true
}

// narrow applies the look at one index to the item that it sees.
func narrow(items []*node, at, seen int) ([]*node, error) {
	look, next := items[at], items[seen]
	set, single := allowed(look)
	if !single {
		// What can always match nothing has no say in whether a text matches.
		beyond := items[seen:]
		if look.behind {
			beyond = items[:seen+1]
		}
		if !seq(beyond...).always() || !slices.Contains(beyond, hitStart) && !slices.Contains(beyond, hitEnd) {
			return nil, errLookaround
		}
		return []*node{replaced(items, seen, seq())}, nil
	}
	switch first := next.first(look.behind); {
	case !next.nullable() && !first.meets(set):
		return nil, nil
	case !next.nullable() && first.within(set):
		return []*node{replaced(items, at, seq())}, nil
	case next.op == opSet:
		items = slices.Clone(items)
		items[seen] = oneOf(first.and(set))
		return []*node{replaced(items, at, seq())}, nil
	}
	return opened(items, seen, look.behind), nil
}

// consumeEdge turns the looks that point out of one end into text to consume.
func (t *translator) consumeEdge(items []*node, behind bool) ([]*node, error) {
	var kept, forbidden []*node
	for at, item := range items {
		switch {
		case item.op != opLook || item.behind != behind:
			kept = append(kept, item)
		case item.negative:
			forbidden = append(forbidden, item.subs[0])
		default:
			return []*node{beside(replaced(items, at, seq()), item.subs[0], behind)}, nil
		}
	}
	phrases, ok := alt(forbidden...).phrases()
	if !ok {
		return nil, errLookaround
	}
	for i, p := range phrases {
		phrases[i] = facing(p, behind)
	}
	rest := seq(kept...)
	others, err := t.noneOf(phrases, behind, t.Collapsed && !rest.nullable() && rest.first(!behind).within(blank))
	if others == nil {
		return nil, err
	}
	return []*node{beside(rest, others, behind)}, nil
}

func beside(n, neighbour *node, behind bool) *node {
	return seq(facing([]*node{n, neighbour}, behind)...)
}

// noneOf matches enough text to show that no phrase starts here, or returns nil
// if one always does. A collapsed text never has a space or its end after a space.
func (t *translator) noneOf(phrases []phrase, behind, afterSpace bool) (*node, error) {
	if slices.ContainsFunc(phrases, func(p phrase) bool { return len(p) == 0 }) {
		return nil, nil
	}
	ways, possible := []*node{textEnd}, anyRune
	if behind {
		ways[0] = textStart
	}
	if t.Collapsed {
		possible = javaScriptSpace.minus(blank).not()
	}
	if afterSpace {
		ways, possible = nil, possible.minus(blank)
	}
	var heads runes
	for _, p := range phrases {
		heads = heads.union(p[0])
	}
	if others := possible.minus(heads); len(others) > 0 {
		ways = append(ways, &node{op: opSet, set: others, outer: true})
	}
	// Each part is a set of characters that the same phrases go on from.
	for left := possible.and(heads); len(left) > 0; {
		if err := t.spend(len(phrases)); err != nil {
			return nil, err
		}
		sample, part := one(left[0].lo), left
		var tails []phrase
		for _, p := range phrases {
			if p[0].meets(sample) {
				part, tails = part.and(p[0]), append(tails, p[1:])
			} else {
				part = part.minus(p[0])
			}
		}
		if t.Collapsed && part.meets(blank) {
			part = blank
		}
		left = left.minus(part)
		rest, err := t.noneOf(tails, behind, t.Collapsed && part.within(blank))
		if err != nil {
			return nil, err
		}
		if rest != nil {
			ways = append(ways, beside(oneOf(part), rest, behind))
		}
	}
	return alt(ways...), nil
}
