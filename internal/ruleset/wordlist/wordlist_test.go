package wordlist

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/moderatord/moderatord/internal/decision/i18n"
)

const cleanList = "代开发票\n刷单\nfree money\nc++\n"

func encoded(e encoding.Encoding) string {
	text, _ := e.NewEncoder().String(cleanList)
	return text
}

type listFile struct{ content, encoding, separator, column string }

func (f listFile) read() (List, error) {
	return Read([]byte(f.content), Options{f.encoding, f.separator, strings.Fields(f.column)})
}

var clean = strings.Split(strings.TrimSpace(cleanList), "\n")

// each writes a line for each clean word, with its number for {n}.
func each(format string) (lines string) {
	for i, word := range clean {
		lines += strings.NewReplacer("{w}", word, "{n}", fmt.Sprint(i+1)).Replace(format) + "\r\n"
	}
	return lines
}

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

		"header":                      {content: "Word\n" + cleanList},
		"Chinese header":              {content: "敏感詞：\n" + cleanList},
		"title and header":            {content: "客服群违禁词列表（3月）\n\n关键词\n" + cleanList},
		"unknown header, named":       {content: "Junk\n" + cleanList, column: "junk"},
		"header over one line":        {content: "Banned words:\n代开发票, 刷单, free money, c++"},
		"label on one line":           {content: "屏蔽词：代开发票、刷单、free money、c++"},
		"categories":                  {content: "word,category\n" + each("{w},fraud")},
		"words second":                {content: "序号,敏感词,分类,备注\n" + each("{n},{w},违禁词,")},
		"unknown header over numbers": {content: "#;Junk\n" + each("{n};{w}")},
		"vague header":                {content: "label\ttext\n" + each("spam\t{w}")},
		"titles over a table":         {content: "Exported,2026-03-01\n,\nid,word,level\n" + each("{n},{w},high") + "Total,4,"},
		"joined tables":               {content: strings.Repeat("word,level\n"+each("{w},high"), 2)},
		"quoted notes":                {content: "note,word\n" + each("\"see # {n},\nand \"\"more\"\"\",{w}")},
		"stray quote":                 {content: "word,note\n" + each("{w},\"5 inch")},
		"notes under a header":        {content: "word,note\n代开发票\n刷单,seen twice\nfree money,\nc++"},
		"Excel's sep":                 {content: "sep=;\nword;note\n" + each("{w};a, b")},
		"Markdown table":              {content: "| Word | Level |\n|---|:---:|\n" + each("| {w} | 2 |")},
		"spaced table":                {content: "word         note\n" + each("{w}   old one")},
		"table, separator named":      {content: "word,category\n" + each("{w},fraud"), separator: "comma"},
		"table, line named":           {content: "word,category\n" + each("{w},fraud"), separator: "line"},
		"row numbers":                 {content: each("{n},{w}")},
		"row numbers, named":          {content: each("{n},{w}"), separator: "comma"},
		"dates":                       {content: each("{w}\t2026/3/{n}\t0.5")},
		"blank first column":          {content: each(",{w},")},
		"column by number":            {content: each("诈骗,{w},x"), column: "2"},
		"number below a header":       {content: "type,word\n" + each("fraud,{w}"), column: "2"},
		"column by header":            {content: "甲,乙\n" + each("x,{w}"), column: "乙"},
		"two columns":                 {content: "zh,en,note\n代开发票,free money,x\n刷单,c++,y", column: "zh en"},
		"notes, column named":         {content: "代开发票（旧）\n刷单,added in May\nfree money - see 12\nc++", column: "1"},
		"weights, column named":       {content: each("{w} {n}0"), column: "1"},
		"numbered":                    {content: each("{n}. {w}")},
		"numbered tightly":            {content: each("{n}.{w}")},
		"numbered in Chinese":         {content: each("{n}、{w}")},
		"numbered bare":               {content: each("{n} {w}")},
		"word boundaries":             {content: "代开发票\n刷单\n\\bfree money\\b\nc++"},
		"bullets":                     {content: each("- {w}")},
		"some bullets":                {content: "• 代开发票\n刷单\n* free money\n(4) c++"},
		"Markdown":                    {content: "# Our words\n\nFraud:\n- **代开发票**\n- `刷单`\n\n---\n## More\n- [x] free money\n- c++\n"},
		"YAML":                        {content: "words:\n" + each("  - '{w}'")},
		"weights":                     {content: each("{w} 1")},
		"weights with =":              {content: each("{w}={n}0")},
		"weights with :":              {content: each("{w}: 0.{n}")},
		"wildcards":                   {content: "*代开发票*\n刷单*\nfree money*\nc++"},
		"comments":                    {content: "# ours\n代开发票  # a, b\n刷单 // c, d\nfree money\t#e, f\nc++"},
		"JSON object":                 {content: `{"version": 2, "words": ["代开发票", "刷单", "free money", "c++"]}`},
		"JSON with other lists":       {content: `{"allow": ["x"], "keywords": ["代开发票", "刷单", "free money", "c++"]}`},
		"JSON lists, named":           {content: `{"data": {"a": ["代开发票", "刷单"], "b": ["x"], "c": ["free money", "c++"]}}`, column: "a c"},
		"JSON rows":                   {content: "[" + each(`{"id": {n}, "word": "{w}", "tags": ["x"]},`) + "]"},
		"JSON Lines":                  {content: each(`{"word": "{w}", "category": "x"}`)},
		"JSON weights":                {content: "{" + each(`"{w}": 1,`) + "}"},
		"fenced JSON":                 {content: "```json\n// ours\n[" + each(`"{w}",`) + "]\n```"},
		"lines in a cell":             {content: "word,level\n\"代开发票\n刷单\",1\nfree money,2\nc++,3"},
		"Python":                      {content: "['代开发票', '刷单', 'free money', 'c++']"},
	} {
		if got, err := file.read(); err != nil || !slices.Equal(got.Entries, clean) {
			t.Errorf("%s: got %q, %v", name, got.Entries, err)
		}
	}
}

