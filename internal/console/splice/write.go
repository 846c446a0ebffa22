package splice

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/text/yamltext"
)

// longestInline is the most bytes of text in a list or mapping on one line.
const longestInline = 72

func fitsOneLine(node *yaml.Node) bool {
	holdsMapping := slices.ContainsFunc(node.Content, func(item *yaml.Node) bool { return item.Kind == yaml.MappingNode })
	return isText(node) || !holdsMapping && textSize(node) <= longestInline
}

func textSize(node *yaml.Node) int {
	size := len(node.Value) + len(", ")
	for _, child := range node.Content {
		size += textSize(child)
	}
	return size
}

// block writes a list's or a mapping's entries, each after a line break.
func (d *document) block(node *yaml.Node, indent string) string {
	var out strings.Builder
	for nodes := range slices.Chunk(node.Content, entrySize(node)) {
		out.WriteString("\n" + indent)
		switch value := nodes[len(nodes)-1]; {
		case node.Kind == yaml.MappingNode && fitsOneLine(value):
			out.WriteString(d.flow(nodes[0]) + ": " + d.flow(value))
		case node.Kind == yaml.MappingNode:
			out.WriteString(d.flow(nodes[0]) + ":" + d.block(value, indent+"  "))
		case value.Kind == yaml.MappingNode && len(value.Content) > 0:
			out.WriteString("- " + strings.TrimLeft(d.block(value, indent+"  "), blanks))
		default:
			out.WriteString("- " + d.flow(value))
		}
	}
	return out.String()
}

// flow writes a value on one line.
func (d *document) flow(node *yaml.Node) string {
	switch node.Kind {
	case yaml.SequenceNode:
		return "[" + strings.Join(d.flowEntries(node), ", ") + "]"
	case yaml.MappingNode:
		return "{" + strings.Join(d.flowEntries(node), ", ") + "}"
	case yaml.AliasNode:
		return "*" + node.Value
	}
	switch {
	case node.Tag != "!!str":
		return node.Value
	case d.isJSON:
		encoded, _ := json.Marshal(node.Value) // a string always encodes
		return string(encoded)
	}
	return yamltext.Scalar(node.Value)
}

func (d *document) flowEntries(node *yaml.Node) (entries []string) {
	for nodes := range slices.Chunk(node.Content, entrySize(node)) {
		if node.Kind == yaml.MappingNode {
			entries = append(entries, d.flow(nodes[0])+": "+d.flow(nodes[1]))
		} else {
			entries = append(entries, d.flow(nodes[0]))
		}
	}
	return entries
}
