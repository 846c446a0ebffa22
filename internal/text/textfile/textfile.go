// Package textfile turns the bytes of a user's file into text. It guesses
// nothing: a file is UTF-8 unless a byte order mark or the user says otherwise.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotUTF8 is the read error for a file that needs its encoding named.
var ErrNotUTF8 = encoding.ErrInvalidUTF8

// NewReader returns r's text as UTF-8, without a byte order mark. The encoding
// is a name such as gbk or big5, or empty.
func NewReader(r io.Reader, encodingName string) (io.Reader, error) {
	var decoder transform.Transformer = transform.Nop
	if encodingName != "" {
		named, err := htmlindex.Get(encodingName)
		if err != nil {
			return nil, fmt.Errorf("encoding %q is unknown; use a name such as gbk, big5, utf-16le or windows-1252", encodingName)
		}
		decoder = named.NewDecoder()
	}
	return transform.NewReader(r, transform.Chain(unicode.BOMOverride(decoder), encoding.UTF8Validator)), nil
}

// Decode is NewReader for a whole file.
func Decode(data []byte, encodingName string) (string, error) {
	r, err := NewReader(bytes.NewReader(data), encodingName)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(r)
	return string(text), err
}

// DecodeStrictly also gives ErrNotUTF8 for the marks of a wrong encoding that
// decoding lets through: a NUL, or a byte that the named one has no character for.
func DecodeStrictly(data []byte, encodingName string) (string, error) {
	text, err := Decode(data, encodingName)
	if err == nil && (strings.Contains(text, "\x00") || encodingName != "" && strings.Contains(text, "\uFFFD")) {
		return "", ErrNotUTF8
	}
	return text, err
}
