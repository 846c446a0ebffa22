package phrase

import (
	"slices"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// A wordCache remembers the symbols of short words, which spares the common ones
// their hash and the search for a slip. It lasts from one text to the next.
type wordCache [1 << cacheBits]struct {
	letters uint64
	// symbol is 0 for a word whose reading depends on what follows it.
	symbol Symbol
}

const cacheBits = 11

// appendWords reads short words from i on for as long as it can, and returns where it stopped.
func (c *wordCache) appendWords(v *vocabulary, tokens []Token, text string, i int) ([]Token, int) {
	for {
		letters, size := fold.ShortWord(text, i)
		if size == 0 {
			return tokens, i
		}
		entry := &c[letters*0x9E3779B97F4A7C15>>(64-cacheBits)]
		if entry.letters != letters {
			entry.letters, entry.symbol = letters, v.alone(text[i:i+size])
		}
		if entry.symbol == 0 {
			return tokens, i
		}
		tokens = append(tokens, Token{int32(i), int32(i + size), entry.symbol})
		i += size
		if text[i] != ' ' {
			return tokens, i
		}
		i++
	}
}

// alone returns the symbol of a short word, or 0 if it may be the first piece of a broken one.
func (v *vocabulary) alone(word string) Symbol {
	startsKeyword := func(k keyword) bool { return len(word) < len(k.text) && hashWord(k.text[:len(word)]) == hashWord(word) }
	if len(word) == 1 || slices.ContainsFunc(v.keywordsFor(word[0]), startsKeyword) {
		return 0
	}
	var one [1]Token
	tokens, _ := v.appendWord(one[:0], word, 0)
	return tokens[0].Symbol
}
