package fold

import (
	"unicode"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/grow"
)

// Word is a word, a number, a Chinese character or a symbol of the Full view.
// Model files hold these hashes, so neither they nor the splitting may change.
type Word struct {
	Hash  uint64
	Start int32
	Size  uint8
	role
}

// role is apart because the compiler keeps only structs of up to four fields in registers.
type role struct {
	Kind WordKind
	// Opens marks the first of a sentence, a line or a value in JSON or HTML.
	Opens bool
}

// End returns the offset after the word.
func (w Word) End() int { return int(w.Start) + int(w.Size) }

// WordKind says what a Word is made of.
type WordKind uint8

// The kinds of word. An Ideograph is one character of a script that has no spaces.
const (
	Symbol WordKind = iota
	Letters
	Number
	Ideograph
)

const (
	// longestWord, in bytes, bounds what a stream holds for an unfinished word.
	longestWord = 24
	// firstUnspaced starts the scripts that are written without spaces.
	firstUnspaced = 0x2E80
	fnvPrime      = 0x100000001B3
)

// The hashes that several symbols share, and the one of all numbers.
var (
	StopHash   = Mix(0, '.')
	CommaHash  = Mix(0, ',')
	numberHash = Mix(0, '0')
)

// Mix makes one hash of two.
func Mix(a, b uint64) uint64 {
	h := (a<<23 | a>>41) ^ (b+1)*0x9E3779B97F4A7C15
	h *= 0xD6E8FEB86659FD93
	return h ^ h>>32
}

// wordList is the words of a Text, as far as it had grown when last asked.
type wordList struct {
	words []Word
	// size is how much of the view was read. The splitter stands after the settled words.
	size, settled int
	splitter      splitter
}

// Words returns the words of the Full view, which are split and hashed once for
// all who ask. Those after the first settled ones may change if the text grows.
func (t *Text) Words() (words []Word, settled int) {
	list, view := &t.words, t.View(Full)
	if list.size != len(view.Text) {
		if list.words == nil {
			list.words = make([]Word, 0, len(view.Text)/HanSize+1)
		}
		list.words = list.splitter.split(list.words[:list.settled], view, false)
		list.size, list.settled = len(view.Text), len(list.words)
		rest := list.splitter
		list.words = rest.split(list.words, view, true)
	}
	return list.words, list.settled
}

// A splitter reads a view that may grow between calls.
type splitter struct {
	offset int
	last   Word
	// lineBreak and ended say what has come since the last word: a line break,
	// and a mark that ends sentences.
	lineBreak, ended bool
}

// split appends the next words. Unless the text is complete, it leaves a word
// at the text's end unread.
func (z *splitter) split(words []Word, view *View, complete bool) []Word {
	for text := view.Text; z.offset < len(text); {
		start := z.offset
		r, size := rune(text[start]), 1
		if r == ' ' {
			z.offset++
			continue
		} else if r >= utf8.RuneSelf {
			r, size = HanAt(text, start), HanSize
			if r == 0 {
				r, size = utf8.DecodeRuneInString(text[start:])
			}
		}
		var w Word
		if r < firstUnspaced && (r >= 'a' && r <= 'z' || inWord(r)) {
			w = readWord(text, start)
			if w.End() == len(text) && !complete {
				break
			}
			z.offset = w.End()
		} else {
			if r == '\\' && start+1 == len(text) && !complete {
				break
			}
			// Tool results often carry their line breaks as escapes.
			if r == '\\' && start+1 < len(text) && text[start+1] == 'n' {
				r, size = '\n', 2
			}
			z.offset += size
			w = Word{Hash: z.symbolHash(r), Start: int32(start), Size: uint8(size)}
			if w.Hash == 0 || w.Hash == z.last.Hash {
				continue
			}
			if r >= firstHan {
				w.Kind = Ideograph
			}
		}
		// Within a sentence, most words follow their like.
		if z.lineBreak || w.Kind != z.last.Kind || w.Kind == Symbol || start > z.last.End()+1 {
			w.Opens = z.opensSentence(view, w, r)
		}
		z.last, z.lineBreak = w, false
		words = grow.Append(words, w)
		switch w.Kind {
		case Ideograph:
			words = z.splitHan(words, text)
		case Letters:
			words = z.splitLatin(words, text)
		}
	}
	return words
}

// splitLatin is a shortcut for the short words that follow a word, each after one space.
func (z *splitter) splitLatin(words []Word, text string) []Word {
	at := z.offset
	for at+1 < len(text) && text[at] == ' ' {
		letters, size := ShortWord(text, at+1)
		if size == 0 {
			break
		}
		words = append(words, Word{Hash: Mix(1, hashShortWord(letters)), Start: int32(at + 1), Size: uint8(size), role: role{Kind: Letters}})
		at += 1 + size
	}
	z.offset, z.last = at, words[len(words)-1]
	return words
}

// splitHan is a shortcut for the Chinese characters that follow an ideograph, up to a repeat.
func (z *splitter) splitHan(words []Word, text string) []Word {
	at, last := z.offset, z.last.Hash
	for r := HanAt(text, at); r != 0; r = HanAt(text, at) {
		hash := Mix(0, uint64(r))
		if hash == last {
			break
		}
		words = append(words, Word{Hash: hash, Start: int32(at), Size: HanSize, role: role{Kind: Ideograph}})
		at, last = at+HanSize, hash
	}
	z.offset, z.last = at, words[len(words)-1]
	return words
}

// symbolHash returns the hash of a character that stands by itself, or 0 to pass over it.
func (z *splitter) symbolHash(r rune) uint64 {
	if r >= firstHan {
		return Mix(0, uint64(r))
	}
	switch r {
	case '\t', '\r', '_', '*', '\\', '-', '\'', '’', '‘':
		return 0
	case '\n':
		// One line break may be mere wrapping; two are a full stop.
		if !z.lineBreak {
			z.lineBreak = true
			return 0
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
	return Mix(0, uint64(r))
}

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return r >= 'a' && r <= 'z' || r >= '0' && r <= '9'
	}
	return r < firstUnspaced && unicode.IsLetter(r)
}

// readWord drops apostrophes, as hurried writers do, and reads all numbers as one.
func readWord(text string, start int) Word {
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
		return Word{Hash: numberHash, Start: int32(start), Size: uint8(end - start), role: role{Kind: Number}}
	}
	return Word{Hash: Mix(1, hash), Start: int32(start), Size: uint8(end - start), role: role{Kind: Letters}}
}
