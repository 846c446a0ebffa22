package engine

import (
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
)

func TestExcerptsAreMaskedWhateverTheRulesSay(t *testing.T) {
	e := compile(t, `rules: [{keywords: 炸弹, scope: [both, tool_result]}, {keywords: 代号, action: redact}]`)
	dots := func(n int) string { return strings.Repeat("。", n) }
	for _, c := range []struct {
		m    decision.Message
		want string
	}{
		{input("你好"), ""},
		{input("代号炸弹，打13900001234"), "**炸弹，打[PHONE]"},
		{input(dots(100) + "炸弹" + dots(100)), "…" + dots(40) + "炸弹" + dots(40) + "…"},
		{input("ana.li@example.org" + dots(35) + "炸弹" + dots(35) + "13900001234"), "…[EMAIL]" + dots(35) + "炸弹" + dots(35) + "[PHONE]…"},
		{toolResult(`{"炸弹":"ana.li\u0040example.org"}`), `{"炸弹":"[EMAIL]"}`},
		{output("炸弹13900</｜DSML｜invoke>001234"), "炸弹[PHONE]"},
	} {
		if got := decide(t, e, c.m).Excerpt; got != c.want {
			t.Errorf("%q: got %q, want %q", c.m.Text, got, c.want)
		}
	}
}
