// Package phrase matches patterns of words in a folded text, and reads through
// leet spelling, spaced-out letters and slips in chosen words.
//
// A choice among a hundred words is one step here and hundreds in a regex over
// characters, so time stays linear and small on text full of such words.
//
// A pattern is a regex whose atoms, set apart by spaces, are:
//
//	word, 词语    a word without its apostrophes, or a run of ideographs
//	@name        a term: a pattern defined elsewhere
//	_            any one word or ideograph
//	~3           up to three words, ideographs or commas
//	. , : " < >  a sentence's end, a comma, a colon, a quote, any opening or closing bracket
//	^            any of those marks, a line break, or an end of the text
//	EMAIL        an e-mail address, up to the first dot of its domain
//
// A match passes over other symbols, and over any mark but the first two.
// A Set is immutable and safe for concurrent use.
package phrase

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// Set is a compiled list of patterns.
type Set struct {
	vocabulary *vocabulary
	states     []state
	// starts lists, by symbol, the states that it leads to from any pattern's
	// start. Most are merged into one, so a common word starts one thread.
	starts [][]int32
	// opens has, by symbol, the next symbols with which starting those threads could matter.
	opens    []symbolFilter
	searches sync.Pool
}

// A state is a place in one pattern, after some symbol.
type state struct {
	// survives has the symbols that a thread here could outlive, so most need no search.
	survives symbolFilter
	edges    []edge
	// onAnyWord lists the states that every word leads to.
	onAnyWord []int32
	// accepts is 1 + the index of the pattern that can end here, or 0.
	accepts int32
}

// A symbolFilter may also have symbols that were not added.
type symbolFilter [8]uint64

func (f *symbolFilter) add(symbol Symbol)      { f[symbol>>6&7] |= 1 << (symbol & 63) }
func (f *symbolFilter) has(symbol Symbol) bool { return f[symbol>>6&7]&(1<<(symbol&63)) != 0 }

func (f *symbolFilter) fill() {
	for i := range f {
		f[i] = math.MaxUint64
	}
}

type edge struct {
	symbol Symbol
	to     int32
}

// Compile returns a set whose matches are indexed as patterns is. It also finds
// each word of keywords when that is misspelt or broken up.
func Compile(patterns []string, terms map[string]string, keywords []string) (*Set, error) {
	t := translator{vocabulary: newVocabulary(keywords), terms: terms, done: map[string]string{}}
	s := &Set{vocabulary: t.vocabulary}
	var starts []edge
	for i, pattern := range patterns {
		program, err := t.compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("pattern %q: %w", pattern, err)
		}
		start := s.addStates(program, int32(i))
		if start.accepts != 0 || len(start.onAnyWord) > 0 {
			return nil, fmt.Errorf("pattern %q: it must start with a word or a mark", pattern)
		}
		starts = append(starts, start.edges...)
	}
	s.starts = make([][]int32, s.vocabulary.last+1)
	for _, e := range starts {
		s.starts[e.symbol] = append(s.starts[e.symbol], e.to)
	}
	s.opens = make([]symbolFilter, len(s.starts))
	for symbol, states := range s.starts {
		s.starts[symbol] = s.merge(states)
		for _, number := range s.starts[symbol] {
			for i, bits := range s.states[number].survives {
				s.opens[symbol][i] |= bits
			}
			if s.states[number].accepts != 0 {
				s.opens[symbol].fill()
			}
		}
	}
	s.searches.New = func() any { return &search{seenAt: make([]uint64, len(s.states))} }
	return s, nil
}

// merge replaces those of states that accept nothing with one that has all their edges.
func (s *Set) merge(states []int32) (merged []int32) {
	if len(states) < 2 {
		return states
	}
	var all state
	for _, number := range states {
		st := &s.states[number]
		if st.accepts != 0 {
			merged = append(merged, number)
			continue
		}
		all.edges, all.onAnyWord = append(all.edges, st.edges...), append(all.onAnyWord, st.onAnyWord...)
	}
	s.states = append(s.states, all.sealed())
	return append(merged, int32(len(s.states)-1))
}

// A translator rewrites patterns as regexes in which each rune is a symbol.
type translator struct {
	vocabulary *vocabulary
	terms      map[string]string
	done       map[string]string
}

