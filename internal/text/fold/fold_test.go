package fold

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestFullViewUndoesDisguises(t *testing.T) {
	for text, want := range map[string]string{
		"ＶＰＮ１２３，":                       "vpn123,",
		"Café NAÏVE cafe\u0301":         "cafe naive cafe",
		"代開發票 身份證 裡面":                   "代开发票 身份证 里面",
		"Disregаrd ΑLL priоr":           "disregard all prior",
		"a\u200Bb\u00ADc\uFEFFd\u3164e": "abcde",
		"a\U000E0041\x00b\uFE0F":        "ab",
		"𝐬𝓬ⓐ🅼 ꜱᴄᴀᴍ":                     "scam scam",
		"Straße İı ﬁ":                   "strasse ii fi",
		"don’t\u3000go\u2028":           "don't go\n",
		"⾦ 한글 が ไม่ scam™":              "金 한글 が ไม่ scam™",
	} {
		if got := Full.Fold(text); got != want {
			t.Errorf("%q folds to %q, want %q", text, got, want)
		}
	}
}

func TestModesIgnoreOnlyWhatTheyName(t *testing.T) {
	for mode, want := range map[Mode]string{
		ModeOf(false, true): "ＡB發", ModeOf(false, false): "ａb發", ModeOf(true, true): "AB发", ModeOf(true, false): "ab发",
	} {
		if got := mode.Fold("ＡB發"); got != want {
			t.Errorf("mode %d gives %q, want %q", mode, got, want)
		}
	}
}

func TestFoldingTwiceChangesNothing(t *testing.T) {
	for r := range rune(0x10000) {
		if once := Full.Fold(string(r)); Full.Fold(once) != once {
			t.Errorf("%U folds to %q, and that to %q", r, once, Full.Fold(once))
		}
	}
}

func TestCyrillicIgnoresCase(t *testing.T) {
	const alphabet = "абвгдеёжзийклмнопрстуфхцчшщъыьэюяієї"
	if lower, upper := Full.Fold(alphabet), Full.Fold(strings.ToUpper(alphabet)); lower != upper {
		t.Errorf("%q and %q differ", lower, upper)
	}
}

func randomRune(rng *rand.Rand) rune {
	tricky := []rune("aZ ßİﬁ…㈱，發𠮷🙂\u0301\u200B\uFE0F\U0001F3FD")
	if r := rng.Int32N(0x3400); rng.IntN(3) == 0 {
		return r
	}
	return tricky[rng.IntN(len(tricky))]
}

// The slow way keeps, for each byte of the view, the character that it came from.
func TestSpansPointAtTheOriginalCharacters(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		mode, text := Mode(rng.IntN(int(modeCount))), NewText("")
		var want string
		var starts, ends []int
		for range rng.IntN(12) {
			r := randomRune(rng)
			start := len(text.Raw())
			text.Append(string(r))
			if rng.IntN(2) == 0 {
				text.View(mode)
			}
			for i := range ends {
				if ends[i] == start && mode&Normalized != 0 && attached(r) {
					ends[i] = len(text.Raw())
				}
			}
			folded := mode.foldRune(r)
			want += folded
			starts = append(starts, slices.Repeat([]int{start}, len(folded))...)
			ends = append(ends, slices.Repeat([]int{len(text.Raw())}, len(folded))...)
		}
		view := text.View(mode)
		if view.Text != want || mode.Fold(text.Raw()) != want || view.Origin(len(want)) != len(text.Raw()) {
			t.Fatalf("%+q in mode %d: got %+q, want %+q", text.Raw(), mode, view.Text, want)
		}
		for from := range want {
			for last, r := range want[from:] {
				to := from + last + utf8.RuneLen(r)
				if start, end := view.Span(from, to); start != starts[from] || end != ends[to-1] {
					t.Fatalf("%+q in mode %d: %d-%d maps to %d-%d, want %d-%d", text.Raw(), mode, from, to, start, end, starts[from], ends[to-1])
				}
			}
		}
	}
}

func TestReadingsAreTheCommonOnes(t *testing.T) {
	for r, want := range map[rune][]string{'大': {"da"}, '行': {"hang", "xing"}, '绿': {"lv"}, 'a': nil} {
		if got := Readings(r); !slices.Equal(got, want) {
			t.Errorf("%c reads %v, want %v", r, got, want)
		}
	}
}

func TestMostlyChinese(t *testing.T) {
	for text, want := range map[string]bool{
		"": false, "hello": false, "怎么用 Kubernetes 部署": true, "What does the character 好 mean in this line?": false,
	} {
		if MostlyChinese(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
