package secrets

import (
	"cmp"
	"iter"
	"strings"
	"unicode"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

// A table is one whose header names a secret: CSV, Markdown, HTML, a database
// client's output, or tuples as in SQL's INSERT and a JSON list of rows.
type table struct {
	delimiter string
	// opener is the bracket before each tuple, or 0 if rows are lines.
	opener  byte
	columns int
	kinds   [maxColumns]kind
	// link is element in a data file, where even a plain word is a value.
	link link
	// nextRow is the end of the last row that was read.
	nextRow int
}

const (
	maxColumns = 64
	// These are the delimiters of columns that are aligned with spaces, and of HTML's cells.
	aligned, cellTag = "  ", "</t"
)

var delimiters = []string{",", ";", "|", "\t", "│", cellTag}

func (t *table) active() bool { return t.columns > 0 }

var headerBytes = lex.ClassOf("A-Za-z0-9_ \t.,;|\"'`*#/\x80-\xff-")

// readHeader starts a table if the name is one of a row of names.
func (s *scanner) readHeader(n name) {
	if n.kind < token || s.table.active() && n.start < s.table.nextRow {
		return
	}
	delimiter := s.delimiterBeside(n)
	if delimiter == "" {
		return
	}
	start, end := n.start-headerBytes.Suffix(s.text[:n.start], maxLine), s.skip(n.end, headerBytes, maxLine)
	if delimiter == cellTag {
		start = max(0, n.start-maxLine)
		start, end = s.htmlRow(start + max(0, strings.LastIndex(s.text[start:n.start], "<tr")))
	}
	header := s.text[start:end]
	t := table{delimiter: delimiter, link: nearby, nextRow: end}
	if (delimiter == "," || delimiter == ";") && !strings.Contains(header, delimiter+" ") {
		t.link = element
	}
	switch b := s.at(end); {
	case delimiter == cellTag:
	case delimiter == "," && (b == ')' && s.at(start-1) == '(' || b == ']' && s.at(start-1) == '['):
		t.opener, t.link, t.nextRow = s.at(start-1), nearby, end+1
	case b != '\n' && b != '\r' || strings.HasSuffix(header, ",") || strings.HasSuffix(header, ";"):
		return
	case strings.HasPrefix(header, "\t") || strings.Contains(header, "\t\t"):
		return // indented code
	case strings.Count(header, `"`)%2 == 1:
		header = header[strings.IndexByte(header, '"')+1:] // the table is in a string
	}
	titles := 0
	for cell := range splitRow(header, delimiter) {
		title := header[cell.start:cell.end]
		if t.columns == maxColumns || len(title) > maxName || strings.Count(title, " ") > 3 {
			return
		}
		if column := cmp.Or(chineseName(title), classify(title, "")); column.kind >= token && !column.suffixed {
			t.kinds[t.columns] = column.kind
		}
		if strings.ContainsFunc(title, unicode.IsLetter) {
			titles++
		}
		t.columns++
	}
	if titles > 1 && end > n.start {
		s.table = t
	}
}

// delimiterBeside returns the delimiter that makes the name the end of a cell, if any.
func (s *scanner) delimiterBeside(n name) string {
	end := s.skipAny(n.end, `"`, "'", "`", "**")
	next := s.skip(end, space, maxName)
	if after := s.skipAny(next, delimiters...); after > next {
		return strings.ToLower(s.text[next:after])
	}
	if b := s.at(next); b != '\n' && b != '\r' && b != ')' && b != ']' {
		if next-end >= len(aligned) && b != '=' && b != ':' {
			return aligned
		}
		return ""
	}
	before := s.text[n.start-headerBytes.Suffix(s.text[:n.start], maxName) : n.start]
	found, last := "", -1
	for _, delimiter := range delimiters {
		if i := strings.LastIndex(before, delimiter); i > last {
			found, last = delimiter, i
		}
	}
	if found == "" && strings.Contains(strings.TrimLeft(before, " "), aligned) {
		return aligned
	}
	return found
}

var space = lex.ClassOf(" ")

// htmlRow returns the span of the cells of the <tr> that starts soon after i. It is empty if there is none.
func (s *scanner) htmlRow(i int) (start, end int) {
	for start = i; !s.has(start, "<tr"); start++ {
		if start-i > maxName || s.at(start) == 0 {
			return 0, 0
		}
	}
	for end = start + 1; !s.has(end, "</tr"); end++ {
		if end-start > 8*maxLine || s.at(end) == 0 || s.has(end, "<tr") {
			return 0, 0
		}
	}
	return start, end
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
		if (strings.Contains(row, "---") || strings.Contains(row, "──")) && !strings.ContainsFunc(row, unicode.IsLetter) {
			return // a rule under the header
		}
	}
	column := 0
	for cell := range splitRow(row, t.delimiter) {
		if column < t.columns && t.kinds[column] != noSecret && (t.opener == 0 || cell.quoted) {
			value := literal{text: row[cell.start:cell.end], start: start + cell.start, after: start + cell.end, quoted: cell.quoted}
			// Declarations in code are aligned like a table.
			declared := (t.delimiter == aligned || t.delimiter == "\t") && isName(value.text) && !hasLongNumber(value.text)
			if !declared && !strings.Contains(value.text, " ") {
				s.judge(field{name: name{text: "column", kind: t.kinds[column]}, link: t.link, value: value})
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
	if s.table.delimiter == cellTag {
		return s.htmlRow(s.table.nextRow)
	}
	if s.table.opener == 0 {
		start = s.skipAny(s.table.nextRow, "\r\n", "\n")
		if start == s.table.nextRow {
			return 0, 0
		}
		end = s.skip(start, lineBytes, unlimited)
		// If the table is in a string, its last row ends with that.
		for i := start; i < end; i++ {
			if s.text[i] == '"' && s.isJSONQuote(i) {
				return start, i
			}
		}
		if row := s.text[start:end]; strings.Count(row, `"`) == 1 {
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
func splitRow(row, delimiter string) iter.Seq[cell] {
	return func(yield func(cell) bool) {
		if delimiter == aligned {
			row = strings.TrimRight(row, " \r")
		}
		for start := 0; start <= len(row); {
			start += space.Prefix(row[start:])
			end := start
			if start < len(row) && quotes[row[start]] {
				end += 1 + strings.IndexByte(row[start+1:], row[start])
			}
			if size := strings.Index(row[end:], delimiter); size >= 0 {
				end += size
			} else {
				end = len(row)
			}
			next := end + len(delimiter)
			if delimiter == cellTag {
				end = start + len(strings.TrimSuffix(row[start:end], "</code>"))
				start += strings.LastIndexByte(row[start:end], '>') + 1
			}
			if !yield(trimCell(row, start, end)) {
				return
			}
			start = next
		}
	}
}

func trimCell(row string, start, end int) cell {
	start += spaces.Prefix(row[start:end])
	text := strings.TrimRight(row[start:end], " \t\r\n")
	for _, pair := range quotePairs {
		if len(text) >= len(pair[0])+len(pair[1]) && strings.HasPrefix(text, pair[0]) && strings.HasSuffix(text, pair[1]) {
			return cell{start + len(pair[0]), start + len(text) - len(pair[1]), true}
		}
	}
	return cell{start: start, end: start + len(text)}
}
