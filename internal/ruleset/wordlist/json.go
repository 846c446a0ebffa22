package wordlist

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

var (
	invalidJSON = i18n.Define("LIST_INVALID_JSON",
		"the file starts as JSON does, but is not valid JSON; "+
			"mend its quotes and brackets, or add separator: line if each line is one entry",
		"文件像是 JSON，但格式有误。请检查引号和括号；如果每行是一个词，请把分隔符设为换行。")
	unclearJSON = i18n.Define("LIST_UNCLEAR_JSON",
		`the JSON holds no plain list of words; write ["one", "two"] or {"words": ["one", "two"]}`,
		`JSON 里没有明确的词语列表，请写成 ["甲", "乙"] 或 {"words": ["甲", "乙"]}。`)
)

// jsonStart takes a quote to tell JSON from entries such as [图片] and {{name}}.
var jsonStart = regexp.MustCompile(`^\s*[\[{][\s\[{]*["']|^\s*\[[\s\d,]*,[\s\d,]*\]\s*$`)

func looksLikeJSON(text string) bool {
	return jsonStart.MatchString(text) || strings.TrimSpace(text) == "[]"
}

// readJSON reads a list of texts, which are entries exactly as they stand, or finds one inside an object or a table.
func (r *reader) readJSON(lines []string) (entries []string, _ error) {
	text := strings.Join(lines, "\n")
	if err := json.Unmarshal([]byte(text), &entries); err == nil && len(r.Columns) == 0 {
		return entries, nil
	}
	root := parseLoosely(text)
	if root == nil { // it may be JSON Lines
		root = parseLoosely("[" + strings.Join(mapEach(lines, trimPadding), ",") + "]")
	}
	if root == nil {
		if r.Separator != "" {
			return r.readText(lines)
		}
		return nil, invalidJSON.With()
	}
	return r.readValue(root)
}

// parseLoosely reads JSON as YAML, which keeps the keys' order and allows single quotes and trailing commas.
func parseLoosely(text string) *yaml.Node {
	var root yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(yamlread.AsYAML(text)))
	if err := decoder.Decode(&root); err != nil {
		return nil
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return nil
	}
	return root.Content[0]
}

func isNested(node *yaml.Node) bool {
	return node.Kind == yaml.SequenceNode || node.Kind == yaml.MappingNode
}

// texts returns the value of each node. It is blank for null, a list or an object.
func texts(nodes []*yaml.Node) []string {
	values := make([]string, len(nodes))
	for i, node := range nodes {
		if node.Kind == yaml.ScalarNode && !yamlread.IsBlank(node) {
			values[i] = node.Value
		}
	}
	return values
}

func members(object *yaml.Node) (keys []string, values []*yaml.Node) {
	for pair := range slices.Chunk(object.Content, 2) {
		keys, values = append(keys, pair[0].Value), append(values, pair[1])
	}
	return keys, values
}

func (r *reader) readValue(node *yaml.Node) ([]string, error) {
	switch {
	case node.Kind == yaml.MappingNode:
		return r.readObject(node)
	case !slices.ContainsFunc(node.Content, isNested):
		return texts(node.Content), nil
	}
	var t table
	for _, item := range node.Content {
		row := texts(item.Content)
		switch item.Kind {
		case yaml.MappingNode:
			row = t.rowOf(item)
		case yaml.ScalarNode:
			return nil, unclearJSON.With()
		}
		t.rows = append(t.rows, row)
	}
	// Words in a list inside a row would be passed over.
	if slices.ContainsFunc(node.Content, holdsWordList) {
		return nil, unclearJSON.With()
	}
	if t.header == nil {
		t = r.newTable(t.rows)
	}
	if len(r.Columns) > 0 {
		return r.readColumns(t)
	}
	if t.header == nil {
		t.header = make([]string, t.width())
	}
	return r.readUnderHeader(t)
}

func holdsWordList(row *yaml.Node) bool {
	if row.Kind != yaml.MappingNode {
		return slices.ContainsFunc(row.Content, isNested)
	}
	keys, values := members(row)
	for i, key := range keys {
		if isNested(values[i]) && !namesSide(key) {
			return true
		}
	}
	return false
}

// rowOf puts an object's values under its keys, which join the header if they are new.
func (t *table) rowOf(object *yaml.Node) []string {
	keys, values := members(object)
	row := make([]string, len(t.header))
	for i, value := range texts(values) {
		if at := slices.Index(t.header, keys[i]); at >= 0 {
			row[at] = value
		} else if len(t.header) < maxColumns {
			t.header, row = append(t.header, keys[i]), append(row, value)
		}
	}
	return row
}

// readObject reads the list that an object holds, or else its keys, as in {"scam": 1}.
func (r *reader) readObject(object *yaml.Node) (entries []string, _ error) {
	keys, values := members(object)
	var lists table
	var nested []*yaml.Node
	for i, value := range values {
		if isNested(value) {
			lists.header, nested = append(lists.header, keys[i]), append(nested, value)
		}
	}
	if nested == nil {
		if slices.ContainsFunc(keys, namesWords) {
			return nil, unclearJSON.With()
		}
		return keys, nil
	}
	if len(nested) == 1 {
		return r.readValue(nested[0])
	}
	names := slices.DeleteFunc(slices.Clone(lists.header), func(key string) bool { return !namesWords(key) })
	if len(r.Columns) > 0 {
		names = r.Columns
	}
	for i, list := range nested[:min(len(nested), maxColumns)] {
		sample := texts(list.Content[:min(len(list.Content), shownCells)])
		r.list.Columns = append(r.list.Columns, Column{Header: lists.header[i], Sample: sample})
	}
	if len(r.Columns) == 0 && len(names) != 1 {
		return nil, unclearColumn.With(lists.names())
	}
	for _, name := range Distinct(slices.Clone(names)) {
		at := lists.find(name)
		if at < 0 || at >= len(r.list.Columns) {
			return nil, unknownColumn.With(name, lists.names())
		}
		r.list.Columns[at].Chosen = true
		more, err := new(reader).readValue(nested[at])
		if err != nil {
			return nil, err
		}
		entries = append(entries, more...)
	}
	if len(r.Columns) == 0 {
		r.note(columnChosen.With(names[0]))
	}
	return entries, nil
}
