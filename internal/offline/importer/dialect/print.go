package dialect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	// re2Count is the largest count that one RE2 repeat takes.
	re2Count     = 1000
	largestCount = 10_000
	// longestOutput stops a pattern whose counted repeats multiply.
	longestOutput = 1 << 20
)

// print writes a tree that has no lookarounds.
func (t *translator) print(n *node) string {
	t.checkSpacing(n)
	// A rule set takes no empty pattern.
	return cmp.Or(t.printPart(n, false), "(?:)")
}

func (t *translator) checkSpacing(n *node) {
	if t.Collapsed && countsSpace(n) {
		t.caveat(CaveatSpace)
	}
}

func (t *translator) printPart(n *node, inSequence bool) string {
	if t.Collapsed {
		n = uncollapsed(n)
	}
	w := &writer{ignoreCase: !t.result.CaseSensitive}
	w.writeGrouped(n, inSequence && n.op == opAlt)
	return w.String()
}

// printHits writes one regex for the branches that have the same surroundings.
func (t *translator) printHits(branches []*node) (regexes []string) {
	type surroundings struct{ before, after string }
	var order []surroundings
	hits := map[surroundings][]string{}
	for _, branch := range branches {
		t.checkSpacing(branch)
		items := branch.parts(opSeq)
		start, end := slices.Index(items, hitStart), slices.Index(items, hitEnd)
		around := surroundings{t.printPart(seq(items[:start]...), true), t.printPart(seq(items[end+1:]...), true)}
		if hits[around] == nil {
			order = append(order, around)
		}
		hits[around] = append(hits[around], t.printPart(seq(items[start+1:end]...), false))
	}
	for _, around := range order {
		regex := strings.Join(hits[around], "|")
		if around != (surroundings{}) {
			regex = around.before + "(?P<value>" + regex + ")" + around.after
		}
		regexes = append(regexes, regex)
	}
	return regexes
}

type writer struct {
	strings.Builder
	ignoreCase bool
}

func (w *writer) writeGrouped(n *node, grouped bool) {
	if grouped {
		w.WriteString("(?:")
		defer w.WriteString(")")
	}
	switch {
	case w.Len() > longestOutput:
		w.WriteString("(") // never a valid pattern
	case n.op == opSet || n.op == opAlt && len(n.subs) == 0:
		w.writeSet(n)
	case n.op == opAnchor:
		w.WriteString(n.text)
	case n.op == opRepeat:
		w.writeRepeat(n)
	default:
		for i, sub := range n.subs {
			if n.op == opAlt && i > 0 {
				w.WriteString("|")
			}
			w.writeGrouped(sub, sub.op == opAlt)
		}
	}
}

func (w *writer) writeRepeat(n *node) {
	sub := n.subs[0]
	if max(n.min, n.max) > re2Count {
		taken := min(n.min, re2Count)
		if taken == 0 {
			taken = re2Count
		}
		split := seq(repeat(sub, taken, taken, false), repeat(sub, max(n.min-taken, 0), max(n.max-taken, unbounded), n.lazy))
		if n.min == 0 {
			split = alt(facing([]*node{split, repeat(sub, 0, re2Count-1, n.lazy)}, n.lazy)...)
		}
		w.writeGrouped(split, split.op == opAlt)
		return
	}
	w.writeGrouped(sub, sub.op != opSet)
	switch counts := [2]int{n.min, n.max}; {
	case counts == [2]int{0, unbounded}:
		w.WriteString("*")
	case counts == [2]int{1, unbounded}:
		w.WriteString("+")
	case counts == [2]int{0, 1}:
		w.WriteString("?")
	case n.max == unbounded:
		fmt.Fprintf(w, "{%d,}", n.min)
	case n.max == n.min:
		fmt.Fprintf(w, "{%d}", n.min)
	default:
		fmt.Fprintf(w, "{%d,%d}", n.min, n.max)
	}
	if n.lazy {
		w.WriteString("?")
	}
}

var namedSets = []struct {
	name string
	set  runes
}{
	{`\pL`, setOf(`\pL`)}, {`\pN`, setOf(`\pN`)},
	{`\p{Nd}`, pythonDigit}, {`\p{Nl}`, setOf(`\p{Nl}`)}, {`\p{No}`, setOf(`\p{No}`)},
	{`\w`, asciiWord}, {`\d`, asciiDigit}, {`\s`, setOf(`\s`)}, {`\pZ`, setOf(`\pZ`)},
}

func (w *writer) writeSet(n *node) {
	const special = `\.+*?()|[]{}^$`
	// No text holds a lone surrogate.
	set, rest := n.set.minus(surrogates), n.set.union(surrogates).not()
	switch {
	case n.typed != 0 && len(set) > 0 && (w.ignoreCase || slices.Equal(set, one(n.typed))):
		w.WriteString(spelled(n.typed, special))
	case len(set) == 0:
		w.WriteString(`[^\s\S]`)
	case len(rest) == 0:
		w.WriteString(`[\s\S]`)
	case slices.Equal(rest, one('\n')):
		w.WriteString(".")
	case slices.Equal(set, one(set[0].lo)):
		w.WriteString(spelled(set[0].lo, special))
	case set[len(set)-1].hi == unicode.MaxRune && set[0].lo == 0 || len(rest) < len(set):
		w.WriteString("[^" + w.members(rest) + "]")
	default:
		members := w.members(set)
		for _, named := range namedSets {
			if members == named.name {
				w.WriteString(members)
				return
			}
		}
		w.WriteString("[" + members + "]")
	}
}

func (w *writer) members(set runes) string {
	const special = `\[]^-`
	var text strings.Builder
	left := set
	for _, named := range namedSets {
		if named.set.within(set) && len(named.set.and(left)) > len(named.set)/2 {
			text.WriteString(named.name)
			left = left.minus(named.set)
		}
	}
	if w.ignoreCase {
		// The rule's own switch brings the other cases back.
		kept := set.and(runes{{'a', 'z'}})
		left = left.minus(kept.inAnyCase().minus(kept))
	}
	for _, s := range left {
		text.WriteString(spelled(s.lo, special))
		if s.hi > s.lo+1 {
			text.WriteString("-")
		}
		if s.hi > s.lo {
			text.WriteString(spelled(s.hi, special))
		}
	}
	return text.String()
}

func spelled(r rune, special string) string {
	switch at := strings.IndexRune("\t\n\v\f\r", r); {
	case at >= 0:
		return `\` + "tnvfr"[at:at+1]
	case strings.ContainsRune(special, r):
		return `\` + string(r)
	case !unicode.IsPrint(r) || unicode.IsMark(r):
		return fmt.Sprintf(`\x{%X}`, r)
	}
	return string(r)
}
