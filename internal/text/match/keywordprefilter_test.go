package match

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// findUnfiltered starts a walk at every character.
func findUnfiltered(set *KeywordSet, text string) (found []Match) {
	c := set.Cursor()
	for offset := range text {
		c.starts = append(c.starts, offset)
	}
	c.filtered, c.complete = len(text), true
	budget, yield := NewBudget(len(text)), func(m Match) { found = append(found, m) }
	c.Advance(text, budget, yield)
	c.emit(character{}, budget, yield)
	return found
}

// disguised stretches keyword, spaces it out, and swaps in stand-ins and homophones.
func disguised(rng *rand.Rand, keyword string) string {
	swaps := map[rune]string{'a': "4@", 's': "5$", 'l': "1|", 'i': "1!", '人': "仁", '零': "〇灵"}
	var text strings.Builder
	rarity := 2 + rng.IntN(2*len(keyword))
	for _, r := range keyword {
		if others := swaps[r]; others != "" && rng.IntN(rarity) == 0 {
			r = pick(rng, []rune(others)...)
		}
		for text.WriteRune(r); rng.IntN(rarity) == 0; {
			text.WriteString(pick(rng, string(r), string(r), " ", "-", "$", "。", "🙂"))
		}
	}
	return text.String()
}

func TestKeywordPrefilterMissesNoMatch(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	alphabets := [][]string{
		{"人", "人", "零", "〇", "𠮷", "の", " ", "-", "丨"},
		{"ж", "ж", "é", "é", "٣", "a", "s", " "},
		{"a", "s", "l", "i", "1", "2", "asialsialsialsia", " "},
		{"人", "零", "ж", "é", "a", "s", "l", "4", "$", "!", "-", "。", "'", " "},
	}
	matches := 0
	for range 3000 {
		alphabet, mode := pick(rng, alphabets...), pick(rng, fold.Full, fold.Full, fold.Raw)
		keywords := make([]Keyword, 1+rng.IntN(3))
		var text string
		for i := range keywords {
			keywords[i] = Keyword{WholeWord: rng.IntN(4) > 0, Homophones: rng.IntN(8) == 0}
			for range 1 + rng.IntN(pick(rng, 3, 6, 6, 90)) {
				keywords[i].Text += pick(rng, alphabet...)
			}
			text += pick(rng, alphabet...) + pick(rng, "", " ") + disguised(rng, keywords[i].Text) + pick(rng, "", " ")
		}
		// Left unfolded, the text keeps the letters that folding would turn to ASCII.
		if rng.IntN(2) == 0 {
			text = mode.Fold(text)
		}
		if rng.IntN(8) == 0 {
			text = strings.Repeat("x", max(0, blockSize-rng.IntN(len(text)+2))) + " " + text
		}
		set := NewKeywordSet(keywords, mode)
		want := findUnfiltered(set, text)
		if got := collect(set.Find, text); !slices.Equal(got, want) {
			t.Fatalf("%+v in %q:\n got %v\nwant %v", keywords, text, got, want)
		}
		checkCursor(t, set.Cursor().Advance, text, want)
		matches += len(want)
	}
	if matches < 3000 {
		t.Errorf("only %d matches were compared", matches)
	}
}
