package match

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// RegexSet finds the matches of many regexes. One pass finds the literals that
// they need, and each regex then runs only where all of its own stand together.
type RegexSet struct {
	regexes []*Regex
	// The prefilter looks for lists of literals, which regexes may share. needs holds
	// each regex's lists, its anchor's first, and anchored each list's regexes.
	prefilter       *regexPrefilter
	needs, anchored [][]int32
	// unfiltered lists the regexes that need no literal.
	unfiltered []int32
	// leads, if set, holds the few characters that every match starts with.
	leads    string
	searches sync.Pool
}

// search is the scratch space of one call to Find.
type search struct {
	machine machine
	block   literalBlock
	// windows cover, by list, the offsets at which one of its literals starts.
	windows [][]window
	// seen holds the lists that have windows, and worthTrying their regexes.
	seen, worthTrying []int32
	leads             []int
}

type window struct{ first, last int32 }

// windowGap joins near windows, which bounds their number.
const windowGap = 32

// NewRegexSet returns a set whose matches are indexed as regexes is.
func NewRegexSet(regexes []*Regex) *RegexSet {
	s := &RegexSet{regexes: regexes, needs: make([][]int32, len(regexes))}
	var lists [][]string
	numbers := map[string]int32{}
	for i, re := range regexes {
		if re.required.anchor == nil {
			s.unfiltered = append(s.unfiltered, int32(i))
			continue
		}
		for _, list := range append([][]string{re.required.anchor.literals}, re.required.also...) {
			key := strings.Join(list, "\xFF")
			if _, known := numbers[key]; !known {
				numbers[key] = int32(len(lists))
				lists, s.anchored = append(lists, list), append(s.anchored, nil)
			}
			s.needs[i] = append(s.needs[i], numbers[key])
		}
		s.anchored[s.needs[i][0]] = append(s.anchored[s.needs[i][0]], int32(i))
	}
	s.prefilter, s.leads = newRegexPrefilter(lists), leadsOf(regexes)
	s.searches.New = func() any { return &search{windows: make([][]window, len(s.anchored))} }
	return s
}

// Find yields, regex by regex, what the standard library's FindAll would.
func (s *RegexSet) Find(text string, budget *Budget, yield func(Match)) {
	scratch, _ := s.searches.Get().(*search)
	defer s.searches.Put(scratch)
	var few bool
	scratch.leads, few = s.findLeads(text, scratch.leads[:0])
	if few {
		for index, re := range s.regexes {
			scratch.machine.reset(re, index)
			for _, at := range scratch.leads {
				scratch.machine.run(text, at, at, len(text)+1, budget, yield)
			}
		}
		return
	}
	plain, edits := withASCIILetters(text)
	for from := 0; from < len(plain) && len(s.anchored) > 0 && !budget.Exhausted(); from += scanBlock {
		s.prefilter.scan(plain, from, &scratch.block)
		for _, hit := range scratch.block.hits {
			hit.start = int32(edits.Start(int(hit.start)))
			scratch.note(hit)
		}
		budget.left -= len(scratch.block.hits)
	}
	scratch.worthTrying = append(scratch.worthTrying[:0], s.unfiltered...)
	for _, list := range scratch.seen {
		for _, index := range s.anchored[list] {
			if scratch.sawAll(s.needs[index]) {
				scratch.worthTrying = append(scratch.worthTrying, index)
			}
		}
	}
	slices.Sort(scratch.worthTrying)
	for _, index := range scratch.worthTrying {
		scratch.machine.reset(s.regexes[index], int(index))
		scratch.try(text, s.needs[index], budget, yield)
	}
	for _, list := range scratch.seen {
		scratch.windows[list] = scratch.windows[list][:0]
	}
	scratch.seen = scratch.seen[:0]
}

func (s *search) note(hit literalHit) {
	windows := s.windows[hit.list]
	if n := len(windows); n == 0 {
		s.seen = append(s.seen, hit.list)
	} else if hit.start <= windows[n-1].last+windowGap {
		windows[n-1].last = hit.start
		return
	}
	s.windows[hit.list] = append(windows, window{hit.start, hit.start})
}

func (s *search) sawAll(lists []int32) bool {
	return !slices.ContainsFunc(lists, func(list int32) bool { return len(s.windows[list]) == 0 })
}

// try runs the machine's regex at each window of its anchor that has the other
// lists' literals within a match's length.
func (s *search) try(text string, needs []int32, budget *Budget, yield func(Match)) {
	m := &s.machine
	if len(needs) == 0 {
		m.run(text, 0, len(text), len(text)+1, budget, yield)
		return
	}
	var others [mostExtraSets][]window
	for i, list := range needs[1:] {
		others[i] = s.windows[list]
	}
	reach := int32(min(m.re.required.longest, len(text)))
	for _, w := range s.windows[needs[0]] {
		together := true
		for i := range needs[1:] {
			for len(others[i]) > 0 && others[i][0].last < w.first-reach {
				others[i] = others[i][1:]
			}
			together = together && len(others[i]) > 0 && others[i][0].first <= w.last+reach
		}
		budget.left--
		if budget.Exhausted() {
			return
		}
		if together {
			m.run(text, m.re.required.anchor.earliestStart(text, int(w.first), m.pos), int(w.last), len(text)+1, budget, yield)
		}
	}
}

// earliestStart walks back from a literal over what a match could hold before it.
func (c *literalSet) earliestStart(text string, offset, floor int) int {
	for n := 0; n < c.lead && offset > floor; n++ {
		r, size := utf8.DecodeLastRuneInString(text[:offset])
		if !c.leadRunes.has(r) {
			break
		}
		offset -= size
	}
	return offset
}

// RegexCursor finds a set's matches in a text that is still growing.
type RegexCursor struct{ machines []machine }

// Cursor returns a cursor at the start of a text.
func (s *RegexSet) Cursor() *RegexCursor {
	c := &RegexCursor{machines: make([]machine, len(s.regexes))}
	for i, re := range s.regexes {
		c.machines[i].reset(re, i)
	}
	return c
}

// Advance reads what is new in text, which is the whole text so far, and yields
// the matches that no further text can change. Every other match starts at or
// after the offset that it returns.
func (c *RegexCursor) Advance(text string, budget *Budget, yield func(Match)) (undecided int) {
	undecided = len(text)
	for i := range c.machines {
		m := &c.machines[i]
		m.run(text, 0, len(text), len(text), budget, yield)
		undecided = min(undecided, m.undecided())
	}
	return undecided
}
