package classify

import (
	"unicode"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// A token is a word, a Chinese character or a symbol. Its hash is part of the
// model format.
type token struct {
	hash       uint64
	start, end int
	word       bool
}

const (
	// longestWord, in bytes, bounds what a stream holds for an unfinished word.
	longestWord = 24
	// firstUnspaced starts the scripts that are written without spaces.
	firstUnspaced = 0x2E80
	fnvPrime      = 0x100000001B3
)

var (
	stopHash   = mix(0, '.')
	commaHash  = mix(0, ',')
	numberHash = mix(0, '0')
)

func mix(a, b uint64) uint64 {
	h := (a<<23 | a>>41) ^ (b+1)*0x9E3779B97F4A7C15
	h *= 0xD6E8FEB86659FD93
	return h ^ h>>32
}

// A tokenizer reads a folded text that may grow between calls.
type tokenizer struct {
	offset    int
	lineBreak bool
	last      uint64
}

// next returns the next token. Unless the text is complete, it leaves a word
// at the text's end unread.
func (z *tokenizer) next(text string, complete bool) (token, bool) {
	for z.offset < len(text) {
		start := z.offset
		r, size := rune(text[start]), 1
		if r == ' ' {
			z.offset++
			continue
		} else if r >= utf8.RuneSelf {
			r, size = fold.HanAt(text, start), fold.HanSize
			if r == 0 {
				r, size = utf8.DecodeRuneInString(text[start:])
			}
		}
		if r < firstUnspaced && (r >= 'a' && r <= 'z' || inWord(r)) {
			t := readWord(text, start)
			if t.end == len(text) && !complete {
				return token{}, false
			}
			z.offset, z.last, z.lineBreak = t.end, t.hash, false
			return t, true
		}
		if r == '\\' {
			// Tool results often carry their line breaks as escapes.
			if start+1 == len(text) && !complete {
				return token{}, false
			}
			if start+1 < len(text) && text[start+1] == 'n' {
				r, size = '\n', 2
			}
		}
		z.offset += size
		if hash, ok := z.symbol(r); ok {
			z.last, z.lineBreak = hash, false
			return token{hash: hash, start: start, end: z.offset}, true
		}
	}
	return token{}, false
}

// symbol returns the hash of a character that is a token by itself.
func (z *tokenizer) symbol(r rune) (hash uint64, ok bool) {
	if r >= 0x4E00 {
		hash = mix(0, uint64(r))
		return hash, hash != z.last
	}
	switch r {
	case '\t', '\r', '_', '*', '\\', '-', '\'', '’', '‘':
		return 0, false
	case '\n':
		// One line break may be mere wrapping; two end a sentence.
		if !z.lineBreak {
			z.lineBreak = true
			return 0, false
		}
		r = '.'
	case '。', '!', ';':
		r = '.'
	case '、':
		r = ','
	case '“', '”', '「', '」', '`':
		r = '"'
	case '【':
		r = '['
	case '】':
		r = ']'
	}
	hash = mix(0, uint64(r))
	return hash, hash != z.last
}

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return r >= 'a' && r <= 'z' || r >= '0' && r <= '9'
	}
	return r < firstUnspaced && unicode.IsLetter(r)
}

// readWord drops apostrophes, as hurried writers do, and reads all numbers as one.
func readWord(text string, start int) token {
	hash, number, end := uint64(0), true, start
	for limit := min(len(text), start+longestWord); end < limit; {
		r, size := rune(text[end]), 1
		if uint32(r-'a') <= 'z'-'a' {
			hash, number, end = (hash^uint64(r))*fnvPrime, false, end+1
			continue
		}
		if r == ' ' {
			break
		} else if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(text[end:])
		}
		if inWord(r) {
			hash, number = (hash^uint64(r))*fnvPrime, number && r <= '9'
		} else if r != '\'' && r != '’' {
			break
		}
		end += size
	}
	if number {
		return token{hash: numberHash, start: start, end: end}
	}
	return token{hash: mix(1, hash), start: start, end: end, word: true}
}
