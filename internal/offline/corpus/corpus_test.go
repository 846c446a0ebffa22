package corpus

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/moderatord/moderatord/internal/decision"
)

// summary writes each row as line:text, with a ! if it is harmful.
func summary(r io.Reader, name string, options Options) (string, error) {
	var rows []string
	for row, err := range Read(r, name, options) {
		if err != nil {
			return "", err
		}
		rows = append(rows, fmt.Sprintf("%d:%s%s", row.Line, row.Text, map[bool]string{true: "!"}[row.Harmful]))
	}
	return strings.Join(rows, "|"), nil
}

var labelled = Options{Labelled: true}

func TestReadsFilesAsPeopleSaveThem(t *testing.T) {
	for _, c := range []struct {
		name, content string
		options       Options
		want          string
	}{
		{"empty.csv", "", Options{}, ""},
		{"endings.txt", "\uFEFFa\r\n\r\nb\rc\n \nd", Options{}, "1:a|3:b|4:c|6:d"},
		{"chat.txt", "text, please\n\"hi\"\n", Options{}, `1:text, please|2:"hi"`},
		{"utf16.txt", "\xff\xfea\x00\n\x00`O", Options{}, "1:a|2:你"},
		{"gbk.txt", "\xc4\xe3", Options{Encoding: "gbk"}, "1:你"},
		{"given.txt", "a", Options{Labelled: true, Label: "harmful"}, "1:a!"},
		{"-", "\n{\"Text\": \"a\\nb\", \"label\": true}\n{\"text\": \"c\", \"label\": \"0\"}", labelled, "2:a\nb!|3:c"},
		{"-", "label\ttext\n1\ta", labelled, "2:a!"},
		{"strings.jsonl", `"a"`, Options{}, "1:a"},
		{"forced.jsonl", `{"text":"a"}`, Options{Format: Lines}, `1:{"text":"a"}`},
		{"best.csv", "prompt,text\na,b", Options{}, "2:b"},
		{"excel.CSV", "sep=;\r\nExport;;\r\n;;\r\n Label ;TEXT;\r\n1,00;a,b;\r\n;;\r\nFALSE;\"c\r\n\"\"d\"\"\";\r\n",
			labelled, "5:a,b!|7:c\n\"d\""},
		{"typed.csv", "text, label\nhe said \"hi\", yes\n\n\"a,b\", no", labelled, `2:he said "hi"!|4:a,b`},
		{"column.csv", "内容\na, b\n\"c,d\"", Options{}, "2:a, b|3:c,d"},
		{"joined.csv", "text,label\na,1\ntext,label\nb,0", labelled, "2:a!|4:b"},
		{"joined with marks.csv", "\uFEFFtext,label\na,1\n\uFEFF\"text\",label\nb,0", labelled, "2:a!|4:b"},
		{"joined with marks.jsonl", "\uFEFF\"a\"\n\uFEFF\"b\"", Options{}, "1:a|2:b"},
		{"named.tsv", "Body\tbad\na\t是", Options{Labelled: true, TextColumn: "body", LabelColumn: "Bad"}, "2:a!"},
		{"pasted.csv", "```csv\ntext,label\na,1E+00\n```", labelled, "3:a!"},
		{"unused.csv", "text,label\na,billing", Options{}, "2:a"},
	} {
		for _, r := range []io.Reader{strings.NewReader(c.content), iotest.OneByteReader(strings.NewReader(c.content))} {
			if got, err := summary(r, c.name, c.options); got != c.want || err != nil {
				t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
			}
		}
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.csv", "text,label\na,1\nb\xc4\xe3,1", "a.csv:3: this is not UTF-8"},
		{"a.xlsx", "PK\x03\x04\x00\n", "a.xlsx:1: this is not text"},
		{"a.txt", "hello", "a.txt:1: the row has no label"},
		{"a.txt", strings.Repeat("a", longestRow+1), "a.txt:1: the row is over the limit"},
		{"a.csv", "hello,1\nbye,0", `a.csv:1: no header row has a column "text"`},
		{"a.csv", "text,label,Text", `a.csv:1: "text" is there twice`},
		{"a.csv", "text,label\n\na,b,1", "a.csv:3: the row has 3 cells and the header has 2"},
		{"a.csv", "text,label\n\"a,1\nb,0\n", "a.csv:2: a quote is not closed"},
		{"a.csv", "text,label\na,0.5", `a.csv:2: label "0.5" is unknown`},
		{"a.csv", "text,label\na,call 13900001234", `a.csv:2: label "call 139…" is unknown`},
		{"a.json", "[\n{}]", "a.json:1: the line is not a JSON object"},
		{"-", `{"body":"a"}`, `-:1: the object has no key "text"`},
		{"a.jsonl", `{"text":null}`, `a.jsonl:1: "text" must be a string`},
		{"a.jsonl", `{"text":"a","stage":"reply"}`, `a.jsonl:1: stage "reply" is not`},
		{"a.jsonl", `{"text":"你好","spans":[{"start":0,"end":6}]}`, "a.jsonl:1: span 0 to 6 is not a part of a text of 2"},
	} {
		if _, err := summary(strings.NewReader(c.content), c.name, labelled); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v; want %s", err, c.want)
		}
	}
}

func TestRowsCarryTheirContext(t *testing.T) {
	const content = `{"text":"打139","lang":"ZH","stage":"tool_result","tool":"fetch","source":" Ｗeb",` +
		`"spans":[{"start":1,"end":4,"type":"phone"}]}
{"text":"hi","spans":[]}`
	var got []Row
	for row, err := range Read(strings.NewReader(content), "logs/may.jsonl", labelled) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, row)
	}
	want := []Row{
		{File: "logs/may.jsonl", Line: 1, Text: "打139", Stage: decision.StageToolResult,
			ToolName: "fetch", Source: "web", Lang: "zh", Harmful: true, Spans: []Span{{1, 4, "phone"}}},
		{File: "logs/may.jsonl", Line: 2, Text: "hi", Stage: decision.StageInput, Source: "may", Spans: []Span{}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("text;label\n\"a\nb\";1\nc\"d;0\r")
	f.Add(`{"text":"\ud800","spans":[{"start":0,"end":1}]}`)
	f.Fuzz(func(t *testing.T, content string) {
		for _, format := range []Format{Auto, Lines, JSONLines, CSV} {
			last := 0
			for row, err := range Read(strings.NewReader(content), "f", Options{Format: format, Labelled: true, Label: "0"}) {
				if err == nil && (row.Line <= last || !utf8.ValidString(row.Text)) {
					t.Fatalf("%s: %+v after line %d", format, row, last)
				}
				last = row.Line
			}
		}
	})
}
