package wordlist

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/moderatord/moderatord/internal/decision/i18n"
)

var (
	unclearColumn = i18n.Define("LIST_UNCLEAR_COLUMN",
		"it is unclear which column holds the words; add column: with the header or the number of one or more of {columns}",
		"无法确定词在哪一列，请从这些列中选择：{columns}")
	unknownColumn = i18n.Define("LIST_UNKNOWN_COLUMN",
		"the file has no column {column:.40q}; set column: to the header or the number of one of {columns}",
		"文件里没有 {column} 这一列，请从这些列中选择：{columns}")
	rowTooWide = i18n.Define("LIST_ROW_TOO_WIDE",
		"the row {row:.60q} has more cells than the header; "+
			`put "quotes" around a cell that holds the separator, or add column: {number} if the words are whole`,
		"{row} 这一行比表头多出几格。含有分隔符的单元格要加英文引号；如果词是完整的，请选择第 {number} 列。")
	columnChosen = i18n.Define("LIST_COLUMN_CHOSEN",
		"the entries are those of column {column:.40q}; add column: to choose another", "词取自 {column} 列，其他列不算。")
)

const (
	// sampleSize is how many rows stand for a table.
	sampleSize = 20
	shownCells = 5
	// maxColumns bounds the columns that are looked at, since a whole list may stand on one line.
	maxColumns = 64
)

// Column describes one column of a table.
type Column struct {
	// Header is empty if the table has none.
	Header string `json:"header"`
	// Sample holds its first few cells that are not blank.
	Sample []string `json:"sample"`
	// Chosen says that the entries came from it.
	Chosen bool `json:"chosen"`
}

type table struct {
	// header is nil if there is none.
	header []string
	rows   [][]string
	// skipped counts the header and the rows above it.
	skipped int
	// titlesAreSure says that no row above the header could be an entry.
	titlesAreSure bool
}

var total = regexp.MustCompile(`(?i)^(?:(?:grand )?total|合计|总计)[:：]?$`)

func (r *reader) newTable(rows [][]string) table {
	at := r.findHeader(rows)
	if at < 0 {
		return table{rows: rows}
	}
	t := table{header: rows[at], skipped: at + 1}
	t.titlesAreSure = !slices.ContainsFunc(rows[:at], func(row []string) bool { return !isTitle(strings.Join(row, "")) })
	// Files that were joined repeat their header.
	t.rows = slices.DeleteFunc(rows[at+1:], func(row []string) bool { return slices.Equal(row, t.header) })
	if last := len(t.rows) - 1; last > 0 && total.MatchString(cellAt(t.rows[last], 0)) && slices.ContainsFunc(t.rows[last], isFigure) {
		t.rows = t.rows[:last]
	}
	return t
}

func cellAt(row []string, at int) string {
	if at < len(row) {
		return row[at]
	}
	return ""
}

func (t table) width() int {
	width := len(t.header)
	for _, row := range t.rows {
		width = max(width, len(row))
	}
	return width
}

// column returns the cells that are not blank.
func (t table) column(at int) (cells []string) {
	for _, row := range t.rows {
		if cell := cellAt(row, at); cell != "" {
			cells = append(cells, cell)
		}
	}
	return cells
}

// figure is a row number, a weight, a date or a tick. A phone or account number may be an entry.
var figure = regexp.MustCompile(`(?i)^(?:[-+]?\d{1,6}(?:[.,]\d*)?%?|\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}[日 T:\d]*|true|false)$`)

func isFigure(cell string) bool {
	return startsWithAny(cell, "0123456789-+tTfF") && figure.MatchString(cell)
}

// holdsFigures reports whether a column has nothing else.
func holdsFigures(rows [][]string, at int) bool {
	return !slices.ContainsFunc(rows, func(row []string) bool { return cellAt(row, at) != "" && !isFigure(row[at]) })
}

// textColumns returns those that hold more than figures.
func (t table) textColumns() (columns []int) {
	for at := range min(t.width(), maxColumns) {
		if !holdsFigures(t.rows, at) {
			columns = append(columns, at)
		}
	}
	return columns
}

