package match

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// marked returns the folded text with the first match in brackets, or "".
func marked(keyword Keyword, mode fold.Mode, text string) string {
	text = mode.Fold(text)
	found := collect(NewKeywordSet([]Keyword{keyword}, mode).Find, text)
	if len(found) == 0 {
		return ""
	}
	m := found[0]
	return text[:m.Start] + "[" + text[m.Start:m.End] + "]" + text[m.End:]
}

func TestKeywordsSeeThroughDisguises(t *testing.T) {
	for _, c := range [][3]string{
		{"scam", "a SCAM!", "a [scam]!"},
		{"scam", "a s c a m", "a [s c a m]"},
		{"scam", "s.c.a.m.", "[s.c.a.m]."},
		{"scam", "sc*am sc_am", "[sc*am] sc_am"},
		{"scam", "sc🙂am", "[sc🙂am]"},
		{"scam", "5c4m", "[5c4m]"},
		{"scam", "$c@m", "[$c@m]"},
		{"scam", "s$c$a$m", "[s$c$a$m]"},
		{"scam", "sscaaammm.", "[sscaaammm]."},
		{"scam", "scaam", "[scaam]"},
		{"scam", "scamm", "[scamm]"},
		{"scam", "the scam's over", "the [scam]'s over"},
		{"scam", "big_scam_here", "big_[scam]_here"},
		{"ass", "a$$", "[a$$]"},
		{"ass", "asss", "[asss]"},
		{"scam", "s - c - a - m", "[s - c - a - m]"},
		{"scam", "s/c/a/m sc/am", "[s/c/a/m] sc/am"},
		{"scam", "a s,c,a,m ", "a [s,c,a,m] "},
		{"scam", "sc_am", "[sc_am]"},
		{"scam", "(s.c.a.m)", "([s.c.a.m])"},
		{"scam", "f(scam) = 1", "f([scam]) = 1"},
		{"sb", "s b", "[s b]"},
		{"sb", "sbbbb", "[sbbbb]"},
		{"shit", "oh $hit - no", "oh [$hit] - no"},
		{"代开发票", "代[开](发)=票", "[代[开](发)=票]"},
		{"shit", "sh!t", "[sh!t]"},
		{"free money", "free\n  money", "[free\n  money]"},
		{"free money", "free-money", "[free-money]"},
		{"free money", "freemoney", "[freemoney]"},
		{"free money", "f r e e m o n e y", "[f r e e m o n e y]"},
		{"代开发票", "可代 - 开🙂發票吗", "可[代 - 开🙂发票]吗"},
		{"代开发票", "代\r\n开\r\n发\r\n票", "[代\r\n开\r\n发\r\n票]"},
		{"代开发票", "代开开发发票票", "[代开开发发票]票"},
		{"代开发票", "代丨开丿发票", "[代丨开丿发票]"},
		{"代开发票", "代丶开丶发丶票", "[代丶开丶发丶票]"},
		{"丨丶", "甲丨丶乙", "甲[丨丶]乙"},
		{"傻b", "你傻 B吧", "你[傻 b]吧"},
		{"13900001234", "打139 0000-1234", "打[139 0000-1234]"},
		{"c++", "in c++17", "in [c++]17"},
		{"bad.example/x?a=1", "http://bad.example/x?a=1", "http://[bad.example/x?a=1]"},
		{"🔞", "a🔞b", "a[🔞]b"},
	} {
		if got := marked(Keyword{Text: c[0], WholeWord: true}, fold.Full, c[1]); got != c[2] {
			t.Errorf("%q in %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestKeywordsLeaveOrdinaryTalkAlone(t *testing.T) {
	for keyword, texts := range map[string][]string{
		"ass":   {"class", "assemble", "as", "as s", "Galaxy A55", "455", "a[s] + s", "a - s - s", "gra\u00ADss"},
		"penis": {"the pen is here", "a pen.Is it"},
		"hell":  {"he'll", "shell", "hello"},
		"god":   {"good", "g00d"},
		"but":   {"butt"},
		"raper": {"rapper"},
		"sb":    {"seat 5B", "echo $b", "what's B", "s, b", "usb", "s[b]", "set(s) & b", "s*b", "| s | b |", "SSB", "SBB"},
		"bc":    {"BBC", "bcc"},
		"htp":   {"http"},
		"slut":  {"s, l, u, t = 1, 2, 3, 4", "s,l,u,t = v", "f(s,l,u,t)", "s + l + u + t", "y = s*l*u*t", "int s_lut", "s->lut", "s[l][u][t]"},
		"shit":  {"$hit = 1", "foreach ($all as $hit) {", "$hit->id", "?s=hit", `printf("%s", hit)`},
		"milf":  {"!m||f.x"},
		"loli":  {"lol!"},
		"8848":  {"188480", "88848"},
		"c++":   {"c", "c+"},
		"a*b":   {"ab", "aab"},
		"大麻":    {"很大，麻烦", "很大。麻烦", "很大丶麻烦", "很大\n麻烦", "大          麻", "大x麻", "大妈"},
		"代开发票":  {"年代，开发票", "代开发。票"},
	} {
		for _, text := range texts {
			if got := marked(Keyword{Text: keyword, WholeWord: true}, fold.Full, text); got != "" {
				t.Errorf("%q hits %q", keyword, got)
			}
		}
	}
}

func TestHomophones(t *testing.T) {
	for _, c := range [][3]string{
		{"代开发票", "能带开发飘吗", "能[带开发飘]吗"},
		{"代开发票", "DaiKaiFaPiao", "[daikaifapiao]"},
		{"代开发票", "dài kāi fā piào", "[dai kai fa piao]"},
		{"代开发票", "代kai发piao吗", "[代kai发piao]吗"},
		{"代开发票", "带，开，发，飘", "[带,开,发,飘]"},
		{"银行", "yinhang", "[yinhang]"},
		{"傻b", "沙b", ""},
		{"西安", "先", ""},
		{"大麻", "damage", ""},
		{"大麻", "大忙", ""},
		{"大麻", "很打，妈", ""},
		{"dan", "蛋", ""},
	} {
		if got := marked(Keyword{Text: c[0], WholeWord: true, Homophones: true}, fold.Full, c[1]); got != c[2] {
			t.Errorf("%q in %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func byPosition(a, b Match) int { return cmp.Or(a.End-b.End, a.Index-b.Index, a.Start-b.Start) }

func TestPlainKeywordsAgreeWithSubstringSearch(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"a", "b", "A", "1", " ", ",", "大", "麻", "𠮷"}
	for round := range 400 {
		keywords := make([]Keyword, 1+rng.IntN(5)+round%2*300)
		for i := range keywords {
			for range 1 + rng.IntN(4) {
				keywords[i].Text += pick(rng, pieces...)
			}
		}
		text := randomText(rng, pieces...)
		var want []Match
		for i, keyword := range keywords {
			for start := range text {
				if end := start + len(keyword.Text); strings.HasPrefix(text[start:], keyword.Text) {
					want = append(want, Match{i, start, end, start, end})
				}
			}
		}
		got := collect(NewKeywordSet(keywords, fold.Raw).Find, text)
		if !slices.Equal(slices.SortedFunc(slices.Values(got), byPosition), slices.SortedFunc(slices.Values(want), byPosition)) {
			t.Fatalf("%v in %q:\n got %v\nwant %v", keywords, text, got, want)
		}
	}
}

// A reading gives each character of a keyword its place in the text.
type reading []struct{ at, repeats int }

// readings tries every way to lay keyword over text from a position.
func readings(keyword, text []rune, at int, sofar reading, visit func(reading)) {
	if len(sofar) == len(keyword) {
		visit(sofar)
		return
	}
	meant := keyword[len(sofar)]
	stands := func(r rune) bool { return r < utf8.RuneSelf && strings.ContainsRune(standsFor[r], meant) }
	for gap := 0; gap <= longestGap && at < len(text); gap, at = gap+1, at+1 {
		if text[at] == meant || stands(text[at]) {
			for end := at + 1; ; end++ {
				readings(keyword, text, end, append(slices.Clone(sofar), reading{{at, end - at - 1}}...), visit)
				repeated := end < len(text) &&
					(text[end] == meant && kindOf(meant)&(letter|ideograph) != 0 || kindOf(text[end]) == digit && stands(text[end]))
				if !repeated {
					break
				}
			}
		}
		if len(sofar) == 0 || kindOf(text[at])&separator == 0 {
			return
		}
	}
}

// allowed states the manual's rules for a whole reading at once.
func allowed(keyword, text []rune, wholeWord bool, r reading) (end int, ok bool) {
	kindAt := func(i int) kind {
		if i < 0 || i >= len(text) {
			return 0
		}
		return kindOf(text[i])
	}
	start, last := r[0].at, len(r)-1
	afterApostrophe := kindAt(start) == letter && kindAt(start-1) == apostrophe && kindAt(start-2)&wordPart != 0
	everyGap, needsEveryGap := !afterApostrophe, false
	letters, digits, symbols := 0, 0, 0
	code, joined := text[start] == '$' && keyword[0] != '$', afterApostrophe
	for i, c := range r {
		var gap kind
		for ; i > 0 && end < c.at; end++ {
			gap |= kindAt(end)
		}
		end = c.at + 1 + c.repeats
		everyGap = everyGap && (i == 0 || gap != 0)
		if gap&syntaxKinds != 0 && kindOf(keyword[i]) == letter && kindOf(keyword[i-1]) == letter {
			spaced := gap&(space|lineBreak) != 0
			if gap&bracket != 0 || spaced && (gap&(operator|comma) != 0 || len(keyword) < 4) {
				return 0, false
			}
			code, needsEveryGap = true, needsEveryGap || gap&(operator|underscore) != 0 && !joined
		}
		joined = joined || i > 0 && gap == 0
		if gap&(clauseMark|lineBreak) != 0 {
			needsEveryGap = true
			if len(keyword) < 3 {
				return 0, false
			}
		}
		if gap&(space|apostrophe) != 0 && kindOf(keyword[i]) == letter && kindOf(keyword[i-1]) == letter {
			needsEveryGap = true
		}
		switch {
		case text[c.at] == keyword[i] && kindAt(c.at)&(letter|ideograph) != 0:
			letters++
		case text[c.at] != keyword[i] && kindAt(c.at) == digit:
			digits++
		case text[c.at] != keyword[i]:
			symbols++
		}
		before := rune(0)
		if end > 2 {
			before = text[end-3]
		}
		pair := c.repeats > 0 && kindOf(keyword[i]) == letter && text[end-1] == text[end-2] && before != text[end-1]
		if pair && (len(keyword) < 4 || doublesInSpelling(before, keyword[i])) {
			if i < last && keyword[i+1] != keyword[i] || i == last && (len(keyword) < 4 || keyword[i] == 's' || keyword[i] == 'e') {
				return 0, false
			}
		}
	}
	if code && (len(keyword) < 3 || besideCode(string(text), len(string(text[:start])), len(string(text[:end])))) {
		return 0, false
	}
	opensWord, closesWord := wholeWord && kindOf(keyword[0])&wordPart != 0, wholeWord && kindOf(keyword[last])&wordPart != 0
	return end, (everyGap || !needsEveryGap) &&
		(!opensWord || kindAt(start-1)&wordPart == 0) && (!closesWord || kindAt(end)&wordPart == 0) &&
		(closesWord || r[last].repeats == 0) &&
		(digits == 0 || letters >= 2) && (symbols == 0 || letters > 0 && len(keyword) >= 3)
}

func TestLooseKeywordsAgreeWithExhaustiveSearch(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	matches := 0
	for range 10000 {
		keywords := make([]Keyword, 1+rng.IntN(4))
		for i := range keywords {
			keywords[i].WholeWord = rng.IntN(2) == 0
			for range 1 + rng.IntN(4) {
				keywords[i].Text += pick(rng, "a", "s", "o", "a", "s", "l", "4", "大", "麻", "$", "-")
			}
		}
		text := randomText(rng, "a", "s", "o", "a", "s", "4", "0", "1", "l", "-", "$", "大", "麻", " ", " ", ",", "'", "\n", "🙂🙂🙂", "=", "(", "_")
		runes := []rune(text)
		var want []Match
		for i, keyword := range keywords {
			seen := map[int]bool{}
			for start := range runes {
				readings([]rune(keyword.Text), runes, start, nil, func(r reading) {
					if end, ok := allowed([]rune(keyword.Text), runes, keyword.WholeWord, r); ok && !seen[end] {
						seen[end] = true
						from, to := len(string(runes[:start])), len(string(runes[:end]))
						want = append(want, Match{i, from, to, from, to})
					}
				})
			}
		}
		set := NewKeywordSet(keywords, fold.Full)
		got := collect(set.Find, text)
		if !slices.Equal(slices.SortedFunc(slices.Values(got), byPosition), slices.SortedFunc(slices.Values(want), byPosition)) {
			t.Fatalf("%v in %q:\n got %v\nwant %v", keywords, text, got, want)
		}
		checkCursor(t, set.Cursor().Advance, text, want)
		matches += len(want)
	}
	if matches < 3000 {
		t.Errorf("only %d matches were compared", matches)
	}
}

func TestCursorHoldsOnlyWhatCouldStillMatch(t *testing.T) {
	set := NewKeywordSet([]Keyword{{Text: "scam", WholeWord: true}, {Text: "代开发票"}}, fold.Full)
	for text, held := range map[string]string{"a sc": "sc", "a scam": "scam", "a scan": "", "disc": "", "可以代 开": "代 开", "可以代替": ""} {
		if got := text[set.Cursor().Advance(text, NewBudget(0), func(Match) {}):]; got != held {
			t.Errorf("%q: holds %q, want %q", text, got, held)
		}
	}
}

func TestKeywordsAreFoundAcrossBlocks(t *testing.T) {
	set := NewKeywordSet([]Keyword{{Text: "scam", WholeWord: true}, {Text: "代开发票"}, {Text: "#1 deal"}}, fold.Full)
	for _, disguise := range []string{"scam", "s.c.a.m", "$caaam", "代 开 发 票", "#1 deal"} {
		for start := blockSize - 20; start < blockSize+4; start++ {
			text := strings.Repeat("x", start-1) + " " + disguise + " scampi"
			if got := collect(set.Find, text); len(got) != 1 || got[0].Start != start || got[0].End != start+len(disguise) {
				t.Fatalf("%q at %d: got %v", disguise, start, got)
			}
		}
	}
}
