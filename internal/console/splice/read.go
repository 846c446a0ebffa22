package splice

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// shortNumber matches the numbers that read back as they were written. Any other stays a text.
var shortNumber = regexp.MustCompile(`^(?:0|[1-9]\d{0,5})(?:\.\d{0,3}[1-9])?$`)

// Alias is the name of an anchor, where the document refers to it. In JSON it is null.
type Alias string

// MarshalJSON implements json.Marshaler.
func (Alias) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

// Read returns a document as the values that an Edit takes: maps, lists, texts,
// booleans, numbers and aliases.
func Read(text string) (any, error) {
	d, err := parse(text)
	if err != nil {
		return nil, err
	}
	return read(d.root, typed), nil
}

// plain reads every scalar as a text, as a rule set's lists do.
func plain(node *yaml.Node) any { return read(node, untyped) }

func untyped(scalar *yaml.Node) any {
	// A line added after a block scalar at the very end gives it a final line break.
	return strings.TrimRight(scalar.Value, "\n")
}

func typed(scalar *yaml.Node) any {
	switch {
	case scalar.Tag == "!!bool" && scalar.Value == strings.ToLower(scalar.Value):
		return scalar.Value == "true"
	case scalar.Tag != "!!str" && shortNumber.MatchString(scalar.Value):
		number, _ := strconv.ParseFloat(scalar.Value, 64) // the pattern admits only numbers
		return number
	}
	return untyped(scalar)
}

func read(node *yaml.Node, scalar func(*yaml.Node) any) any {
	switch node.Kind {
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = read(item, scalar)
		}
		return items
	case yaml.MappingNode:
		fields := map[string]any{}
		for pair := range slices.Chunk(node.Content, 2) {
			fields[pair[0].Value] = ""
			if !isNull(pair[1]) {
				fields[pair[0].Value] = read(pair[1], scalar)
			}
		}
		return fields
	case yaml.AliasNode:
		return Alias(node.Value)
	}
	return scalar(node)
}

// repeatsKeys passes over merge keys, of which a rule set may have several.
func repeatsKeys(node *yaml.Node) bool {
	seen := map[string]bool{}
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0 && child.Tag != "!!merge"
		if isKey && seen[child.Value] || repeatsKeys(child) {
			return true
		}
		if isKey {
			seen[child.Value] = true
		}
	}
	return false
}
