package splice

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	spaces    = regexp.MustCompile(`^[ \t]*`)
	blankLine = regexp.MustCompile(`\n[ \t]*\r?\n`)
)

// replace puts a value in place of the one that is there.
func (d *document) replace(at place, value *yaml.Node) {
	start, end := d.starts[at.value], d.end(at.value)
	if isNull(at.value) && at.value.Value == "" && at.key != nil {
		start, end = d.afterColon(at.key), d.afterColon(at.key)
	}
	switch {
	case at.key != nil && !at.inFlow && !fitsOneLine(value):
		if colon := d.afterColon(at.key); strings.Trim(d.text[colon:max(colon, start)], blanks) == "" {
			start = colon
		}
		d.cut(start, end, "")
		d.cut(d.lineEnd(end), d.lineEnd(end), d.block(value, d.indentTo(d.starts[at.key])+"  "))
	case start == end:
		d.cut(start, end, " "+d.flow(value))
	default:
		d.cut(start, end, d.flow(value))
	}
	at.value.Kind, at.value.Tag, at.value.Value, at.value.Content = value.Kind, value.Tag, value.Value, value.Content
}

func (d *document) afterColon(key *yaml.Node) int {
	return min(d.skip(d.end(key), gap)+1, len(d.text))
}

// An entry is an item with its dash, or a key with its value.
type entry struct {
	start, end int
	goes       bool
}

// rearrange takes entries out of a list or mapping, and adds others at its end.
func (d *document) rearrange(at place, goes func(index int) bool, added []*yaml.Node) {
	node := at.value
	var entries []entry
	var kept []*yaml.Node
	previous := d.starts[node]
	for nodes := range slices.Chunk(node.Content, entrySize(node)) {
		e := entry{d.starts[nodes[0]], d.end(nodes[len(nodes)-1]), goes(len(entries))}
		if node.Kind == yaml.SequenceNode && !isFlow(node) {
			e.start = d.skip(previous, gap)
		}
		entries, previous = append(entries, e), e.end
		if !e.goes {
			kept = append(kept, nodes...)
		}
	}
	addition := &yaml.Node{Kind: node.Kind, Content: added}
	switch {
	case len(entries)+len(added) == 0:
	case len(entries) == 0 && d.end(node) == d.starts[node]+len("[]"):
		d.replace(at, addition)
	case len(entries) == 0:
		d.cut(d.starts[node]+1, d.starts[node]+1, strings.Join(d.flowEntries(addition), ", "))
	case isFlow(node):
		d.rearrangeFlow(entries, addition)
	default:
		d.rearrangeBlock(entries, addition)
		if len(kept)+len(added) == 0 && at.key != nil {
			d.cut(d.afterColon(at.key), d.afterColon(at.key), " "+d.flow(addition))
		}
	}
	node.Content = append(kept, added...)
}

func entrySize(collection *yaml.Node) int {
	if collection.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

func (d *document) rearrangeBlock(entries []entry, addition *yaml.Node) {
	first, last := entries[0], entries[len(entries)-1]
	if len(addition.Content) > 0 {
		indent := d.indentTo(first.start)
		lines := d.block(addition, indent)
		spaced := len(entries) == 1 || blankLine.MatchString(d.text[first.start:last.start])
		if addition.Kind == yaml.SequenceNode && addition.Content[0].Kind == yaml.MappingNode && spaced {
			lines = "\n" + lines
		}
		end := d.afterOwnComments(last.end, indent)
		if last.goes && end == d.lineEnd(last.end) && d.opensLine(last.start) {
			d.cut(d.lineStart(last.start), end, strings.TrimLeft(lines, "\n"))
			entries = entries[:len(entries)-1]
		} else {
			d.cut(end, end, lines)
		}
	}
	for _, e := range entries {
		switch {
		case e.goes && d.opensLine(e.start):
			d.removeLines(d.lineStart(e.start), d.nextLine(e.end))
		case e.goes:
			d.cut(e.start, e.end, "")
		}
	}
}

// afterOwnComments passes the comment lines that are indented under an entry.
func (d *document) afterOwnComments(end int, indent string) int {
	for {
		next := d.nextLine(end)
		if !d.has(next, indent+" ") || !d.has(d.skip(next, spaces), "#") {
			return d.lineEnd(end)
		}
		end = next
	}
}

// removeLines also takes a blank line before them that would be left over.
func (d *document) removeLines(start, end int) {
	if d.skip(end, spaces) == d.lineEnd(end) && strings.HasSuffix(d.text[:start], d.newline+d.newline) {
		start -= len(d.newline)
	}
	d.cut(start, end, "")
}

func (d *document) rearrangeFlow(entries []entry, addition *yaml.Node) {
	separator := ", "
	if last := entries[len(entries)-1]; d.opensLine(last.start) {
		separator = ",\n" + d.indentTo(last.start)
	}
	added := strings.Join(d.flowEntries(addition), separator)
	lastKept := len(entries) - 1
	for lastKept >= 0 && entries[lastKept].goes {
		lastKept--
	}
	for i, e := range entries {
		comma := d.skip(e.end, gap)
		hasComma := d.has(comma, ",")
		switch {
		case e.goes && lastKept < 0 && i == 0 && added != "":
			d.cut(e.start, e.end, added)
			d.removeComma(comma, hasComma)
		case e.goes:
			d.removeFlowEntry(e, comma, hasComma)
		case i == lastKept:
			d.removeComma(comma, hasComma && i < len(entries)-1)
			if added != "" {
				d.addAfter(e, separator, added)
			}
		}
	}
}

// addAfter leaves a comment on the line of the entry that it is about.
func (d *document) addAfter(e entry, separator, added string) {
	if after := d.skip(e.end, spaces); d.has(after, "#") && d.opensLine(e.start) {
		d.cut(e.end, e.end, ",")
		d.cut(d.lineEnd(after), d.lineEnd(after), separator[1:]+added)
		return
	}
	d.cuts = slices.Insert(d.cuts, 0, cut{e.end, e.end, strings.ReplaceAll(separator+added, "\n", d.newline)})
}

func (d *document) removeComma(comma int, present bool) {
	if end := d.skip(min(comma+1, len(d.text)), spaces); present && d.has(end, "#") {
		d.cut(comma, comma+1, "")
	} else if present {
		d.cut(comma, end, "")
	}
}

func (d *document) removeFlowEntry(e entry, comma int, hasComma bool) {
	after := d.skip(e.end, spaces)
	if hasComma && after == comma {
		after = d.skip(comma+1, spaces)
	}
	if d.opensLine(e.start) && (d.has(after, "#") || after == len(d.text) || strings.ContainsAny(d.text[after:after+1], "\r\n")) {
		d.cut(d.lineStart(e.start), d.nextLine(after), "")
	} else {
		d.cut(e.start, e.end, "")
	}
	d.removeComma(comma, hasComma)
}