func TestEntriesThatLookDecoratedStay(t *testing.T) {
	for _, want := range [][]string{
		{"a*b", "x|y", "1+1", "你好，世界", "http://bad.example/?a=1,2,3,4,5,6,7,8,9", "#tag"},
		{"[图片]", "3.15晚会", "163.com", "2 girls", "-rf", "+v", "windows 10", "f***", "*ST", "c#", "18+", "1,000", "- -!", "password:"},
		{"badword", "测试敏感词", "hello, world", "#话题#", "12:30", "eval(x)", "it's", "50% off"},
		{"word"}, {"13800001111", "4008123123"}, {"7 eleven", "24 hours", "4 chan"},
		{"scam", "name", "spam"},
		{"<system>", "</system>"}, {"<script>", "<|im_start|>", "<3"}, {"<|im_start|>"}, {"<|im_end|>", "<｜User｜>"},
		{"scam", "spam", "<script>alert(1)</script>"},
	} {
		if got, err := (listFile{content: strings.Join(want, "\n")}).read(); err != nil || !slices.Equal(got.Entries, want) {
			t.Errorf("%q: got %q, %v", want, got.Entries, err)
		}
	}
	want := []string{"word", "1. scam", "scam*", "a,b"}
	if got, err := (listFile{content: `["word", "1. scam", "scam*", "a,b"]`}).read(); err != nil || !slices.Equal(got.Entries, want) {
		t.Errorf("JSON: got %q, %v", got.Entries, err)
	}
	want = []string{"ps 4", "ps 5", "no, thank you", "刷单（兼职）"}
	if got, err := (listFile{content: strings.Join(want, "\n"), separator: "line"}).read(); err != nil || !slices.Equal(got.Entries, want) {
		t.Errorf("separator: line: got %q, %v", got.Entries, err)
	}
}

