package gateway

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// An object is a JSON object whose members stay as written, a schema's order of
// keys included, until they are read. Reading puts the decoded value in the
// member's place, so what is sent on is what was read, whatever the sender
// repeated or escaped.
type object map[string]any

// maxItems bounds the memory that a body of tiny messages or parts can take.
const maxItems = 50_000

// A reader decodes the members of one body, and keeps its first problem.
type reader struct {
	problem *problem
	items   int
}

// problem names a field, and never quotes a value.
type problem struct{ field, complaint string }

func (p *problem) String() string { return p.field + " " + p.complaint }

func (r *reader) complain(field, format string, args ...any) {
	if r.problem == nil {
		r.problem = &problem{field, fmt.Sprintf(format, args...)}
	}
}

// parse returns an empty object if raw is not one.
func (r *reader) parse(field string, raw []byte) object {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil || members == nil {
		r.complain(field, "must be a JSON object")
	}
	o := make(object, len(members))
	for key, value := range members {
		o[key] = value
	}
	return o
}

// raw returns a member that has not been read yet, or nil for a null. Some
// decoders ignore the case of keys, and would take an unchecked twin for it.
func (r *reader) raw(o object, key string) json.RawMessage {
	for other := range o {
		if other != key && strings.EqualFold(other, key) {
			r.complain(key, "must be written in lower case, once")
		}
	}
	if raw, _ := o[key].(json.RawMessage); string(raw) != "null" {
		return raw
	}
	return nil
}

func read[T string | bool | int](r *reader, o object, key, kind string) (value T) {
	if raw := r.raw(o, key); raw != nil {
		if json.Unmarshal(raw, &value) != nil {
			r.complain(key, "must be %s", kind)
		}
		o[key] = value
	}
	return value
}

func (r *reader) text(o object, key string) string { return read[string](r, o, key, "a string") }
func (r *reader) flag(o object, key string) bool   { return read[bool](r, o, key, "true or false") }
func (r *reader) count(o object, key string) int   { return read[int](r, o, key, "a whole number") }

// child returns nil for a member that is missing or null.
func (r *reader) child(o object, key string) object {
	raw := r.raw(o, key)
	if raw == nil {
		return nil
	}
	child := r.parse(key, raw)
	o[key] = child
	return child
}

func (r *reader) list(o object, key string) []object {
	raw := r.raw(o, key)
	if raw == nil {
		return nil
	}
	var items []json.RawMessage
	r.items += int(gjson.GetBytes(raw, "#").Int())
	if r.items > maxItems {
		r.complain(key, "brings the body to %d messages, parts and calls, and the limit is %d", r.items, maxItems)
	} else if json.Unmarshal(raw, &items) != nil {
		r.complain(key, "must be a list")
	}
	list := make([]object, len(items))
	for i, item := range items {
		list[i] = r.parse("each item of "+key, item)
	}
	o[key] = list
	return list
}

// peek looks into a member that has not been read, and leaves it as written.
func (o object) peek(key string) gjson.Result {
	raw, _ := o[key].(json.RawMessage)
	return gjson.ParseBytes(raw)
}

// fill copies the members of other that are unread and not null.
func (o object) fill(other object) {
	for key, value := range other {
		if other.peek(key).Type != gjson.Null {
			o[key] = value
		}
	}
}

// take moves the members with these keys into a new object.
func (o object) take(keys ...string) object {
	taken := object{}
	for _, key := range keys {
		if value, ok := o[key]; ok {
			taken[key] = value
			delete(o, key)
		}
	}
	return taken
}

// encode writes one line. Every value came from JSON, so it cannot fail.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(value))
}
