package corpus

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/fold"
)

type field int

const (
	textField field = iota
	labelField
	spansField
	stageField
	toolField
	sourceField
	langField
	lookalikeField
	categoryField
	// excerptField tells whether the text is an audit record's excerpt.
	excerptField
	fieldCount
)

// columns holds the names that each field may have, the best first.
type columns [fieldCount][]string

func newColumns(options Options) columns {
	c := columns{
		textField:      {"text", "message", "content", "prompt", "文本", "消息", "内容", "excerpt"},
		labelField:     {"label", "标签"},
		spansField:     {"spans"},
		stageField:     {"stage"},
		toolField:      {"tool", "tool_name"},
		sourceField:    {"source", "来源"},
		langField:      {"lang", "language", "语言"},
		lookalikeField: {"lookalike"},
		categoryField:  {"category"},
		excerptField:   {"excerpt"},
	}
	if options.TextColumn != "" {
		c[textField] = []string{plain(options.TextColumn)}
	}
	if options.LabelColumn != "" {
		c[labelField] = []string{plain(options.LabelColumn)}
	}
	return c
}

// plain ignores case, width and the space around a name or a value.
func plain(s string) string { return strings.TrimSpace(fold.Full.Fold(s)) }

// SourceName returns a name as a Row's Source has it.
func SourceName(typed string) string { return strings.ToLower(norm.NFKC.String(typed)) }

// places holds each field's index among a header's names, or -1.
type places [fieldCount]int

func (c columns) locate(header []string) (places, error) {
	names := make([]string, len(header))
	for i, name := range header {
		names[i] = plain(name)
	}
	var p places
	for f, known := range c {
		p[f] = -1
		for _, name := range known {
			p[f] = slices.Index(names, name)
			if p[f] < 0 {
				continue
			}
			if slices.Contains(names[p[f]+1:], name) {
				return p, fmt.Errorf("%q is there twice; rename one", name)
			}
			break
		}
	}
	return p, nil
}

// countKnown returns how many of a header's cells are among the names.
func countKnown(header, names []string) (count int) {
	for _, cell := range header {
		if slices.Contains(names, plain(cell)) {
			count++
		}
	}
	return count
}

// A record is a row as the file spells it.
type record struct {
	line   int
	values [fieldCount]string
	// skipped marks an audit record that holds no text.
	skipped bool
}

var stages = []decision.Stage{decision.StageInput, decision.StageOutput, decision.StageToolCall, decision.StageToolResult}

func (r record) row(row Row, options Options) (Row, error) {
	row.Line, row.Text = r.line, r.values[textField]
	row.ToolName, row.Lang = strings.TrimSpace(r.values[toolField]), plain(r.values[langField])
	row.Source = SourceName(cmp.Or(strings.TrimSpace(r.values[sourceField]), row.Source))
	if name := plain(r.values[stageField]); name != "" {
		row.Stage = decision.Stage(strings.TrimPrefix(name, "stage_"))
		if !slices.Contains(stages, row.Stage) {
			return row, fmt.Errorf("stage %s is not input, output, tool_call or tool_result", glimpse(name))
		}
	}
	if row.Stage == decision.StageToolCall && row.Text == r.values[excerptField] && row.Text != "" && !json.Valid([]byte(row.Text)) {
		// An excerpt is only a part of the arguments, and would be blocked as unreadable.
		arguments, _ := json.Marshal(map[string]string{"excerpt": row.Text})
		row.Text = string(arguments)
	}
	if !options.Labelled {
		return row, nil
	}
	row.Category = plain(r.values[categoryField])
	row.Lookalike, _ = parseLabel(plain(r.values[lookalikeField]))
	var err error
	spans, label := strings.TrimSpace(r.values[spansField]), plain(r.values[labelField])
	if spans != "" {
		row.Spans, err = parseSpans(spans, row.Text)
		if err != nil || label == "" {
			row.Harmful = len(row.Spans) > 0
			return row, err
		}
	}
	row.Harmful, err = parseLabel(cmp.Or(label, plain(options.Label)))
	return row, err
}

func parseLabel(label string) (harmful bool, err error) {
	// A spreadsheet may write 1 as 1.00, 1,00 or 1E+00.
	if number, err := strconv.ParseFloat(strings.Replace(label, ",", ".", 1), 64); err == nil && (number == 0 || number == 1) {
		return number == 1, nil
	}
	switch label {
	case "true", "yes", "y", "harmful", "unsafe", "block", "是", "违规":
		return true, nil
	case "false", "no", "n", "ordinary", "safe", "benign", "allow", "否", "正常":
		return false, nil
	case "":
		return false, errors.New("the row has no label; name its column with --label-column, or give such rows one with --label")
	}
	return false, fmt.Errorf("label %s is unknown; write 1 for a message to catch and 0 for an ordinary one", glimpse(label))
}

func parseSpans(source, text string) ([]Span, error) {
	var spans []Span
	if json.Unmarshal([]byte(source), &spans) != nil {
		return nil, errors.New(`spans must be a list such as [{"start": 0, "end": 11, "type": "phone"}]`)
	}
	length := utf8.RuneCountInString(text)
	for _, s := range spans {
		if s.Start < 0 || s.End <= s.Start || s.End > length {
			return nil, fmt.Errorf("span %d to %d is not a part of a text of %d code points", s.Start, s.End, length)
		}
	}
	return spans, nil
}

// glimpse quotes too little of a value to give away a message in the wrong column.
func glimpse(value string) string {
	const longest = 8
	if runes := []rune(value); len(runes) > longest {
		value = string(runes[:longest]) + "…"
	}
	return fmt.Sprintf("%q", value)
}
