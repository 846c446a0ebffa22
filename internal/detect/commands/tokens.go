package commands

import (
	"regexp"
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

type tokenKind uint8

const (
	symbolToken tokenKind = iota
	nameToken
	stringToken
)

// token is a piece of Python, JavaScript or a language much like them.
type token struct {
	kind tokenKind
	text string
	span
}

func (t token) is(symbols string) bool {
	return t.kind == symbolToken && strings.Contains(symbols, t.text)
}

var nameBytes = lex.ClassOf("A-Za-z0-9_$\x80-\xff")

// tokenize splits code into names, strings and symbols, and drops comments.
func tokenize(code string) []token {
	var tokens []token
	for at := 0; at < len(code); {
		rest, length := code[at:], 1
		switch b := rest[0]; {
		case b == ' ' || b == '\t' || b == '\r':
		case b == '#' || strings.HasPrefix(rest, "//"):
			line, _, _ := strings.Cut(rest, "\n")
			length = len(line)
		case strings.HasPrefix(rest, "/*"):
			comment, _, _ := strings.Cut(rest[2:], "*/")
			length = len(comment) + len("/**/")
		case b == '"' || b == '\'' || b == '`':
			var text string
			text, length = readString(rest)
			prefix := ""
			if n := len(tokens) - 1; n >= 0 && tokens[n].kind == nameToken && tokens[n].end == at && len(tokens[n].text) <= 2 {
				prefix, tokens = strings.ToLower(tokens[n].text), tokens[:n]
			}
			if !strings.Contains(prefix, "r") {
				text = decodeEscapes(text)
			}
			if b == '`' || strings.Contains(prefix, "f") {
				text = interpolation.ReplaceAllString(text, interpolated+"$1"+interpolated)
			}
			tokens = append(tokens, token{stringToken, text, span{at, at + length}})
		case nameBytes[b]:
			length = nameBytes.Prefix(rest)
			tokens = append(tokens, token{nameToken, rest[:length], span{at, at + length}})
		default:
			tokens = append(tokens, token{symbolToken, rest[:1], span{at, at + 1}})
		}
		at += length
	}
	return tokens
}

// interpolated stands on both sides of an expression inside a string token.
const interpolated = "\uE006"

var interpolation = regexp.MustCompile(`\$?\{([^{}]*)\}`)

// readString reads the literal that starts code. One that is not closed ends
// with its line, so that a quote in a regex literal hides nothing further.
func readString(code string) (text string, length int) {
	quote := code[:1]
	if triple := strings.Repeat(quote, 3); quote != "`" && strings.HasPrefix(code, triple) {
		quote = triple
	}
	for at := len(quote); at < len(code); at++ {
		switch {
		case code[at] == '\\':
			at++
		case strings.HasPrefix(code[at:], quote):
			return code[len(quote):at], at + len(quote)
		case code[at] == '\n' && len(quote) == 1 && quote != "`":
			return code[1:at], at
		}
	}
	return code[len(quote):], len(code)
}
