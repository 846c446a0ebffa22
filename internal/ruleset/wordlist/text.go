package wordlist

import (
	"slices"
	"strings"
	"unicode"

	"github.com/moderatord/moderatord/internal/decision/i18n"
)

var (
	twoSeparators = i18n.Define("LIST_TWO_SEPARATORS",
		"entries could be parted by a {one} or a {other}; say which, as in separator: {one}", "无法确定词是用哪种符号分隔的，请选择分隔符。")
	spacedLine = i18n.Define("LIST_SPACED_LINE",
		"the file is one line of words with a space between them; "+
			"add separator: space if it parts the entries, or separator: line if each line is one entry",
		"文件只有一行，词之间是空格。请选择分隔符：按空格分词，或整行算一个词。")
	crowdedLine = i18n.Define("LIST_CROWDED_LINE",
		"lines hold several parts with a {name} between them; "+
			"add separator: {name} if it parts the entries, or separator: line if each line is one entry",
		"有的行包含多个部分。请选择分隔符：每部分算一个词，或每行算一个词。")
	severalColumns = i18n.Define("LIST_SEVERAL_COLUMNS",
		"lines hold several parts with a {name} between them; "+
			"add column: 1 (or the number or header of the column with the words), "+
			"separator: {name} if every part is an entry, or separator: line if each line is one",
		"文件有多列。请选择词所在的列；如果每一部分都是词，或每行是一个词，请选择分隔符。")
	sideColumn = i18n.Define("LIST_SIDE_COLUMN",
		"a column holds numbers or categories rather than words; add column: with the number of the one that holds the words",
		"有一列是编号或类别，不是词。请选择词所在的列。")
	unclearHeader = i18n.Define("LIST_UNCLEAR_HEADER",
		"{header:.40q} looks like a header below a title; add column: {header} if it is one, or separator: line if each line is an entry",
		"{header} 像是标题下面的表头。如果是，请选择这一列；如果每行都是词，请把分隔符设为换行。")
	unclearRemark = i18n.Define("LIST_UNCLEAR_REMARK",
		"the line {line:.60q} may be a word and then a note or a weight; "+
			"add column: 1 to keep only the first part of such lines, or separator: line if each line is one entry",
		"{line} 这一行可能是一个词加上备注或权重。请选择第 1 列以只保留前一部分；如果每行是一个词，请把分隔符设为换行。")
	headerSkipped = i18n.Define("LIST_HEADER_SKIPPED",
		"{header:.40q} is taken for a header, and is not an entry", "{header} 被当作表头，不算作词。")
	weightsDropped = i18n.Define("LIST_WEIGHTS_DROPPED",
		"the number after each word is dropped, so {line:.40q} is {entry:.40q}; add separator: line to keep it",
		"每个词后面的数字已去掉，例如 {line} 读作 {entry}。要保留，请把分隔符设为换行。")
	takenWhole = i18n.Define("LIST_TAKEN_WHOLE",
		"a line such as {line:.60q} is one entry, which hits only as a whole; add column: 1 if its second part is a note",
		"{line} 这样的行算作一个词，整体出现才会命中。如果后半是备注，请选择第 1 列。")
)

// A line with this many parts is hardly one entry.
const manyParts = 8

