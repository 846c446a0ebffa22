package match

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

func randomPattern(rng *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(rng, "a", "b", "ab", "abc", "S", "k", "密", "密码", "é", ".", `\d`, `\s`,
			`\w`, "[ab]", "[^a]", `\b`, `\B`, "^", "$", "(?m:$)", "(?m:^)", "", "abcabcabcabc")
	}
	a, b := randomPattern(rng, depth-1), randomPattern(rng, rng.IntN(depth))
	switch rng.IntN(8) {
	case 0:
		return "(?:" + a + "|" + b + ")"
	case 1, 2:
		return "(?:" + a + ")" + pick(rng, "*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}", "{0,2}", "{2,}")
	case 3:
		return "(" + a + ")"
	case 4:
		return b + a
	}
	return a + b
}

func randomText(rng *rand.Rand, pieces ...string) string {
	var text strings.Builder
	for range rng.IntN(24) {
		text.WriteString(pick(rng, pieces...))
	}
	return text.String()
}

func standardMatches(index int, re *regexp.Regexp, text string) []Match {
	var all []Match
	for _, at := range re.FindAllStringSubmatchIndex(text, -1) {
		m := Match{index, at[0], at[1], at[0], at[1]}
		if group := re.SubexpIndex("value"); group > 0 && at[2*group] >= 0 {
			m.ValueStart, m.ValueEnd = at[2*group], at[2*group+1]
		}
		all = append(all, m)
	}
	return all
}

func collect(find func(string, *Budget, func(Match)), text string) []Match {
	var all []Match
	find(text, NewBudget(len(text)), func(m Match) { all = append(all, m) })
	return all
}

// checkCursor feeds text one character at a time, and checks that the cursor
// yields only real matches, and every one that starts before what is undecided.
func checkCursor(t *testing.T, advance func(string, *Budget, func(Match)) int, text string, want []Match) {
	t.Helper()
	missing := map[Match]bool{}
	for _, m := range want {
		missing[m] = true
	}
	for end := range text + " " {
		undecided := advance(text[:end], NewBudget(end), func(m Match) {
			if !missing[m] {
				t.Fatalf("%q: cursor yields %v, not in %v", text, m, want)
			}
			delete(missing, m)
		})
		for m := range missing {
			if m.Start < undecided {
				t.Fatalf("%q: at %d all before %d is decided, but %v is still to come", text, end, undecided, m)
			}
		}
	}
}

// comparer returns a function that checks a set against the standard library on one text, whole and growing.
func comparer(t *testing.T, patterns ...string) func(text string) {
	var ours []*Regex
	var standard []*regexp.Regexp
	for _, pattern := range patterns {
		re, err := CompileRegex(pattern, true)
		if err != nil {
			t.Fatal(pattern, err)
		}
		ours, standard = append(ours, re), append(standard, regexp.MustCompile(pattern))
	}
	set := NewRegexSet(ours)
	return func(text string) {
		var want []Match
		for i, re := range standard {
			want = append(want, standardMatches(i, re, text)...)
		}
		if got := collect(set.Find, text); !slices.Equal(got, want) {
			t.Fatalf("%q on %q:\n got %v\nwant %v", patterns, text, got, want)
		}
		checkCursor(t, set.Cursor().Advance, text, want)
	}
}

func TestRegexSetAgreesWithStandardLibrary(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		patterns, lead := make([]string, 3), pick(rng, "", "", "", `[1\n]`)
		for i := range patterns {
			patterns[i] = lead + pick(rng, "", "(?i)") + randomPattern(rng, rng.IntN(4))
			if rng.IntN(3) == 0 {
				patterns[i] += "(?P<value>" + randomPattern(rng, 1) + ")" + pick(rng, "", "?", "b")
			}
		}
		compare := comparer(t, patterns...)
		for range 8 {
			compare(randomText(rng, "a", "b", "c", "abc", "A", "s",
				pick(rng, "ſ", "\u212A", "k", "abcabc"), "密", "码", "É", "1", " ", "\n", strings.Repeat("-", 40)))
		}
	}
}

