package read

import (
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Each function here reads the escape at the start of a text, and returns its
// meaning and size. The size is 0 if there is none, or unfinished if the text
// ends too soon to tell.
const unfinished = -1

// longestEscape bounds entities and control sequences, and so a stream's wait.
const longestEscape = 64

// escapeStarts holds the first bytes of the escapes that Decoded reads.
const escapeStarts = "\x1b\\%&^[\a\x00"

// unescape decodes the escapes that begin with one of starts, and returns how far it got.
func (l *layer) unescape(starts string, final bool) int {
	for at := l.read; ; {
		stops := starts
		if l.plusIsSpace || l.hasPercentSpace {
			stops = escapeStarts + "+ \t\r\n\"'<>"
		}
		at += indexAny(l.in[at:], stops)
		if at == len(l.in) {
			return at
		}
		meaning, size := l.escape(l.in[:at], l.in[at:])
		switch {
		case size > 0:
			l.replace(at, at+size, meaning)
		case size == unfinished && !final:
			return at
		}
		at += max(size, 1)
	}
}

func (l *layer) escape(before, text string) (meaning string, size int) {
	switch text[0] {
	case '\x1b':
		return "", controlSequence(text)
	case '\\':
		return backslash(text)
	case '^':
		return spelledEscape(text, "^[[")
	case '[':
		if strings.HasSuffix(before, "#033") { // syslog's spelling of ESC, which must not run into the next word
			meaning = " "
		}
		return meaning, pastedColour(before, text)
	case '\a', 0: // these end a terminal's title and a variable in /proc/PID/environ, and folding would join the two sides
		return "\n", 1
	case '&':
		return entity(text)
	case '%':
		meaning, size = percent(text)
		if size > 0 {
			l.hasPercentSpace = l.hasPercentSpace || meaning == " "
			l.plusIsSpace = !l.hasPercentSpace
		}
	case '+':
		if l.plusIsSpace {
			return " ", 1
		}
	default:
		l.plusIsSpace, l.hasPercentSpace = false, false
	}
	return meaning, size
}

// controlSequence reads what ECMA-48 calls a CSI, such as a colour, the choice
// of a character set that terminals send with a reset, or a saved cursor.
func controlSequence(text string) int {
	if len(text) == 1 {
		return unfinished
	}
	if text[1] == '7' || text[1] == '8' {
		return 2
	}
	if text[1] != '[' && text[1] != '(' {
		return 0
	}
	for i := 2; i < longestEscape; i++ {
		switch {
		case i == len(text):
			return unfinished
		case text[i] >= '@' && text[i] <= '~':
			return i + 1
		case text[i] < ' ' || text[i] > '?':
			return 0
		}
	}
	return 0
}

// spelledEscape reads the first two bytes of a CSI's spelling, which stand for ESC.
func spelledEscape(text, spelling string) (string, int) {
	switch {
	case strings.HasPrefix(text, spelling):
		return "\x1b", 2
	case strings.HasPrefix(spelling, text):
		return "", unfinished
	}
	return "", 0
}

// pastedColour reads a colour that has lost its ESC, as in a log that was copied.
func pastedColour(before, text string) int {
	text = text[:min(len(text), longestEscape)]
	end := len(text) - len(strings.TrimLeft(text[1:], "0123456789;"))
	switch {
	case end == longestEscape:
		return 0
	case end == len(text):
		return unfinished
	case end == 1 || text[end] != 'm':
		return 0
	}
	for _, spelling := range [...]string{"1b", "1B", `\033`, `\e`, "^["} {
		if strings.HasSuffix(before, spelling) {
			return 0 // the next layer reads it with its ESC
		}
	}
	return end + 1
}

// backslash reads the escapes of JSON, of Markdown, and of ASCII in source code.
func backslash(text string) (string, int) {
	switch c := readChar(text, 0, 1); {
	case c.end == unfinished:
		return "", unfinished
	case c.breaks == 0:
		return string(c.r), c.end
	}
	const codeSize = len(`\x1b`)
	switch next := rune(text[1]); {
	case next < utf8.RuneSelf && (unicode.IsPunct(next) || unicode.IsSymbol(next)):
		return text[1:2], 2
	case next == 'e':
		return spelledEscape(text, `\e[`)
	case next != 'x' && next != '0':
		return "", 0
	case len(text) < codeSize:
		return "", unfinished
	}
	if r, _, _, err := strconv.UnquoteChar(text[:codeSize], 0); err == nil && r < utf8.RuneSelf {
		return string(r), codeSize
	}
	return "", 0
}

// percent reads the bytes of one whole character.
func percent(text string) (string, int) {
	const each = len("%20")
	var buffer [utf8.UTFMax]byte
	decoded := buffer[:0]
	for at := 0; !utf8.FullRune(decoded); at += each {
		digits := text[min(at+1, len(text)):min(at+each, len(text))]
		if at < len(text) && text[at] != '%' || strings.Trim(digits, hexDigits) != "" {
			return "", 0
		}
		if len(digits) < each-1 {
			return "", unfinished
		}
		b, _ := strconv.ParseUint(digits, 16, 8)
		decoded = append(decoded, byte(b))
	}
	if !utf8.Valid(decoded) {
		return "", 0
	}
	return string(decoded), len(decoded) * each
}

const hexDigits = "0123456789abcdefABCDEF"

func entity(text string) (string, int) {
	for i := 1; i < longestEscape; i++ {
		if i == len(text) {
			return "", unfinished
		}
		switch c := text[i]; {
		case c == ';':
			// The library also reads a known name at the start of an unknown one, as in &copyleft;.
			if meaning := html.UnescapeString(text[:i+1]); meaning == ";" || !strings.HasSuffix(meaning, ";") {
				return meaning, i + 1
			}
			return "", 0
		case c != '#' && (c < '0' || c > '9') && (c|' ' < 'a' || c|' ' > 'z'):
			return "", 0
		}
	}
	return "", 0
}
