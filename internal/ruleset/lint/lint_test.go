package lint

import (
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/fold"
)

func TestTooCommon(t *testing.T) {
	for keyword, want := range map[string]string{
		"操": "a single character", " Ｘ ": "a single character",
		"2024": "a short number", "８９": "a short number",
		"AV": "only two letters long", "3p": "only two letters long",
		"!!": "only punctuation",
		"電話": "an everyday word", "Orders": "an everyday word", "sharing": "an everyday word", "thank you": "an everyday word",
		"代开发票": "", "刷单": "", "viagra": "", "13900001234": "", "free money": "", "": "", "\u200b": "",
	} {
		if why, common := TooCommon(keyword); common != (want != "") || !strings.HasSuffix(why.With(keyword).English, want) {
			t.Errorf("TooCommon(%q) = %q, %v; want %q", keyword, why.With(keyword), common, want)
		}
	}
}

func TestRule(t *testing.T) {
	r := &ruleset.Rule{Keywords: append(strings.Split("abcdefghijkl", ""), "Viagra", "刷单"), Except: []string{"viagra"}, Normalize: true}
	got := i18n.Strings(Rule(r))
	if len(got) != 2 || !strings.Contains(got[0], `"j" is a single character; and 2 more;`) ||
		got[1] != `some entries may never hit: "Viagra" is also an exception` {
		t.Errorf("got %q", got)
	}
}

func TestListsAreFolded(t *testing.T) {
	for word := range words() {
		if folded := fold.Full.Fold(word); folded != word {
			t.Errorf("%s can never be looked up; write %s", word, folded)
		}
	}
}

func BenchmarkTooCommon(b *testing.B) {
	for b.Loop() {
		TooCommon("代开发票")
	}
}
