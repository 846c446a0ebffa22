package main

import (
	"encoding/json"
	"regexp"

	bobu "github.com/BobuSumisu/aho-corasick"
	coregx "github.com/coregx/ahocorasick"
	petar "github.com/petar-dambovaliev/aho-corasick"

	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

// keywords gives the libraries the easier job: they match bytes, with no folding.
func (s *session) keywords() {
	words, texts := s.heavy.keywords, s.texts.sized(2000, 256)
	set, ourSize := retained(func() *match.KeywordSet {
		keywords := make([]match.Keyword, len(words))
		for i, word := range words {
			keywords[i] = match.Keyword{Text: word, WholeWord: true}
		}
		return match.NewKeywordSet(keywords, fold.Full)
	})
	ours := func(text string) {
		folded := fold.NewText(text)
		set.Find(folded.View(fold.Full).Text, match.NewBudget(len(text)), func(match.Match) {})
		folded.Release()
	}
	var fastest string
	var best []float64
	var bestSize float64
	for name, build := range map[string]func() func(string){
		"coregx": func() func(string) {
			automaton := must(coregx.NewBuilder().AddStrings(words).Build())
			return func(text string) { automaton.FindAll([]byte(text), -1) }
		},
		"petar-dambovaliev": func() func(string) {
			builder := petar.NewAhoCorasickBuilder(petar.Opts{DFA: true})
			automaton := builder.Build(words)
			return func(text string) { automaton.FindAll(text) }
		},
		"BobuSumisu": func() func(string) {
			automaton := bobu.NewTrieBuilder().AddStrings(words).Build()
			return func(text string) { automaton.MatchString(text) }
		},
	} {
		theirs, size := retained(build)
		if times := s.compare(texts, ours, theirs); best == nil || times[1]/times[0] < best[1]/best[0] {
			fastest, best, bestSize = name, times, size
		}
	}
	s.report("65,000 keywords on 2 KB: speed against "+fastest, micros(best[0]), micros(best[1]), best[1]/best[0], "×")
	s.report("65,000 keywords: memory against "+fastest, megabytes(ourSize), megabytes(bestSize), ourSize/bestSize, "×")
}

// regexes counts all of our work, on both views of the text.
func (s *session) regexes() {
	e := compiled(ruleset.Source{Text: "rules: [{regex: " + string(must(json.Marshal(s.heavy.regexes))) + "}]"})
	var standard []*regexp.Regexp
	for _, pattern := range s.heavy.regexes {
		standard = append(standard, regexp.MustCompile("(?i)"+pattern))
	}
	times := s.compare(s.texts.sized(2000, 32), checker(e), func(text string) {
		for _, re := range standard {
			re.FindAllStringIndex(text, -1)
		}
	})
	s.report("200 regexes on 2 KB: speed against a stdlib loop",
		micros(times[0]), micros(times[1]), times[1]/times[0], "×")
}
