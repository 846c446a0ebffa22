package dialect

var spaceRun = repeat(oneOf(javaScriptSpace), 1, unbounded, false)

// uncollapsed returns the pattern for a text as typed, given the one for that
// text trimmed and with each run of white space made one space.
func uncollapsed(n *node) *node {
	padding := repeat(spaceRun.subs[0], 0, unbounded, false)
	switch {
	case n == textStart:
		return seq(n, padding)
	case n == textEnd:
		return seq(padding, n)
	case n.op == opSet && !n.set.meets(blank), n.op == opAnchor:
		return n
	case n.op == opSet && n.set.within(blank):
		return spaceRun
	case n.op == opSet && n.outer:
		return oneOf(n.set.union(javaScriptSpace))
	case n.op == opSet:
		return alt(spaceRun, oneOf(n.set.union(javaScriptSpace)))
	case n.op == opRepeat && n.subs[0].set.meets(blank) && (n.max == unbounded || n.subs[0].set.within(blank)):
		return repeat(oneOf(n.subs[0].set.union(javaScriptSpace)), n.min, unbounded, n.lazy)
	}
	subs := make([]*node, len(n.subs))
	for i, sub := range n.subs {
		subs[i] = uncollapsed(sub)
	}
	if n.op == opRepeat {
		return repeat(subs[0], n.min, n.max, n.lazy)
	}
	return joined(n.op, subs)
}

// A past is the set of things that can lie just behind a place in a pattern.
type past uint8

const (
	pastNothing past = 1 << iota
	pastStart
	pastSpace
	pastOuterSpace
	pastSolid
	// pastDoubt stays once two parts of the pattern can share one run of space.
	pastDoubt
)

// countsSpace reports whether a pattern can use up white space that collapsing
// would have removed, and so hit where its original did not.
func countsSpace(n *node) bool {
	after := follow(n, pastNothing)
	return after&(pastDoubt|pastSpace) != 0 || after&pastNothing != 0 && n.has(opAnchor)
}

func follow(n *node, before past) (after past) {
	doubtIf := func(cases past) past {
		if before&(cases|pastDoubt) != 0 {
			return pastDoubt
		}
		return 0
	}
	const spaces = pastSpace | pastOuterSpace
	switch {
	case n == textStart:
		return pastStart | doubtIf(pastSpace)
	case n == textEnd:
		return pastOuterSpace | doubtIf(spaces)
	case n.op == opAnchor:
		return before
	case n.op == opSet && !n.set.meets(blank):
		return pastSolid | doubtIf(0)
	case n.op == opSet && n.outer:
		return pastOuterSpace | doubtIf(spaces|pastStart)
	case n.op == opSet:
		return pastSpace | doubtIf(spaces|pastStart|pastNothing)
	case n.op == opAlt:
		for _, sub := range n.subs {
			after |= follow(sub, before)
		}
		return after
	case n.op == opSeq:
		for _, sub := range n.subs {
			before = follow(sub, before)
		}
		return before
	case n.subs[0].op == opSet && n.min == 0 && n.subs[0].set.meets(blank):
		// A space too many can simply be left out of this repeat.
		return before
	}
	after = follow(n.subs[0], before)
	if n.min == 0 {
		after |= before
	}
	if n.min > 1 || n.max != 1 && n.subs[0].op != opSet {
		// Each turn could follow itself; a nested repeat is not walked twice over.
		body := n.subs[0]
		if body.first(false).meets(blank) && body.first(true).meets(blank) {
			after |= pastDoubt
		}
	}
	return after
}
