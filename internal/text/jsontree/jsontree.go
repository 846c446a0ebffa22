// Package jsontree holds a JSON document as a tree that can be edited.
//
// Members keep their order, and numbers their digits. Of a repeated key the last
// counts, so whoever gets the encoded tree reads what was checked. A nil *Node is
// a missing value, and may be read. A tree is for one goroutine.
package jsontree

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// Kind is the type of a value.
type Kind uint8

// The kinds. A Literal is null, true, false, a number, or a run of numbers in a list.
const (
	Literal Kind = iota
	String
	Object
	List
)

// Node is one value.
type Node struct {
	// Key is set for an object's member.
	Key string
	// Text is a string's content, or a literal as written.
	Text  string
	Items []*Node
	Kind  Kind
}

// Map is an object written in Go. Its values are those that New takes.
type Map map[string]any

// New converts a *Node, a []*Node, a Map, or a value that encoding/json can write.
func New(value any) *Node {
	switch value := value.(type) {
	case string:
		return &Node{Kind: String, Text: value}
	case int:
		return &Node{Text: strconv.Itoa(value)}
	case []*Node:
		return &Node{Kind: List, Items: value}
	case Map:
		n := &Node{Kind: Object}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			n.Set(key, value[key])
		}
		return n
	case *Node:
		if value != nil {
			return value.Copy()
		}
	default:
		if encoded, err := json.Marshal(value); err == nil {
			n, _ := Parse(encoded)
			return New(n)
		}
	}
	return &Node{Text: "null"}
}

// Copy returns a node whose own items can be added and removed. They are shared with n.
func (n *Node) Copy() *Node {
	copied := *n
	copied.Items = slices.Clone(n.Items)
	return &copied
}

// Is reports whether the value exists and is of that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Null reports whether the value is missing or null.
func (n *Node) Null() bool { return n == nil || n.Kind == Literal && n.Text == "null" }

// Empty reports whether the value is Null, or a string, object or list with nothing in it.
func (n *Node) Empty() bool { return n.Null() || n.Text == "" && len(n.Items) == 0 }

// True reports whether the value is true.
func (n *Node) True() bool { return n.Is(Literal) && n.Text == "true" }

// LongNumber reports whether the value is a number of nine digits or more, as a phone's or a card's is.
func (n *Node) LongNumber() bool { return n.Is(Literal) && isLong([]byte(n.Text)) }

// Str returns a string's content, or else "".
func (n *Node) Str() string {
	if !n.Is(String) {
		return ""
	}
	return n.Text
}

// Int returns a whole number, quoted or not, or else 0.
func (n *Node) Int() (number int) {
	if n != nil {
		number, _ = strconv.Atoi(n.Text)
	}
	return number
}

// All returns a list's items, or else nil.
func (n *Node) All() []*Node {
	if !n.Is(List) {
		return nil
	}
	return n.Items
}

// Get follows a path of keys.
func (n *Node) Get(path ...string) *Node {
	for _, key := range path {
		at := n.index(key)
		if at < 0 {
			return nil
		}
		n = n.Items[at]
	}
	return n
}

func (n *Node) index(key string) int {
	if !n.Is(Object) {
		return -1
	}
	return slices.IndexFunc(n.Items, func(member *Node) bool { return member.Key == key })
}

// Set gives an object a member, and returns that.
func (n *Node) Set(key string, value any) *Node {
	member := New(value)
	member.Key = key
	if at := n.index(key); at >= 0 {
		n.Items[at] = member
	} else {
		n.Items = append(n.Items, member)
	}
	return member
}

// Delete removes members.
func (n *Node) Delete(keys ...string) {
	if n.Is(Object) {
		n.Items = slices.DeleteFunc(n.Items, func(member *Node) bool { return slices.Contains(keys, member.Key) })
	}
}

// Walk visits a value, and then all inside it.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, item := range n.Items {
		item.Walk(visit)
	}
}
