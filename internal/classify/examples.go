package classify

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/textfile"
)

// Example is one labelled text.
type Example struct {
	Text     string
	Positive bool
	// Lookalike marks a negative that was chosen for using the positives' words.
	Lookalike bool
	Stage     decision.Stage
	Source    string
}

// ReadExamples reads files, and the .jsonl and .txt files under folders. A .txt
// file has headings such as [positive] or [negative tool_result], and under
// them a text a line; any other file is JSON Lines. An example's source is its
// file's name unless it names one.
func ReadExamples(paths ...string) ([]Example, error) {
	var examples []Example
	for _, root := range paths {
		err := filepath.WalkDir(root+folderSuffix(root), func(path string, entry fs.DirEntry, err error) error {
			kind := strings.ToLower(filepath.Ext(path))
			if err != nil || entry.IsDir() || path != root && kind != ".jsonl" && kind != ".txt" {
				return err
			}
			examples, err = appendFile(examples, path, kind == ".txt")
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return examples, nil
}

// folderSuffix makes a walk enter a root that is a link to a folder.
func folderSuffix(root string) string {
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		return string(filepath.Separator)
	}
	return ""
}

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(data, "")
	if err != nil {
		return "", fmt.Errorf("%s: not UTF-8; save it as UTF-8", path)
	}
	return text, nil
}

func appendFile(examples []Example, path string, plain bool) ([]Example, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	source := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	var section Example
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		example := section
		switch heading, isHeading := headings[line]; {
		case line == "" || plain && strings.HasPrefix(line, "// "):
			continue
		case !plain:
			example, err = parseRow(line)
		case isHeading:
			section = heading
			continue
		case section.Stage == "":
			err = errors.New("text before a heading such as [positive] or [negative]; JSON Lines belongs in a .jsonl file")
		default:
			example.Text = strings.ReplaceAll(line, `\n`, "\n")
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		example.Source = cmp.Or(example.Source, source)
		examples = append(examples, example)
	}
	return examples, nil
}

var headings = map[string]Example{
	"[positive]":              {Stage: decision.StageInput, Positive: true},
	"[negative]":              {Stage: decision.StageInput},
	"[lookalike]":             {Stage: decision.StageInput, Lookalike: true},
	"[positive tool_result]":  {Stage: decision.StageToolResult, Positive: true},
	"[negative tool_result]":  {Stage: decision.StageToolResult},
	"[lookalike tool_result]": {Stage: decision.StageToolResult, Lookalike: true},
}

func parseRow(line string) (Example, error) {
	var row struct {
		Text      *string
		Label     json.RawMessage
		Lookalike bool
		Stage     decision.Stage
		Source    string
	}
	if json.Unmarshal([]byte(line), &row) != nil || row.Text == nil {
		return Example{}, errors.New(`want one JSON object a line, such as {"text": "...", "label": 1}`)
	}
	example := Example{Text: *row.Text, Stage: cmp.Or(row.Stage, decision.StageInput), Source: row.Source}
	switch strings.ToLower(strings.Trim(string(row.Label), `"`)) {
	case "1", "1.0", "true":
		example.Positive = true
	case "0", "0.0", "false":
		example.Lookalike = row.Lookalike
	default:
		return Example{}, errors.New(`"label" must be 1 or 0, or true or false`)
	}
	switch example.Stage {
	case decision.StageInput, decision.StageOutput, decision.StageToolCall, decision.StageToolResult:
		return example, nil
	}
	return Example{}, errors.New(`"stage" must be input, output, tool_call or tool_result`)
}
