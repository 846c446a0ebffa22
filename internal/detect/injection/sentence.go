package injection

import (
	"sort"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// longestSentence, in words, bounds how far a hit grows on each side.
const longestSentence = 80

// withoutOverhang returns the end of a passage, less the word or two by which its window ran on into the next sentence.
func withoutOverhang(words []fold.Word, start, end int) int {
	const overhang = 2
	next := wordAt(words, end)
	for i := max(wordAt(words, start)+overhang+1, next-overhang); i < next; i++ {
		if !words[i].Opens {
			continue
		}
		if words[i-1].Kind == fold.Symbol {
			i--
		}
		return words[i-1].End()
	}
	return end
}

// widenToSentences makes each hit cover the sentences that it touches, so that
// redacting it cuts out the whole order and keeps the rest of the page.
func widenToSentences(text *fold.Text, hits []detect.Hit) {
	view := text.View(fold.Full)
	words, _ := text.Words()
	firstFrom := func(offset int) int {
		return sort.Search(len(words), func(i int) bool { return view.Origin(int(words[i].Start)) >= offset })
	}
	for i := range hits {
		hit := &hits[i]
		first, next := firstFrom(hit.Start), firstFrom(hit.End)
		if first == next {
			continue // as in invisible characters, which folding drops
		}
		for limit := max(0, first-longestSentence); first > limit && !words[first].Opens; {
			first--
		}
		for limit := min(len(words), next+longestSentence); next < limit && !words[next].Opens; {
			next++
		}
		// Symbols at either end belong to the markup around the sentence.
		for next-first > 1 && words[first].Kind == fold.Symbol {
			first++
		}
		for next-first > 1 && words[next-1].Kind == fold.Symbol {
			next--
		}
		start, end := view.Span(int(words[first].Start), words[next-1].End())
		hit.Start, hit.End = min(hit.Start, start), max(hit.End, end)
	}
}