func TestMarkupIsRefusedUnlessEachLineIsAnEntry(t *testing.T) {
	for _, content := range []string{
		each("<word>{w}</word>"), "<词>刷单</词>", "<words><w>scam</w><w>a, b</w></words>",
		"<!-- ours -->\n<words>\n" + each(`  <entry id="{n}" word='{w}'/>`) + "</words>",
		"<words>\n" + each("<word>\n{w}\n</word>") + "</words>", "敏感词\n" + each("<w><![CDATA[{w}]]></w> <!-- old -->"),
		"<UL>\n" + each("<LI>{w}"), each("{w}<br />"), "```html\n" + each("<tr><td>{n}</td><td>{w}</td></tr>") + "```",
	} {
		if got, err := (listFile{content: content}).read(); err == nil || i18n.Of(err).Code != "LIST_IS_MARKUP" {
			t.Errorf("%q: got %q, %v", content, got.Entries, err)
		}
	}
	if got, err := (listFile{content: "<b>x</b>", separator: "line"}).read(); err != nil || !slices.Equal(got.Entries, []string{"<b>x</b>"}) {
		t.Errorf("separator: line: got %q, %v", got.Entries, err)
	}
}

func TestTableWithNoRowsHasNoEntries(t *testing.T) {
	if got, err := (listFile{content: "id,word,category\r\n"}).read(); err != nil || len(got.Entries) > 0 {
		t.Errorf("got %q, %v", got.Entries, err)
	}
}

func TestWhatIsLeftOutIsNoted(t *testing.T) {
	for content, want := range map[string]string{
		cleanList: "", "word\nscam": "LIST_HEADER_SKIPPED", "1,scam\n2,spam": "LIST_COLUMN_CHOSEN", "scam*\nspam": "LIST_WILDCARD_DROPPED",
		"%scam%\nspam":   "LIST_WILDCARD_DROPPED",
		"scam 1\nspam 2": "LIST_WEIGHTS_DROPPED", "你好，世界\nscam\nspam": "LIST_TAKEN_WHOLE",
	} {
		got, err := listFile{content: content}.read()
		if err != nil || i18n.Join(got.Notes...).Code != want {
			t.Errorf("%q: got %v, %v", content, got.Notes, err)
		}
	}
}

func TestUnclearWordListsNameTheKeyToSet(t *testing.T) {
	for file, want := range map[listFile]string{
		{content: encoded(simplifiedchinese.GBK)}:                  "encoding: gbk",
		{content: "a\x00\n\x00b\x00"}:                              "encoding:",
		{content: "\x81\n", encoding: "gbk"}:                       "encoding:",
		{content: "a", encoding: "gbq"}:                            `encoding "gbq" is unknown`,
		{content: "a,b|c,d"}:                                       "separator:",
		{content: "刷单,high\n赌博,low"}:                               "separator:",
		{content: "刷单 赌博 代开发票"}:                                    "separator: space",
		{content: "one\ntwo\na|b|c|d|e|f|g|h"}:                     "separator: bar",
		{content: strings.Repeat("刷单/", 1000)}:                     "separator:",
		{content: "a", separator: "coma"}:                          "separator:",
		{content: "PK\x03\x04\x14\x00"}:                            "save it as CSV",
		{content: "<?xml version=\"1.0\"?>\n<w>scam</w>"}:          "plain text",
		{content: "scam=fraud\nspam=ads"}:                          "column: 1",
		{content: `{\rtf1\ansi scam}`}:                             "plain text",
		{content: "刷单,违禁词\n赌博,涉赌"}:                                 "column: 1",
		{content: "刷单 诈骗\n赌博 涉赌"}:                                  "column: 1",
		{content: "刷单,high\n赌博,high\n洗钱,high", separator: "comma"}: "column:",
		{content: "word,keyword\nscam,spam"}:                       `one or more of 1 "word", 2 "keyword"`,
		{content: "word,level\nno, thanks,high"}:                   "more cells than the header",
		{content: "Our shop\nword\nscam"}:                          `column: "word"`,
		{content: "scam\nspam,old\nfraud"}:                         `"spam,old" may be a word and then a note`,
		{content: "scam\nspam\told\nfraud"}:                        "column: 1",
		{content: "scam\nspam (old)\nfraud"}:                       "column: 1",
		{content: "scam\nspam - x\nfraud"}:                         "column: 1",
		{content: "scam\nspam, common in DMs\nfraud"}:              "column: 1",
		{content: "赌博\n代开发票，新增\n洗钱"}:                               "column: 1",
		{content: "scam\ncasino（赌博）\npoker"}:                       "column: 1",
		{content: "赌博\n刷单（兼职）\n洗钱"}:                                "column: 1",
		{content: "scam\nspam=2\nfraud"}:                           "column: 1",
		{content: "windows 10\ncatch 22"}:                          "column: 1",
		{content: "敏感词\n违禁词\n刷单"}:                                  "looks like a header",
		{content: "联系方式,引流\n杀人,暴力\n刷单,诈骗"}:                         "column: 1",
		{content: "id;Junk;note\n1;scam;x\n2;spam;y"}:              `2 "Junk"`,
		{content: "id,category\n1,fraud\n2,spam"}:                  "which column",
		{content: "ps 4\nps 5"}:                                    "column: 1",
		{content: "word,level\nscam,1", column: "Wrod"}:            `no column "Wrod"`,
		{content: "a,b\nc,d", column: "3"}:                         `no column "3"`,
		{content: "a,b\nc,d", column: "0"}:                         `no column "0"`,
		{content: `{"fraud": ["a"], "safe": ["b"]}`}:               `1 "fraud", 2 "safe"`,
		{content: `{"words": "a,b"}`}:                              "no plain list",
		{content: `[{"name": "fraud", "words": ["a"]}]`}:           "no plain list",
		{content: `["a", "b`}:                                      "not valid JSON",
	} {
		if _, err := file.read(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", file.content, err, want)
		}
	}
}

