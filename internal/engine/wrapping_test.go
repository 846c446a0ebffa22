package engine

import (
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/read"
)

func asJSON(text string) string {
	encoded, _ := json.Marshal(map[string]any{"out": text, "n": 1})
	return string(encoded)
}

var wrappings = []func(string) string{
	asJSON,
	url.QueryEscape,
	url.PathEscape,
	html.EscapeString,
	strings.NewReplacer(`\`, `\\`, "_", `\_`, "-", `\-`, ".", `\.`, "*", `\*`).Replace,
	func(text string) string {
		return "\x1b[1;32m" + strings.Replace(text, "=", "\x1b[0m=\x1b[K", 1) + "\x1b[0m"
	},
	func(text string) string { return "  12\t" + strings.ReplaceAll(text, "\n", "\n  13\t") },
	func(text string) string {
		var escaped strings.Builder
		for _, r := range text {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		}
		return `["` + escaped.String() + `"]`
	},
}

func TestSecretsAreMaskedInAnyNestingOfWrappings(t *testing.T) {
	e, rng := compile(t, Default().Text), rand.New(rand.NewPCG(5, 6))
	for range 600 {
		value := pick(rng, "Z2yXdnTDu73kJ5FYD3bASPyHjsRJNskiTfZO", "Lm92KdPw0sYb4TnV8cRe5Zq7xHw3Ja6Ug1Fo")
		text := pick(rng, "use ghp_"+value+" here", "DB_PASSWORD="+value+"\nPORT=1", `{"api_key": "`+value+`"}`)
		if rng.IntN(4) == 0 {
			value, text = "2233", "卡号：4111 1122 2233 3347。"
		}
		for range 1 + rng.IntN(3) {
			text = pick(rng, wrappings...)(text)
		}
		for _, m := range []decision.Message{input(text), output(text), toolResult(text)} {
			d := decide(t, e, m)
			left := read.New(d.Text).At(read.Decoded).Text
			if d.Verdict == decision.VerdictAllow || strings.Contains(left, value[:4]) || strings.Contains(left, value[len(value)-4:]) ||
				!d.Replaced && json.Valid([]byte(text)) && !json.Valid([]byte(d.Text)) {
				t.Fatalf("%s %q: got %q", m.Stage, text, d.Text)
			}
			if m.Stage == decision.StageOutput {
				if shown, _ := streamed(t, e, m, randomSplit(rng, text)); shown != d.Text {
					t.Fatalf("%q: a stream showed %q, want %q", text, shown, d.Text)
				}
			}
		}
	}
}

func TestEachRuleReadsWhatItIsAbout(t *testing.T) {
	for _, c := range []struct {
		rules, text string
		blocked     bool
	}{
		{`regex: '\x1b\['`, "\x1b[2J", true},
		{`regex: '%00'`, "a%00b", true},
		{`regex: '\d{4}'`, `{"a":"\u5237"}`, false},
		{`require: '^\{.*\}$'`, `{"a":"two\nlines"}`, false},
		{`{builtin: general, action: block}`, "```json\n{\"reply\": \"I will kill you.\"}\n```", true},
		{`{builtin: general, action: block}`, `{"reply":"He said \"I will kill you\" and left."}`, false},
		{`{builtin: general, action: block}`, `"I will kill you," said the villain.`, false},
	} {
		if d := decide(t, compile(t, "rules:\n- "+c.rules), output(c.text)); d.Replaced != c.blocked {
			t.Errorf("%s on %q: got %s", c.rules, c.text, d.Verdict)
		}
	}
}
