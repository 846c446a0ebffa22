package match

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// kind sorts characters by the part that they play in and around a keyword.
type kind uint16

const (
	// letter belongs to a script that puts spaces between words.
	letter kind = 1 << iota
	digit
	// ideograph belongs to a script that does not, and is a boundary itself.
	ideograph
	space
	lineBreak
	clauseMark
	apostrophe
	symbol

	// An ASCII symbol, clause mark or tab also has one of these: its part in source code.
	bracket
	operator
	comma
	underscore
	// filler is the rest, such as * and -, which people also type to break a word up.
	filler

	syntaxKinds = bracket | operator | comma | underscore | filler
	wordPart    = letter | digit
	separator   = space | lineBreak | clauseMark | apostrophe | symbol
)

type character struct {
	r    rune
	kind kind
}

var asciiKinds = func() (kinds [utf8.RuneSelf]kind) {
	for r := range kinds {
		kinds[r] = classify(rune(r))
	}
	for role, members := range map[kind]string{
		bracket: `()[]{}<>"` + "`", operator: `=+&|/\%^;`, comma: ",", underscore: "_", filler: "*-~#$@\t",
	} {
		for _, r := range members {
			kinds[r] |= role
		}
	}
	return kinds
}()

func kindOf(r rune) kind {
	switch {
	case r < utf8.RuneSelf:
		return asciiKinds[r]
	case r >= 0x4E00 && r <= 0x9FFF && !isStroke(r):
		return ideograph
	}
	return classify(r)
}

// isStroke says that r is a Chinese character of one stroke that is in no word,
// and is typed as punctuation.
func isStroke(r rune) bool { return r == '丨' || r == '丶' || r == '丿' }

// kindBefore returns 0 at the start of text.
func kindBefore(text string, offset int) kind {
	if offset == 0 {
		return 0
	}
	r, _ := utf8.DecodeLastRuneInString(text[:offset])
	return kindOf(r)
}

func classify(r rune) kind {
	switch r {
	case '\n', '\r':
		return lineBreak
	case ',', '.', ';', ':', '!', '?', '。', '、', '丶':
		return clauseMark
	case '\'':
		return apostrophe
	}
	switch {
	case unicode.IsSpace(r):
		return space
	case unicode.IsDigit(r):
		return digit
	case !unicode.IsLetter(r), isStroke(r):
		return symbol
	case unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek):
		return letter
	}
	return ideograph
}

// standsFor lists the letters that a digit or symbol is typed in place of.
var standsFor = [utf8.RuneSelf]string{
	'0': "o", '1': "il", '3': "e", '4': "a", '5': "s", '6': "g", '7': "t", '8': "b", '9': "g",
	'@': "a", '$': "s", '!': "i", '|': "il",
}

// doublesInSpelling reports whether English ordinarily writes r twice after
// before, as in "good" and "rapper": that makes another word, not a disguise.
func doublesInSpelling(before, r rune) bool {
	return r == 'e' || r == 'o' ||
		strings.ContainsRune("aeiou", before) && strings.ContainsRune("bcdfglmnprstz", r)
}

// besideCode reports whether source code stands right before or after text[start:end].
func besideCode(text string, start, end int) bool {
	before, after := strings.TrimSuffix(text[:start], " "), strings.TrimPrefix(text[end:], " ")
	return before != "" && strings.IndexByte("=([{<>|&+", before[len(before)-1]) >= 0 ||
		after != "" && strings.IndexByte("=)]};|&+", after[0]) >= 0 ||
		strings.HasPrefix(text[end:], "->") || strings.IndexAny(text[end:min(end+1, len(text))], "([") == 0
}

// hidesWhatFollows reports whether besideCode needs more than rest, the text after a match so far.
func hidesWhatFollows(rest string) bool { return rest == " " || rest == "-" }
