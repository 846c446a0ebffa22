package jsontree

import (
	"errors"
	"strings"
	"testing"
)

func TestEncodingGivesWhatWasRead(t *testing.T) {
	for text, want := range map[string]string{
		` {"z": 9007199254740993, "a": ["<b>", 1e400, -2, null, 3, {}, []]} `: `{"z":9007199254740993,"a":["<b>",1e400,-2,null,3,{},[]]}`,
		`[1, 2, 123456789, 1234567890.5, 0.123456789, 3]`:                     `[1,2,123456789,1234567890.5,0.123456789,3]`,
		`{"a":"first","b":true,"\u0061":"last"}`:                              `{"a":"last","b":true}`,
		`["\ud800\n","` + "\xff" + `"]`:                                       "[\"\uFFFD\\n\",\"\uFFFD\"]",
	} {
		n, err := Parse([]byte(text))
		if err != nil || string(n.Encode()) != want {
			t.Errorf("%s: got %s, %v", text, New(n).Encode(), err)
		}
	}
}

func TestBadDocumentsAreRefused(t *testing.T) {
	for text, want := range map[string]error{
		``: ErrSyntax, `{"a":`: ErrSyntax, `[1,`: ErrSyntax, `[1}`: ErrSyntax, `{} {}`: ErrSyntax, `{1:2}`: ErrSyntax,
		"[" + strings.Repeat("123456789,1,", maxValues/2+1) + "1]": ErrTooMany,
		strings.Repeat("[", 20_000):                                ErrSyntax,
		"[" + strings.Repeat("[],", maxValues) + "[]]":             ErrTooMany,
	} {
		if _, err := Parse([]byte(text)); !errors.Is(err, want) {
			t.Errorf("%.20s: got %v, want %v", text, err, want)
		}
	}
}
