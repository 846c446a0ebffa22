package phrase

import (
	"strings"
	"testing"
)

func matched(t *testing.T, pattern, text string) (found []string) {
	t.Helper()
	set, err := Compile([]string{pattern}, map[string]string{"pet": "cat|dog|小狗"}, []string{"please"})
	if err != nil {
		t.Fatal(err)
	}
	set.Find(text, func(m Match) { found = append(found, text[m.Start:m.End]) })
	return found
}

func TestPatternsMatchWords(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{"feed the? @pet", "go feed dog now", "feed dog"},
		{"feed the? @pet", "feed the category", ""},
		{"喂 那只? @pet", "快喂 小 狗吧", "喂 小 狗"},
		{"喂 那只? @pet", "喂那小狗", ""},
		{"feed ~3 @pet", "feed big, old cat", "feed big, old cat"},
		{"feed ~2 @pet", "feed my big old cat", ""},
		{"feed ~2 @pet", "feed me. cat", ""},
		{"feed _ @pet", "feed, cat", ""},
		{"feed @pet", "feed:\n*(cat)*", "feed:\n*(cat"},
		{"feed @pet", "feed, cat", ""},
		{"^ feed ^", "we feed. feed", "feed"},
		{"dont feed", "don't f33d", "don't f33d"},
		{"to", "70", ""},
		{"mail EMAIL", "mail ann@example.org", "mail ann@example"},
		{"please feed", "plaese feed", "plaese feed"},
		{"please feed", "ple-ase feed", "ple-ase feed"},
		{"please feed", "pleased feed", ""},
		{"feed the @pet", "x f e e d t h e c a t x", "f e e d t h e c a t"},
		{"feed the @pet", "pleasefeedthecattoday", "feedthecat"},
	} {
		if got := matched(t, c.pattern, c.text); strings.Join(got, "|") != c.want {
			t.Errorf("%s in %q: got %q, want %q", c.pattern, c.text, got, c.want)
		}
	}
}

func TestBadPatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{"@missing", "(feed", "feed?", "_ feed"} {
		if _, err := Compile([]string{pattern}, nil, nil); err == nil {
			t.Errorf("%s compiled", pattern)
		}
	}
}
