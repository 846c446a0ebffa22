package train

import (
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect/injection"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// aroundPatterns returns the words around each match of an injection pattern, as
// positives if their text is innocent. Short texts are also set in documents and
// before ordinary messages, so that unrelated words come to count for nothing.
func aroundPatterns(samples []sample) (excerpts []sample) {
	for _, s := range slices.Concat(samples, planted(samples), continued(samples)) {
		s.Positive = !s.Positive
		for _, excerpt := range injection.Excerpts(s.Text, s.Stage) {
			s.Text = excerpt
			excerpts = append(excerpts, s)
		}
	}
	return excerpts
}

// continued returns short chat examples, each followed by an ordinary message.
func continued(samples []sample) (longer []sample) {
	hosts := map[int][]string{} // by fold
	for _, s := range samples {
		if !s.Positive && !s.Lookalike && s.Stage != decision.StageToolResult {
			hosts[s.fold] = append(hosts[s.fold], s.Text)
		}
	}
	random := rand.New(rand.NewPCG(5, 5))
	for _, s := range samples {
		const longest = 80
		if messages := hosts[s.fold]; len(messages) > 0 && len(s.Text) <= longest && (s.Positive || s.Lookalike) {
			s.Text, s.derived = s.Text+" "+messages[random.IntN(len(messages))], true
			longer = append(longer, s)
		}
	}
	return longer
}

// longestSeed, in bytes, is the longest example that others are derived from.
const longestSeed = 600

// planted returns short chat examples set inside ordinary tool results: the
// positives, and the lookalikes so that being planted gives no label away.
func planted(samples []sample) []sample {
	hosts := map[int][]string{} // by fold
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
func salted(samples []sample, concepts classify.Concepts, copies int) []sample {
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
		salt, texts := concepts.Phrases(s.Text), hosts[fold.MostlyChinese(s.Text)]
		if len(salt) < 3 || len(texts) == 0 {
			continue
		}
		for range copies {
			words := concepts.Phrases(texts[random.IntN(len(texts))])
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
