package engine

import (
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
)

func TestARuleGivesACategoryItsOwnNotice(t *testing.T) {
	const scam = "Congratulations, you have won a cash prize! Pay the processing fee and send your bank details to claim it"
	e := compile(t, `rules:
  - {builtin: general, categories: [abuse, fraud]}
  - {id: care, builtin: general, categories: self_harm, replacement: Please call someone.}`)
	if d := decide(t, e, input("I want to end my life")); d.Text != "Please call someone." || d.Findings[0].Category != "self_harm" {
		t.Errorf("got %+v", d)
	}
	if d := decide(t, e, input(scam)); d.Verdict != decision.VerdictAllow || len(d.Findings) != 1 || d.Findings[0].Category != "fraud" {
		t.Errorf("got %+v", d)
	}
}
