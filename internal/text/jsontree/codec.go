package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// maxValues bounds the memory that a document of tiny values can take.
const maxValues = 1_000_000

// The errors of Parse. Neither quotes the document.
var (
	ErrSyntax  = errors.New("is not valid JSON")
	ErrTooMany = fmt.Errorf("holds more than the limit of %d JSON values", maxValues)
)

// Parse reads a document. Invalid UTF-8 becomes U+FFFD.
func Parse(data []byte) (*Node, error) {
	p := parser{Decoder: jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	n, err := p.value()
	if errors.Is(err, ErrTooMany) {
		return nil, err
	}
	if _, end := p.ReadToken(); err != nil || !errors.Is(end, io.EOF) {
		return nil, ErrSyntax
	}
	return n, nil
}

type parser struct {
	*jsontext.Decoder
	values int
}

func (p *parser) value() (*Node, error) {
	p.values++
	if p.values > maxValues {
		return nil, ErrTooMany
	}
	token, err := p.ReadToken()
	switch {
	case err != nil:
		return nil, err
	case token.Kind() == '"':
		return &Node{Kind: String, Text: token.String()}, nil
	case token.Kind() == '{':
		return p.object()
	case token.Kind() == '[':
		return p.list()
	}
	return &Node{Text: token.String()}, nil
}

func (p *parser) object() (*Node, error) {
	n, places := &Node{Kind: Object}, map[string]int{}
	for {
		token, err := p.ReadToken()
		if err != nil || token.Kind() == '}' {
			return n, err
		}
		key := token.String()
		member, err := p.value()
		if err != nil {
			return nil, err
		}
		member.Key = key
		if at, repeated := places[key]; repeated {
			n.Items[at] = member
		} else {
			places[key], n.Items = len(n.Items), append(n.Items, member)
		}
	}
}

func (p *parser) list() (*Node, error) {
	n := &Node{Kind: List}
	for p.PeekKind() != ']' {
		var item *Node
		var err error
		if p.PeekKind() == '0' {
			item, err = p.numbers(n)
		} else {
			item, err = p.value()
		}
		if err != nil {
			return nil, err
		}
		n.Items = append(n.Items, item)
	}
	_, err := p.ReadToken()
	return n, err
}

// numbers makes one node of a run, since embeddings and token ids come by the million.
// A long number is a run of its own. The last run is returned, and any others join the list.
func (p *parser) numbers(list *Node) (*Node, error) {
	var run []byte
	for p.PeekKind() == '0' {
		number, err := p.ReadValue()
		if err != nil {
			return nil, err
		}
		if len(run) > 0 && (isLong(number) || isLong(run[1:])) {
			list.Items, run = append(list.Items, &Node{Text: string(run[1:])}), run[:0]
			p.values++
		}
		if p.values > maxValues {
			return nil, ErrTooMany
		}
		run = append(append(run, ','), number...)
	}
	return &Node{Text: string(run[1:])}, nil
}

func isLong(number []byte) bool {
	const digits = 9
	return len(number) >= digits && !slices.ContainsFunc(number[:digits], func(c byte) bool { return c < '0' || c > '9' })
}

// Encode writes the value on one line.
func (n *Node) Encode() []byte { return n.appendTo(make([]byte, 0, n.Size())) }

// Size is about the length of the value's encoding.
func (n *Node) Size() int {
	size := len(n.Key) + len(n.Text) + len(n.Text)/16 + len(`"":"",`)
	for _, item := range n.Items {
		size += item.Size()
	}
	return size
}

func (n *Node) appendTo(out []byte) []byte {
	switch n.Kind {
	case Literal:
		return append(out, n.Text...)
	case String:
		out, _ = jsontext.AppendQuote(out, n.Text) // it repairs the only thing that it reports
		return out
	}
	brackets := "[]"
	if n.Kind == Object {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, item := range n.Items {
		if i > 0 {
			out = append(out, ',')
		}
		if n.Kind == Object {
			out, _ = jsontext.AppendQuote(out, item.Key)
			out = append(out, ':')
		}
		out = item.appendTo(out)
	}
	return append(out, brackets[1])
}
