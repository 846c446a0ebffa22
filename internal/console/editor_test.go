package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/console/merge"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
	"github.com/moderatord/moderatord/internal/moderator"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/moderator/moderatortest"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// newEditor has two published rule sets. Its calls come from a key that sees the given rule sets, or all.
func newEditor(t *testing.T, models llm.Registry, sees ...string) http.Handler {
	t.Helper()
	rules := moderatortest.New(t, func(_ *moderator.Moderator, options *catalog.Options) { options.Engine.Models = models }).Catalog
	for _, set := range [][2]string{
		{"base", "extends: default\nnotice: No.\nrules: [{id: spam, keywords: [spam], shadow: true}, {keywords: xyzzy}]"},
		{"shop", "extends: base"},
	} {
		test.Must(rules.Publish(t.Context(), catalog.Edit{Name: set[0]}, ruleset.Source{Text: set[1]}))
	}
	caller := access.Caller{Role: access.RoleAdmin, RuleSets: sees}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		NewEditor(rules, models).ServeHTTP(w, r.WithContext(access.NewContext(r.Context(), caller)))
	})
}

func post[Response any](t *testing.T, editor http.Handler, path string, request any) (response Response) {
	t.Helper()
	recorder := httptest.NewRecorder()
	editor.ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, "/console/"+path, strings.NewReader(test.JSON(request))))
	if err := json.Unmarshal(recorder.Body.Bytes(), &response); err != nil || recorder.Code != http.StatusOK {
		t.Fatalf("%d %s: %v", recorder.Code, recorder.Body, err)
	}
	return response
}

func TestOutlineShowsRulesBesideTheirProblems(t *testing.T) {
	o := post[outline](t, newEditor(t, nil), "outline", draft{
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
	if o := post[outline](t, newEditor(t, nil), "outline", draft{Source: "rules: ["}); o.Readable || len(o.Problems) == 0 {
		t.Errorf("broken YAML gave %+v", o)
	}
}

func TestOutlineReadsALoneRuleAndNullAsTheParserDoes(t *testing.T) {
	o := post[outline](t, newEditor(t, nil), "outline", draft{Source: "rules: {keywords: [scam], except: null}"})
	if want := map[string]any{"keywords": []any{"scam"}, "except": ""}; !cmp.Equal(o.Rules[0].Written, want) {
		t.Errorf("the rule is %+v", o.Rules[0])
	}
}

func TestWordListPreviewOffersTheColumns(t *testing.T) {
	request := previewRequest{File: []byte("刷单,诈骗\n赌博,涉赌\n")}
	p := post[preview](t, newEditor(t, nil), "word-list", request)
	if p.Refusal.Code != "LIST_SEVERAL_COLUMNS" || p.Count != 0 || len(p.Columns) != 2 || p.Columns[1].Sample[1] != "涉赌" {
		t.Errorf("unclear: %+v", p)
	}
	request.Columns = []string{"1"}
	p = post[preview](t, newEditor(t, nil), "word-list", request)
	if p.Refusal != nil || !cmp.Equal(p.words, words{2, []string{"刷单", "赌博"}}) || !p.Columns[0].Chosen || p.Columns[1].Chosen {
		t.Errorf("with a column: %+v", p)
	}
}

func TestAnExampleThatNoJudgeSawIsNotCalledPassed(t *testing.T) {
	down := llmtest.New(t, llmtest.Hang())
	editor := newEditor(t, llm.NewRegistry(map[string]llm.Endpoint{"judge": down.Endpoint()}))
	results := post[[]exampleResult](t, editor, "examples", draft{Source: `rules:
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
	c := post[comparison](t, newEditor(t, nil), "compare", compareRequest{
		draft{Source: rule + middle + "# old\n", Files: map[string][]byte{"a.txt": []byte("one\ntwo")}},
		draft{Source: "name: a\n" + rule + middle + "# new\n", Files: map[string][]byte{"a.txt": []byte("two\nthree")}},
	})
	if len(c.Hunks) != 2 || !cmp.Equal(c.Hunks[1][3:], []diffLine{{"delete", 0, "# old"}, {"insert", 13, "# new"}}) {
		t.Errorf("the hunks are %+v", c.Hunks)
	}
	if want := []listChange{{"r", words{1, []string{"three"}}, words{1, []string{"one"}}}}; !cmp.Equal(c.Lists, want) {
		t.Errorf("the lists are %+v", c.Lists)
	}
}

func TestOutlineShowsWhatIsInheritedOverriddenAndOff(t *testing.T) {
	shop := draft{
		Name: "shop", Source: "extends: base\nrules: [{id: injection, enabled: false}, {builtin: secrets, action: flag}, {regex: '('}]",
	}
	ruleOf := func(o outline, id string) ruleOutline {
		return o.Rules[slices.IndexFunc(o.Rules, func(r ruleOutline) bool { return r.ID == id })]
	}
	o := post[outline](t, newEditor(t, nil), "outline", shop)
	if r := ruleOf(o, "injection"); r.Enabled || r.Index != 0 || r.From != "default" || r.Builtin != "injection" {
		t.Errorf("the rule that is off: %+v", r)
	}
	if r := ruleOf(o, "secrets"); !r.Overrides || r.Index != 1 || r.From != "" {
		t.Errorf("the override: %+v", r)
	}
	if r := ruleOf(o, "spam"); r.Index != -1 || r.From != "base" || r.Written["shadow"] != true {
		t.Errorf("the inherited rule: %+v", r)
	}
	if ruleOf(o, "base/rule-2").Written["keywords"] != "xyzzy" || ruleOf(o, "rule-3").Index != 2 || o.Notice != "No." {
		t.Errorf("the outline is %+v", o)
	}

	// This key's rule set was given a base that the key may not read.
	limited := newEditor(t, nil, "shop")
	o = post[outline](t, limited, "outline", shop)
	if r := ruleOf(o, "base/rule-2"); !r.Locked || ruleOf(o, "dsml").Locked || strings.Contains(fmt.Sprint(o), "xyzzy") {
		t.Errorf("the limited key's outline is %+v", o)
	}
	if names := post[[]string](t, limited, "names", struct{}{}); !cmp.Equal(names, []string{"shop"}) {
		t.Errorf("the limited key sees %q", names)
	}
	o = post[outline](t, newEditor(t, nil, "other"), "outline", draft{Name: "other", Source: "extends: base"})
	if len(o.Rules) > 0 || len(o.Problems) != 1 || o.Problems[0].Line != 1 {
		t.Errorf("with a base that is not allowed: %+v", o)
	}
}

func TestTwoOverridesOfAnInheritedRuleMergeIntoOne(t *testing.T) {
	const head = "extends: base\nrules:\n"
	got := post[merge.Result](t, newEditor(t, nil), "merge", mergeRequest{"shop", merge.Request{
		Base: head, Yours: head + "- {id: spam, keywords: [spam]}\n", Theirs: head + "- {id: spam, keywords: [ham], shadow: true}\n",
	}})
	if want := head + "- {id: spam, keywords: [ham]}\n"; got.Source != want || len(got.Conflicts) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestNoArchivedFileLiesOutsideItsFolder(t *testing.T) {
	for name, allowed := range map[string]bool{`lists\a.txt`: true, "./a.txt": true, "../a.txt": false, "/a.txt": false, `C:\a.txt`: false} {
		if _, err := archive(t.Context(), draft{Name: "shop", Files: map[string][]byte{name: nil}}); (err == nil) != allowed {
			t.Errorf("%s: %v", name, err)
		}
	}
}
