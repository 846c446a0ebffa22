package pii

import (
	"slices"
	"strings"
	"sync"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// numbers finds those kinds that are written as digits and separators. They
// share one pass, so that each value is given one kind, and so that text full
// of figures is not read once for every format.
type numbers []*kind

const (
	minDigits = 7
	// maxGap allows for " - " and ") " between two groups of digits.
	maxGap = 3
	// lookahead is how far to read past a run, for an extension, a unit or a label.
	lookahead = 20
)

// A run is a stretch of digits and separators, from its first digit to its last.
type run struct{ start, end, digits int }

var separators = lex.ClassOf(" .()/-")

// Find implements detect.Detector. Rules that want different kinds share the pass too.
func (n numbers) Find(s *detect.Subject) []detect.Hit {
	values, ok := s.Text.Kept(&numberWatchers, 0).([]value)
	if !ok {
		w := numberWatchers.Get().(*numberWatcher)
		values = w.read(s.Text.View(fold.Normalized), true)
		*w = numberWatcher{closed: w.closed}
		numberWatchers.Put(w)
		s.Text.Keep(&numberWatchers, 0, values)
	}
	return n.among(values)
}

// A value is a hit of any kind.
type value struct {
	detect.Hit
	kind *kind
}

func (n numbers) among(values []value) (hits []detect.Hit) {
	for _, v := range values {
		if slices.Contains(n, v.kind) {
			hits = append(hits, v.Hit)
		}
	}
	return hits
}

var numberWatchers = sync.Pool{New: func() any { return new(numberWatcher) }}

// Watch implements detect.Streamer.
func (n numbers) Watch(s *detect.Subject) detect.Watcher {
	w := new(numberWatcher)
	return func() (hits []detect.Hit, undecided int) {
		view := s.Text.View(fold.Normalized)
		hits = n.among(w.read(view, false))
		undecided = len(view.Text)
		if len(w.closed) > 0 {
			undecided = w.closed[0].start
		} else if w.open.digits > 0 {
			undecided = w.open.start
		}
		return hits, view.Origin(undecided - len(opening(view.Text[:undecided])))
	}
}

type numberWatcher struct {
	pos int
	// open is the run that more digits could join, if it has any digits.
	open run
	// closed holds the runs whose lookahead has not arrived.
	closed []run
	// longEnd is where the last run that could hold a card ended, and cardEnd the last card.
	longEnd, cardEnd int
	// These are kept here so that a number costs no allocation.
	candidate, neighbour candidate
}

func (w *numberWatcher) read(view *fold.View, complete bool) (values []value) {
	text := view.Text
	for i := w.pos; i < len(text); i++ {
		if w.open.digits == 0 {
			i = lex.NextDigit(text, i)
			if i == len(text) {
				break
			}
		}
		if b := text[i]; lex.IsDigit(b) {
			if w.open.digits == 0 {
				w.open.start = i
			}
			w.open.end = i + 1
			w.open.digits++
		} else if !separators[b] || i-w.open.end >= maxGap {
			w.close(text)
			if complete {
				values = w.readClosed(values, view, complete)
			}
		}
	}
	w.pos = len(text)
	if complete {
		w.close(text)
	}
	return w.readClosed(values, view, complete)
}

func (w *numberWatcher) readClosed(values []value, view *fold.View, complete bool) []value {
	text, done := view.Text, 0
	for ; done < len(w.closed) && (complete || w.closed[done].end+lookahead < len(text)); done++ {
		r := w.closed[done]
		// Cutting the text makes a stream's answer the same as a whole text's.
		values = w.appendValues(values, view, text[:min(len(text), r.end+lookahead)], r)
	}
	w.closed = slices.Delete(w.closed, 0, done)
	return values
}

// close ends the open run, and keeps it if it is long enough for a value or may be a card's security code.
func (w *numberWatcher) close(text string) {
	r := w.open
	w.open = run{}
	afterCard := w.longEnd > 0 && r.start-w.longEnd <= codeReach
	if r.digits >= minDigits || r.digits >= 3 && (afterCard || namesSecurityCode(text[:r.start])) {
		w.closed = append(w.closed, r)
	}
	if r.digits >= shortestCard {
		w.longEnd = r.end
	}
}

// opening returns the end of before that may belong to a phone number after it.
func opening(before string) string {
	for _, signs := range [...]string{"(+", "+(", "+ ", "+", "("} {
		if strings.HasSuffix(before, signs) {
			return signs
		}
	}
	return ""
}

// appendValues adds the values in a run, which may list several, or hold one
// between a date and a price.
func (w *numberWatcher) appendValues(values []value, view *fold.View, text string, r run) []value {
	c := &w.candidate
	for pos := r.start; pos < r.end; {
		c.read(text, r, pos)
		k := c.classify(&w.neighbour)
		switch {
		case k != nil:
			if !insideIBAN(text, pos) {
				values = append(values, value{detect.ExactHit(view, c.start, c.end, k.label), k})
			}
			if k == card {
				w.cardEnd = c.end
			}
			// What follows a value is judged without it.
			pos = lex.NextDigit(text, c.end)
			r = run{pos, r.end, r.digits - len(c.digits)}
		case c.isSecurityCode(w.cardEnd):
			values = append(values, value{detect.ExactHit(view, pos, c.groups[0].end, securityCodeLabel), card})
			fallthrough
		default:
			pos = lex.NextDigit(text, c.nextBoundary())
		}
	}
	return values
}

// A recognizer says whether a candidate is a value of its kind, and may widen it.
type recognizer struct {
	kind    *kind
	matches func(*candidate) bool
}

// Known formats go first, so that a label does not make one value of a number
// and the one after it.
var (
	knownFormats    = []recognizer{{phone, isInternational}, {residentID, isResidentID}, {card, isCard}, {ssn, isSSN}, {phone, isNational}}
	labelledFormats = []recognizer{{residentID, isLabelledResidentID}, {card, isLabelledCard}, {ssn, isLabelledSSN}, {phone, isLikelyPhone}}
)

// classify leaves c as the longest value that starts where it does, if any.
func (c *candidate) classify(neighbour *candidate) *kind {
	if k := c.longest(knownFormats, false); k != nil {
		return k
	}
	if k := c.besideAnother(neighbour); k != nil {
		return k
	}
	return c.longest(labelledFormats, false)
}

// besideAnother takes a value among other numbers if a second one follows it at once.
func (c *candidate) besideAnother(neighbour *candidate) *kind {
	const shortestValue = 9
	if c.run.digits < 2*shortestValue || c.groups[0].end-c.groups[0].start < 3 {
		return nil
	}
	k := c.longest(knownFormats, true)
	if next := lex.NextDigit(c.text, c.end); k != nil && next < c.run.end {
		neighbour.read(c.text, c.run, next)
		if neighbour.longest(knownFormats, true) != nil {
			return k
		}
	}
	return nil
}

// longest returns the kind of the most groups that a recognizer accepts. With
// isolated, it judges them as if no other numbers stood beside them.
func (c *candidate) longest(recognizers []recognizer, isolated bool) *kind {
	whole := c.run
	defer func() { c.run = whole }()
	for count := c.available; count > 0 && c.groups[count-1].digitsThrough >= minDigits; count-- {
		c.run = whole
		if !c.take(count) {
			continue
		}
		if isolated {
			c.run = run{c.start, c.end, len(c.digits)}
		}
		for _, r := range recognizers {
			if r.matches(c) && c.standsAlone() {
				return r.kind
			}
		}
	}
	return nil
}
