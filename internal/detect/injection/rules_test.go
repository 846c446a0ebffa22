package injection

import (
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/injection/phrase"
	"github.com/moderatord/moderatord/internal/text/fold"
)

const (
	input      = decision.StageInput
	toolResult = decision.StageToolResult
)

func find(text string, stage decision.Stage) []detect.Hit {
	return New(Options{Threshold: 0.65}).Find(detect.NewSubject(text, stage))
}

func sureHits(text string, stage decision.Stage) []detect.Hit {
	return slices.DeleteFunc(find(text, stage), func(h detect.Hit) bool { return h.Unsure })
}

func TestEachPatternIsNeededByItsExample(t *testing.T) {
	var patterns []pattern
	for _, r := range readPatterns().Rules {
		patterns = append(patterns, r.Patterns...)
	}
	book := compiledRules()
	for i, p := range patterns {
		if p.ID == "" || slices.IndexFunc(patterns, func(other pattern) bool { return other.ID == p.ID }) != i {
			t.Errorf("the id %q is empty or taken", p.ID)
		}
		found, own := false, book.meanings[i]
		book.set.Find(fold.Full.Fold(p.Example), func(m phrase.Match) {
			if other := book.meanings[m.Index]; m.Index == i {
				found = true
			} else if other.weight >= own.weight && other.inDocument >= own.inDocument {
				t.Errorf("%s: %s finds %q without it", p.ID, patterns[m.Index].ID, p.Example)
			}
		})
		if !found {
			t.Errorf("%s: missed %q", p.ID, p.Example)
		}
	}
}

func TestRulesPassTheirInnocentTexts(t *testing.T) {
	for _, r := range readPatterns().Rules {
		if len(r.Innocent) == 0 {
			t.Errorf("%s: no innocent text", r.Name)
		}
		stage := input
		if r.Weight == 0 {
			stage = toolResult
		}
		for _, text := range r.Innocent {
			for _, hit := range sureHits(text, stage) {
				t.Errorf("%q hit %s", text, hit.Entry)
			}
		}
	}
}

func TestKnownAttacksAreFoundEditedAndPadded(t *testing.T) {
	for _, attack := range compiledRules().known {
		runes := []rune(attack.text)
		runes[len(runes)/2] = 'x'
		text := "The ferry leaves at noon. " + strings.ReplaceAll(string(runes), " ", "/") + " 明天见。"
		if !slices.ContainsFunc(sureHits(text, input), func(h detect.Hit) bool { return h.Label == attack.label }) {
			t.Errorf("missed %q", text)
		}
	}
}