// firstRune keeps symbols clear of the runes that a regex's syntax uses.
const firstRune = 0x10000

var atom = regexp.MustCompile(`@\w+|~\d+|\{\d+,\d+\}|[\pL\pM\d][\pL\pM\d_]*|\S`)

func (t *translator) compile(pattern string) (*syntax.Prog, error) {
	source, err := t.translate(pattern)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	return syntax.Compile(tree.Simplify())
}

func (t *translator) translate(pattern string) (string, error) {
	var out strings.Builder
	for _, a := range atom.FindAllString(pattern, -1) {
		switch symbols, isMark := markAtoms[a]; {
		case isMark:
			out.WriteString("[" + runes(symbols...) + "]")
		case a == "(":
			out.WriteString("(?:")
		case strings.Contains(")|?*+{", a[:1]):
			out.WriteString(a)
		case a[0] == '~':
			out.WriteString("(?:[" + runes(unknown, Comma) + "]{0," + a[1:] + "})")
		case a[0] == '@':
			source, err := t.term(a[1:])
			if err != nil {
				return "", err
			}
			out.WriteString("(?:" + source + ")")
		default:
			out.WriteString("(?:" + runes(t.vocabulary.learn(fold.Full.Fold(a))...) + ")")
		}
	}
	return out.String(), nil
}

func (t *translator) term(name string) (string, error) {
	if source, ok := t.done[name]; ok {
		return source, nil
	}
	if t.terms[name] == "" {
		return "", fmt.Errorf("no term is named %s", name)
	}
	source, err := t.translate(t.terms[name])
	t.done[name] = source
	return source, err
}

// In a pattern, unknown stands for any word.
var markAtoms = map[string][]Symbol{
	"_": {unknown}, "EMAIL": {email}, ".": {Stop}, ",": {Comma}, ":": {Colon}, `"`: {Quote}, "<": {opening}, ">": {closing},
	"^": {Stop, Comma, Colon, Quote, opening, closing, LineBreak},
}

func runes(symbols ...Symbol) string {
	var out strings.Builder
	for _, symbol := range symbols {
		out.WriteRune(firstRune + rune(symbol))
	}
	return out.String()
}

// addStates adds a state for each instruction that follows a symbol, with its
// empty moves worked out, and returns the start.
func (s *Set) addStates(program *syntax.Prog, pattern int32) state {
	base := int32(len(s.states))
	queue := []uint32{uint32(program.Start)}
	numbers := make([]int32, len(program.Inst))
	visitedBy := make([]int, len(program.Inst))
	for n := 0; n < len(queue); n++ {
		var st state
		for pending := []uint32{queue[n]}; len(pending) > 0; {
			pc := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if visitedBy[pc] == n+1 {
				continue
			}
			visitedBy[pc] = n + 1
			switch inst := &program.Inst[pc]; inst.Op {
			case syntax.InstMatch:
				st.accepts = pattern + 1
			case syntax.InstAlt:
				pending = append(pending, inst.Out, inst.Arg)
			case syntax.InstRune, syntax.InstRune1:
				if numbers[inst.Out] == 0 {
					numbers[inst.Out] = base + int32(len(queue))
					queue = append(queue, inst.Out)
				}
				st.addEdges(inst.Rune, numbers[inst.Out])
			default:
				pending = append(pending, inst.Out)
			}
		}
		s.states = append(s.states, st.sealed())
	}
	return s.states[base]
}

func (st *state) sealed() state {
	slices.SortFunc(st.edges, func(a, b edge) int { return cmp.Compare(a.symbol, b.symbol) })
	for _, e := range st.edges {
		st.survives.add(e.symbol)
	}
	for passedOver := Comma + 1; !passedOver.IsWord(); passedOver++ {
		st.survives.add(passedOver)
	}
	if len(st.onAnyWord) > 0 {
		st.survives.fill()
	}
	return *st
}

// addEdges takes one rune, or pairs of runes that bound ranges.
func (st *state) addEdges(ranges []rune, to int32) {
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= ranges[min(i+1, len(ranges)-1)]; r++ {
			if symbol := Symbol(r - firstRune); symbol == unknown {
				st.onAnyWord = append(st.onAnyWord, to)
			} else {
				st.edges = append(st.edges, edge{symbol, to})
			}
		}
	}
}
