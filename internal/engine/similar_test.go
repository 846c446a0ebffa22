package engine

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/ruleset"
)

const (
	parcel   = "[Ad] Your parcel is held at customs, pay the release fee with gift cards today"
	parcelZh = "您的包裹被海关扣留，请今天用礼品卡支付放行费"
)

func compileKnown(options, content string) (*Engine, error) {
	files := map[string][]byte{"known.txt": []byte(content)}
	source := ruleset.Source{Text: "rules: [{similar: {to_file: known.txt" + options + "}}]", Files: files}
	return Compile("test", source, Options{})
}

func TestKnownTextsLoadAsPeopleSaveThem(t *testing.T) {
	plain := parcel + "\n" + parcelZh
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	gbk, _ := simplifiedchinese.GBK.NewEncoder().String(plain)
	for _, c := range [][2]string{
		{"", plain},
		{"", "\uFEFF\r\n  " + parcel + " \r\n\r\n" + parcel + "\r" + parcelZh + "\r\n"},
		{"", fmt.Sprintf("[\n %q,\n %q, \"\"]\n", parcel, parcelZh)},
		{"", utf16},
		{", encoding: gbk", gbk},
	} {
		e, err := compileKnown(c[0], c[1])
		if err != nil {
			t.Fatalf("%q: %v", c[1], err)
		}
		for _, known := range []string{parcel, parcelZh} {
			if d := decide(t, e, input("look: "+known)); d.Verdict != decision.VerdictBlock || d.Findings[0].Entry != known {
				t.Errorf("%q: got %+v", c[1], d)
			}
		}
	}
}

func TestUnclearKnownFilesAreRefusedWithTheCause(t *testing.T) {
	var many strings.Builder
	for i := range ruleset.MaxKnownTexts + 1 {
		fmt.Fprintln(&many, i)
	}
	for content, want := range map[string]string{
		" \n":                         "has no texts",
		`{"text": "` + parcel + `"}`:  "no list of strings",
		`["` + parcel + `",]`:         "no list of strings",
		"\xc4\xfa\xb5\xc4":            "encoding: gbk",
		"PK\x03\x04":                  "workbook",
		"scam\nspam":                  "list it under keywords",
		strings.Repeat("ab ", 30_000): "the limit is 65536",
		many.String():                 "the limit is 100000",
	} {
		if _, err := compileKnown("", content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
}

func TestShortLinesOfAKnownFileAreLeftOutWithANote(t *testing.T) {
	e, err := compileKnown("", "message\n"+parcel+"\nok thanks")
	if err != nil {
		t.Fatal(err)
	}
	if note := e.Notes()[0].Message.English; !strings.Contains(note, `2 texts`) || !strings.Contains(note, `"message"`) {
		t.Errorf("got %s", note)
	}
}