func (t table) onlyTextColumn() (at int, ok bool) {
	if columns := t.textColumns(); len(columns) == 1 && t.width() <= maxColumns {
		return columns[0], true
	}
	return 0, false
}

// isRegular reports whether there are several rows, all of one width.
func (t table) isRegular() bool {
	return len(t.rows) > 1 && len(t.rows[0]) > 1 && !slices.ContainsFunc(t.rows, func(row []string) bool { return len(row) != len(t.rows[0]) })
}

// hasSideColumn reports whether a column holds figures, or a few values over and over.
func (t table) hasSideColumn() bool {
	for at := range min(t.width(), maxColumns) {
		cells := t.column(at)
		if len(cells) > 1 && (holdsFigures(t.rows, at) || 4*len(Distinct(slices.Clone(cells))) <= 3*len(cells)) {
			return true
		}
	}
	return false
}

// readUnderHeader reads the column whose header says that it holds the words.
func (r *reader) readUnderHeader(t table) ([]string, error) {
	columns := t.textColumns()
	for _, test := range []func(string) bool{namesWords, namesVaguely} {
		named := slices.DeleteFunc(slices.Clone(columns), func(at int) bool { return !test(cellAt(t.header, at)) })
		if len(named) > 0 {
			columns = named
			break
		}
	}
	if at := slices.IndexFunc(t.header, namesWords); at >= 0 && count(t.header, namesWords) == 1 {
		columns = []int{at} // even if all its words are numbers
	}
	if len(columns) != 1 || namesSide(cellAt(t.header, columns[0])) {
		r.describe(t)
		return nil, unclearColumn.With(t.names())
	}
	// A phrase with a separator in it, and no quotes, would be cut short.
	for _, row := range t.rows {
		if len(row) > len(t.header) && slices.ContainsFunc(row[len(t.header):], isFilled) {
			r.describe(t)
			return nil, rowTooWide.With(strings.Join(row, ", "), columns[0]+1)
		}
	}
	return r.take(t, columns[0])
}

// readColumns reads those that the column key names.
func (r *reader) readColumns(t table) ([]string, error) {
	var columns []int
	for _, name := range r.Columns {
		at := t.find(name)
		if at < 0 {
			r.describe(t)
			return nil, unknownColumn.With(name, t.names())
		}
		columns = append(columns, at)
	}
	slices.Sort(columns)
	return r.take(t, slices.Compact(columns)...)
}

// find returns the index of the column with a header or a number, or -1.
func (t table) find(name string) int {
	if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= t.width() {
		return n - 1
	}
	return indexOf(t.header, name)
}

// take returns the entries of some columns.
func (r *reader) take(t table, columns ...int) (entries []string, _ error) {
	r.describe(t, columns...)
	for _, at := range columns {
		lines := splitLines(strings.Join(t.column(at), "\n")) // a cell may have several
		entries = append(entries, r.clean(mapEach(lines, cutComment))...)
	}
	if len(r.Columns) == 0 && len(r.list.Columns) > 1 {
		r.note(columnChosen.With(cmp.Or(cellAt(t.header, columns[0]), strconv.Itoa(columns[0]+1))))
	}
	return entries, nil
}

func (r *reader) describe(t table, chosen ...int) {
	top := table{rows: t.rows[:min(len(t.rows), sampleSize)]}
	for at := range min(t.width(), maxColumns) {
		cells := top.column(at)
		sample := append([]string{}, cells[:min(len(cells), shownCells)]...)
		r.list.Columns = append(r.list.Columns, Column{cellAt(t.header, at), sample, slices.Contains(chosen, at)})
	}
}

// names lists the columns by number, each with its header or its first cell.
func (t table) names() string {
	const shown = 10
	var names []string
	for at := range min(t.width(), shown) {
		names = append(names, fmt.Sprintf("%d %.20q", at+1, cmp.Or(cellAt(t.header, at), cellAt(t.column(at), 0))))
	}
	return strings.Join(names, ", ")
}
