package importer

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/moderatord/moderatord/internal/text/yamltext"
)

// People read and edit this output, so it is laid out here and not by the YAML library.

const lineWidth = 100

// A mapping is keys with their values, in order.
type mapping []field

// A field's value is a text, a list of texts, a mapping, an anchored text, a
// number, a boolean or raw YAML. A field with nil or an empty list is left out.
type field struct {
	key   string
	value any
}

type raw string

type anchored struct{ anchor, text string }

// unless leaves out a value that needs no saying.
func unless[T comparable](value, usual T) any {
	if value == usual {
		return nil
	}
	return value
}

type writer struct{ strings.Builder }

// mapping starts its first line with opening, and the others with indent.
func (w *writer) mapping(opening, indent string, m mapping) {
	for _, f := range m {
		if list, isList := f.value.([]string); f.value == nil || isList && len(list) == 0 {
			continue
		}
		w.WriteString(opening + f.key + ":")
		opening = indent
		switch value := f.value.(type) {
		case string:
			w.text(indent+"  ", value)
		case anchored:
			w.WriteString(" &" + value.anchor)
			w.text(indent+"  ", value.text)
		case []string:
			w.list(indent+"  ", value)
		case mapping:
			w.WriteString("\n")
			w.mapping(indent+"  ", indent+"  ", value)
		default:
			fmt.Fprintf(w, " %v\n", value)
		}
	}
}

func (w *writer) list(indent string, items []string) {
	before := "\n" + indent + "- "
	if len(items) == 1 {
		before = " "
	}
	for _, item := range items {
		w.WriteString(before + yamltext.Scalar(item))
	}
	w.WriteString("\n")
}

func (w *writer) text(indent, text string) {
	if !strings.Contains(text, "\n") || text != strings.TrimSpace(text) || !yamltext.Visible(strings.ReplaceAll(text, "\n", "")) {
		w.WriteString(" " + yamltext.Scalar(text) + "\n")
		return
	}
	w.WriteString(" |-\n")
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			w.WriteString(indent + line)
		}
		w.WriteString("\n")
	}
}

// comment wraps text at spaces. A line that is indented stays whole.
func (w *writer) comment(indent, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		line = oneLine(line)
		for whole := strings.HasPrefix(line, " "); !whole && len(line) > lineWidth; {
			end := strings.LastIndexByte(line[:lineWidth], ' ')
			if end <= 0 {
				break
			}
			w.WriteString(indent + "# " + line[:end] + "\n")
			line = line[end+1:]
		}
		w.WriteString(strings.TrimRight(indent+"# "+line, " ") + "\n")
	}
}

// oneLine spells out whatever could end a comment or drive a terminal.
func oneLine(text string) string {
	var line strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			line.WriteRune(r)
		} else {
			line.WriteString(strings.Trim(strconv.QuoteRuneToGraphic(r), "'"))
		}
	}
	return line.String()
}
