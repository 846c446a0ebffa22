package pii

import (
	"slices"
	"strings"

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

func isSeparator(b byte) bool {
	return b == ' ' || b == '-' || b == '.' || b == '(' || b == ')' || b == '/'
}

// Find implements detect.Detector.
func (n numbers) Find(s *detect.Subject) []detect.Hit {
	w := numberWatcher{wanted: n, subject: s}
	return w.read(s.Text.View(fold.Normalized), true)
}

// Watch implements detect.Streamer.
func (n numbers) Watch(s *detect.Subject) detect.Watcher {
	return &numberWatcher{wanted: n, subject: s}
}

type numberWatcher struct {
	wanted  numbers
	subject *detect.Subject
	pos     int
	// open is the run that more digits could join, if it has any digits.
	open run
	// closed holds the runs whose lookahead has not arrived.
	closed []run
}

func (w *numberWatcher) Advance() (hits []detect.Hit, undecided int) {
	view := w.subject.Text.View(fold.Normalized)
	hits = w.read(view, false)
	undecided = len(view.Text)
	if len(w.closed) > 0 {
		undecided = w.closed[0].start
	} else if w.open.digits > 0 {
		undecided = w.open.start
	}
	return hits, view.Origin(undecided - len(opening(view.Text[:undecided])))
}

func (w *numberWatcher) read(view *fold.View, complete bool) (hits []detect.Hit) {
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
		} else if !isSeparator(b) || i-w.open.end >= maxGap {
			w.close()
		}
	}
	w.pos = len(text)
	if complete {
		w.close()
	}
	for len(w.closed) > 0 && (complete || w.closed[0].end+lookahead < len(text)) {
		r := w.closed[0]
		w.closed = w.closed[1:]
		// Cutting the text makes a stream's answer the same as a whole text's.
		eachValue(text[:min(len(text), r.end+lookahead)], r, func(k *kind, start, end int) {
			if slices.Contains(w.wanted, k) {
				hits = append(hits, detect.ExactHit(view, start, end, k.label))
			}
		})
	}
	return hits
}

func (w *numberWatcher) close() {
	if w.open.digits >= minDigits {
		w.closed = append(w.closed, w.open)
	}
	w.open = run{}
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

// eachValue yields the values in a run, which may list several, or hold one
// between a date and a price.
func eachValue(text string, r run, yield func(k *kind, start, end int)) {
	var c candidate
	for pos := r.start; pos < r.end; {
		c.read(text, r, pos)
		if k := c.classify(); k != nil {
			if !insideIBAN(text, pos) {
				yield(k, c.start, c.end)
			}
			pos = c.end
		} else {
			pos = c.nextBoundary(r)
		}
		for pos < r.end && !lex.IsDigit(text[pos]) {
			pos++
		}
	}
}

// A recognizer says whether a candidate is a value of its kind, and may widen it.
type recognizer struct {
	kind    *kind
	matches func(*candidate) bool
}

// recognizers come in two rounds. Known formats go first, so that a label does not
// make one value of a number and the figure after it.
var recognizers = [][]recognizer{
	{{phone, isInternational}, {residentID, isResidentID}, {card, isCard}, {ssn, isSSN}, {phone, isNational}},
	{{residentID, isLabelledResidentID}, {card, isLabelledCard}, {ssn, isLabelledSSN}, {phone, isLikelyPhone}},
}

// classify leaves c as the longest value that starts where it does, if any.
func (c *candidate) classify() *kind {
	for _, round := range recognizers {
		for count := c.available; count > 0 && c.groups[count-1].digitsThrough >= minDigits; count-- {
			if !c.take(count) {
				continue
			}
			for _, r := range round {
				if r.matches(c) && c.standsAlone() {
					return r.kind
				}
			}
		}
	}
	return nil
}
