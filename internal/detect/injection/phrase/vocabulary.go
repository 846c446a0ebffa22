package phrase

import (
	"unicode"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/minhash"
)

// Symbol stands for a mark, or for a word that some pattern has.
type Symbol uint16

// The marks come first.
const (
	// Stop ends a sentence. One also stands at each end of the text.
	Stop Symbol = iota + 1
	Comma
	Quote
	Colon
	opening
	closing
	LineBreak

	unknown
	email
)

// IsWord reports whether s is a word or an ideograph, and not a mark.
func (s Symbol) IsWord() bool { return s >= unknown }

// A vocabulary numbers the patterns' words.
type vocabulary struct {
	// ideographs is indexed by rune, and words by hash. Both give 0 for no word.
	ideographs []Symbol
	words      *minhash.Table
	last       Symbol
	// keywords is indexed by first letter.
	keywords [utf8.RuneSelf][]keyword
}

type keyword struct {
	text   string
	symbol Symbol
}

const (
	firstIdeograph, lastIdeograph = 0x3040, 0xD7FF
	// mostWords is several times what the patterns have.
	mostWords = 10_000
)

func newVocabulary(keywords []string) *vocabulary {
	v := &vocabulary{ideographs: make([]Symbol, lastIdeograph+1), words: minhash.NewTable(mostWords), last: email}
	for _, word := range keywords {
		v.keywords[word[0]] = append(v.keywords[word[0]], keyword{word, v.learn(word)[0]})
	}
	return v
}

// isIdeograph is true of Chinese, Japanese and Korean characters, each of which
// is a token.
func isIdeograph(r rune) bool {
	return r >= 0x4E00 && r <= 0x9FFF || r >= firstIdeograph && r <= lastIdeograph && unicode.IsLetter(r)
}

// learn returns the symbols for a word or a run of ideographs.
func (v *vocabulary) learn(word string) []Symbol {
	if first, _ := utf8.DecodeRuneInString(word); !isIdeograph(first) {
		symbol := Symbol(v.words.Add(hashWord(word), int32(v.last+1)))
		v.last = max(v.last, symbol)
		return []Symbol{symbol}
	}
	var symbols []Symbol
	for _, r := range word {
		if v.ideographs[r] == 0 {
			v.last++
			v.ideographs[r] = v.last
		}
		symbols = append(symbols, v.ideographs[r])
	}
	return symbols
}

// spelling maps each ASCII character of a word to the letter that it can stand
// for, and any other to 0. As 1 can be i or l, those two are one letter.
var spelling = func() (letters [256]byte) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyz0123456789") {
		letters[c] = c
	}
	const typed, meant = "0134578l", "oieastbi"
	for i := range len(typed) {
		letters[typed[i]] = meant[i]
	}
	return letters
}()

// innerSpelling adds the symbols that are letters only before another letter.
var innerSpelling = func() [256]byte {
	letters := spelling
	letters['@'], letters['$'], letters['_'] = 'a', 's', '_'
	return letters
}()

func extendHash(hash uint64, letter byte) uint64 {
	const fnvPrime = 0x100000001B3
	return (hash ^ uint64(letter)) * fnvPrime
}

func hashWord(word string) (hash uint64) {
	for _, b := range []byte(word) {
		if b < utf8.RuneSelf {
			b = innerSpelling[b]
		}
		hash = extendHash(hash, b)
	}
	return hash
}
