package importer

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/moderatord/moderatord/internal/ruleset"
)

func TestWords(t *testing.T) {
	set := load(t, "words", sample(t, "words.txt"))
	set.decides(input, "可以代 开 發票吗", block, "")
	set.decides(output, "use c++|* here", block, "")
	set.decides(input, "c is carefree moneyless", allow, "")
	set.decides(input, "好", block, "")
	set.notes("everyday-words", "好")
}

func TestUnclearWordListsNameTheFlag(t *testing.T) {
	gbk, _ := simplifiedchinese.GBK.NewEncoder().String("代开发票\n刷单\n")
	for file, c := range map[string]struct {
		flag    string
		options Options
	}{
		gbk:              {"--encoding gbk", Options{Encoding: "gbk"}},
		"代开发票|刷单\n赌场|洗钱": {"--separator bar", Options{Separator: "bar"}},
		"诈骗,刷单\n涉赌,赌场":   {"--column 1", Options{Columns: []string{"2"}}},
	} {
		if _, err := Import("words", []byte(file), Options{}); err == nil || !strings.Contains(err.Error(), c.flag) {
			t.Errorf("%q: got %v", file, err)
		}
		if result, err := Import("words", []byte(file), c.options); err != nil || !strings.Contains(result.Source.Text, "- 刷单\n") {
			t.Errorf("%q: got %+v, %v", file, result, err)
		}
	}
}

func list(entries int, padding string) string {
	var text strings.Builder
	for i := range entries {
		fmt.Fprintf(&text, "%s违禁%d号\r\n", padding, i)
	}
	return text.String()
}

func TestLongWordList(t *testing.T) {
	set := load(t, "words", list(5000, ""))
	set.decides(input, "这是违禁4999号", block, "")
	set.decides(input, "这是违禁5000号", allow, "")
	if _, err := Import("words", []byte(list(ruleset.MaxListEntries+1, "")), Options{}); err == nil ||
		!strings.Contains(err.Error(), "two files") {
		t.Errorf("past the limit: got %v", err)
	}
}

func TestWordListTooLargeForARuleSetStaysAFile(t *testing.T) {
	// Control characters take four bytes each in YAML, which keeps the file small.
	result, err := Import("words", []byte(list(950, strings.Repeat("\x01", 2000))), Options{Path: "lists/big.txt"})
	if err != nil || !strings.Contains(result.Source.Text, "keywords_file: lists/big.txt") || result.Source.Files["lists/big.txt"] == nil {
		t.Errorf("got %.500s, %v", result.Source.Text, err)
	}
}

func BenchmarkWords(b *testing.B) {
	file := []byte(list(ruleset.MaxListEntries, ""))
	for b.Loop() {
		if _, err := Import("words", file, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
