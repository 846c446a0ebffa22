package jsondoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func mustParse(t *testing.T, text string) *Document {
	t.Helper()
	doc, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestValuesKnowTheirPlace(t *testing.T) {
	doc := mustParse(t, ` {"t\u006f": "a", "cc": [-1e3, [true], {"b": null}, "z"], "": {}} `)
	var got []string
	for _, v := range doc.Values {
		got = append(got, fmt.Sprint(v.Path(), " ", v.Key, " ", v.Text, " ", v.IsKey))
	}
	want := []string{
		"to to to true", "to to a false", "cc cc cc true", "cc[0] cc -1e3 false", "cc[1][0] cc true false",
		"cc[2].b b b true", "cc[2].b b null false", "cc[3] cc z false", `[""]   true`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLongPathKeepsOnlyWholeKeys(t *testing.T) {
	doc := mustParse(t, `{"a":{"`+strings.Repeat("k", 300)+`":{"b":1}}}`)
	if got := doc.Values[3].Path(); got != "a…" {
		t.Errorf("got %q", got)
	}
}

func TestRepeatedKeysAreReported(t *testing.T) {
	for text, want := range map[string]string{
		`{"a":1,"b":{"a":2},"c":[{"a":3},{"a":4}]}`: "",
		`{"a":1,"\u0061":2}`:                        "a",
		`[{"x":{"cmd":1,"cmd":2}}]`:                 "[0].x.cmd",
		`{"http_proxy":1,"HTTP_PROXY":2}`:           "",
		`{"":1,"":2}`:                               `[""]`,
	} {
		if got := mustParse(t, text).RepeatedKey; got != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestErrorsTellDepthFromSyntax(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for text, want := range map[string]error{
		nested(64): nil, nested(65): ErrTooDeep, nested(1 << 19): ErrTooDeep, `"` + nested(65) + `"`: nil,
		"": ErrNotJSON, "{} {}": ErrNotJSON, `{"a":1,}`: ErrNotJSON, "echo " + nested(65): ErrNotJSON,
	} {
		if _, err := Parse(text); !errors.Is(err, want) {
			t.Errorf("%.20s: got %v", text, err)
		}
	}
}

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{`{"a":["x\u0040y",1.5e-3,true,null],"a":{}}`, `"\ud83d\ude00\ud83d\\\/好"`, `7`, `[1,]`, `\u12\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := Parse(text)
		if errors.Is(err, ErrTooDeep) || !utf8.ValidString(text) {
			return
		}
		if (err == nil) != json.Valid([]byte(text)) {
			t.Fatalf("got %v", err)
		}
		if err == nil {
			checkValues(t, text, doc.Values)
		}
	})
}

func checkValues(t *testing.T, text string, values []Value) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if _, isDelimiter := token.(json.Delim); isDelimiter {
			continue
		}
		v := values[0]
		values = values[1:]
		if token == nil {
			token = "null"
		}
		if v.Text != fmt.Sprint(token) || v.End != int(decoder.InputOffset()) {
			t.Fatalf("got %+v for %v", v, token)
		}
		for at, r := range v.Text {
			start, end := v.RawSpan(at, at+utf8.RuneLen(r))
			var spelt string
			if err := json.Unmarshal([]byte(`"`+text[start:end]+`"`), &spelt); err != nil || spelt != string(r) {
				t.Fatalf("%q maps to %q", r, text[start:end])
			}
		}
	}
	if len(values) > 0 {
		t.Fatalf("%d values too many", len(values))
	}
}
