// Package yamltext fills the gaps of the YAML library for those who read and
// write documents that people edit.
//
// It lays nothing out, and knows no format of ours.
package yamltext

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Resolve returns the node that an alias stands for, and any other node itself.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

var jsonEscape = regexp.MustCompile(`\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\[\\/]`)

// RespellJSON replaces the two escapes of valid JSON that the YAML parser lacks,
// \/ and surrogate pairs, with what spell makes of their characters.
func RespellJSON(text string, spell func(rune) string) string {
	return jsonEscape.ReplaceAllStringFunc(text, func(escape string) string {
		var character string
		// An escaped backslash is matched only so that it starts no other escape.
		if escape == `\\` || json.Unmarshal([]byte(`"`+escape+`"`), &character) != nil {
			return escape
		}
		return spell([]rune(character)[0])
	})
}

var (
	words = regexp.MustCompile(`^\pL(?:[\pL\pN_./ -]*[\pL\pN])?$`)
	// reserved could be read as other than a text.
	reserved = regexp.MustCompile(`(?i)^(?:null|true|false|yes|no|on|off|y|n)$`)
)

// Scalar writes text on one line, in quotes unless it is plain words.
func Scalar(text string) string {
	if words.MatchString(text) && !reserved.MatchString(text) {
		return text
	}
	return Quote(text)
}

// Visible reports whether text has no line break, control or invisible character.
func Visible(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) })
}

// Quote writes text on one line, and escapes only what cannot be seen. The
// library's encoder escapes emoji, and leaves invisible characters as they are.
func Quote(text string) string {
	if Visible(text) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	// Every escape of Go's is one of YAML's too.
	return strconv.QuoteToGraphic(text)
}
