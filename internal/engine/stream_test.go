package engine

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/read"
)

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

func randomRule(rng *rand.Rand) map[string]any {
	word := func() string {
		return pick(rng, "ab", "abs", "a b", "s", "大麻", "麻烦", "大麻烦", "发票", "1", "a大")
	}
	pattern := func() string {
		return pick(rng, `a+b`, `\bab\b`, `大.*烦`, `\d{2,3}`, `b$`, `^a`, `麻(.*票)?`, `(?m)^s`, `a\s*(?P<value>\d+)`, `[^a]b`, `發`, `ss?`)
	}
	r := map[string]any{
		"action": pick(rng, "redact", "redact", "redact", "block", "rewrite", "flag"), "scope": pick(rng, "both", "output", "output", "input"),
		"shadow": rng.IntN(8) == 0, "normalize": rng.IntN(5) > 0, "whole_word": rng.IntN(3) > 0, "case_sensitive": rng.IntN(5) == 0,
	}
	switch rng.IntN(12) {
	case 0:
		r["builtin"] = pick(rng, "pii", "secrets", "control_tokens", "general")
	case 1, 2, 3, 4:
		r["regex"] = []string{pattern(), pattern()}
	default:
		r["keywords"], r["homophones"] = []string{word(), word()}, r["normalize"] == true && rng.IntN(3) == 0
	}
	switch rng.IntN(6) {
	case 0:
		r["except"] = word()
	case 1:
		r["except_regex"] = pattern()
	case 2:
		r["replacement"] = pick(rng, "", "[X]", "[Y]")
	}
	return r
}

func randomRuleSet(rng *rand.Rand) string {
	var rules []map[string]any
	for i := range 1 + rng.IntN(4) {
		rules = append(rules, randomRule(rng))
		rules[i]["id"] = i
	}
	if rng.IntN(2) == 0 {
		rules = append(rules, map[string]any{"builtin": "dsml", "action": pick(rng, "redact", "redact", "redact", "flag", "block")})
	}
	source, _ := json.Marshal(map[string]any{"rules": rules, "mode": pick(rng, "enforce", "enforce", "enforce", "enforce", "shadow")})
	return string(source)
}

func randomReply(rng *rand.Rand) string {
	var text strings.Builder
	for range rng.IntN(20) {
		if rng.IntN(12) == 0 {
			text.WriteString(pick(rng, "</｜DSML｜invoke>", wrapped(invoke("f", "a", "true", "ab")), "<|",
				"13900001234", "ana@example.org", "password=Vq7tLm29xKd", "<|im_end|>", "傻逼"))
		}
		if rng.IntN(5) == 0 {
			text.WriteString(pick(rng, `{"a":`, `["`, `"`, `",`, "[", "]", "}", `\`, `\u0061`, "%", "%61", "&#97;", "\x1b[1m", "\x1b"))
		}
		text.WriteString(pick(rng, "a", "a", "b", "b", "s", "Ａ", "4", "1", " ",
			" ", "\n", "，", "大", "麻", "烦", "發", "票", "ma", "🙂", "\u200B", "\u0301", "…"))
	}
	return text.String()
}

func randomSplit(rng *rand.Rand, text string) []string {
	var pieces []string
	for runes, longest := []rune(text), 1+rng.IntN(8); len(runes) > 0; {
		n := min(rng.IntN(longest+1), len(runes))
		pieces, runes = append(pieces, string(runes[:n])), runes[n:]
	}
	return pieces
}

func TestStreamsKeepTheirPromiseForAnyRulesTextAndSplit(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	for range 700 {
		source := randomRuleSet(rng)
		e := compile(t, source)
		for range 15 {
			m := output(randomReply(rng))
			ev, want, _ := e.check(t.Context(), &m, time.Time{})
			pieces := randomSplit(rng, m.Text)
			shown, got := streamed(t, e, m, pieces)
			if !reflect.DeepEqual(got, want) || !want.Replaced && shown != want.Text {
				t.Fatalf("%s\n%q: showed %q and decided %+v, want %+v", source, pieces, shown, got, want)
			}
			if safe := textBeforeFirstReplacingHit(ev); want.Replaced && !strings.HasPrefix(safe, shown) {
				t.Fatalf("%s\n%q: showed %q, but only %q is safe", source, pieces, shown, safe)
			}
		}
	}
}

func textBeforeFirstReplacingHit(ev *evaluation) string {
	end := len(ev.text)
	for _, h := range ev.hits {
		if h.replaces() && h.rule.builtin.Markup {
			end = min(end, ev.markup.FromSource(h.Start))
		} else if h.replaces() {
			end = min(end, h.Start)
		}
	}
	before := where(ev.hits, func(h hit) bool { return h.redacts() && !h.rule.builtin.Markup && h.End <= end })
	w := ev.reader.Writer()
	for _, h := range merge(before) {
		w.Add(read.Mask{Start: h.Start, End: h.End, StandIn: h.placeholder})
	}
	return w.Flush(end)
}

func TestStreamsHoldOnlyWhatARuleCouldMatch(t *testing.T) {
	for _, c := range []struct{ rules, text, shown string }{
		{`[{keywords: scam}]`, "it is a sc", "it is a "},
		{`[{keywords: scam}]`, "it is a scan", "it is a scan"},
		{`[{keywords: scam, action: flag}, {keywords: scat, shadow: true}, {keywords: scar, scope: input}]`, "a sca", "a sca"},
		{`[{keywords: scam, action: redact}]`, "a scam, see", "a ****, see"},
		{`[{keywords: 大麻, except: [大麻烦, 加拿大]}]`, "在加拿", "在加拿"},
		{`[{keywords: 大麻, except: 大麻烦}]`, "有大麻烦了", "有大麻烦了"},
		{`[{regex: 'key-\d+', action: redact}]`, "the key-12", "the "},
		{`[{require: x}]`, "x and more", ""},
		{`[{require: x, action: flag}]`, "anything", "anything"},
	} {
		if shown, halted := compile(t, "rules: "+c.rules).Stream(decision.Message{}).Write(c.text); shown != c.shown || halted {
			t.Errorf("%s on %q: showed %q, want %q", c.rules, c.text, shown, c.shown)
		}
	}
}

func TestStreamsHaltAsSoonAsAHitIsCertain(t *testing.T) {
	s := compile(t, "rules: [{keywords: scam}, {require: x}]").Stream(decision.Message{})
	if _, halted := s.Write("a scam"); halted {
		t.Error("halted before the word ended")
	}
	if _, halted := s.Write(" "); !halted {
		t.Error("did not halt")
	}
}
