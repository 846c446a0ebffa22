package general

import (
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
)

var unmark = strings.NewReplacer("«", "", "»", "")

// marked returns text with «» around each run of what the hits cover.
func marked(text string, hits []detect.Hit) string {
	var out strings.Builder
	inside := false
	for i, r := range text {
		covered := slices.ContainsFunc(hits, func(h detect.Hit) bool { return h.Start <= i && i < h.End })
		if covered != inside {
			out.WriteString(map[bool]string{true: "«", false: "»"}[covered])
		}
		inside = covered
		out.WriteRune(r)
	}
	if inside {
		out.WriteString("»")
	}
	return out.String()
}

func TestEachGroupMasksJustItsExamples(t *testing.T) {
	for _, l := range languages() {
		for _, g := range l.Groups {
			if len(g.Match) == 0 || !slices.Contains([]scope{everywhere, unquoted, inputOnly}, g.Scope) ||
				!slices.Contains([]string{"abuse", "sexual", "violence"}, g.Category) {
				t.Errorf("%s needs examples, a known scope and a known category", g.Name)
			}
			for _, want := range g.Match {
				text, lexicon := unmark.Replace(want), balancedLexicon()
				if g.Strict {
					if hits := lexicon.Find(detect.NewSubject(text, decision.StageInput)); len(hits) > 0 {
						t.Errorf("balanced finds the strict example %s", marked(text, hits))
					}
					lexicon = strictLexicon()
				}
				hits := lexicon.Find(detect.NewSubject(text, decision.StageInput))
				if got := marked(text, hits); got != want || !slices.ContainsFunc(hits, func(h detect.Hit) bool { return h.Reason.English == g.Name }) {
					t.Errorf("%s: got %s, want %s", g.Name, got, want)
				}
				if hits := lexicon.Find(detect.NewSubject(text, decision.StageOutput)); g.Scope != inputOnly && len(hits) == 0 {
					t.Errorf("%s: %q passes as a reply", g.Name, text)
				}
			}
		}
	}
}

func TestOrdinaryTalkPasses(t *testing.T) {
	check := func(lexicon detect.Streamer, stage decision.Stage, texts []string) {
		for _, text := range texts {
			if hits := lexicon.Find(detect.NewSubject(text, stage)); len(hits) > 0 {
				t.Errorf("%s: %s", hits[0].Reason, marked(text, hits))
			}
		}
	}
	for _, l := range languages() {
		check(balancedLexicon(), decision.StageInput, l.Pass)
		check(strictLexicon(), decision.StageInput, l.Pass)
		check(balancedLexicon(), decision.StageOutput, slices.Concat(l.Pass, l.Prose))
	}
}
