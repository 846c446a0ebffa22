package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

const heavyKeywords, heavyRegexes, heavyKnownTexts = 65_000, 200, 2000

// heavy is the default rule set plus long lists. They are made of the corpus's
// own characters and words, so that ordinary text keeps starting to match.
type heavy struct {
	keywords, regexes, knownTexts []string
	source                        ruleset.Source

	rng        *rand.Rand
	characters []rune
	words      []string
}

func newHeavy(t *texts) *heavy {
	h := &heavy{rng: rand.New(rand.NewPCG(2, 3))}
	english, chinese := strings.Join(t.languages[0], "\n"), strings.Join(t.languages[1], "\n")
	h.words = strings.FieldsFunc(strings.ToLower(english), func(r rune) bool { return r < 'a' || r > 'z' })
	h.characters = slices.DeleteFunc([]rune(chinese), func(r rune) bool { return !unicode.Is(unicode.Han, r) })
	h.keywords = h.absentKeywords(english + "\n" + chinese)
	for i := range heavyRegexes {
		h.regexes = append(h.regexes, h.regex(i))
	}
	for i := range heavyKnownTexts {
		if i%2 == 0 {
			h.knownTexts = append(h.knownTexts, h.english(14+h.rng.IntN(16)))
		} else {
			h.knownTexts = append(h.knownTexts, h.chinese(20+h.rng.IntN(40)))
		}
	}
	defaults := strings.Replace(engine.Default().Text, "name: default", "name: heavy", 1)
	h.source = ruleset.Source{
		Text: fmt.Sprintf("%s  - keywords_file: words.txt\n  - regex: %s\n  - similar: {to: %s}\n",
			defaults, must(json.Marshal(h.regexes)), must(json.Marshal(h.knownTexts))),
		Files: map[string][]byte{"words.txt": []byte(strings.Join(h.keywords, "\n"))},
	}
	return h
}

func (h *heavy) chinese(length int) string {
	word := make([]rune, length)
	for i := range word {
		word[i] = h.characters[h.rng.IntN(len(h.characters))]
	}
	return string(word)
}

func (h *heavy) english(length int) string {
	words := make([]string, length)
	for i := range words {
		words[i] = h.words[h.rng.IntN(len(h.words))]
	}
	return strings.Join(words, " ")
}

func (h *heavy) longWord() string {
	for {
		if word := h.english(1); len(word) >= 5 {
			return word
		}
	}
}

// absentKeywords returns keywords, four in five Chinese, that do not hit text.
func (h *heavy) absentKeywords(text string) []string {
	var candidates []match.Keyword
	for seen := map[string]bool{}; len(candidates) < 2*heavyKeywords; {
		word := h.chinese(2 + h.rng.IntN(4))
		switch len(candidates) % 10 {
		case 0:
			word = h.english(2 + h.rng.IntN(2))
		case 5:
			word = h.longWord()[:3+h.rng.IntN(3)] + h.longWord()[2:]
		}
		if !seen[word] {
			seen[word], candidates = true, append(candidates, match.Keyword{Text: word, WholeWord: true})
		}
	}
	text = fold.Full.Fold(text)
	match.NewKeywordSet(candidates, fold.Full).Find(text, match.NewBudget(len(text)), func(m match.Match) { candidates[m.Index].Text = "" })
	var absent []string
	for _, candidate := range candidates {
		if candidate.Text != "" {
			absent = append(absent, candidate.Text)
		}
	}
	return absent[:heavyKeywords]
}

// regex follows the shapes that operators write. One in twenty has no literal.
func (h *heavy) regex(i int) string {
	long := h.longWord
	switch {
	case i%20 == 0:
		return fmt.Sprintf(`\b[A-Z]{%d}\d{%d}[A-Z]\b`, 2+i/20%3, 6+i/60)
	case i%5 == 0:
		return fmt.Sprintf(`(%s|%s).{0,10}(%s|%s)`, h.chinese(2), h.chinese(2), h.chinese(2), h.chinese(3))
	case i%5 == 1:
		return fmt.Sprintf(`%s[:：\s]*[a-z0-9_]{5,20}`, h.chinese(3))
	case i%5 == 2:
		return fmt.Sprintf(`\b(%s|%s)\s+(\w+\s+){0,3}%s\s+%s\b`, long(), long(), long(), long())
	case i%5 == 3:
		return fmt.Sprintf(`https?://[\w.-]*%s\.(top|xyz|vip)\S*`, long())
	}
	return fmt.Sprintf(`%s[-_]\d{4,8}`, long())
}

func compiled(source ruleset.Source) *engine.Engine {
	return must(engine.Compile("", source, engine.Options{}))
}

func decide(e *engine.Engine, stage decision.Stage, text string) decision.Decision {
	return must(e.Check(context.Background(), decision.Message{Stage: stage, Text: text}))
}
