// Package wordlist reads lists of keywords as people keep them: typed, exported
// from a spreadsheet, or taken from another filter.
//
// A file with one sensible reading gives what a clean list would. One with
// several is refused, with the key that settles it. No workbook is opened.
package wordlist

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/textfile"
)

var (
	workbook = i18n.Define("LIST_IS_WORKBOOK",
		`the file is a workbook, a document or an archive; save it as CSV (in Excel, "CSV UTF-8") or as plain text`,
		"这是工作簿、文档或压缩包。请另存为 CSV（Excel 中选“CSV UTF-8”）或纯文本。")
	notUnicode = i18n.Define("NOT_UNICODE",
		"the file is not Unicode text; save it as UTF-8, or say what it is with encoding: gbk (or big5, utf-16le, windows-1252)",
		"文件不是 Unicode 文本。请选择它的编码；来自中文 Windows 的文件通常是 GBK。")
	wrongEncoding = i18n.Define("WRONG_ENCODING",
		"the file is not in {encoding}; correct or remove the encoding: key", "文件不是 {encoding} 编码，请另选一种。")
	unknownEncoding = i18n.Define("UNKNOWN_ENCODING",
		"encoding {encoding:.40q} is unknown; use a name such as gbk, big5, utf-16le or windows-1252",
		"没有 {encoding} 这种编码，请用 gbk、big5、utf-16le 或 windows-1252 等名称。")
	entryTooLong = i18n.Define("LIST_ENTRY_TOO_LONG",
		"the entry {entry:.20q}… is {size} bytes and the limit is {limit}; if it is several entries, add the separator: key",
		"{entry}… 长 {size} 字节，上限是 {limit}。如果它是多个词，请选择分隔符。")
	tooManyEntries = i18n.Define("LIST_TOO_LONG",
		"the list has {count} entries and the limit is {limit}; split it between two rules", "词库有 {count} 个词，上限是 {limit}，请拆成两条规则。")
)

// The limits of a list.
const (
	MaxEntries    = 200_000
	MaxEntryBytes = 2048
)

// Options are a rule's keys for a file that is unclear.
type Options struct {
	Encoding, Separator string
	// Columns are those that hold the words: each a header's text, or a number from 1.
	Columns []string
}

// List is what was read from a file.
type List struct {
	// Entries are distinct, and in the file's order.
	Entries []string
	// Columns describes a table, even one that is refused.
	Columns []Column
	// Notes say what was left out or changed, where an author might not expect it.
	Notes []i18n.Text
}

type reader struct {
	Options
	list List
}

func (r *reader) note(text i18n.Text) { r.list.Notes = append(r.list.Notes, text) }

// document starts RTF, XML and HTML, which editors and spreadsheets also save.
var document = regexp.MustCompile(`^(?:\{\\rtf|<\?xml |(?i:<!doctype html|<html xmlns))`)

// Read reads a file. Its errors are i18n.Texts.
func Read(data []byte, options Options) (List, error) {
	text, err := Decode(data, options.Encoding)
	if err != nil {
		return List{}, err
	}
	if document.MatchString(text) {
		return List{}, workbook.With()
	}
	r := &reader{Options: options}
	lines := slices.DeleteFunc(splitLines(text), isFiller)
	read := r.readText
	if looksLikeJSON(strings.Join(lines, "\n")) {
		read = r.readJSON
	}
	entries, err := read(lines)
	if err == nil {
		r.list.Entries, err = finish(entries)
	}
	return r.list, err
}

// ReadLiterally takes each line, or each part between separators, for an entry.
// That is how lists were read when some rule sets were stored, which must still compile.
func ReadLiterally(data []byte, options Options) ([]string, error) {
	text, err := Decode(data, options.Encoding)
	if err != nil {
		return nil, err
	}
	var listed []string
	if err := json.Unmarshal([]byte(text), &listed); err == nil {
		return finish(listed)
	}
	lines := mapEach(splitLines(text), trimPadding)
	named, err := namedSeparator(options.Separator)
	if options.Separator == "" && len(lines) == 1 {
		named = commonestSeparator(lines)
	}
	entries, sizeErr := finish(mapEach(named.splitAll(lines), unquote))
	return entries, cmp.Or(err, sizeErr)
}

// Decode returns a file's text, or says how to save it.
func Decode(data []byte, encoding string) (string, error) {
	// A zip archive may be .xlsx, .ods, .numbers or .docx.
	const zipArchive, oldOffice = "PK\x03\x04", "\xD0\xCF\x11\xE0"
	if bytes.HasPrefix(data, []byte(zipArchive)) || bytes.HasPrefix(data, []byte(oldOffice)) {
		return "", workbook.With()
	}
	text, err := textfile.DecodeStrictly(data, encoding)
	switch {
	case err == nil:
		return text, nil
	case !errors.Is(err, textfile.ErrNotUTF8):
		return "", unknownEncoding.With(encoding)
	case encoding == "":
		return "", notUnicode.With()
	}
	return "", wrongEncoding.With(encoding)
}

// finish drops invisible and repeated entries, and enforces the limits.
func finish(entries []string) ([]string, error) {
	for _, entry := range entries {
		if len(entry) > MaxEntryBytes {
			return nil, entryTooLong.With(entry, len(entry), MaxEntryBytes)
		}
	}
	entries = Distinct(slices.DeleteFunc(entries, ShowsNothing))
	if len(entries) > MaxEntries {
		return nil, tooManyEntries.With(len(entries), MaxEntries)
	}
	return entries, nil
}

// ShowsNothing reports whether an entry has no visible character, and so cannot be listed.
func ShowsNothing(entry string) bool { return strings.TrimSpace(fold.Normalized.Fold(entry)) == "" }

// Distinct drops repeated words, in place.
func Distinct(words []string) []string {
	seen := make(map[string]bool, len(words))
	return slices.DeleteFunc(words, func(word string) bool {
		again := seen[word]
		seen[word] = true
		return again
	})
}

func mapEach(texts []string, change func(string) string) []string {
	changed := make([]string, len(texts))
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}

func count(texts []string, holds func(string) bool) (n int) {
	for _, text := range texts {
		if holds(text) {
			n++
		}
	}
	return n
}

// most reports whether more than half of several texts hold.
func most(texts []string, holds func(string) bool) bool {
	return len(texts) > 1 && 2*count(texts, holds) > len(texts)
}
