// Package corpus reads files of messages, one at a time: plain lines, JSON
// Lines, and CSV as spreadsheets save it.
//
// Where a file could be read in two ways, it stops and names the line.
package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/textfile"
)

// Row is one message of a file.
type Row struct {
	File string
	// Line is where the row starts, counted from 1.
	Line int
	Text string
	// Stage is the row's own, or else that of the Options.
	Stage decision.Stage
	// ToolName is the tool of a tool call or a tool result.
	ToolName string
	// Source is the row's own, or else the file's name, in lower case.
	Source string
	Lang   string
	// The rest is read only if the Options ask for labels.
	Harmful bool
	// Lookalike marks an ordinary row that was chosen for its use of harmful rows' words.
	Lookalike bool
	// Category is the kind of harm.
	Category string
	Spans    []Span
}

// Span is a labelled part of a text, in Unicode code points.
type Span struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Type  string `json:"type"`
}

// Format is how a file is laid out.
type Format string

// The formats. Auto goes by a file's name, and then by its first line.
const (
	Auto      Format = ""
	Lines     Format = "lines"
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
)

// Options say how to read a file. The zero value reads unlabelled user input.
type Options struct {
	Format Format
	// Encoding is a name that textfile knows, or empty for UTF-8.
	Encoding string
	// TextColumn and LabelColumn name a column or key in place of the usual ones.
	TextColumn, LabelColumn string
	// Stage is for rows that name none.
	Stage decision.Stage
	// Labelled makes a row with neither a label nor spans an error.
	Labelled bool
	// Label is for rows that have none.
	Label string
}

// Read yields the rows of the file called name, and stops after an error.
// Blank rows are skipped.
func Read(r io.Reader, name string, options Options) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		decoded, err := textfile.NewReader(r, options.Encoding)
		if err != nil {
			yield(Row{}, err)
			return
		}
		lines, columns := newLineReader(decoded), newColumns(options)
		next := recordsOf(lines, cmp.Or(options.Format, formatOf(name)), columns)
		base := filepath.Base(name)
		defaults := Row{File: name, Source: strings.TrimSuffix(base, filepath.Ext(base)), Stage: cmp.Or(options.Stage, decision.StageInput)}
		for {
			rec, err := next()
			if errors.Is(err, io.EOF) {
				return
			}
			if rec.skipped {
				continue
			}
			var row Row
			if err == nil {
				row, err = rec.row(defaults, options)
			}
			if err != nil {
				yield(Row{}, fmt.Errorf("%s:%d: %w", name, cmp.Or(rec.line, lines.number), err))
				return
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}

func formatOf(name string) Format {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".jsonl", ".ndjson", ".json":
		return JSONLines
	case ".csv", ".tsv":
		return CSV
	}
	return Auto
}

// recordsOf returns a function that gives each record in turn, then io.EOF.
func recordsOf(lines *lineReader, format Format, columns columns) func() (record, error) {
	if format == Auto {
		format = formatOfFirstLine(lines, columns)
	}
	if format == CSV {
		return (&table{lines: lines, columns: columns}).next
	}
	return func() (record, error) {
		line, err := lines.nextFilled()
		switch {
		case err != nil:
			return record{}, err
		case format == JSONLines:
			return parseJSON(line, lines.number, columns)
		}
		return record{line: lines.number, values: [fieldCount]string{textField: line}}, nil
	}
}

func formatOfFirstLine(lines *lineReader, columns columns) Format {
	line, err := lines.nextFilled()
	if err != nil {
		return Lines // the next read gives the error again
	}
	lines.unread()
	if _, err := parseJSON(line, 0, columns); line[0] != '"' && !errors.Is(err, errNotJSON) {
		return JSONLines
	}
	if _, header := findHeader(line, columns); countKnown(header, slices.Concat(columns[:]...)) > 1 {
		return CSV
	}
	return Lines
}