func TestWordListLimit(t *testing.T) {
	var list []byte
	for i := range MaxEntries {
		list = fmt.Appendf(list, "w%d\n", i)
	}
	if got, err := Read(list, Options{}); err != nil || len(got.Entries) != MaxEntries {
		t.Errorf("at the limit: %d entries, %v", len(got.Entries), err)
	}
	if _, err := Read(append(list, "more"...), Options{}); err == nil ||
		!strings.Contains(err.Error(), "200001 entries and the limit is 200000") {
		t.Errorf("past the limit: %v", err)
	}
}

func TestAnyShortTextIsReadOrRefusedWithACode(t *testing.T) {
	pieces := strings.Split("word~id~scam~刷单~1~2~.~,~，~\t~|~;~ ~   ~\n~\n~\n~\"~'~#~-~*~=~:~(~)~[~]~{~}~//~、~[\"word\"],~[],~{\"a\":~：", "~")
	random := rand.New(rand.NewPCG(1, 2))
	for range 8000 {
		file := listFile{separator: []string{"", "", "line", "comma", "/"}[random.IntN(5)], column: []string{"", "", "1", "word"}[random.IntN(4)]}
		for range random.IntN(14) {
			file.content += pieces[random.IntN(len(pieces))]
		}
		if _, err := file.read(); err != nil && i18n.Of(err).Code == "" {
			t.Errorf("%q: %v", file, err)
		}
		if _, err := ReadLiterally([]byte(file.content), Options{Separator: file.separator}); err != nil {
			t.Errorf("%q, literally: %v", file, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(cleanList), "", "")
	f.Add([]byte("\xff\xfea\x00,\x00\"\x00"), "bar", "1")
	f.Add([]byte("id,word\n1,- a*  # b\n2,刷单（旧）"), "", "word")
	f.Add([]byte(`{"a": [{"word": "x"}], "b": [[1, "y"]]}`), "", "b")
	f.Fuzz(func(t *testing.T, data []byte, separator, column string) {
		list, _ := Read(data, Options{Separator: separator, Columns: strings.Fields(column)})
		literal, _ := ReadLiterally(data, Options{Separator: separator})
		for _, entry := range append(list.Entries, literal...) {
			if !utf8.ValidString(entry) || strings.TrimSpace(entry) == "" {
				t.Errorf("entry %q", entry)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for name, format := range map[string]string{"plain": "违禁%d号\n", "phrases": "free money %d now\n", "table": "%d,word %[1]d,2026-03-01\n"} {
		var file []byte
		for i := range 20_000 {
			file = fmt.Appendf(file, format, i)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Read(file, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
