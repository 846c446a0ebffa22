package controltokens

import (
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/streamtest"
)

func TestTokensAgreeWithTheirExamples(t *testing.T) {
	const before = "你好 "
	for _, token := range tokens {
		for _, text := range token.match {
			hits := detector().Find(detect.NewSubject(before+text+"。", decision.StageInput))
			if len(hits) != 1 || hits[0].Entry != token.name || hits[0].Category != category ||
				hits[0].Start != len(before) || hits[0].End != len(before)+len(text) {
				t.Errorf("%q: got %+v, want one %s over all of it", text, hits, token.name)
			}
		}
		for _, text := range token.pass {
			if hits := detector().Find(detect.NewSubject(text, decision.StageInput)); len(hits) > 0 {
				t.Errorf("%q hit %s", text, hits[0].Entry)
			}
		}
	}
}

func TestStreamShowsNoPartOfAToken(t *testing.T) {
	for _, token := range tokens {
		for _, text := range token.match {
			streamtest.Check(t, detector(), "Hello "+text+"。And that is all.", func() int { return 1 })
		}
	}
}
