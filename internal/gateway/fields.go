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

// numberField makes a string of a number that the guard changes.
func (r *reader) numberField(at place, source guard.Source, value *node) guard.Field {
	written := value.Text
	r.afterCheck(func() {
		if value.Text != written {
			value.Kind = jsontree.String
		}
	})
	return guard.Field{Source: source, Label: at.label(), Text: &value.Text}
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
	switch {
	case header != "" || at.opaque(value.Text):
		return fields
	case document != source && slices.Contains(documentKeys, at.key):
		return append(fields, guard.Field{Source: document, Text: &value.Text})
	}
	return append(fields, guard.Field{Source: source, Label: at.label(), Text: &value.Text})
}
