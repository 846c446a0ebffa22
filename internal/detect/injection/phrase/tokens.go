package phrase

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/grow"
)

// Token is a word, an ideograph or a mark.
type Token struct {
	Start, End int32
	Symbol     Symbol
}

var asciiMarks = [utf8.RuneSelf]Symbol{
	'.': Stop, '!': Stop, '?': Stop, ';': Stop, ',': Comma, ':': Colon, '"': Quote, '\'': Quote, '`': Quote,
	'(': opening, '[': opening, '{': opening, '<': opening, '#': opening, ')': closing, ']': closing, '}': closing, '>': closing,
	'\n': LineBreak,
}

func wideMark(r rune) Symbol {
	switch r {
	case '。':
		return Stop
	case '「', '」', '『', '』', '«', '»':
		return Quote
	case '【', '〔', '《', '〈':
		return opening
	case '】', '〕', '》', '〉':
		return closing
	}
	return 0
}

func (v *vocabulary) tokenize(tokens []Token, text string, recent *wordCache) []Token {
	tokens = append(tokens, Token{Symbol: Stop})
	for i := 0; i < len(text); {
		b, start := text[i], i
		var mark Symbol
		switch {
		case b == ' ':
			i++
			continue
		case spelling[b] != 0, (b == '@' || b == '$') && letterAt(text, i+1):
			tokens, i = recent.appendWords(v, tokens, text, i)
			if i == start {
				tokens, i = v.appendWord(tokens, text, i)
			}
			continue
		case b == '\\' && i+1 < len(text) && strings.IndexByte("nrt", text[i+1]) >= 0:
			mark, i = LineBreak, i+2 // an escape that was never decoded
		case b == '.' && i > 0 && spelling[text[i-1]] != 0 && letterAt(text, i+1):
			i++ // inside a name or a number
		case b < utf8.RuneSelf:
			mark, i = asciiMarks[b], i+1
		default:
			r, size := fold.HanAt(text, i), fold.HanSize
			if r == 0 {
				r, size = utf8.DecodeRuneInString(text[i:])
			}
			if isIdeograph(r) {
				i += size
				tokens = append(tokens, Token{int32(start), int32(i), max(v.ideographs[r], unknown)})
				for r = fold.HanAt(text, i); r != 0; r = fold.HanAt(text, i) {
					tokens = append(tokens, Token{int32(i), int32(i + fold.HanSize), max(v.ideographs[r], unknown)})
					i += fold.HanSize
				}
				continue
			}
			if unicode.IsLetter(r) {
				tokens, i = v.appendWord(tokens, text, i)
				continue
			}
			mark, i = wideMark(r), i+size
		}
		if mark != 0 && tokens[len(tokens)-1].Symbol != mark {
			tokens = grow.Append(tokens, Token{int32(start), int32(i), mark})
		}
	}
	return append(tokens, Token{int32(len(text)), int32(len(text)), Stop})
}

var digits = lex.ClassOf("0-9")

func letterAt(text string, i int) bool { return i < len(text) && spelling[text[i]] != 0 }

// appendWord reads the word at start, and returns where it ends.
func (v *vocabulary) appendWord(tokens []Token, text string, start int) ([]Token, int) {
	hash, end := readWord(text, start)
	word := text[start:end]
	if len(word) == 1 {
		if spaced, spacedEnd := spacedLetters(text, start); spaced != nil {
			return v.appendSegments(tokens, text, spaced), spacedEnd
		}
	}
	symbol := Symbol(v.words.Get(hash))
	if digits.HasAll(word) {
		symbol = unknown
	} else if symbol == 0 || len(word) < shortestKeyword {
		if repaired, repairedEnd := v.repair(text, start, end); repaired != 0 {
			symbol, end = repaired, repairedEnd
		}
	}
	if symbol == 0 {
		if v.runsTogether(word) {
			return v.appendSegments(tokens, text, letterOffsets(text, start, end)), end
		}
		symbol = unknown
		if end < len(text) && (text[end] == '.' || text[end] == '-') && strings.IndexByte(word, '@') > 0 {
			symbol = email
		}
	}
	return grow.Append(tokens, Token{int32(start), int32(end), symbol}), end
}

func readWord(text string, i int) (hash uint64, end int) {
	for i < len(text) {
		b := text[i]
		switch letter := spelling[b]; {
		case letter != 0:
			hash = extendHash(hash, letter)
		case b == ' ':
			return hash, i
		case b >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(text[i:])
			if isIdeograph(r) || !unicode.IsLetter(r) && !unicode.IsMark(r) {
				return hash, i
			}
			for _, part := range []byte(text[i : i+size]) {
				hash = extendHash(hash, part)
			}
			i += size - 1
		case innerSpelling[b] != 0 && letterAt(text, i+1), b == '$':
			hash = extendHash(hash, innerSpelling[b])
		case b != '\'' || !letterAt(text, i+1):
			return hash, i
		}
		i++
	}
	return hash, i
}
