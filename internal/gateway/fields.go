package gateway

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// documentKeys hold whole texts.
var documentKeys = []string{"text", "content", "data", "documents", "output", "stdout", "stderr"}

// claim says that the adapter shows the guard these values itself.
func (r *reader) claim(values ...*node) {
	if r.claimed == nil {
		r.claimed = map[*node]bool{}
	}
	for _, value := range values {
		r.claimed[value] = true
	}
}

// take returns a value's fields, and claims it.
func (r *reader) take(value *node, source guard.Source) []guard.Field {
	defer r.claim(value)
	return r.fields(value, source)
}

// fields returns the strings and long numbers in a value, keys included, that are neither claimed nor opaque.
func (r *reader) fields(root *node, source guard.Source) (fields []guard.Field) {
	var visit func(place, *node)
	visit = func(at place, value *node) {
		switch {
		case value.Empty() || r.claimed[value]:
		case value.Kind == jsontree.String:
			fields = append(fields, r.stringFields(at, source, value)...)
		case value.LongNumber() && !at.opaqueNumber(value.Text):
			fields = append(fields, r.numberField(at, source, value))
		case value.Kind == jsontree.List:
			for _, item := range value.Items {
				visit(at, item)
			}
		case value.Kind == jsontree.Object:
			inside := place{holderKey: at.key, holderType: value.Get("type").Str(), known: value == root}
			for _, member := range value.Items {
				if !isName(member.Key, lowerCase+upperCase+"_$") {
					fields = append(fields, guard.Field{Source: source, Text: &member.Key})
				}
				inside.key = member.Key
				visit(inside, member)
			}
		}
	}
	if root != nil {
		visit(place{key: root.Key}, root)
	}
	r.fieldCount += len(fields)
	if r.fieldCount > maxItems {
		r.complain("the body", "has more than the limit of %d strings besides its texts", maxItems)
	}
	return fields
}

// numberField shows a number as JSON under its key, since bare digits cannot tell a size or an id
// from a phone or a card. One that the guard changes becomes a string.
func (r *reader) numberField(at place, source guard.Source, value *node) guard.Field {
	const longestKey = 48 // it is repeated for each item of a list
	var shown any = value
	if value.Key == "" {
		shown = []*node{value}
	}
	checked := string(jsontree.New(object{at.key[max(0, len(at.key)-longestKey):]: shown}).Encode())
	r.afterCheck(func() {
		document, err := jsontree.Parse([]byte(checked))
		if err != nil {
			document = jsontree.New(checked) // a notice
		}
		// The number, or its mask, comes last.
		document.Walk(func(last *node) { value.Kind, value.Text = last.Kind, last.Text })
	})
	return guard.Field{Source: source, Text: &checked}
}

// stringFields returns a string as a field unless it is opaque. Of media it returns any text in the header or the file.
func (r *reader) stringFields(at place, source guard.Source, value *node) (fields []guard.Field) {
	document := source
	if source == guard.Data {
		document = guard.Document
	}
	header, encoded := cutDataURL(value.Text)
	if header != "" || slices.Contains(base64Keys, at.key) {
		var file string
		if !strings.HasPrefix(header, "data:image/") {
			file = decodeText(encoded)
		}
		checkedHeader, checkedFile := header, file
		if !isName(strings.TrimSuffix(header, ";base64,"), lowerCase+":/.+-") {
			fields = append(fields, guard.Field{Source: source, Text: &checkedHeader})
		}
		if file != "" {
			fields = append(fields, guard.Field{Source: document, Text: &checkedFile})
		}
		r.afterCheck(func() {
			if checkedFile != file {
				value.Text = checkedHeader + base64.StdEncoding.EncodeToString([]byte(checkedFile))
			} else if checkedHeader != header {
				value.Text = checkedHeader + encoded
			}
		})
	}
	field := guard.Field{Source: source, Text: &value.Text}
	switch {
	case header != "" || at.opaque(value.Text):
		return fields
	case document != source && slices.Contains(documentKeys, at.key):
		field.Source = document
	case isName(at.key, lowerCase+upperCase+"_-"):
		field.Label = at.key
	}
	return append(fields, field)
}
