// Package jsondoc shows the text inside JSON: every key and scalar, decoded,
// each with a map back to the bytes that spell it.
//
// It builds no Go values, so order and repeated keys survive. Offsets count
// bytes. A Document is immutable and safe for concurrent use.
package jsondoc

import (
	"bytes"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/read"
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
// MaxDepth levels gives ErrTooDeep, whether or not what follows is valid.
func Parse(text string) (*Document, error) {
	tokens := jsontext.NewDecoder(bytes.NewBufferString(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	p := parser{tokens: tokens, text: text, doc: &Document{}}
	err := p.readValue(place{})
	switch {
	case errors.Is(err, ErrTooDeep):
		return nil, err
	case err != nil || strings.Trim(text[tokens.InputOffset():], " \t\r\n") != "":
		return nil, ErrNotJSON
	}
	return p.doc, nil
}

type parser struct {
	tokens *jsontext.Decoder
	text   string
	doc    *Document
}

func (p *parser) readValue(where place) error {
	opener := p.tokens.PeekKind()
	if opener != '{' && opener != '[' {
		return p.readScalar(where)
	}
	if p.tokens.StackDepth() == MaxDepth {
		return ErrTooDeep
	}
	c, seen := &Container{IsArray: opener == '[', place: where}, map[string]bool{}
	_, err := p.tokens.ReadToken()
	for index := 0; err == nil && p.tokens.PeekKind() != '}' && p.tokens.PeekKind() != ']'; index++ {
		member := place{Parent: c, Key: where.Key, index: index}
		if !c.IsArray {
			member.Key, err = p.readKey(member, seen)
		}
		if err == nil {
			err = p.readValue(member)
		}
	}
	if err == nil {
		_, err = p.tokens.ReadToken()
	}
	return err
}

func (p *parser) readKey(where place, seen map[string]bool) (string, error) {
	if err := p.readScalar(where); err != nil {
		return "", err
	}
	key := &p.doc.Values[len(p.doc.Values)-1]
	key.IsKey, key.Key = true, key.Text
	if seen[key.Text] && p.doc.RepeatedKey == "" {
		p.doc.RepeatedKey = key.Path()
	}
	seen[key.Text] = true
	return key.Text, nil
}

func (p *parser) readScalar(where place) error {
	raw, err := p.tokens.ReadValue()
	if err != nil {
		return err
	}
	end := int(p.tokens.InputOffset())
	v := Value{place: where, Kind: Kind(raw.Kind()), Text: p.text[end-len(raw) : end], Start: end - len(raw), End: end}
	if v.Kind == String {
		if strings.Contains(v.Text, `\`) {
			v.decoded = read.String(v.Text)
			v.Text = v.decoded.Text
		}
		v.Text = v.Text[1 : len(v.Text)-1]
	}
	p.doc.Values = append(p.doc.Values, v)
	return nil
}
