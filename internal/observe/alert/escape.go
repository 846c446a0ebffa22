package alert

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const ellipsis = "…"

// lookalikes replace the characters that chat services read as markup. None of
// them turns back into its original under Unicode normalisation.
var lookalikes = map[rune]string{
	'@': "(at)", '<': "‹", '>': "›", '[': "⟦", ']': "⟧", '&': "⅋", '#': "♯",
	'*': "∗", '`': "ˋ", '~': "∼", '|': "∣", '\\': "∖", '_': "ˍ", ':': "∶", '.': "·", '。': "·",
}

// placeholder matches a name such as [PHONE_1], after its brackets were replaced.
// Before an opening parenthesis it would be a Markdown link, so it stays replaced.
var placeholder = regexp.MustCompile(`⟦([A-Z][A-Z0-9_]+)⟧([^(⟦]|$)`)

// escapeMarkup cuts text to longest characters, on one line that can
// mention, link and format nothing. Chat clients link bare host names even in
// plain text, and a webhook's receiver may pass a field on to any of them, so
// there is one form for every kind of target.
func escapeMarkup(text string, longest int) string {
	chars := []rune(text)
	if len(chars) > longest {
		chars = append(chars[:longest], []rune(ellipsis)...)
	}
	var out strings.Builder
	for i, c := range chars {
		before, after := ' ', ' '
		if i > 0 {
			before = normalized(chars[i-1])
		}
		if i+1 < len(chars) {
			after = normalized(chars[i+1])
		}
		switch lookalike, special := lookalikes[normalized(c)]; {
		case normalized(c) == ' ':
			out.WriteByte(' ')
		case special && !isPunctuation(before, c, after):
			out.WriteString(lookalike)
		default:
			out.WriteRune(c)
		}
	}
	return placeholder.ReplaceAllString(out.String(), "[$1]$2")
}

// normalized returns what a service might take c for: the ordinary form of a wide
// or small character, and a space for a line break or an invisible one.
func normalized(c rune) rune {
	if unicode.IsSpace(c) || unicode.In(c, unicode.Cc, unicode.Cf) {
		return ' '
	}
	if folded := []rune(norm.NFKC.String(string(c))); len(folded) == 1 {
		return folded[0]
	}
	return c
}

// isPunctuation reports whether c cannot be markup where it stands, as in user_42 or at the end of a sentence.
func isPunctuation(before, c, after rune) bool {
	switch normalized(c) {
	case '_':
		return isLatin(before) && isLatin(after)
	case '.':
		return before == ' ' || after == ' '
	case '。':
		return !isLatin(after)
	case ':':
		return after == ' ' || c != ':' && unicode.Is(unicode.Han, before)
	}
	return false
}

func isLatin(c rune) bool {
	return c <= unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c))
}