func TestLiteralsAreFoundAcrossThePrefiltersBlocks(t *testing.T) {
	re, _ := CompileRegex(`kickbacks`, false)
	set := NewRegexSet([]*Regex{re})
	for _, word := range []string{"KickBacks", "\u212Aic\u212Abac\u212Aſ"} {
		for _, edge := range []int{scanBlock, 2 * scanBlock} {
			for at := edge - 20; at <= edge+1; at++ {
				text := strings.Repeat("-", at) + word + strings.Repeat("-", scanBlock-at%7)
				if got := collect(set.Find, text); len(got) != 1 || got[0].Start != at {
					t.Errorf("%q at %d: got %v", word, at, got)
				}
			}
		}
	}
}

func FuzzRegexAgreesWithStandardLibrary(f *testing.F) {
	f.Add(`密码(.*结束)?`, "密码密码结束")
	f.Add(`(?i)\bkey\s*=\s*(?P<value>\w+)`, "a KEY = b")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		text = strings.ToValidUTF8(text, "?")
		re, err := CompileRegex(pattern, true)
		standard, standardErr := regexp.Compile(pattern)
		if err != nil || standardErr != nil || re.Size()*len(text) > baseSteps/4 {
			return
		}
		got, want := collect(NewRegexSet([]*Regex{re}).Find, text), standardMatches(0, standard, text)
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestFindingEveryMatchTakesLinearWork(t *testing.T) {
	re, _ := CompileRegex(`密码(.*结束)?`, true)
	text := strings.Repeat("密码", 100_000)
	budget, count := NewBudget(len(text)), 0
	before := budget.left
	NewRegexSet([]*Regex{re}).Find(text, budget, func(Match) { count++ })
	if steps := before - budget.left; count != 100_000 || steps > 10*len(text) {
		t.Errorf("%d matches in %d steps for %d bytes", count, steps, len(text))
	}
}

func TestCostlyRegexExhaustsTheBudget(t *testing.T) {
	re, _ := CompileRegex(`a[ab]{900}c`, true)
	text := strings.Repeat("a", 20_000) + "c"
	budget := NewBudget(len(text))
	NewRegexSet([]*Regex{re}).Find(text, budget, func(Match) {})
	if !budget.Exhausted() {
		t.Error("budget is not exhausted")
	}
}

func TestUnicodeEscapes(t *testing.T) {
	for pattern, text := range map[string]string{
		`^[\u4e00-\u9fa5]+$`: "汉字",
		`^\uD83D\uDE42$`:     "🙂",
		`^\\u4e00$`:          `\u4e00`,
		`^\Q\u4e00\E$`:       `\u4e00`,
		`^\u00411$`:          "A1",
	} {
		re, err := CompileRegex(pattern, true)
		if err != nil || len(collect(NewRegexSet([]*Regex{re}).Find, text)) != 1 {
			t.Errorf("%s does not match %q: %v", pattern, text, err)
		}
	}
}

func TestRegexErrorsNameTheRemedy(t *testing.T) {
	for pattern, want := range map[string]string{
		`a(?=b)`:                       "except",
		`(?<!禁止)刷单`:                    "except",
		`(a)\1`:                        "backreferences",
		`(a`:                           "missing closing )",
		strings.Repeat(`\d{1000}`, 21): "limit is 20000",
	} {
		if _, err := CompileRegex(pattern, true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %q", pattern, err, want)
		}
	}
}

func TestScatteredLiteralsAgreeWithStandardLibrary(t *testing.T) {
	compare := comparer(t, `(jam|妈妈).{0,40}(fig|发票)`, `fig[ -]{0,90}jam`, `发票.*jam`, `(jam|妈妈) {1,70}zq`)
	rng := rand.New(rand.NewPCG(7, 7))
	for range 300 {
		var text strings.Builder
		for range 12 {
			text.WriteString(pick(rng, "jam", "妈妈", "fig", "发票", "zq", "\n") + strings.Repeat(pick(rng, " ", "😀"), rng.IntN(100)))
		}
		compare(text.String())
	}
}
