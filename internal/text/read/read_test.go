package read

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestReadings(t *testing.T) {
	for _, c := range []struct{ typed, plain, decoded string }{
		{`{"a":"\u4e2d\ud83d\ude42\n\ud83d!"}`, "{\"a\":\"中🙂\n\uFFFD!\"}", ""},
		{`log: {"a":"{\"b\":\"\\u4e2d\"}"} C:\temp`, `log: {"a":"{"b":"中"}"} C:\temp`, "log: {\"a\":\"{\"b\":\"中\"}\"} C:\temp"},
		{`["\u001b[1;32mok\u001b(B\u001b[m"]`, `["ok"]`, ""},
		{`{"cut": "a\u4e`, `{"cut": "a\u4e`, ""},
		{`'\x1b[31ma\033[0m'`, `'\x1b[31ma\033[0m'`, `'a'`},
		{`\e[1ma^[[0m [32;1mb[0m x[m] a[10] ^[a] \end`, `\e[1ma^[[0m [32;1mb[0m x[m] a[10] ^[a] \end`, `a b x[m] a[10] ^[a] \end`},
		{"\x1b7a\x1b[2 qb\x1b8", "ab", ""},
		{`a%255Fb%E4%B8%AD 100% %E4%B8 %zz`, `a%255Fb%E4%B8%AD 100% %E4%B8 %zz`, `a_b中 100% %E4%B8 %zz`},
		{`q=a%3A+b c+d e%20f+g`, `q=a%3A+b c+d e%20f+g`, `q=a: b c+d e f+g`},
		{`a\_b \d &amp;lt; &#x4e2d; &copyleft; a&b`, `a\_b \d &amp;lt; &#x4e2d; &copyleft; a&b`, `a_b \d < 中 &copyleft; a&b`},
	} {
		r := New(c.typed)
		if plain, decoded := r.At(Plain).Text, r.At(Decoded).Text; plain != c.plain || decoded != cmp.Or(c.decoded, c.plain) {
			t.Errorf("%s: got %q and %q", c.typed, plain, decoded)
		}
	}
}

// masked hides each match of a pattern in the Decoded reading.
func masked(r *Reader, pattern, standIn string) (masks []Mask) {
	g := r.At(Decoded)
	for _, found := range regexp.MustCompile(pattern).FindAllStringIndex(g.Text, -1) {
		start, end := g.Span(found[0], found[1])
		masks = append(masks, Mask{start, end, func(string) string { return standIn }})
	}
	return masks
}

func written(r *Reader, masks []Mask) string {
	w := r.Writer()
	for _, m := range masks {
		w.Add(m)
	}
	return w.Flush(len(r.typed))
}

func TestMasksKeepTheWrappingValid(t *testing.T) {
	for typed, want := range map[string]string{
		`{"a":77, "b":[-77.5]}`:           `{"a":"\"", "b":["\""]}`,
		`{"a":"{\"b\":77}"}`:              `{"a":"{\"b\":\"\\\"\"}"}`,
		`{"77":1,"777":{"77":2}}`:         `{"\"":1,"\"_2":{"\"":2}}`,
		`["a7","7b"]`:                     `["a\"","\"b"]`,
		"```json\n[77]\n``` and [77]":     "```json\n[\"\\\"\"]\n``` and [\"]",
		"[77 77] {77} {\"a\":77":          "[\"] {\"} {\"a\":\"",
		`7 {"a":1} 7`:                     `"`,
		"\x1b[1m7\x1b[1m7\x1b[0m%20%37&c": "\x1b[1m\"&c",
	} {
		if r := New(typed); written(r, masked(r, `7(?:[7 ]|","| ?\{"a":1\})*7`, `"`)) != want {
			t.Errorf("%s: got %s, want %s", typed, written(r, masked(r, `7(?:[7 ]|","| ?\{"a":1\})*7`, `"`)), want)
		}
	}
}

var fragments = []string{
	`{`, `}`, `[`, `]`, `"`, `"`, `\"`, `\\`, `\`, `:`, `,`, ` `, "\n", `7`, `7`, `true`, `u`, `\u0037`, `\ud83d`, `\ude42`, `中`,
	`%`, `25`, `%37`, `%E4%B8`, `%AD`, `+`, `&`, `amp;`, `#55;`, "\x1b", `m`, `x37`, `^[`, `e[`, `{"a":`, `["`, `{\"a\":`, `","`,
}

func TestAStreamReadsAndWritesAsTheWholeText(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var pieces []string
		for range rng.IntN(16) {
			pieces = append(pieces, fragments[rng.IntN(len(fragments))])
		}
		typed := strings.Join(pieces, "")
		whole, stream := New(typed), NewStream()
		masks := masked(whole, `7+`, "X")
		want, w, shown := written(whole, masks), stream.Writer(), ""
		for _, m := range masks {
			w.Add(m)
		}
		for _, c := range typed {
			stream.Write(string(c))
			for level := range Decoded + 1 {
				if got := stream.At(level).Text; !strings.HasPrefix(whole.At(level).Text, got) {
					t.Fatalf("%q: level %d of a stream is %q", typed, level, got)
				}
			}
			g := stream.At(Decoded)
			shown += w.Flush(g.Origin(len(g.Text)))
		}
		if !strings.HasPrefix(want, shown) {
			t.Fatalf("%q: a stream shows %q of %q", typed, shown, want)
		}
	}
}

func TestJSONStaysValidAtEveryDepth(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		text, depth := "", 1+rng.IntN(3)
		for range rng.IntN(8) {
			text += fragments[rng.IntN(len(fragments))]
		}
		for range depth {
			encoded, _ := json.Marshal([]any{text, 7, map[string]any{"7": -1.7}})
			text = string(encoded)
		}
		r := New(text)
		got := written(r, masked(r, `7[^a]{0,2}`, "\\\"\n"))
		for range depth {
			var list []any
			if err := json.Unmarshal([]byte(got), &list); err != nil || len(list) != 3 {
				t.Fatalf("%s became %s: %v", text, got, err)
			}
			got, _ = list[0].(string)
		}
	}
}
