package match

import (
	"regexp/syntax"
	"unicode/utf8"
)

const endOfText rune = -1

// A machine finds the same matches as the standard library's FindAll, but
// reads each character once.
//
// FindAll is quadratic because it must look far ahead to be sure of a match,
// and then goes back to search from that match's end. Here the next search
// starts at once, behind the threads that could still replace the match. If one
// of them does, the later searches are dropped. A later thread that reaches the
// state of an earlier one can only share its fate, so there is never more than
// one thread for each instruction.
type machine struct {
	re    *Regex
	index int
	pos   int

	// threads are in order of preference.
	threads, next []thread
	// pending holds the matches that a live thread could still replace.
	pending []Match
	// emitted counts the matches that have left pending.
	emitted int32

	// visited[pc] equals epoch once a thread has reached pc at this position. A new epoch forgets all visits.
	visited []uint64
	epoch   uint64

	// What step is looking at.
	r     rune
	bit   uint
	flags syntax.EmptyOp
	steps int
}

type thread struct {
	pc uint32
	// search is the number of matches that come before this thread's.
	search               int32
	start                int32
	valueStart, valueEnd int32
}

func (m *machine) reset(re *Regex, index int) {
	m.re, m.index, m.pos, m.emitted = re, index, 0, 0
	m.threads, m.pending = m.threads[:0], m.pending[:0]
	if len(m.visited) < len(re.program) {
		m.visited = make([]uint64, len(re.program))
	}
}

// run reads text from where it stopped. Matches may start at offsets from first
// to last; it returns once it is past last with no match in progress, or on
// reaching limit. A limit past the text's end says that the text is complete.
func (m *machine) run(text string, first, last, limit int, budget *Budget, yield func(Match)) {
	for m.pos < limit && !budget.Exhausted() {
		if len(m.threads) == 0 {
			m.pos = m.skip(text, max(m.pos, first), min(last+1, limit))
			if m.pos > last || m.pos >= limit {
				return
			}
		}
		size := 1
		m.r = endOfText
		if m.pos < len(text) {
			m.r, size = utf8.DecodeRuneInString(text[m.pos:])
		}
		// Assertions tell only ASCII characters apart, so a byte will do.
		before := endOfText
		if m.pos > 0 {
			before = rune(text[m.pos-1])
		}
		m.flags, m.bit = syntax.EmptyOpContext(before, m.r), filterBit(m.r)
		m.step()
		budget.left -= m.steps
		m.pos += size
		if len(m.pending) > 0 {
			m.emit(yield)
		}
	}
}

// skip returns the first offset before end at which a match could start.
func (m *machine) skip(text string, pos, end int) int {
	for !m.re.matchesEmpty && pos < min(end, len(text)) {
		if !m.re.firstBytes[text[pos]] {
			for pos++; pos < len(text) && !m.re.firstBytes[text[pos]] && (pos < end || !utf8.RuneStart(text[pos])); {
				pos++
			}
			continue
		}
		r, size := utf8.DecodeRuneInString(text[pos:])
		if !m.re.first.has(r) {
			pos += size
		} else if next := m.re.span.earliestStart(text, pos); next > pos {
			pos = next
		} else {
			break
		}
	}
	return pos
}

func (m *machine) step() {
	m.steps, m.next = 0, m.next[:0]
	m.epoch++
	matched := false
	for i := range m.threads {
		if t := m.threads[i]; m.follow(t.pc, &t) {
			m.record(&t)
			m.epoch++
			matched = true
			break // the threads behind this one have lost
		}
	}
	if m.re.matchesEmpty || m.re.first.has(m.r) {
		t := thread{search: m.emitted + int32(len(m.pending)), start: int32(m.pos), valueEnd: -1}
		// An empty match does not count right after another match.
		if m.follow(m.re.start, &t) && !matched {
			m.record(&t)
		}
	}
	m.threads, m.next = m.next, m.threads
}

// follow takes t from pc along every path, best first, up to an instruction
// that consumes a rune. It reports whether a path ended in a match, and then
// leaves t as it was there.
func (m *machine) follow(pc uint32, t *thread) bool {
	for m.visited[pc] != m.epoch {
		m.visited[pc] = m.epoch
		m.steps++
		inst := &m.re.program[pc]
		switch inst.op {
		case syntax.InstMatch:
			return true
		case syntax.InstAlt, syntax.InstAltMatch:
			if !inst.ahead.has(m.bit) {
				return false
			}
			valueStart, valueEnd := t.valueStart, t.valueEnd
			if m.follow(inst.out, t) {
				return true
			}
			t.valueStart, t.valueEnd = valueStart, valueEnd
			pc = inst.arg
			continue
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.arg)&^m.flags != 0 {
				return false
			}
		case syntax.InstCapture:
			switch inst.arg {
			case m.re.valueSlot:
				t.valueStart = int32(m.pos)
			case m.re.valueSlot + 1:
				t.valueEnd = int32(m.pos)
			}
		case syntax.InstNop:
		default:
			if inst.runes.has(m.r) {
				t.pc = inst.out
				m.next = append(m.next, *t)
			}
			return false
		}
		pc = inst.out
	}
	return false
}

// record makes t's match the result of its search, and drops later searches.
func (m *machine) record(t *thread) {
	found := Match{Index: m.index, Start: int(t.start), End: m.pos, ValueStart: int(t.start), ValueEnd: m.pos}
	if t.valueEnd >= 0 {
		found.ValueStart, found.ValueEnd = int(t.valueStart), int(t.valueEnd)
	}
	m.pending = append(m.pending[:t.search-m.emitted], found)
}

// emit yields the matches that no live thread can replace.
func (m *machine) emit(yield func(Match)) {
	settled := len(m.pending)
	if len(m.threads) > 0 {
		settled = int(m.threads[0].search - m.emitted)
	}
	for _, found := range m.pending[:settled] {
		yield(found)
	}
	m.emitted += int32(settled)
	if settled == len(m.pending) {
		m.pending = m.pending[:0]
	} else {
		m.pending = m.pending[settled:]
	}
}

// undecided returns the earliest offset of a match that has not been yielded.
func (m *machine) undecided() int {
	if len(m.threads) > 0 {
		return int(m.threads[0].start)
	}
	return m.pos
}
