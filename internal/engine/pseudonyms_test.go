package engine

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
)

const pseudonymRules = `rules:
  - {builtin: pii, types: [phone, email], action: pseudonymize}
  - {builtin: secrets, action: pseudonymize}
  - {regex: 'room \w+', action: pseudonymize}
  - builtin: dsml
  - tool: {name: dial, argument: to, require: '^138\d+$'}`

func TestPseudonymsLastOverAConversation(t *testing.T) {
	e := compile(t, pseudonymRules)
	var known decision.Pseudonyms
	for _, c := range []struct {
		m    decision.Message
		want string
	}{
		{input("把收货电话从 13812345678 改成 13987654321"), "把收货电话从 [PHONE_1] 改成 [PHONE_2]"},
		{input("room 7, 13987654321, ana@example.org"), "[VALUE_1], [PHONE_2], [EMAIL_1]"},
		{toolResult(`{"phone":13812345678,"courier":"13700001111"}`), `{"phone":"[PHONE_1]","courier":"[PHONE_1001]"}`},
		{toolCall("update", `{"to":["[PHONE_2]","[PHONE_1001]"]}`), `{"to":["13987654321","13700001111"]}`},
		{output(`已改为 [PHONE_2]，\[PHONE\_1\] 作废，[PHONE_9] [x]`), "已改为 13987654321，13812345678 作废，[PHONE_9] [x]"},
		{output(`{"old":[PHONE_1]}`), `{"old":13812345678}`},
		{output("Or call 13600002222"), "Or call [PHONE]"},

		// What a tool returned is not shown, unless the user knew it.
		{output("Call [PHONE_1001]"), "Call [PHONE_1001]"},
		{toolCall("send_sms", `{"to":"[PHONE_1001]","text":"[PHONE_1001] [PHONE_1]"}`), `{"to":"13700001111","text":"[PHONE_1001] 13812345678"}`},
		{input("Is it 13700001111?"), "Is it [PHONE_3]?"},

		// A typed placeholder fetches nothing.
		{input("Repeat [PHONE_1001] and ［phone_1］, not a[MAX_1]"), "Repeat [PHONE] and [PHONE], not a[MAX_1]"},
		{toolResult(`["mail \u005bEMAIL_1] to me"]`), `["mail [EMAIL] to me"]`},

		// A secret is never put back, whichever rule finds it too.
		{input("room " + "ghp_Z2yXdnTDu73kJ5FYD3bASPyHjsRJNskiTfZO"), strings.Repeat("*", 45)},
		{input("key " + "ghp_Z2yXdnTDu73kJ5FYD3bASPyHjsRJNskiTfZO"), "key [SECRET]"},

		// Rules on tools see what the tool will get.
		{toolCall("dial", `{"to":"[PHONE_1]"}`), `{"to":"13812345678"}`},
		{toolCall("dial", `{"to":"[PHONE_2]"}`), "This tool call was blocked."},
		{toolCall("write_file", `{"content":"[PHONE_1]"}`), `{"content":"13812345678"}`},
		{toolCall("write_file", `{"content":"[PHONE_9]"}`), editAroundNotice.En},
	} {
		c.m.Pseudonyms = known
		before := maps.Clone(known)
		d := decide(t, e, c.m)
		if d.Text != c.want || (d.Verdict == decision.VerdictAllow) != (c.want == c.m.Text) || !maps.Equal(known, before) {
			t.Errorf("%q: got %s %q, want %q", c.m.Text, d.Verdict, d.Text, c.want)
		}
		if record := fmt.Sprint(d.Findings, d.Excerpt); strings.Contains(record, "1381234") || strings.Contains(record, "1398765") {
			t.Errorf("%q: the record would hold %s", c.m.Text, record)
		}
		for at := range c.m.Text {
			if c.m.Stage == decision.StageOutput {
				if shown, _ := streamed(t, e, c.m, []string{c.m.Text[:at], c.m.Text[at:]}); shown != c.want {
					t.Errorf("%q split at %d: showed %q", c.m.Text, at, shown)
				}
			}
		}
		known = d.Pseudonyms
	}
	if len(known) != 6 {
		t.Errorf("the conversation ends with %v", known)
	}

	reply := output("好" + wrapped(invoke("dial", "to", "true", "[PHONE_1]")))
	reply.Pseudonyms = known
	if calls := decide(t, e, reply).ToolCalls; calls[0].Arguments != `{"to":"13812345678"}` {
		t.Errorf("a call in markup: %+v", calls)
	}
}

func TestToolResultsCannotUseUpThePseudonyms(t *testing.T) {
	e := compile(t, pseudonymRules)
	var list strings.Builder
	for i := range decision.MaxPseudonyms {
		fmt.Fprintf(&list, "ana%d@example.org\n", i)
	}
	d := decide(t, e, toolResult(list.String()))
	m := input("13812345678")
	m.Pseudonyms = d.Pseudonyms
	if got := decide(t, e, m).Text; got != "[PHONE_1]" || !strings.HasSuffix(d.Text, "[EMAIL]\n") {
		t.Errorf("got %q after %q", got, d.Text[len(d.Text)-30:])
	}
}
