package console

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

func post[Response any](t *testing.T, options engine.Options, path string, request any) (response Response) {
	t.Helper()
	body, err := json.Marshal(request)
	if err != nil {
		t.Fatal(err)
	}
	recorder := httptest.NewRecorder()
	NewEditor(options).ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, "/console/"+path, bytes.NewReader(body)))
	if err := json.Unmarshal(recorder.Body.Bytes(), &response); err != nil || recorder.Code != http.StatusOK {
		t.Fatalf("%d %s: %v", recorder.Code, recorder.Body, err)
	}
	return response
}

func TestOutlineShowsRulesBesideTheirProblems(t *testing.T) {
	o := post[outline](t, engine.Options{}, "outline", draft{
		Source: "rules:\n  - keywords_file: a.txt\n    encoding: gbk\n  - id: broken\n    regex: '('\n",
		Files:  map[string][]byte{"a.txt": []byte("\xcb\xa2\xb5\xa5\r\n"), "unused.txt": nil},
	})
	if !o.Readable || len(o.Rules) != 2 || !cmp.Equal(o.Rules[0].Keywords, words{1, []string{"刷单"}}) ||
		!cmp.Equal(o.Files, []string{"a.txt"}) {
		t.Errorf("the outline is %+v", o)
	}
	if len(o.Problems) != 1 || o.Problems[0].Line != 5 || o.Problems[0].Rule != "broken" {
		t.Errorf("the problems are %+v", o.Problems)
	}
	if o := post[outline](t, engine.Options{}, "outline", draft{Source: "rules: ["}); o.Readable || len(o.Problems) == 0 {
		t.Errorf("broken YAML gave %+v", o)
	}
}

func TestWordListPreviewOffersTheColumns(t *testing.T) {
	request := previewRequest{File: []byte("刷单,诈骗\n赌博,涉赌\n")}
	p := post[preview](t, engine.Options{}, "word-list", request)
	if p.Refusal.Code != "LIST_SEVERAL_COLUMNS" || p.Count != 0 || len(p.Columns) != 2 || p.Columns[1].Sample[1] != "涉赌" {
		t.Errorf("unclear: %+v", p)
	}
	request.Column = []string{"1"}
	p = post[preview](t, engine.Options{}, "word-list", request)
	if p.Refusal != nil || !cmp.Equal(p.words, words{2, []string{"刷单", "赌博"}}) || !p.Columns[0].Chosen || p.Columns[1].Chosen {
		t.Errorf("with a column: %+v", p)
	}
}

func TestAnExampleThatNoJudgeSawIsNotCalledPassed(t *testing.T) {
	down := llmtest.New(t, llmtest.Hang())
	options := engine.Options{Models: llm.NewRegistry(map[string]llm.Endpoint{"judge": down.Endpoint()})}
	results := post[[]exampleResult](t, options, "examples", draft{Source: `rules:
  - {keywords: scam, examples: {match: [a scam, honest]}}
  - {judge: {prompt: Be kind., timeout: 20ms}, examples: {pass: hello}}
`})
	if len(results) != 3 || results[0].Message != nil || results[0].Skipped ||
		results[1].Message.Code != "EXAMPLE_MISSED" || !results[2].Skipped {
		t.Errorf("the results are %+v", results)
	}
}

func TestCompareShowsLinesAndTheWordsOfLists(t *testing.T) {
	const rule = "rules: [{id: r, keywords_file: a.txt}]\n"
	middle := strings.Repeat("#\n", 10)
	c := post[comparison](t, engine.Options{}, "compare", compareRequest{
		draft{rule + middle + "# old\n", map[string][]byte{"a.txt": []byte("one\ntwo")}},
		draft{"name: a\n" + rule + middle + "# new\n", map[string][]byte{"a.txt": []byte("two\nthree")}},
	})
	if len(c.Hunks) != 2 || !cmp.Equal(c.Hunks[1][3:], []diffLine{{"delete", 0, "# old"}, {"insert", 13, "# new"}}) {
		t.Errorf("the hunks are %+v", c.Hunks)
	}
	if want := []listChange{{"r", words{1, []string{"three"}}, words{1, []string{"one"}}}}; !cmp.Equal(c.Lists, want) {
		t.Errorf("the lists are %+v", c.Lists)
	}
}

func TestMergeLosesNeitherEditorsChange(t *testing.T) {
	const head, a, b = "rules:\n", "  - id: a\n    keywords: one\n", "  - id: b\n    keywords: two\n"
	const c, d, key = "  - id: c\n    regex: x\n", "  - id: d\n    regex: y\n", "    shadow: true\n"
	for _, test := range []struct{ name, one, other, want string }{
		{"apart", "mode: off\n" + head + a + b, head + a + b + c, "mode: off\n" + head + a + b + c},
		{"the same", head + a + b + c, head + a + b + c, head + a + b + c},
		{"a key and a rule", head + a + b + key, head + a + b + c, head + a + b + key + c},
		{"a rule after a removed one", head + a, head + a + b + c, head + a + c},
		{"a rule that ends alike", head + a + b + "  - id: c\n    keywords: two\n",
			head + a + "  - id: b\n    keywords: x\n", head + a + "  - id: b\n    keywords: x\n  - id: c\n    keywords: two\n"},
		{"a key of a removed rule", head + a, head + a + b + key, ""},
		{"one new key", head + a + b + "mode: off\n", head + a + b + "mode: shadow\n", ""},
		{"one line", head + a + "  - id: b\n    keywords: x\n", head + a + "  - id: b\n    keywords: y\n", ""},
	} {
		for _, got := range []string{mergeLines(head+a+b, test.one, test.other), mergeLines(head+a+b, test.other, test.one)} {
			if test.want == "" && conflictLine(got) == 0 || test.want != "" && got != test.want {
				t.Errorf("%s:\n%s", test.name, got)
			}
		}
	}
	got := post[draft](t, engine.Options{}, "merge",
		mergeRequest{Base: head + strings.TrimSuffix(a, "\n"), Yours: head + a + c, Theirs: head + a + d})
	if got.Source != head+a+d+c {
		t.Errorf("two new rules:\n%s", got.Source)
	}
}
