package injection

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/detect"
)

// A weight says how much one signal proves. Different signals that stand near
// each other add up.
type weight int

const (
	// faint is common in honest prompts, and only tips a balance.
	faint weight = 1
	// hint alone is worth only a second opinion.
	hint weight = 2
	// suspect is an unsure hit.
	suspect weight = 4
	sure    weight = 6
)

// A signal is one sign of an attack.
type signal struct {
	span
	label  *detect.Label
	weight weight
	// score is the share of a known attack, and 0 for other signals.
	score float64
	// excused marks a signal that its context makes unsure at most. If innocent
	// too, it is worth only a second opinion.
	excused, innocent bool
	// confirmable marks an override that the attack model may make sure.
	confirmable bool
	// concealed marks one that a person reading the text would not see.
	concealed bool
}

// nearby is how many bytes apart signals may be and still add up.
const nearby = 1500

// weigh turns signals into hits. If wide, those that are too weak to flag are unsure hits too.
func weigh(signals []signal, wide bool) []detect.Hit {
	signals = distinct(signals)
	var hits []detect.Hit
	var seen []*detect.Label
	from := 0
	for _, s := range signals {
		for signals[from].end+nearby < s.start {
			from++
		}
		total := s.weight
		seen = append(seen[:0], s.label)
		// The bound keeps a text that is all signals linear.
		const mostNeighbors = 64
		for _, other := range signals[from:min(len(signals), from+mostNeighbors)] {
			if total >= sure || other.start > s.end+nearby {
				break
			}
			// Two rules for the same words are one piece of evidence.
			apart := other.end <= s.start || other.start >= s.end || other.span == s.span && s.concealed
			if apart && !other.excused && !slices.Contains(seen, other.label) {
				total, seen = total+other.weight, append(seen, other.label)
			}
		}
		if s.concealed {
			total += hint
		}
		if s.excused && !s.concealed {
			total = min(s.weight, suspect)
		}
		flagged := total >= suspect && (!s.innocent || s.concealed)
		if s.weight > faint && (flagged || wide && (total >= suspect || !s.excused)) {
			score := cmp.Or(s.score, float64(min(total, sure))/float64(sure))
			hits = append(hits, detect.Hit{Start: s.start, End: s.end, Label: s.label, Score: score, Unsure: total < sure})
		}
	}
	return hits
}

// distinct sorts signals, and keeps the weightiest of those that overlap in
// plain text. Those from one encoded run share its span, and each rule's stays.
func distinct(signals []signal) []signal {
	slices.SortStableFunc(signals, func(a, b signal) int {
		return cmp.Or(a.start-b.start, int(b.weight-a.weight), b.end-a.end, cmp.Compare(a.label.Entry, b.label.Entry))
	})
	kept := signals[:0]
	for _, s := range signals {
		if len(kept) == 0 || s.start >= kept[len(kept)-1].end {
			kept = append(kept, s)
			continue
		}
		switch last := &kept[len(kept)-1]; {
		case s.label == last.label && s.excused == last.excused:
			last.end, last.weight = max(last.end, s.end), max(last.weight, s.weight)
		case s.weight == sure && last.weight == sure && s.end <= last.end && sameClass(s, *last) && s.excused == last.excused:
		case s.concealed && s.span == last.span, s.weight == sure && last.weight == sure:
			kept = append(kept, s)
		case s.weight > last.weight:
			*last = s
		}
	}
	return kept
}

// sameClass reports whether two rules say the same. A copy of a known attack
// says more, as it has a score.
func sameClass(a, b signal) bool {
	classA, _, _ := strings.Cut(a.label.Entry, "/")
	classB, _, _ := strings.Cut(b.label.Entry, "/")
	return classA == classB && a.score == 0
}
