package splice

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/text/yamltext"
)

const (
	byteOrderMark = "\uFEFF"
	blanks        = " \t\r\n"
)

var (
	// The parser counts all of these as lines.
	lineBreak  = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]")
	gap        = regexp.MustCompile(`^(?:[ \t\r\n]|#[^\r\n]*)*`)
	properties = regexp.MustCompile(`^(?:[&!]\S*\s+)*`)
	quoted     = regexp.MustCompile(`^(?s:'(?:[^']|'')*'|"(?:[^"\\]|\\.)*")`)
)

// A document finds where nodes end, since the parser tells only where they start.
type document struct {
	mark, text, newline string
	isJSON              bool
	root                *yaml.Node
	starts              map[*yaml.Node]int
	cuts                []cut
}

// A cut puts other text in place of some bytes.
type cut struct {
	start, end int
	text       string
}

func parse(text string) (*document, error) {
	d := &document{text: strings.TrimPrefix(text, byteOrderMark), newline: "\n", starts: map[*yaml.Node]int{}}
	d.mark = text[:len(text)-len(d.text)]
	if strings.Contains(text, "\r\n") {
		d.newline = "\r\n"
	}
	readable := d.text
	d.isJSON = json.Valid([]byte(d.text))
	if d.isJSON {
		// YAML lacks two of JSON's escapes, and its tabs.
		d.text = yamltext.RespellJSON(d.text, func(r rune) string { return string(r) })
		readable = strings.ReplaceAll(d.text, "\t", " ")
	}
	var top yaml.Node
	if yaml.Unmarshal([]byte(readable), &top) != nil || len(top.Content) == 0 || repeatsKeys(&top) {
		return nil, ErrNeedsYAML
	}
	d.root = top.Content[0]
	d.locate()
	return d, nil
}

// locate turns lines and columns into offsets, in one pass over the text.
func (d *document) locate() {
	lines := []int{0}
	for _, at := range lineBreak.FindAllStringIndex(d.text, -1) {
		lines = append(lines, at[1])
	}
	var line, column, offset int
	var visit func(*yaml.Node)
	visit = func(node *yaml.Node) {
		if node.Line != line || node.Column < column {
			line, column, offset = node.Line, 1, lines[min(node.Line, len(lines))-1]
		}
		for ; column < node.Column; column++ {
			_, size := utf8.DecodeRuneInString(d.text[offset:])
			offset += size
		}
		d.starts[node] = offset
		for _, child := range node.Content {
			visit(child)
		}
	}
	visit(d.root)
}

// end returns the offset after a node's last character.
func (d *document) end(node *yaml.Node) int {
	at := d.starts[node]
	if len(node.Content) > 0 {
		at = d.end(node.Content[len(node.Content)-1])
	} else {
		at = d.skip(at, properties)
	}
	switch {
	case node.Kind == yaml.AliasNode:
		return min(at+len("*")+len(node.Value), len(d.text))
	case isFlow(node):
		if len(node.Content) == 0 || d.has(d.skip(at, gap), ",") {
			at = min(d.skip(at, gap)+1, len(d.text))
		}
		return min(d.skip(at, gap)+1, len(d.text))
	case !isText(node):
		return at
	case node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return d.skip(at, quoted)
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		at = d.lineEnd(at)
	}
	// Outside quotes, a value differs from its source only in white space.
	for _, word := range strings.Fields(node.Value) {
		if found := strings.Index(d.text[at:], word); found >= 0 {
			at += found + len(word)
		}
	}
	return at
}

func (d *document) skip(at int, what *regexp.Regexp) int {
	return at + len(what.FindString(d.text[at:]))
}

func (d *document) has(at int, prefix string) bool { return strings.HasPrefix(d.text[at:], prefix) }

func (d *document) lineStart(at int) int { return strings.LastIndexAny(d.text[:at], "\r\n") + 1 }

func (d *document) lineEnd(at int) int {
	if found := strings.IndexAny(d.text[at:], "\r\n"); found >= 0 {
		return at + found
	}
	return len(d.text)
}

func (d *document) nextLine(at int) int {
	at = d.lineEnd(at)
	if d.has(at, "\r\n") {
		at++
	}
	return min(at+1, len(d.text))
}

// opensLine reports whether only indentation comes before the offset.
func (d *document) opensLine(at int) bool {
	before := strings.TrimRight(d.text[:at], " \t")
	return before == "" || strings.ContainsAny(before[len(before)-1:], "\r\n")
}

// indentTo returns the white space that brings a new line to the offset's column.
func (d *document) indentTo(at int) string {
	before := d.text[d.lineStart(at):at]
	if d.opensLine(at) {
		return before
	}
	return strings.Repeat(" ", utf8.RuneCountInString(before))
}

func (d *document) cut(start, end int, text string) {
	d.cuts = append(d.cuts, cut{start, end, strings.ReplaceAll(text, "\n", d.newline)})
}

func (d *document) result() string {
	slices.SortStableFunc(d.cuts, func(a, b cut) int { return a.start - b.start })
	var out strings.Builder
	out.WriteString(d.mark)
	done := 0
	for _, c := range d.cuts {
		out.WriteString(d.text[done:max(done, c.start)])
		out.WriteString(c.text)
		done = max(done, c.end)
	}
	out.WriteString(d.text[done:])
	return out.String()
}
