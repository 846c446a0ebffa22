package importer

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/moderatord/moderatord/internal/text/yamltext"
)

// People read and edit this output, so it is laid out here and not by the YAML library.

const lineWidth = 100

// A mapping is keys with their values, in order.
type mapping []field

type field struct {
	key string
	// syntax is YAML that stands before the value, or in its place.
	syntax string
	text   *string
	list   []string
	inner  mapping
}

func (m *mapping) raw(key, syntax string) { *m = append(*m, field{key: key, syntax: syntax}) }
func (m *mapping) text(key, text string)  { *m = append(*m, field{key: key, text: &text}) }
func (m *mapping) number(key string, n int) {
	m.raw(key, strconv.Itoa(n))
}

func (m *mapping) nest(key string, inner mapping) { *m = append(*m, field{key: key, inner: inner}) }

func (m *mapping) textIfAny(key, text string) {
	if text != "" {
		m.text(key, text)
	}
}

func (m *mapping) flag(key string, value, usual bool) {
	if value != usual {
		m.raw(key, strconv.FormatBool(value))
	}
}

func (m *mapping) list(key string, items []string) {
	if len(items) > 0 {
		*m = append(*m, field{key: key, list: items})
	}
}

type writer struct{ strings.Builder }

// mapping starts its first line with opening, and the others with indent.
func (w *writer) mapping(opening, indent string, m mapping) {
	for _, f := range m {
		w.WriteString(opening + f.key + ":")
		opening = indent
		if f.syntax != "" {
			w.WriteString(" " + f.syntax)
		}
		switch {
		case f.text != nil:
			w.text(indent+"  ", *f.text)
		case len(f.list) == 1:
			w.WriteString(" " + scalar(f.list[0]) + "\n")
		default:
			w.WriteString("\n")
			for _, item := range f.list {
				w.WriteString(indent + "  - " + scalar(item) + "\n")
			}
			w.mapping(indent+"  ", indent+"  ", f.inner)
		}
	}
}

func (w *writer) text(indent, text string) {
	if !strings.Contains(text, "\n") || text != strings.TrimSpace(text) || !yamltext.Visible(strings.ReplaceAll(text, "\n", "")) {
		w.WriteString(" " + scalar(text) + "\n")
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

var plainText = regexp.MustCompile(`^\pL(?:[\pL\pN_./ -]*[\pL\pN])?$`)

func scalar(text string) string {
	if plainText.MatchString(text) && !yamltext.Reserved(text) {
		return text
	}
	return yamltext.Quote(text)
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
