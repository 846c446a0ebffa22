package dsml

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// invoke collects the arguments of one call.
type invoke struct {
	name  string
	start int
	// members is the inside of the arguments' object.
	members bytes.Buffer
	keys    map[string]bool
	// broken says that the call cannot be returned as it was written.
	broken bool
}

func newInvoke(t *tag) *invoke {
	name := t.attributes.name
	return &invoke{name: name, start: t.start, broken: !t.wellFormed() || name == "" || !utf8.ValidString(name)}
}

func (v *invoke) call(end int) Call {
	return Call{Name: v.name, Arguments: "{" + v.members.String() + "}", Start: v.start, End: end}
}

func (v *invoke) addParameter(t *tag, value string) {
	key := t.attributes.name
	if !t.wellFormed() || key == "" || v.keys[key] || !utf8.ValidString(key) || !utf8.ValidString(value) {
		v.broken = true
		return
	}
	if v.keys == nil {
		v.keys = map[string]bool{}
	} else {
		v.members.WriteByte(',')
	}
	v.keys[key] = true
	v.writeString(key)
	v.members.WriteByte(':')
	if t.holdsString() {
		v.writeString(value)
	} else if !v.writeJSON(t, strings.TrimSpace(value)) {
		v.broken = true
	}
}

func (v *invoke) writeString(s string) {
	encoder := json.NewEncoder(&v.members)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s)                   // A string always encodes.
	v.members.Truncate(v.members.Len() - 1) // Encode ends with a newline.
}

// firstBytes has the bytes that can start a JSON value of each stated type.
var firstBytes = map[string]string{
	"":        `"-0123456789tf{[n`,
	"string":  `"`,
	"number":  "-0123456789",
	"integer": "-0123456789",
	"boolean": "tf",
	"object":  "{",
	"array":   "[",
	"null":    "n",
}

func (v *invoke) writeJSON(t *tag, value string) bool {
	kind := strings.ToLower(t.attributes.kind)
	if kind == "null" && value == "" {
		value = "null"
	}
	return (t.attributes.isString == "" || strings.EqualFold(t.attributes.isString, "false")) &&
		value != "" && strings.IndexByte(firstBytes[kind], value[0]) >= 0 &&
		json.Compact(&v.members, []byte(value)) == nil
}

// setBody takes a JSON object as all the arguments.
func (v *invoke) setBody(body string) {
	var compact bytes.Buffer
	if v.keys != nil || !utf8.ValidString(body) || json.Compact(&compact, []byte(body)) != nil {
		v.broken = true
		return
	}
	v.members.Write(compact.Bytes()[1 : compact.Len()-1])
}

// holdsString reports whether a parameter's value is verbatim text, which it is
// unless the tag says otherwise.
func (t *tag) holdsString() bool {
	if t.attributes.isString != "" {
		return strings.EqualFold(t.attributes.isString, "true")
	}
	return t.attributes.kind == "" || strings.EqualFold(t.attributes.kind, "string")
}
