package phrase

import "sort"

// Match is one occurrence of a pattern. A pattern that can end in several
// places gives a match for each.
type Match struct {
	Index int
	// Start and End leave out marks at either end.
	Start, End int
}

// search is the scratch space of one call to Find.
type search struct {
	tokens        []Token
	matches       []Match
	threads, next []thread
	// seenAt[state] equals step once a thread has reached the state in this step.
	seenAt []uint64
	step   uint64
	// coming is the symbol after the current one.
	coming Symbol
	recent wordCache
}

type thread struct{ state, first int32 }

// Find yields the matches in a folded text, in order of their ends.
func (s *Set) Find(text string, yield func(Match)) {
	r, _ := s.searches.Get().(*search)
	r.tokens = s.vocabulary.tokenize(r.tokens[:0], text, &r.recent)
	r.matches, r.threads = r.matches[:0], r.threads[:0]
	for at, token := range r.tokens {
		coming := r.tokens[min(at+1, len(r.tokens)-1)].Symbol
		if s.opens[token.Symbol].has(coming) || len(r.threads) > 0 {
			r.coming = coming
			s.advance(r, at, token.Symbol)
		}
	}
	for _, m := range r.matches {
		yield(m)
	}
	s.searches.Put(r)
}

// advance moves every thread over one token. The youngest go first, so of two
// that meet, the one with the shorter match lives.
func (s *Set) advance(r *search, at int, symbol Symbol) {
	r.step++
	r.next = r.next[:0]
	for _, to := range s.starts[symbol] {
		s.enter(r, thread{to, int32(at)}, at)
	}
	for _, t := range r.threads {
		st := &s.states[t.state]
		if st.survives.has(symbol) {
			first := sort.Search(len(st.edges), func(i int) bool { return st.edges[i].symbol >= symbol })
			for i := first; i < len(st.edges) && st.edges[i].symbol == symbol; i++ {
				s.enter(r, thread{st.edges[i].to, t.first}, at)
			}
		}
		if symbol.IsWord() {
			for _, to := range st.onAnyWord {
				s.enter(r, thread{to, t.first}, at)
			}
		} else if symbol > Comma && r.seenAt[t.state] != r.step {
			r.seenAt[t.state] = r.step
			r.next = append(r.next, t)
		}
	}
	r.threads, r.next = r.next, r.threads
}

func (s *Set) enter(r *search, t thread, at int) {
	st := &s.states[t.state]
	// Most threads would die at the next word, and are cheaper never to start.
	lives := st.survives.has(r.coming)
	if !lives && st.accepts == 0 || r.seenAt[t.state] == r.step {
		return
	}
	r.seenAt[t.state] = r.step
	if st.accepts != 0 {
		first := int(t.first)
		for first < at && !r.tokens[first].Symbol.IsWord() {
			first++
		}
		for first < at && !r.tokens[at].Symbol.IsWord() {
			at--
		}
		r.matches = append(r.matches, Match{Index: int(st.accepts - 1), Start: int(r.tokens[first].Start), End: int(r.tokens[at].End)})
	}
	if lives {
		r.next = append(r.next, t)
	}
}
