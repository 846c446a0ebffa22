// Package jsondoc shows the text inside JSON: every key and scalar, decoded,
// each with a map back to the bytes that spell it.
//
// It builds no Go values, so order and repeated keys survive. Offsets count
// bytes. A Document is immutable and safe for concurrent use.
package jsondoc

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/moderatord/moderatord/internal/decision/i18n"
)

var tooDeep = i18n.Define("JSON_TOO_DEEP",
	"JSON is nested more than {limit} levels deep; flatten it", "JSON 的嵌套超过了 {limit} 层，请减少层级。")

// MaxDepth is how deep arrays and objects may nest.
const MaxDepth = 64

// The errors of Parse.
var (
	ErrNotJSON = errors.New("the text is not valid JSON")
	ErrTooDeep = tooDeep.With(MaxDepth)
)

// Document is one parsed JSON text.
type Document struct {
	// Values has every key and scalar, in written order.
	Values []Value
	// RepeatedKey is the path of the first key that its object already has.
	// It is empty if there is none.
	RepeatedKey string
}

// Parse reads strict JSON of any top-level type. Text that opens more than
// MaxDepth levels gives ErrTooDeep, whether or not the rest of it is valid.
func Parse(text string) (*Document, error) {
	count, err := measure(text)
	if err != nil {
		return nil, err
	}
	if !json.Valid([]byte(text)) {
		return nil, ErrNotJSON
	}
	r := reader{text: text, doc: &Document{Values: make([]Value, 0, count)}}
	r.readValue(place{})
	return r.doc, nil
}

// measure checks the nesting, and returns an upper bound on the number of values.
func measure(text string) (count int, err error) {
	depth := 0
	for at := 0; at < len(text); at++ {
		switch c := text[at]; c {
		case '"':
			at = stringEnd(text, at) - 1
		case ',', ':':
			count++
		case '[', '{':
			depth++
			if depth > MaxDepth {
				return 0, ErrTooDeep
			}
		case ']', '}':
			depth--
		default:
			if strings.IndexByte(scalarBytes, c) < 0 && strings.IndexByte(whiteSpace, c) < 0 {
				return 0, ErrNotJSON
			}
		}
	}
	return count + 1, nil
}

const (
	whiteSpace  = " \t\r\n"
	scalarBytes = "0123456789+-.Eetrufalsn"
)

// stringEnd returns the offset after the string that opens at start.
func stringEnd(text string, start int) int {
	for at := start + 1; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		}
	}
	return len(text)
}

// reader walks a text that is known to be valid JSON.
type reader struct {
	text string
	at   int
	doc  *Document
}

// peek skips to the next token that is not a separator.
func (r *reader) peek() byte {
	for r.text[r.at] <= ' ' || r.text[r.at] == ',' || r.text[r.at] == ':' {
		r.at++
	}
	return r.text[r.at]
}

func (r *reader) readValue(where place) {
	first := r.peek()
	if first != '{' && first != '[' {
		r.readScalar(where)
		return
	}
	r.at++
	c := &Container{IsArray: first == '[', place: where}
	var seen map[string]bool
	if !c.IsArray {
		seen = map[string]bool{}
	}
	for index := 0; r.peek() != '}' && r.peek() != ']'; index++ {
		member := place{Parent: c, Key: where.Key, index: index}
		if !c.IsArray {
			member.Key = r.readKey(member, seen)
		}
		r.readValue(member)
	}
	r.at++
}

func (r *reader) readKey(where place, seen map[string]bool) string {
	key := r.readScalar(where)
	key.IsKey, key.Key = true, key.Text
	if seen[key.Text] && r.doc.RepeatedKey == "" {
		r.doc.RepeatedKey = key.Path()
	}
	seen[key.Text] = true
	return key.Text
}

func (r *reader) readScalar(where place) *Value {
	v := Value{place: where, Start: r.at, Kind: Number}
	switch r.text[r.at] {
	case '"':
		v.Kind = String
	case 't', 'f':
		v.Kind = Bool
	case 'n':
		v.Kind = Null
	}
	if v.Kind == String {
		v.End = stringEnd(r.text, r.at)
		v.Text, v.escapes = decode(r.text[v.Start+1 : v.End-1])
	} else {
		v.End = len(r.text) - len(strings.TrimLeft(r.text[r.at:], scalarBytes))
		v.Text = r.text[v.Start:v.End]
	}
	r.at = v.End
	r.doc.Values = append(r.doc.Values, v)
	return &r.doc.Values[len(r.doc.Values)-1]
}
