package lint

import (
	"testing"

	"github.com/moderatord/moderatord/internal/text/fold"
)

func TestFires(t *testing.T) {
	for keyword, want := range map[string]string{
		"操": "a single character", " Ｘ ": "a single character",
		"2024": "a short number", "８９": "a short number",
		"AV": "only two letters long", "3p": "only two letters long",
		"!!": "only punctuation",
		"電話": "an everyday word", "Orders": "an everyday word", "sharing": "an everyday word", "thank you": "an everyday word",
		"代开发票": "", "刷单": "", "viagra": "", "13900001234": "", "free money": "", "": "", "\u200b": "",
	} {
		if reason, fires := Fires(keyword); reason != want || fires != (want != "") {
			t.Errorf("Fires(%q) = %q, %v; want %q", keyword, reason, fires, want)
		}
	}
}

func TestListsAreFolded(t *testing.T) {
	for word := range words() {
		if folded := fold.Full.Fold(word); folded != word {
			t.Errorf("%s can never be looked up; write %s", word, folded)
		}
	}
}

func BenchmarkFires(b *testing.B) {
	for b.Loop() {
		Fires("代开发票")
	}
}
