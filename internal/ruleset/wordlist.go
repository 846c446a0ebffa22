package ruleset

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/textfile"
)

var (
	notUnicode = i18n.Define("NOT_UNICODE",
		"the file is not Unicode text; save it as UTF-8, or say what it is with encoding: gbk (or big5, utf-16le, windows-1252)",
		"文件不是 Unicode 文本。请选择它的编码；来自中文 Windows 的文件通常是 GBK。")
	wrongEncoding = i18n.Define("WRONG_ENCODING",
		"the file is not in {encoding}; correct or remove the encoding: key", "文件不是 {encoding} 编码，请另选一种。")
)

// A listSeparator is a set of characters that part the entries of a line.
type listSeparator struct{ name, characters string }

var listSeparators = []listSeparator{
	{"comma", ",，、"},
	{"bar", "|｜"},
	{"semicolon", ";；"},
	{"tab", "\t"},
}

// A line with this many parts is hardly one entry.
const manyParts = 8

var spacedChinese = regexp.MustCompile(`\p{Han}{2}[ \x{3000}]+\p{Han}{2}`)

// ParseWordList returns the distinct entries of a word-list file. Entries stand
// one to a line, or all on one line; separator is needed where that is unclear.
func ParseWordList(data []byte, encoding, separator string) ([]string, error) {
	text, err := textfile.DecodeStrictly(data, encoding)
	switch {
	case err != nil && !errors.Is(err, textfile.ErrNotUTF8):
		return nil, err
	case err != nil && encoding == "":
		return nil, notUnicode.With()
	case err != nil:
		return nil, wrongEncoding.With(encoding)
	}

	var entries []string
	if json.Unmarshal([]byte(text), &entries) != nil {
		entries, err = splitEntries(text, separator)
		if err != nil {
			return nil, err
		}
	}
	kept := entries[:0]
	for _, entry := range entries {
		if len(entry) > MaxEntryBytes {
			return nil, fmt.Errorf("the entry %.20q… is %d bytes and the limit is %d; if it is several entries, add the separator: key",
				entry, len(entry), MaxEntryBytes)
		}
		if !ShowsNothing(entry) {
			kept = append(kept, entry)
		}
	}
	kept = distinct(kept)
	if len(kept) > MaxListEntries {
		return nil, fmt.Errorf("the list has %d entries and the limit is %d; split it between two rules", len(kept), MaxListEntries)
	}
	return kept, nil
}

func splitEntries(text, separator string) ([]string, error) {
	lines := splitOn(text, "\r\n\u0085\u2028")
	characters, err := separatorCharacters(lines, separator)
	if err != nil {
		return nil, err
	}
	if characters != "" {
		lines = splitOn(strings.Join(lines, "\n"), "\n"+characters)
	}
	for i, line := range lines {
		lines[i] = unquote(line)
	}
	return lines, nil
}

// splitOn returns the parts of text without the space and commas around them.
func splitOn(text, characters string) []string {
	var parts []string
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(characters, r) }) {
		part = strings.TrimFunc(part, isPadding)
		if part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// isPadding includes the byte order mark, which joining files leaves inside one.
func isPadding(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune(",，、;；\uFEFF", r)
}

// unquote undoes a spreadsheet's quoting.
func unquote(entry string) string {
	if !isQuoted(entry) {
		return entry
	}
	return strings.TrimSpace(strings.ReplaceAll(entry[1:len(entry)-1], `""`, `"`))
}

var quoted = regexp.MustCompile(`^"(?:[^"]|"")*"$`)

func isQuoted(entry string) bool { return entry[0] == '"' && quoted.MatchString(entry) }

// separatorCharacters returns what parts the entries within a line, if anything.
func separatorCharacters(lines []string, named string) (string, error) {
	switch named {
	case "":
		return inferSeparator(lines)
	case "line", "newline", "\n":
		return "", nil
	case "space":
		return " \u3000", nil
	}
	for _, s := range listSeparators {
		if named == s.name {
			return s.characters, nil
		}
	}
	if strings.ContainsFunc(named, unicode.IsLetter) {
		return "", fmt.Errorf("separator: %.20q is unknown; use line, comma, bar, semicolon, tab, space, or the characters themselves", named)
	}
	return named, nil
}

func inferSeparator(lines []string) (string, error) {
	var candidates []listSeparator
	for _, s := range listSeparators {
		holding, crowded := 0, false
		for _, line := range lines {
			if strings.ContainsAny(line, s.characters) && !isQuoted(line) {
				holding++
				crowded = crowded || len(splitOn(line, s.characters)) >= manyParts && !strings.Contains(line, "://")
			}
		}
		if crowded || 2*holding > len(lines) {
			candidates = append(candidates, s)
		}
	}
	const remedy = "add separator: %s if it parts the entries, or separator: line if each line is one entry"
	switch {
	case len(candidates) > 1:
		return "", fmt.Errorf("entries could be parted by a %s or a %s; say which, as in separator: %[1]s",
			candidates[0].name, candidates[1].name)
	case len(candidates) == 1 && len(lines) > 1:
		return "", fmt.Errorf("lines hold several parts with a %s between them; "+remedy, candidates[0].name, candidates[0].name)
	case len(candidates) == 1:
		return candidates[0].characters, nil
	case len(lines) == 1 && (spacedChinese.MatchString(lines[0]) || len(strings.Fields(lines[0])) >= manyParts):
		return "", fmt.Errorf("the file is one line of words with a space between them; "+remedy, "space")
	}
	return "", nil
}
