// Package lint says which keywords would fire on ordinary talk.
//
// It knows the commonest words of Chinese and English, not those of a trade.
package lint

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"

	"github.com/moderatord/moderatord/internal/text/fold"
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

const (
	longestAbbreviation = 2
	// Years, prices and times have up to four digits.
	longestCommonNumber = 4
)

// Fires reports whether a keyword is likely to hit innocent messages. The
// reason completes the sentence "It is ...".
func Fires(keyword string) (reason string, fires bool) {
	folded := strings.TrimSpace(fold.Full.Fold(keyword))
	var length, latin, digits, marks int
	for _, r := range folded {
		length++
		switch {
		case unicode.IsDigit(r):
			digits++
		case r >= 'a' && r <= 'z':
			latin++
		case unicode.IsPunct(r):
			marks++
		}
	}
	switch {
	case length == 0:
		return "", false
	case length == 1:
		return "a single character", true
	case digits == length && length <= longestCommonNumber:
		return "a short number", true
	case latin+digits == length && length <= longestAbbreviation:
		return "only two letters long", true
	case marks == length && length <= len("..."):
		return "only punctuation", true
	case isEveryday(folded):
		return "an everyday word", true
	}
	return "", false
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
