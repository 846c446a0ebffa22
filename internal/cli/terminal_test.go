package cli

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/ruleset"
)

func TestSpreadsheetCellIsNeverAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@a": "'@a", " =1": "' =1", "＝1": "'＝1",
		"\t=1": `\u0009=1`, "a;=1": "a;'=1", "a\n=1": `a\n=1`, "1+1=2 你好": "1+1=2 你好",
	} {
		if got := spreadsheetCell(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func FuzzMoment(f *testing.F) {
	f.Add("7d")
	f.Add("-1h30m")
	f.Add("2026-03-01 14:00")
	f.Fuzz(func(t *testing.T, text string) {
		now := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
		at, err := parseMoment(text, now)
		if _, ageErr := ruleset.ParsePeriod(text); ageErr == nil && (err != nil || at.After(now)) {
			t.Errorf("the age %q gives %v, %v", text, at, err)
		}
	})
}

func FuzzPrintedTextIsInert(f *testing.F) {
	f.Add("a\x1b]0;title\a\u009b2J\u202e\r\n\U000E0041\x7f\\😀")
	f.Fuzz(func(t *testing.T, text string) {
		var line strings.Builder
		if err := (&terminal{out: &line}).printJSON(text); err != nil {
			t.Fatal(err)
		}
		printed := printable(text) + strings.TrimSuffix(line.String(), "\n")
		if !utf8.ValidString(printed) || strings.ContainsFunc(printed, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf) }) {
			t.Errorf("%q is printed as %q", text, printed)
		}
		var back string
		if err := json.Unmarshal([]byte(line.String()), &back); err != nil || utf8.ValidString(text) && back != text {
			t.Errorf("%q comes back from JSON as %q, %v", text, back, err)
		}
	})
}
