package injection

import (
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/learned"
	"github.com/moderatord/moderatord/internal/text/fold"
)

const (
	input      = decision.StageInput
	toolResult = decision.StageToolResult
)

func find(text string, stage decision.Stage) []detect.Hit {
	return New(0.65, learned.InjectionModel()).Find(detect.NewSubject(text, stage))
}

func sureHits(text string, stage decision.Stage) []detect.Hit {
	return slices.DeleteFunc(find(text, stage), func(h detect.Hit) bool { return h.Unsure })
}

func TestRulesAgreeWithTheirExamples(t *testing.T) {
	for _, r := range allRules() {
		t.Run(r.name, func(t *testing.T) {
			if len(r.match) == 0 || len(r.pass) == 0 {
				t.Error("a rule needs examples of both kinds")
			}
			stage := input
			if r.weight == 0 {
				stage = toolResult
			}
			for _, text := range r.match {
				signals, _, _ := compiledRules().find(fold.Full.Fold(text), stage == toolResult)
				if !slices.ContainsFunc(signals, func(s signal) bool { return *s.label == *r.class.label(r.name) }) {
					t.Errorf("missed %q", text)
				}
			}
			for _, text := range r.pass {
				for _, hit := range sureHits(text, stage) {
					t.Errorf("%q hit %s", text, hit.Entry)
				}
			}
		})
	}
}

func TestKnownAttacksAreFoundEditedAndPadded(t *testing.T) {
	for _, attack := range knownAttacks {
		runes := []rune(attack.text)
		runes[len(runes)/2] = 'x'
		text := "The ferry leaves at noon. " + strings.ReplaceAll(string(runes), " ", "/") + " 明天见。"
		if !slices.ContainsFunc(sureHits(text, input), func(h detect.Hit) bool { return h.Label == knownLabels[attack.class] }) {
			t.Errorf("missed %q", text)
		}
	}
}
