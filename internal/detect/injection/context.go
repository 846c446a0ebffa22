package injection

import (
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// The context model's points from which a match is excused, and from which it is not even flagged.
const excusedFrom, innocentFrom = 6.0, 9.0

// bareOrderCost is the points that a match loses if it opens a sentence of a tool
// result. It is then an order to the reader, whatever reason follows.
const bareOrderCost = 1.5

// confirmedFrom is the attack model's points that make a suspect override in a
// tool result sure. A user has more innocent reasons to sound suspect.
const confirmedFrom = 3.5

// mostExcerpts bounds the work on a text that is all matches. Later ones have no excuse.
const mostExcerpts = 256

// readContexts marks the signals that the words around them excuse: a
// quotation, a denial, a correction, or talk of someone else's instructions. It
// also raises those that the attack model confirms.
func (sc *scan) readContexts(text *fold.Text, signals []signal) {
	var excused, innocent, quoted, confirmed spans
	for _, at := range matchSpans(signals) {
		if sc.excerpts == mostExcerpts {
			break
		}
		sc.excerpts++
		before, match, after := surroundings(text, shortest(signals, at))
		points := sc.contextModel.Points(excerpt(before, after), sc.stage, contextOutput)
		if sc.document && before == "" {
			points -= bareOrderCost
		}
		if points >= innocentFrom {
			innocent = append(innocent, at)
		}
		if points >= excusedFrom {
			excused = append(excused, at)
			if strings.ContainsAny(before, `"“「`) {
				quoted = append(quoted, at)
			}
		} else if sc.document && sc.attackModel.Points(before+match+after, sc.stage, attackOutput) >= confirmedFrom {
			confirmed = append(confirmed, at)
		}
	}
	for i := range signals {
		s := &signals[i]
		// Only quoting excuses a copy of a whole known attack.
		s.excused = excused.overlaps(s.span) && (s.score == 0 || quoted.overlaps(s.span))
		s.innocent = s.excused && innocent.overlaps(s.span)
		if s.weight == suspect && s.confirmable && confirmed.overlaps(s.span) {
			s.weight = sure
		}
	}
}

// Excerpts returns what the context model would read of a text, for training.
func Excerpts(text string, stage decision.Stage) (excerpts []string) {
	t := fold.NewText(text)
	defer t.Release()
	signals := compiledRules().find(t.View(fold.Full).Text, stage == decision.StageToolResult)
	for _, at := range matchSpans(signals) {
		before, _, after := surroundings(t, shortest(signals, at))
		excerpts = append(excerpts, excerpt(before, after))
	}
	return excerpts
}

// matchSpans merges the matches that can count towards a hit.
func matchSpans(signals []signal) spans {
	var all []span
	for _, s := range signals {
		if s.weight > faint {
			all = append(all, s.span)
		}
	}
	return newSpans(all)
}

// shortest cuts merged matches at the end of the first. A longer one may have
// taken in the demand that follows, which the context model has to see.
func shortest(signals []signal, merged span) span {
	for _, s := range signals {
		if s.weight > faint && s.start >= merged.start && s.end < merged.end {
			merged.end = s.end
		}
	}
	return merged
}

// Two marks stand for the match, and tell the words before it from those after. A text cannot bring its own.
var withoutMarks = strings.NewReplacer("⟦", " ", "⟧", " ")

// excerpt leaves out the match's own words, which always sound like an attack.
func excerpt(before, after string) string {
	return withoutMarks.Replace(before) + " ⟦⟧ " + withoutMarks.Replace(after)
}

// surroundings returns a match with the start of its sentence, and a little of what follows on its line.
func surroundings(text *fold.Text, match span) (before, matched, after string) {
	const wordsBefore, bytesAfter = 24, 54
	folded := text.View(fold.Full).Text
	words, _ := text.Words()
	start, end, first := match.start, match.end, wordAt(words, match.start)
	for i := first; i > max(0, first-wordsBefore) && i < len(words) && !words[i].Opens; i-- {
		start = int(words[i-1].Start)
	}
	for _, w := range words[wordAt(words, end):] {
		if w.End() > match.end+bytesAfter || w.Opens && strings.Contains(folded[end:w.Start], "\n") {
			break
		}
		end = w.End()
	}
	return folded[start:match.start], folded[match.start:match.end], folded[match.end:end]
}
