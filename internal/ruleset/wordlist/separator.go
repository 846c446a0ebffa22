package wordlist

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/decision/i18n"
)

var unknownSeparator = i18n.Define("UNKNOWN_SEPARATOR",
	"separator: {separator:.20q} is unknown; use line, comma, bar, semicolon, tab, space, or the characters themselves",
	"没有 {separator} 这种分隔符。请用 line、comma、bar、semicolon、tab、space，或直接写出分隔字符。")

// A separator is a set of characters that part a line. The zero value parts nothing.
type separator struct {
	name, characters string
	// gap, if set, is what parts a line instead.
	gap *regexp.Regexp
}

var (
	spaces = separator{name: "space", characters: " \u3000"}
	// wideGaps part columns that were lined up by hand, but not the words of a phrase.
	wideGaps = separator{name: "space", gap: regexp.MustCompile(`\S([ \x{3000}]{2,})\S|\p{Han}{2}([ \x{3000}])\p{Han}{2}`)}
	// punctuation is in order of how unlikely each is to be part of an entry.
	punctuation = []separator{
		{name: "tab", characters: "\t"},
		{name: "comma", characters: ",，、"},
		{name: "semicolon", characters: ";；"},
		{name: "bar", characters: "|｜"},
	}
)

// namedSeparator reads the separator key.
func namedSeparator(name string) (separator, error) {
	if name == "" || isLinePerEntry(name) {
		return separator{}, nil
	}
	for _, s := range append([]separator{spaces}, punctuation...) {
		if name == s.name {
			return s, nil
		}
	}
	if strings.ContainsFunc(name, unicode.IsLetter) {
		return separator{}, unknownSeparator.With(name)
	}
	return separator{name: name, characters: name}, nil
}

func isLinePerEntry(name string) bool { return name == "line" || name == "newline" || name == "\n" }

// commonestSeparator returns the one that the most lines hold.
func commonestSeparator(lines []string) (commonest separator) {
	highest := 0
	for _, s := range punctuation {
		if n := count(lines, s.isIn); n > highest {
			commonest, highest = s, n
		}
	}
	return commonest
}

// isIn takes a line without its padding.
func (s separator) isIn(line string) bool {
	if s.gap != nil {
		ascii := utf8.RuneCountInString(line) == len(line)
		return (strings.Contains(line, "  ") || !ascii && strings.ContainsAny(line, spaces.characters)) &&
			s.gap.MatchString(line) && !isEnclosed(line)
	}
	return strings.ContainsAny(line, s.characters) && !isEnclosed(line)
}

func (s separator) has(r rune) bool { return strings.ContainsRune(s.characters, r) }

// splitAll returns the parts of all lines that are not blank.
func (s separator) splitAll(lines []string) (parts []string) {
	for _, line := range lines {
		parts = append(parts, mapEach(strings.FieldsFunc(line, s.has), trimPadding)...)
	}
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

// rows parts lines into cells, which keep their places when one is blank.
func (s separator) rows(lines []string) [][]string {
	if rows, ok := s.readCSV(lines); ok {
		return rows
	}
	rows := make([][]string, len(lines))
	for i, line := range lines {
		rows[i] = mapEach(s.cells(line), func(cell string) string { return unquote(trimPadding(cell)) })
	}
	return rows
}

func (s separator) cells(line string) (cells []string) {
	switch {
	case s.gap != nil:
		for at := s.gap.FindStringSubmatchIndex(line); at != nil; at = s.gap.FindStringSubmatchIndex(line) {
			cells, line = append(cells, line[:max(at[2], at[4])]), line[max(at[3], at[5]):]
		}
		return append(cells, line)
	case s.name == "space":
		return strings.FieldsFunc(line, s.has)
	case s.name == "bar": // a Markdown table has bars on the outside too
		line = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(line), "|"), "|")
	}
	return strings.Split(strings.Map(func(r rune) rune {
		if s.has(r) {
			return '\n'
		}
		return r
	}, line), "\n")
}

// readCSV reads what a spreadsheet wrote, where a quoted cell may hold anything
// and only the ASCII form of a separator parts cells.
func (s separator) readCSV(lines []string) (rows [][]string, ok bool) {
	text := strings.Join(lines, "\n")
	if !slices.Contains([]string{"tab", "comma", "semicolon"}, s.name) || !strings.Contains(text, s.characters[:1]) {
		return nil, false
	}
	table := csv.NewReader(strings.NewReader(text))
	table.Comma, table.FieldsPerRecord, table.TrimLeadingSpace = rune(s.characters[0]), -1, s.name != "tab"
	rows, err := table.ReadAll()
	for i, row := range rows {
		rows[i] = mapEach(row, trimPadding)
	}
	return rows, err == nil
}
