package tool

import (
	"strings"
	"testing"
)

func TestNamesAreSplitAroundAcronyms(t *testing.T) {
	for name, want := range map[string]string{
		"sendSMSMessage": "send sms message", "HTMLBody": "html body", "sendDMs": "send dm s", "mcp__qq__sendQQMsg": "send qq msg",
	} {
		if got := strings.Join(words(name), " "); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