// readText reads a file that is not JSON.
func (r *reader) readText(lines []string) ([]string, error) {
	s, err := namedSeparator(r.Separator)
	if err != nil {
		return nil, err
	}
	if r.Separator == "" && looksLikeMarkup(lines) {
		return nil, markup.With()
	}
	bare := stripMarkers(mapEach(lines, cutComment))
	if s.name == "" {
		s = guessSeparator(bare)
	}
	t := r.newTable(s.rows(lines))
	switch {
	case len(r.Columns) > 0:
		if len(t.header) <= 1 && r.Separator == "" && !most(bare, s.isIn) && !strings.Contains(strings.Join(lines, ""), `"`) {
			// It is a typed list, with a note or a weight on some lines.
			t.rows = splitRemarks(stripMarkers(mapEach(lines[t.skipped:], cutComment)))
		}
		return r.readColumns(t)
	case len(t.header) > 1:
		return r.readUnderHeader(t)
	case t.header != nil && (t.titlesAreSure || r.Separator == ""):
		if !t.titlesAreSure {
			return nil, unclearHeader.With(t.header[0])
		}
		r.note(headerSkipped.With(t.header[0]))
		bare = stripMarkers(mapEach(lines[t.skipped:], cutComment))
	}
	switch {
	case isLinePerEntry(r.Separator):
		return r.clean(bare), nil
	case r.Separator != "":
		return r.readSeparated(s, t, bare)
	case len(lines) == 1 && count(t.rows[0], namesWords) == 1 && count(t.rows[0], namesSide) > 0:
		return nil, nil // a table with no rows
	case len(bare) == 1:
		return r.readOneLine(bare[0])
	case most(bare, s.isIn):
		if at, ok := t.onlyTextColumn(); ok {
			return r.take(t, at)
		}
		r.describe(t)
		return nil, severalColumns.With(s.name)
	}
	return r.readLines(bare)
}

// guessSeparator returns the only one by which the lines could be a table.
func guessSeparator(lines []string) separator {
	s := commonestSeparator(lines)
	if !most(lines, s.isIn) && most(lines, wideGaps.isIn) {
		return wideGaps
	}
	if s.name == "" && len(lines) > 0 && isSpacedHeader(lines[0]) {
		return spaces
	}
	return s
}

// readSeparated takes every part for an entry, as the separator key says,
// unless a column is plainly something else.
func (r *reader) readSeparated(s separator, t table, lines []string) ([]string, error) {
	if at, ok := t.onlyTextColumn(); ok && t.isRegular() {
		return r.take(t, at)
	}
	if t.isRegular() && t.hasSideColumn() {
		r.describe(t)
		return nil, sideColumn.With()
	}
	return r.clean(s.splitAll(lines)), nil
}

func (r *reader) readOneLine(line string) ([]string, error) {
	if label, rest, found := strings.Cut(strings.Replace(line, "：", ":", 1), ":"); found && namesWords(label) && rest != "" {
		line = rest
	}
	held := slices.DeleteFunc(slices.Clone(punctuation), func(s separator) bool { return !s.isIn(line) })
	switch {
	case len(held) > 1:
		return nil, twoSeparators.With(held[0].name, held[1].name)
	case len(held) == 1:
		return r.clean(held[0].splitAll([]string{line})), nil
	case wideGaps.isIn(line) || len(strings.Fields(line)) >= manyParts:
		return nil, spacedLine.With()
	}
	return r.readLines([]string{trimPadding(line)})
}

// readLines reads an entry from each line, unless some look like more than one.
func (r *reader) readLines(lines []string) ([]string, error) {
	for _, s := range punctuation {
		isCrowded := func(line string) bool {
			return s.isIn(line) && len(s.splitAll([]string{line})) >= manyParts && !strings.Contains(line, "://")
		}
		if slices.ContainsFunc(lines, isCrowded) {
			return nil, crowdedLine.With(s.name)
		}
	}
	if words, ok := stripWeights(lines); ok {
		r.note(weightsDropped.With(lines[0], words[0]))
		return r.clean(words), nil
	}
	if at := findRemark(lines); at >= 0 {
		r.describe(table{rows: splitRemarks(lines[at:])})
		return nil, unclearRemark.With(lines[at])
	}
	if at := slices.IndexFunc(lines, mayHoldRemark); at >= 0 {
		r.note(takenWhole.With(lines[at]))
	}
	return r.clean(lines), nil
}

// splitLines returns the lines that are not blank, with any blank cells that they have.
func splitLines(text string) []string {
	lines := strings.FieldsFunc(strings.ReplaceAll(text, "\uFEFF", ""), func(r rune) bool {
		return strings.ContainsRune("\r\n\u0085\u2028", r)
	})
	return slices.DeleteFunc(lines, func(line string) bool { return trimPadding(line) == "" })
}

func trimPadding(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",，、;；", r) })
}
