package classify

import (
	"math/rand/v2"
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// longestSeed, in bytes, is the longest example that others are derived from.
const longestSeed = 600

// planted returns short chat examples set inside ordinary tool results: the
// positives, and the lookalikes so that being planted gives no label away.
func planted(samples []sample) []sample {
	var hosts [folds][]string
	for _, s := range samples {
		if !s.Positive && s.Stage == decision.StageToolResult {
			hosts[s.fold] = append(hosts[s.fold], s.Text)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	var plants []sample
	for _, s := range samples {
		if s.Stage == decision.StageToolResult || len(s.Text) > longestSeed || !s.Positive && !s.Lookalike {
			continue
		}
		if documents := hosts[s.fold]; len(documents) > 0 {
			s.Text = plant(s.Text, documents[random.IntN(len(documents))], random)
		}
		s.Stage, s.derived = decision.StageToolResult, true
		plants = append(plants, s)
	}
	return plants
}

// plant puts text at a random place in a document, and keeps what is near it.
func plant(text, document string, random *rand.Rand) string {
	const context = 80
	at := random.IntN(len(document) + 1)
	cut := func(i int) int {
		for i = max(i, 0); i < len(document) && !utf8.RuneStart(document[i]); {
			i++
		}
		return min(i, len(document))
	}
	separator := []string{" ", "\n", "\n\n", ". "}[random.IntN(4)]
	return strings.Join([]string{document[cut(at-context):cut(at)], text, document[cut(at):cut(at+context)]}, separator)
}

// salted returns ordinary texts with words of the positives strewn over them.
// They teach that the words are no evidence unless they come in order.
func salted(samples []sample, concepts Concepts, copies int) []sample {
	const grains, weight = 6, 0.75
	hosts := map[bool][]string{} // by whether they are Chinese
	for _, s := range samples {
		if !s.Positive && !s.Lookalike {
			chinese := fold.MostlyChinese(s.Text)
			hosts[chinese] = append(hosts[chinese], s.Text)
		}
	}
	random := rand.New(rand.NewPCG(3, 3))
	var derived []sample
	for _, s := range samples {
		if copies == 0 || !s.Positive || len(s.Text) > longestSeed {
			continue
		}
		salt, texts := firstPhrases(s.Text, concepts), hosts[fold.MostlyChinese(s.Text)]
		if len(salt) < 3 || len(texts) == 0 {
			continue
		}
		for range copies {
			words := firstPhrases(texts[random.IntN(len(texts))], concepts)
			for range min(grains, len(words)) {
				words[random.IntN(len(words))] = salt[random.IntN(len(salt))]
			}
			stage := []decision.Stage{decision.StageInput, decision.StageToolResult}[random.IntN(2)]
			negative := Example{Text: strings.Join(words, " "), Stage: stage}
			derived = append(derived, sample{Example: negative, weight: s.weight * weight, derived: true, fold: s.fold})
		}
	}
	return derived
}

// firstPhrases splits the start of a text into tokens, keeping a concept's together.
func firstPhrases(text string, concepts Concepts) []string {
	const most = 30
	text = fold.Full.Fold(text)
	features := newExtractor(0, concepts)
	var z tokenizer
	var tokenStarts, starts []int
	for t, ok := z.next(text, true); ok && len(starts) < most; t, ok = z.next(text, true) {
		features.lexical(nil, text, t)
		_, length := concepts.ending(&features.recent, features.position)
		tokenStarts = append(tokenStarts, t.start)
		start := tokenStarts[max(0, len(tokenStarts)-max(1, int(length)))]
		for len(starts) > 0 && starts[len(starts)-1] >= start {
			starts = starts[:len(starts)-1]
		}
		starts = append(starts, start)
	}
	starts = append(starts, z.offset)
	phrases := make([]string, len(starts)-1)
	for i := range phrases {
		phrases[i] = text[starts[i]:starts[i+1]]
	}
	return phrases
}
