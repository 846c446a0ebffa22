package train

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/offline/corpus"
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

// ReadExamples reads files, and the .jsonl, .csv and .txt files under folders. A
// .txt file has headings such as [positive] or [negative tool_result], and under
// them a text a line. Any other file is as package corpus reads it.
func ReadExamples(paths ...string) ([]Example, error) {
	var examples []Example
	for _, root := range paths {
		err := filepath.WalkDir(root+folderSuffix(root), func(path string, entry fs.DirEntry, err error) error {
			kind := strings.ToLower(filepath.Ext(path))
			if err != nil || entry.IsDir() || path != root && kind != ".jsonl" && kind != ".csv" && kind != ".txt" {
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

var errNoHeading = errors.New("text before a heading such as [positive] or [negative]; JSON Lines belongs in a .jsonl file")

func appendFile(examples []Example, path string, plain bool) ([]Example, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	options := corpus.Options{Labelled: true}
	if plain {
		options = corpus.Options{Format: corpus.Lines}
	}
	var section Example
	for row, err := range corpus.Read(file, path, options) {
		line := strings.TrimSpace(row.Text)
		switch heading, isHeading := headings[line]; {
		case err != nil:
			return nil, err
		case !plain:
			examples = append(examples, Example{row.Text, row.Harmful, row.Lookalike && !row.Harmful, row.Stage, row.Source})
		case strings.HasPrefix(line, "// "):
		case isHeading:
			section = heading
		case section.Stage == "":
			return nil, fmt.Errorf("%s:%d: %w", path, row.Line, errNoHeading)
		default:
			section.Text, section.Source = strings.ReplaceAll(line, `\n`, "\n"), row.Source
			examples = append(examples, section)
		}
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
