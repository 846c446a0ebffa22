package lint

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/fold"
)

var (
	singleCharacter = i18n.Define("SINGLE_CHARACTER", "{word:q} is a single character", "{word} 只有一个字")
	shortNumber     = i18n.Define("SHORT_NUMBER", "{word:q} is a short number", "{word} 是很短的数字")
	twoLetters      = i18n.Define("TWO_LETTERS", "{word:q} is only two letters long", "{word} 只有两个字母")
	onlyPunctuation = i18n.Define("ONLY_PUNCTUATION", "{word:q} is only punctuation", "{word} 只有标点")
	everydayWord    = i18n.Define("EVERYDAY_WORD", "{word:q} is an everyday word", "{word} 是常用词")
)

var (
	//go:embed english.txt
	english string
	//go:embed chinese.txt
	chinese string

	words = sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(english + chinese) {
			set[word] = true
		}
		return set
	})
)

// tooShort are the shapes that turn up anywhere. Years, prices and times have up to four digits.
var tooShort = []struct {
	shape *regexp.Regexp
	why   i18n.Template
}{
	{regexp.MustCompile(`^.$`), singleCharacter},
	{regexp.MustCompile(`^\p{Nd}{2,4}$`), shortNumber},
	{regexp.MustCompile(`^[a-z\p{Nd}]{2}$`), twoLetters},
	{regexp.MustCompile(`^\pP{2,3}$`), onlyPunctuation},
}

// TooCommon reports whether a keyword is likely to hit innocent messages, and why.
// It knows the commonest words of Chinese and English, not those of a trade.
func TooCommon(keyword string) (why i18n.Template, common bool) {
	folded := strings.TrimSpace(fold.Full.Fold(keyword))
	for _, short := range tooShort {
		if short.shape.MatchString(folded) {
			return short.why, true
		}
	}
	if isEveryday(folded) {
		return everydayWord, true
	}
	return why, false
}

// isEveryday also knows the regular forms of an English word, and the phrases
// that the lists write with _ for a space.
func isEveryday(word string) bool {
	known := words()
	if known[strings.ReplaceAll(word, " ", "_")] {
		return true
	}
	for _, ending := range []string{"s", "es", "ed", "ing"} {
		if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) > 2 && (known[stem] || ending != "s" && known[stem+"e"]) {
			return true
		}
	}
	return false
}
