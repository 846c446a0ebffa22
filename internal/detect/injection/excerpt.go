package injection

import (
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// Excerpts returns what the context model would read of a text, for training.
func Excerpts(text string, stage decision.Stage) (excerpts []string) {
	t := fold.NewText(text)
	defer t.Release()
	signals, _, _ := compiledRules().find(t.View(fold.Full).Text, stage == decision.StageToolResult)
	for _, at := range matchSpans(signals) {
		excerpts = append(excerpts, excerpt(t, at))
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

// The marks round a match tell the words before it from those after. A text cannot bring its own.
var withoutMarks = strings.NewReplacer("⟦", " ", "⟧", " ")

// excerpt returns a match with the start of its sentence, and what follows it on its line.
func excerpt(text *fold.Text, match span) string {
	const mostWords = 24
	folded := text.View(fold.Full).Text
	words, _ := text.Words()
	index := func(offset int) int {
		i, _ := slices.BinarySearchFunc(words, offset, func(w fold.Word, offset int) int { return int(w.Start) - offset })
		return i
	}
	start, end := match.start, match.end
	for first, i := index(start), index(start); i > max(0, first-mostWords) && i < len(words) && !words[i].Opens; i-- {
		start = int(words[i-1].Start)
	}
	after := words[index(end):]
	for _, w := range after[:min(len(after), mostWords)] {
		if w.Opens && strings.Contains(folded[end:w.Start], "\n") {
			break
		}
		end = w.End()
	}
	return withoutMarks.Replace(folded[start:match.start]) + " ⟦ " + withoutMarks.Replace(folded[match.start:match.end]) +
		" ⟧ " + withoutMarks.Replace(folded[match.end:end])
}
