package engine

import (
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
)

func TestARuleSetsNoticeStandsInWhereTheRuleHasNone(t *testing.T) {
	base := compile(t, `notice: Please keep it civil.
rules:
  - {keywords: scam, scope: [input, output, tool_result]}
  - {keywords: spam, action: rewrite}
  - {keywords: spoiler, replacement: No spoilers.}
  - {keywords: darn, action: redact}
`)
	heir := mustExtend(t, base, "")
	for _, test := range []struct {
		message decision.Message
		want    string
	}{
		{input("a scam"), "Please keep it civil."},
		{output("a scam"), "Please keep it civil."},
		{input("spam"), "Please keep it civil."},
		{input("a spoiler"), "No spoilers."},
		{input("darn it"), "**** it"},
		{toolResult("a scam"), "This tool result was blocked."},
	} {
		for _, e := range []*Engine{base, heir} {
			if got := decide(t, e, test.message).Text; got != test.want {
				t.Errorf("%s: %q gave %q", e.Name(), test.message.Text, got)
			}
		}
	}
}
