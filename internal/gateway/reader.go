package gateway

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// maxItems bounds the checks that one body can cause.
const maxItems = 50_000

// A reader reads the members of a body by their types, and keeps its first problem.
type reader struct {
	// problem names a field, and never quotes a value.
	problem           string
	items, fieldCount int
	claimed           map[*node]bool
	// edits carry the guard's changes into the body, where a changed string does not suffice.
	edits []func()
}

func (r *reader) afterCheck(edit func()) { r.edits = append(r.edits, edit) }

func (r *reader) applyEdits() {
	for _, edit := range r.edits {
		edit()
	}
	r.edits = nil
}

func (r *reader) complain(field, format string, args ...any) {
	if r.problem == "" {
		r.problem = field + " " + english.Sprintf(format, args...)
	}
}

// invalid returns the problem with a request, if there is one.
func (r *reader) invalid() error {
	if r.problem == "" {
		return nil
	}
	return invalid("", "%s", r.problem)
}

// get returns nil for a null. Some decoders ignore the case of keys, and would take a twin for the member.
func (r *reader) get(o *node, key string) *node {
	if !o.Is(jsontree.Object) {
		return nil
	}
	for _, member := range o.Items {
		if member.Key != key && strings.EqualFold(member.Key, key) {
			r.complain(key, "must be written in lower case, once")
		}
	}
	if member := o.Get(key); !member.Null() {
		return member
	}
	return nil
}

// typed takes an empty value of another type for none, as in "function_call": "".
func (r *reader) typed(o *node, key string, kind jsontree.Kind, expected string) *node {
	member := r.get(o, key)
	if member.Is(kind) {
		return member
	}
	if !member.Empty() {
		r.complain(key, "must be %s", expected)
	}
	return nil
}

func (r *reader) str(o *node, key string) *node   { return r.typed(o, key, jsontree.String, "a string") }
func (r *reader) text(o *node, key string) string { return r.str(o, key).Str() }
func (r *reader) count(o *node, key string) int {
	return r.typed(o, key, jsontree.Literal, "a whole number").Int()
}
func (r *reader) flag(o *node, key string) bool {
	return r.typed(o, key, jsontree.Literal, "true or false").True()
}
func (r *reader) child(o *node, key string) *node {
	return r.typed(o, key, jsontree.Object, "a JSON object")
}

// list returns the objects in a list.
func (r *reader) list(o *node, key string) []*node {
	items := r.typed(o, key, jsontree.List, "a list").All()
	r.items += len(items)
	if r.items > maxItems {
		r.complain(key, "brings the body to %d messages, parts and calls, and the limit is %d", r.items, maxItems)
		return nil
	}
	for _, item := range items {
		if item.Kind != jsontree.Object {
			r.complain("each item of "+key, "must be a JSON object")
			return nil
		}
	}
	return items
}

// arguments also reads the object that some programs send in place of its text.
func (r *reader) arguments(o *node, key string) string {
	if member := r.get(o, key); member.Is(jsontree.Object) || member.Is(jsontree.List) {
		return string(member.Encode())
	}
	return r.text(o, key)
}

func (r *reader) user(body *node) string {
	for _, key := range []string{"user", "safety_identifier"} {
		if id := r.get(body, key); !id.Empty() && id.Kind <= jsontree.String {
			return id.Text
		}
	}
	return ""
}

func readBody(r *http.Request) (*node, error) {
	var content bytes.Buffer
	content.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
	if _, err := io.Copy(&content, r.Body); err != nil {
		return nil, err
	}
	r.Body = http.NoBody // or the server's copy would be kept for as long as the model takes
	// Decoding would turn text in another encoding into noise that passes every rule.
	if !utf8.Valid(content.Bytes()) {
		return nil, invalid("", "the body is not valid UTF-8")
	}
	body, err := jsontree.Parse(content.Bytes())
	if err != nil {
		return nil, invalid("", "the body %s", err)
	}
	if body.Kind != jsontree.Object {
		return nil, invalid("", "the body must be a JSON object")
	}
	if len(body.Items) > maxMembers {
		return nil, invalid("", "the body has %d members, and the limit is %d", len(body.Items), maxMembers)
	}
	return body, nil
}

func itemName(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index) }
