package secrets

import (
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

// A table is one whose header names a secret: CSV, Markdown, a database
// client's output, or tuples as in SQL's INSERT and a JSON list of rows.
type table struct {
	// delimiter is a space where columns are aligned with two or more.
	delimiter byte
	// opener is the bracket before each tuple, or 0 if rows are lines.
	opener  byte
	columns int
	kinds   [maxColumns]kind
	// nextRow is the end of the last row that was read.
	nextRow int
}

const maxColumns = 64

func (t *table) active() bool { return t.columns > 0 }

var (
	headerBytes = lex.ClassOf("A-Za-z0-9_ \t.,;|\"'`*#/\x80-\xff-")
	ruleBytes   = lex.ClassOf(" \t\r|:+=-")
)

// readHeader starts a table if the name is one of a row of names.
func (s *scanner) readHeader(n name) {
	if n.kind < token || s.table.active() && n.start < s.table.nextRow {
		return
	}
	delimiter := s.delimiterBeside(n)
	if delimiter == 0 {
		return
	}
	start, end := n.start-headerBytes.Suffix(s.text[:n.start], maxLine), s.skip(n.end, headerBytes, maxLine)
	t := table{delimiter: delimiter, nextRow: end}
	header := s.text[start:end]
	switch b := s.at(end); {
	case delimiter == ',' && (b == ')' && s.at(start-1) == '(' || b == ']' && s.at(start-1) == '['):
		t.opener, t.nextRow = s.at(start-1), end+1
	case b != '\n' && b != '\r' || strings.HasSuffix(header, ",") || strings.HasSuffix(header, ";"):
		return
	case strings.Count(header, `"`)%2 == 1:
		header = header[strings.IndexByte(header, '"')+1:] // the table is in a string
	}
	for cell := range splitRow(header, delimiter) {
		title := header[cell.start:cell.end]
		if t.columns == maxColumns || len(title) > maxName || strings.Count(title, " ") > 3 {
			return
		}
		if column := classifyTitle(title); column.kind >= token && !column.suffixed {
			t.kinds[t.columns] = column.kind
		}
		t.columns++
	}
	if t.columns > 1 {
		s.table = t
	}
}

func classifyTitle(title string) name {
	for _, term := range chineseNames {
		if strings.HasSuffix(title, term.text) {
			return name{kind: term.kind}
		}
	}
	return classify(title, "")
}

// delimiterBeside returns the delimiter that makes a cell's end of the name, or 0.
func (s *scanner) delimiterBeside(n name) byte {
	end := s.skipAny(n.end, `"`, "'", "`", "**")
	switch b := s.at(s.skipAny(end, " ")); b {
	case ',', ';', '|', '\t':
		return b
	case ' ':
		if b := s.at(s.skipBlanks(end)); b == '|' {
			return b
		} else if b != '=' && b != ':' {
			return ' '
		}
	case '\n', '\r', ')', ']':
		before := s.text[max(0, n.start-maxName):n.start]
		before = before[len(before)-headerBytes.Suffix(before, maxName):]
		if i := strings.LastIndexAny(before, ",;|\t"); i >= 0 {
			return before[i]
		}
		if strings.Contains(strings.TrimLeft(before, " "), "  ") {
			return ' '
		}
	}
	return 0
}

var betweenTuples, tupleBytes = lex.ClassOf("A-Za-z \t\r\n,\":"), lex.ClassOf("\x01-\t\x0b-!#-&*-Z\\^-\xff")

// readRow judges the cells of the table's next row, or ends the table.
func (s *scanner) readRow() {
	t := &s.table
	start, end := s.nextRow()
	row := s.text[start:end]
	t.nextRow = end + 1
	if t.opener == 0 {
		t.nextRow = end
		// A line number's tab may stand before a rule.
		if strings.Contains(row, "--") && ruleBytes.HasAll(strings.TrimLeft(row, " 0123456789")) {
			return
		}
	}
	column := 0
	for cell := range splitRow(row, t.delimiter) {
		if column < t.columns && t.kinds[column] != noSecret && (t.opener == 0 || cell.quoted) {
			value := literal{text: row[cell.start:cell.end], start: start + cell.start, after: start + cell.end, quoted: cell.quoted}
			if !strings.Contains(value.text, " ") {
				s.judge(field{name: name{text: "column", kind: t.kinds[column]}, link: nearby, value: value})
			}
		}
		column++
	}
	if column != t.columns {
		s.found, *t = s.found[:0], table{}
	}
}

// nextRow returns the span of the line or tuple after the last one. It is empty if there is none.
func (s *scanner) nextRow() (start, end int) {
	if s.table.opener == 0 {
		start = s.skipAny(s.table.nextRow, "\r\n", "\n")
		if start == s.table.nextRow {
			return 0, 0
		}
		end = s.skip(start, lineBytes, unlimited)
		// If the table is in a string, its last row ends with that.
		if row := s.text[start:end]; strings.Count(row, `"`)%2 == 1 {
			end = start + strings.IndexByte(row, '"')
		}
		return start, end
	}
	start = s.skip(s.table.nextRow, betweenTuples, 32)
	if s.at(start) != s.table.opener {
		return 0, 0
	}
	start = s.skipAny(start+1, "[")
	depth := 0
	for end = s.skip(start, tupleBytes, unlimited); ; end = s.skip(end+1, tupleBytes, unlimited) {
		switch b := s.at(end); b {
		case '"', '\'':
			closing, closed := s.closingQuote(end+1, s.text[end:end+1])
			if !closed {
				return 0, 0
			}
			end = closing
		case '(', '[':
			depth++
		case ')', ']':
			if depth == 0 {
				return start, end
			}
			depth--
		default:
			return 0, 0
		}
	}
}

type cell struct {
	start, end int
	quoted     bool
}

// splitRow yields a row's cells, without their padding and quotes.
func splitRow(row string, delimiter byte) func(yield func(cell) bool) {
	return func(yield func(cell) bool) {
		if delimiter == ' ' {
			row = strings.TrimRight(row, " \r")
		}
		for start := 0; start <= len(row); {
			for start < len(row) && row[start] == ' ' {
				start++
			}
			end := start
			if start < len(row) && quotes[row[start]] {
				end += 1 + strings.IndexByte(row[start+1:], row[start])
			}
			for end < len(row) && (row[end] != delimiter || delimiter == ' ' && row[end+1] != ' ') {
				end++
			}
			if !yield(trimCell(row, start, end)) {
				return
			}
			start = end + 1
		}
	}
}

func trimCell(row string, start, end int) cell {
	text := strings.TrimRight(row[start:end], " \t\r")
	for _, pair := range quotePairs {
		if len(text) >= len(pair[0])+len(pair[1]) && strings.HasPrefix(text, pair[0]) && strings.HasSuffix(text, pair[1]) {
			return cell{start + len(pair[0]), start + len(text) - len(pair[1]), true}
		}
	}
	return cell{start: start, end: start + len(text)}
}
