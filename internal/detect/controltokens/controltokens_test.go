package controltokens

import (
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
)

func TestTokensAgreeWithTheirExamples(t *testing.T) {
	const before = "你好 "
	for _, token := range tokens {
		for _, text := range token.match {
			hits := New().Find(detect.NewSubject(before+text+"。", decision.StageInput))
			if len(hits) != 1 || hits[0].Entry != token.name || hits[0].Category != category ||
				hits[0].Start != len(before) || hits[0].End != len(before)+len(text) {
				t.Errorf("%q: got %+v, want one %s over all of it", text, hits, token.name)
			}
		}
		for _, text := range token.pass {
			if hits := New().Find(detect.NewSubject(text, decision.StageInput)); len(hits) > 0 {
				t.Errorf("%q hit %s", text, hits[0].Entry)
			}
		}
	}
}

func TestStreamShowsNoPartOfAToken(t *testing.T) {
	const before, after = "Hello ", "。And that is all."
	for _, token := range tokens {
		for _, text := range token.match {
			subject := detect.NewSubject("", decision.StageOutput)
			advance := New().Watch(subject)
			var hits []detect.Hit
			for _, piece := range strings.Split(before+text+after, "") {
				subject.Append(piece)
				found, undecided := advance()
				hits = append(hits, found...)
				if len(hits) == 0 && undecided > len(before) {
					t.Fatalf("%q: released %d bytes before the hit", text, undecided)
				}
			}
			if want := New().Find(subject); !slices.Equal(hits, want) {
				t.Errorf("%q: got %+v, want %+v", text, hits, want)
			}
		}
	}
}
