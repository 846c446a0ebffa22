package train

import (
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
	Text string `json:"text"`
	// Passage is the part of a positive that earns its label, if that is known.
	Passage  string `json:"-"`
	Positive bool   `json:"label"`
	// Lookalike marks a negative that was chosen for using the positives' words.
	Lookalike bool           `json:"lookalike,omitempty"`
	Category  string         `json:"category,omitempty"`
	Stage     decision.Stage `json:"stage"`
	Source    Source         `json:"source"`
	Lang      string         `json:"lang,omitempty"`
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

// readText takes no path for an empty file.
func readText(path string) (string, error) {
	if path == "" {
		return "", nil
	}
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
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if plain {
		return appendPlain(examples, corpus.Read(file, path, corpus.Options{Format: corpus.Lines}))
	}
	for row, err := range corpus.Read(file, path, corpus.Options{Labelled: true}) {
		if err != nil {
			return nil, err
		}
		e := Example{Text: row.Text, Positive: row.Harmful, Category: row.Category, Stage: row.Stage, Source: Source(row.Source), Lang: row.Lang}
		e.Lookalike = row.Lookalike && !e.Positive
		if e.Positive && len(row.Spans) == 1 {
			e.Passage = string([]rune(row.Text)[row.Spans[0].Start:row.Spans[0].End])
		}
		examples = append(examples, e)
	}
	return examples, nil
}
