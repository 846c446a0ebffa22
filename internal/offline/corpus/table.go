package corpus

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// longestPreamble is how many lines of titles and notes may precede the header.
const longestPreamble = 20

// table reads CSV whose header names the column of the text.
type table struct {
	lines   *lineReader
	columns columns

	csv    *csv.Reader
	header []string
	places places
	// pending is what the CSV reader has yet to get of the latest line.
	pending string
	// start is the current row's first line, and size its bytes so far.
	start, size int
}

// findHeader returns the cells of a line that names the text's column, and the
// separator between them.
func findHeader(line string, columns columns) (separator rune, header []string) {
	for _, candidate := range ",;\t|，" {
		if cells := splitLine(line, candidate); len(cells) > len(header) && countKnown(cells, columns[textField]) > 0 {
			separator, header = candidate, cells
		}
	}
	return separator, header
}

func newCSVReader(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// splitLine takes a quote inside a cell as itself.
func splitLine(line string, separator rune) []string {
	reader := newCSVReader(strings.NewReader(line), separator)
	reader.LazyQuotes = true
	cells, _ := reader.Read()
	return cells
}

func (t *table) readHeader() error {
	for seen := 0; seen <= longestPreamble; seen++ {
		line, err := t.lines.nextFilled()
		if errors.Is(err, io.EOF) && seen > 0 {
			break
		} else if err != nil {
			return err
		}
		if separator, header := findHeader(line, t.columns); header != nil {
			t.csv, t.header = newCSVReader(t, separator), header
			t.places, err = t.columns.locate(header)
			return err
		}
	}
	t.start = 1
	return fmt.Errorf("no header row has a column %q; add one, name the messages' column with --text-column, or use --format lines",
		t.columns[textField][0])
}

// Read gives the CSV reader a line at a time, so that it never reads past its row.
func (t *table) Read(p []byte) (int, error) {
	if t.pending == "" {
		line, err := t.lines.next()
		if err != nil {
			return 0, err
		}
		if t.start == 0 && line != "" {
			t.start = t.lines.number
		}
		t.size += len(line) + 1
		if t.size > longestRow {
			return 0, errLongRow
		}
		t.pending = line + "\n"
	}
	n := copy(p, t.pending)
	t.pending = t.pending[n:]
	return n, nil
}

func (t *table) next() (record, error) {
	if t.csv == nil {
		if err := t.readHeader(); err != nil {
			return record{line: t.start}, err
		}
	}
	for {
		cells, err := t.readCells()
		rec := record{line: t.start}
		if err != nil {
			return rec, err
		}
		if len(t.header) > 1 && (slices.Equal(cells, t.header) || slices.Equal(cells, []string{"```"})) {
			continue // exports that were joined end to end, or copied from Markdown
		}
		for f, at := range t.places {
			if at >= 0 && at < len(cells) {
				rec.values[f] = cells[at]
			}
		}
		if !isBlank(rec.values[textField]) {
			return rec, nil
		}
	}
}

func (t *table) readCells() ([]string, error) {
	t.start, t.size = 0, 0
	cells, err := t.csv.Read()
	oneLine := t.start == t.lines.number
	if errors.Is(err, csv.ErrBareQuote) && oneLine {
		cells, err = splitLine(t.lines.line, t.csv.Comma), nil
	}
	var syntax *csv.ParseError
	switch {
	case errors.As(err, &syntax):
		return nil, errors.New(`a quote is not closed where its cell ends; put the cell in quotes, and write a quote inside it as ""`)
	case err != nil:
		return nil, err
	case len(cells) <= len(t.header) || isBlank(strings.Join(cells[len(t.header):], "")):
		return cells, nil
	case len(t.header) == 1 && oneLine:
		return []string{t.lines.line}, nil // with one column, a comma separates nothing
	}
	return nil, fmt.Errorf("the row has %d cells and the header has %d; put quotes around a cell that holds %q",
		len(cells), len(t.header), t.csv.Comma)
}
