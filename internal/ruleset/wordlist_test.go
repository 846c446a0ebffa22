package ruleset

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

const cleanList = "代开发票\n刷单\nfree money\nc++\n"

func encoded(e encoding.Encoding) string {
	text, _ := e.NewEncoder().String(cleanList)
	return text
}

type listFile struct{ content, encoding, separator string }

func TestWordListsLoadAsACleanOneWould(t *testing.T) {
	for name, file := range map[string]listFile{
		"clean":           {content: cleanList},
		"BOM":             {content: "\uFEFF" + cleanList},
		"joined files":    {content: "\uFEFF代开发票\n刷单\n\uFEFFfree money\nc++"},
		"UTF-16LE":        {content: encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))},
		"UTF-16BE":        {content: encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM))},
		"GBK, named":      {content: encoded(simplifiedchinese.GBK), encoding: "GBK"},
		"mixed line ends": {content: "代开发票\r\n刷单\rfree money\nc++"},
		"trailing commas": {content: "代开发票,\r\n刷单，\nfree money,,\nc++,\n,\n"},
		"blanks":          {content: "\n 代开发票\u3000\n\n\u200B\n\t刷单\nfree money \nc++\n\n"},
		"duplicates":      {content: cleanList + cleanList},
		"one line":        {content: "代开发票, 刷单，free money,c++,\r\n"},
		"one line, bars":  {content: "代开发票|刷单|free money|c++|"},
		"quoted":          {content: "\"代开发票\",\n\"刷单\",\n\"free money\",\n\"c++\"\n"},
		"quoted line":     {content: `"代开发票","刷单","free money","c++"`},
		"JSON":            {content: "[\n \"代开发票\",\n \"刷单\", \"free money\", \"c++\"\n]"},
		"wrapped, named":  {content: "代开发票,刷单\nfree money,c++", separator: "comma"},
		"own separator":   {content: "代开发票/刷单/free money/c++", separator: "/"},
	} {
		got, err := ParseWordList([]byte(file.content), file.encoding, file.separator)
		if err != nil || !slices.Equal(got, []string{"代开发票", "刷单", "free money", "c++"}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestSymbolsInsideEntriesStay(t *testing.T) {
	want := []string{"a*b", "x|y", "1+1", "你好，世界", "http://bad.example/?a=1,2,3,4,5,6,7,8,9", "#tag"}
	if got, err := ParseWordList([]byte(strings.Join(want, "\n")), "", ""); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestUnclearWordListsNameTheKeyToSet(t *testing.T) {
	for file, want := range map[listFile]string{
		{content: encoded(simplifiedchinese.GBK)}: "encoding: gbk",
		{content: "a\x00\n\x00b\x00"}:             "encoding:",
		{content: "\x81\n", encoding: "gbk"}:      "encoding:",
		{content: "a", encoding: "gbq"}:           `encoding "gbq" is unknown`,
		{content: "a,b|c,d"}:                      "separator:",
		{content: "刷单,high\n赌博,low"}:              "separator:",
		{content: "刷单 赌博 代开发票"}:                   "separator: space",
		{content: "one\ntwo\na|b|c|d|e|f|g|h"}:    "separator: bar",
		{content: strings.Repeat("刷单/", 1000)}:    "separator:",
		{content: "a", separator: "coma"}:         "separator:",
	} {
		if _, err := ParseWordList([]byte(file.content), file.encoding, file.separator); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", file.content, err, want)
		}
	}
}

func TestWordListLimit(t *testing.T) {
	var list []byte
	for i := range MaxListEntries {
		list = fmt.Appendf(list, "w%d\n", i)
	}
	if got, err := ParseWordList(list, "", ""); err != nil || len(got) != MaxListEntries {
		t.Errorf("at the limit: %d entries, %v", len(got), err)
	}
	if _, err := ParseWordList(append(list, "more"...), "", ""); err == nil ||
		!strings.Contains(err.Error(), "200001 entries and the limit is 200000") {
		t.Errorf("past the limit: %v", err)
	}
}

func FuzzParseWordList(f *testing.F) {
	f.Add([]byte(cleanList), "")
	f.Add([]byte("\xff\xfea\x00,\x00\"\x00"), "bar")
	f.Fuzz(func(t *testing.T, data []byte, separator string) {
		entries, _ := ParseWordList(data, "", separator)
		for _, entry := range entries {
			if !utf8.ValidString(entry) || strings.TrimSpace(entry) == "" {
				t.Errorf("entry %q", entry)
			}
		}
	})
}
