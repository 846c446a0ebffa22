package merge

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moderatord/moderatord/internal/console/splice"
)

const (
	head = "rules:\n"
	a    = "  - id: a\n    keywords: [one]  # why\n"
	b    = "  - id: b\n    keywords: two\n"
	c    = "  - id: c\n    regex: x\n"
	key  = "    shadow: true\n"
	base = head + a + b
)

func mustMerge(t *testing.T, r Request) Result {
	t.Helper()
	result, err := Documents(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func changed(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(base) }

func TestBothEditorsChangesAreKept(t *testing.T) {
	const nameless = "rules:\n  - keywords: [one]\n  - keywords: [two]\n"
	for _, test := range []struct{ name, base, yours, theirs, want string }{
		{"a word each", base, changed("[one]", "[one, w]"), changed("[one]", "[one, x]"), changed("[one]", "[one, x, w]")},
		{"a word in, a word out", base, changed("[one]", "[one, w]"), changed("[one]", "[x]"), changed("[one]", "[x, w]")},
		{"a lone word", base, changed("two", "[two, w]"), changed("two", "[two, x]"), changed("two", "[two, x, w]")},
		{"apart", base, "mode: shadow\n" + base, base + c, "mode: shadow\n" + base + c},
		{"the same", base, base + c, base + c, base + c},
		{"a key and a rule", base, base + key, base + c, base + key + c},
		{"a rule after a removed one", base, base + c, head + a, head + a + c},
		{"a comment each", base, "# yours\n" + base, base + "# theirs\n", "# yours\n" + base + "# theirs\n"},
		{"a new key each", base, base + "    except: [w]\n", base + "    except: [x]\n", base + "    except: [x, w]\n"},
		{"renamed and changed", base, changed("id: b", "id: z"), changed("two", "x"), changed("id: b", "id: z", "two", "x")},
		{"one id for two new rules", base, base + "  - id: c\n    regex: z\n", base + c, base + c + "  - id: c-2\n    regex: z\n"},
		{
			"rules without ids", nameless, "rules:\n  - keywords: [two, w]\n", "rules:\n  - keywords: [one]\n  - keywords: [two, x]\n",
			"rules:\n  - keywords: [two, x, w]\n",
		},
		{
			"two overrides of an inherited rule", "rules: []\n", "rules: [{id: base, keywords: [new, w]}]\n",
			"rules: [{id: base, keywords: [old, new, x]}]\n", "rules: [{id: base, keywords: [new, x, w]}]\n",
		},
	} {
		inherited := []any{map[string]any{"id": "base", "keywords": []any{"old", "new"}}}
		got := mustMerge(t, Request{Base: test.base, Yours: test.yours, Theirs: test.theirs, Inherited: inherited})
		if got.Source != test.want || len(got.Conflicts) > 0 {
			t.Errorf("%s: %+v\n%s", test.name, got.Conflicts, got.Source)
		}
	}
}

func TestATrueConflictIsSettledEitherWay(t *testing.T) {
	const anchored = "rules:\n  - {id: a, keywords: &words [one]}\n  - {id: b, keywords: *words}\n"
	for _, test := range []struct{ key, base, yours, theirs string }{
		{`["" "mode"]`, base, base + "mode: shadow\n", base + "mode: enforce\n"},
		{`["b" "action"]`, base, base + "    action: flag\n", base + "    action: redact\n"},
		{`["b" "scope"]`, base, base + "    scope: [input]\n", base + "    scope: [output]\n"},
		{`["b"]`, base, base + key, head + a},
		{`["b"]`, base, head + a, base + key},
		{`["b"]`, base, base + "    enabled: false\n", base + key},
		{`[""]`, anchored, strings.Replace(anchored, "one", "one, y", 1), strings.Replace(anchored, "one", "one, x", 1)},
	} {
		for keepTheirs, text := range map[bool]string{false: test.yours, true: test.theirs} {
			got := mustMerge(t, Request{Base: test.base, Yours: test.yours, Theirs: test.theirs, KeepTheirs: map[string]bool{test.key: keepTheirs}})
			want, _ := splice.Read(text)
			merged, _ := splice.Read(got.Source)
			if len(got.Conflicts) != 1 || got.Conflicts[0].Key != test.key || !cmp.Equal(merged, want) {
				t.Errorf("%s, keeping theirs %v: %+v\n%s", test.key, keepTheirs, got.Conflicts, got.Source)
			}
		}
	}
}

func TestNoWordIsLostOrBroughtBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		layout := []string{"  - {id: r%d, keywords: [%s]}\n", "  - id: r%d\n    keywords:\n      - %s\n"}
		style := random.IntN(2)
		texts, want := [3]string{head, head, head}, [4][]string{}
		for rule := range want {
			words := [3][]string{{"kept"}, {"kept"}, {"kept"}}
			want[rule] = []string{"kept"}
			for n := range 5 {
				// Bit 0 says that the base has the word, bit 1 yours and bit 2 theirs.
				has, word := random.IntN(8), fmt.Sprint("w", n)
				for side := range words {
					if has>>side&1 == 1 {
						words[side] = append(words[side], word)
					}
				}
				if has == 7 || has&1 == 0 && has != 0 {
					want[rule] = append(want[rule], word)
				}
			}
			for side := range texts {
				texts[side] += fmt.Sprintf(layout[style], rule, strings.Join(words[side], []string{", ", "\n      - "}[style]))
			}
		}
		got := mustMerge(t, Request{Base: texts[0], Yours: texts[1], Theirs: texts[2]})
		document, _ := splice.Read(got.Source)
		var have [4][]string
		for i, rule := range itemsOf(fieldsOf(document)["rules"]) {
			for _, word := range itemsOf(fieldsOf(rule)["keywords"]) {
				have[i] = append(have[i], keyOf(word))
			}
			slices.Sort(have[i])
			have[i] = slices.Compact(have[i])
		}
		if len(got.Conflicts) > 0 || !cmp.Equal(have, want) {
			t.Fatalf("%q\ngave %+v\n%s", texts, got.Conflicts, got.Source)
		}
	}
}
